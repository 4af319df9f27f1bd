"""The ways in which a run can end, and output that does not."""

import pytest

from tests.support.platforms import posix
from tests.support.widget import GOOD, WRONG


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("raise SystemExit(3)", "exit"),
        pytest.param("import ctypes; ctypes.string_at(0)", "signal", marks=posix),
    ],
)
def test_kinds_of_crash(index, firstbad, body, kind):
    index.history(GOOD, GOOD, f"def spin():\n    {body}")
    result = firstbad.hunt()
    assert (result["first_bad"], result["symptom"]["kind"]) == ("1.2", kind)


def test_a_hang_is_found_without_a_timeout_and_its_endless_output_is_capped(index, firstbad):
    index.history(GOOD, "def spin():\n    print('first')\n    while True: print('again')")
    result = firstbad.hunt()
    assert (result["first_bad"], result["symptom"]["kind"]) == ("1.1", "hang")
    runs = firstbad.json("show", "last", "1.1")["environments"][0]["runs"]
    assert runs[1]["seconds"] > 2 * runs[0]["seconds"]
    assert runs[0]["stdout"].startswith("first\nagain")
    assert len(runs[0]["stdout"]) < 1_000_000


def test_a_release_that_is_only_slow_is_no_hang(index, firstbad):
    index.history(GOOD, "import time\ndef spin():\n    time.sleep(4)\n    return 2")
    assert firstbad.hunt("--confidence", "0.6")["symptom"]["kind"] == "output"


def test_a_pattern_is_found_in_the_part_of_the_output_that_is_cut(index, firstbad):
    index.history(GOOD, GOOD, WRONG)
    script = (
        "import widget\nfiller = 'x' * 99 + '\\n'\nprint(filler * 9000, 'got', widget.spin(), filler * 9000)"
    )
    assert firstbad.hunt("--bad-if", "got 2", script=script)["first_bad"] == "1.2"
