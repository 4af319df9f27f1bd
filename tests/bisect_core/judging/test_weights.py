"""Which of several differences is the symptom, and how it is quoted."""

import random

import pytest

from bisect_core.model.written_files import FileKind, WrittenFile
from tests.support.histories import hunt

LIGHT_CHANGES = {
    "numpy scalar": ("mean 3.0", "mean np.float64(3.0)"),
    "numpy scalars in a tuple": ("(1, True, 'a')", "(np.int64(1), np.True_, np.str_('a'))"),
    "padding": ("[ 1.  2.]", "[1. 2.]"),
    "wrapping": ("[1.5 2.5\n 3.5 4.5]", "[1.5 2.5 3.5\n 4.5]"),
    "quotes": ("u'a'", '"a"'),
    "more zeros": ("0.5", "0.500"),
    "module of a class": ("<class 'pandas.core.frame.DataFrame'>", "<class 'pandas.DataFrame'>"),
    "empty line": ("a", "\na"),
    "last digits": ("loss 0.512345678901234", "loss 0.512345678901236"),
    "last digits in single precision": ("0.30000001", "0.29999998"),
    "rounding": ("tensor(0.5123)", "tensor(0.5124)"),
    "nearly zero": ("gap 0.0", "gap -1.1e-16"),
    "printed warning": ("a", "WARNING: slow path\na"),
    "steady time": ("took 0.25 s", "took 0.50 s"),
}


def written(path, text, kind=FileKind.TABLE):
    return WrittenFile(path, kind, len(text), digest=text, rendition=text)


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), LIGHT_CHANGES.values(), ids=LIGHT_CHANGES)
def test_a_light_change_is_the_symptom_only_when_no_value_differs(old, new):
    assert hunt(lambda place, *_: new if place >= 2 else old).first_bad == "2"
    result = hunt(lambda place, *_: f"{new if place >= 2 else old}\ncount {9 if place >= 5 else 5}")
    assert (result.first_bad, result.symptom.summary) == ("5", "prints “count 9” instead of “count 5”")
    assert "stdout:1" in [other.key for other in result.other_symptoms]


def test_a_value_is_told_from_its_own_spelling_and_both_steps_are_listed():
    printed = ["3.0"] * 2 + ["np.float64(3.0)"] * 3 + ["np.float64(4.0)"] * 3
    result = hunt(lambda place, *_: f"mean {printed[place]}")
    assert result.symptom.summary == "prints “mean np.float64(4.0)” instead of “mean np.float64(3.0)”"
    assert (result.first_bad, [change.candidate for change in result.changes]) == ("5", ["2", "5"])


def test_a_value_is_seen_through_last_digits_that_change_with_every_run():
    rng = random.Random(0)
    result = hunt(lambda place, *_: f"loss {0.5 + 0.3 * (place >= 5) + rng.random() * 1e-9}")
    assert (result.first_bad, result.symptom.kind) == ("5", "output")


@pytest.mark.parametrize(("old", "new"), [("1000000", "1000001"), ("0.91", "0.92"), ("1e-08", "0.0")])
def test_a_small_change_of_value_outweighs_a_spelling(old, new):
    assert hunt(lambda place, *_: f"a{' ' * (place >= 2)} b\n{new if place >= 5 else old}").first_bad == "5"


def test_a_value_that_is_logged_outweighs_a_spelling_and_a_new_note_does_not():
    def printing(place, *_):
        log = "INFO loaded a plugin\n" * (place >= 1) + f"INFO score {int(place >= 5)}\n"
        return {"stdout": "a" + " " * (place >= 2) + " b", "stderr": log}

    assert hunt(printing).first_bad == "5"


def test_a_noisy_number_that_collapses_outweighs_a_warning():
    rng = random.Random(0)

    def printing(place, *_):
        accuracy = (0.1 if place >= 5 else 0.9) + rng.random() / 100
        return {"stdout": f"accuracy: {accuracy}", "stderr": "a.py:1: FutureWarning: soon" * (place >= 2)}

    result = hunt(printing)
    assert (result.first_bad, [other.key for other in result.other_symptoms]) == ("5", ["stderr"])


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_one_stray_kill_does_not_outweigh_a_steady_difference(stream):
    def printing(place, _, clock):
        return {"signal": "SIGKILL"} if clock == 1 else {stream: f"result {int(place >= 5)}"}

    result = hunt(printing)
    assert (result.first_bad, [other.key for other in result.other_symptoms]) == ("5", ["crash"])


@pytest.mark.parametrize(
    ("old", "new", "quoted"),
    [
        ("shape (3, 4)", "shape (3, 5)", "“shape (3, 5)” instead of “shape (3, 4)”"),
        ("a=1, b=[1, 2], c=3", "a=1, b=[1, 2, 3], c=3", "“b=[1, 2, 3]” instead of “b=[1, 2]”"),
        ("dtype:    int32", "dtype:  float64", "“dtype: float64” instead of “dtype: int32”"),
        (f"w {[*range(40), 7]}", f"w {[*range(40), 8]}", "“w … 8 …” instead of “w … 7 …”"),
        (
            str({"pad": "x" * 80, "size": (1, 2)}),
            str({"pad": "x" * 80, "size": (1, 3)}),
            "“… 'size': (1, 3) …” instead of “… 'size': (1, 2) …”",
        ),
    ],
)
def test_a_summary_quotes_the_whole_value_with_its_label(old, new, quoted):
    assert hunt(lambda place, *_: new if place >= 5 else old).symptom.summary == f"prints {quoted}"


def test_a_summary_quotes_the_words_of_a_warning_and_not_its_place():
    warning = (
        "/home/me/repro.py:1: DeprecationWarning: \nArrow will be required,\nso install it.\n  import demo\n"
    )
    result = hunt(lambda place, *_: warning * (place >= 5), stream="stderr")
    assert result.symptom.summary == "warns “DeprecationWarning: Arrow will be required, so install it.”"


def test_a_written_value_outweighs_a_printed_spelling_and_a_log_is_no_symptom():
    def writing(place, version, clock):
        files = (
            written("run.log", f"release {place}", FileKind.LOG),
            written(f"table-{version}.csv", f"row 1: id={clock * 7919 % 1000}, b={5 if place >= 5 else 2}"),
            written(f"scratch-{'abcdefg'[clock % 7]}{'xyz'[clock % 3]}.csv", str(place)),
        )
        return {"stdout": "a" + " " * (place >= 2) + " b", "files": files}

    result = hunt(writing)
    assert (result.first_bad, result.symptom.kind) == ("5", "file")
    assert result.symptom.summary == "writes “b=5” instead of “b=2” to table-1.0.0.csv"


def test_a_file_that_is_no_result_is_compared_on_request_and_named_otherwise():
    def writing(place, *_):
        return {"files": (written("a.csv", "1"), written("model.bin", str(place >= 5), FileKind.OTHER))}

    alike = hunt(writing)
    assert alike.status == "no-difference"
    assert "standard error and the file a.csv. Not compared: the file model.bin, speed" in alike.message
    assert hunt(writing, symptom="file:model.bin").first_bad == "5"
