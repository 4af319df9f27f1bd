"""What counts as the symptom, and what as noise."""

import os
import random
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from benchmarks.simulation import Simulation
from bisect_core.evidence import metrics
from bisect_core.evidence.failures import failure_of
from bisect_core.model.environments import Build, Package, Recipe
from bisect_core.model.runs import Observation
from bisect_core.telling import amounts
from tests.test_search import raising

NOW = 1_790_000_000.0
RECIPE = Recipe("1.0", ("3.11",))


def hunt(printing, size=8, version="1.{}.0", stream="stdout", **options):
    """`printing` gets the position, its version and the number of runs so far."""

    def history(place, clock):
        printed = printing(place, version.format(place), clock)
        fields = printed if isinstance(printed, dict) else {stream: printed}
        return {"started": NOW + clock, "folders": (f"/cache/env {place}", f"/tmp/{clock}"), **fields}

    def builds(recipe):
        return {"packages": (Package("demo", version.format(recipe.version)),)}

    return Simulation(history, size, builds=builds, **options).finish().result


def failure(fields):
    return failure_of(Observation(RECIPE, "ends", 1, 10, **fields))


NOISE = {
    "version": lambda place, version, clock: f"demo {version}",
    "local version": lambda place, version, clock: f"v{version}+cu11{place}",
    "version tuple": lambda place, version, clock: f"(1, {place}, 0)",
    "CUDA version": lambda place, version, clock: f"CUDA: 11.{place}",
    "commit": lambda place, version, clock: f"git_version=ab12cd{place}f",
    "path": lambda place, version, clock: f"/cache/env {place}/lib/demo/x{place}.py:{place}0",
    "temporary file": lambda place, version, clock: f"/tmp/{clock}/out{clock}.txt",
    "address": lambda place, version, clock: f"<Thing at 0x{place + 1:08x}>",
    "duration": lambda place, version, clock: f"done in 0.0{place}s",
    "time of day": lambda place, version, clock: (
        f"{datetime.fromtimestamp(NOW + clock, UTC):%Y-%m-%d %H:%M:%S}"
    ),
    "padding": lambda place, version, clock: f"{version + '+g' + 'a' * place:<20}|",
}


@pytest.mark.parametrize("noise", NOISE.values(), ids=NOISE)
def test_noise_alone_is_no_difference(noise):
    assert hunt(lambda *run: f"{noise(*run)} 0\n").status == "no-difference"


@pytest.mark.parametrize("noise", NOISE.values(), ids=NOISE)
def test_a_value_on_the_same_line_as_noise_is_still_seen(noise):
    result = hunt(lambda place, *run: f"{noise(place, *run)} {2 if place >= 5 else 0}\n")
    assert (result.first_bad, result.symptom.summary) == ("5", "prints 2 instead of 0")


def test_a_difference_in_white_space_can_be_seen_in_the_summary():
    result = hunt(lambda place, *_: "a  b  c\n" if place >= 5 else "a b c\n")
    assert (result.first_bad, result.symptom.summary) == ("5", "prints “  b  ” instead of “ b ”")


def test_noise_of_no_known_kind_is_learned():
    rng = random.Random(0)
    result = hunt(
        lambda place, *_: f"job {rng.getrandbits(64):x} {rng.random()} {'no' if place >= 3 else 'ok'}"
    )
    assert (result.first_bad, result.symptom.summary) == ("3", "prints no instead of ok")


def test_a_result_that_equals_one_releases_version_is_no_noise():
    assert hunt(lambda *_: "1.7", version="1.{}").status == "no-difference"
    assert (
        hunt(lambda place, version, _: f"{version} {1.6 if place >= 4 else 1.0}", version="1.{}").first_bad
        == "4"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("2020-03-01 00:00:00", "2020-03-01 01:00:00"),
        ("/api/users", "/api//users"),
        ("'red fox'", "'redfox'"),
        ("0.30000001", "0.3"),
        ("a\nb\nc", "a\nc"),
        ("a\nc", "a\nb\nc"),
        ("", "surprise"),
        ("a\n\nb", "a\nb"),
        ("[1, 2]", "[1, 2, 3]"),
    ],
)
def test_real_changes_are_not_masked(before, after):
    assert hunt(lambda place, *_: after if place >= 6 else before).first_bad == "6"


def test_pure_noise_is_inconclusive_and_a_moved_number_suggests_a_metric():
    rng = random.Random(0)
    assert hunt(lambda *_: str(rng.random())).status == "inconclusive"
    result = hunt(lambda place, *_: f"start\nloss: {rng.random() + 5 * (place > 3)}")
    assert result.status == "inconclusive"
    assert "--metric loss" in result.message


@pytest.mark.parametrize("digits", [1, 30])
def test_coin_flips_are_never_a_culprit(digits):
    for seed in range(25 if digits == 1 else 5):
        rng = random.Random(seed)
        result = hunt(lambda *_, rng=rng: " ".join(rng.choices("01", k=digits)))
        assert result.status in ("inconclusive", "no-difference")


def test_nan_in_place_of_a_noisy_number_is_a_change():
    rng = random.Random(0)
    assert hunt(lambda place, *_: f"loss {'nan' if place >= 2 else rng.random()}").first_bad == "2"


@pytest.mark.parametrize(
    ("before", "after", "wrong"),
    [(0, 0.3, lambda _: 7), (0, 0.3, random.Random.random), (0.1, 0.6, lambda _: 7)],
)
def test_a_value_that_is_sometimes_wrong_is_a_flaky_symptom(before, after, wrong):
    found = []
    for rng in map(random.Random, range(10)):
        found.append(
            hunt(
                lambda place, *_, rng=rng: (
                    f"sum {wrong(rng) if rng.random() < (after if place >= 5 else before) else 42}"
                )
            )
        )
    assert [result.first_bad for result in found] == ["5"] * 10


def test_a_third_value_is_a_skip():
    result = hunt(lambda place, *_: "00001222"[place])
    assert (result.status, result.suspects) == ("range", ("4", "5"))


def test_a_line_that_comes_and_goes_between_the_ends_is_ignored():
    assert hunt(lambda place, *_: "banner\n" * (2 < place < 7) + f"value {int(place >= 5)}").first_bad == "5"


def test_two_changes_in_one_stream_are_not_taken_for_one():
    def printing(place, *_):
        return f"style {'new' if place >= 2 else 'old'}\nvalue {int(place >= 5)}"

    result = hunt(printing)
    assert result.status == "range"
    assert "stdout:2" in result.message
    assert hunt(printing, symptom="stdout:2").first_bad == "5"


def test_the_weightiest_difference_is_searched_and_the_others_can_be_picked():
    def printing(place, *_):
        return {"stdout": str(place >= 5), "stderr": "a warning" * (place >= 2)}

    result = hunt(printing)
    assert (result.first_bad, [other.key for other in result.other_symptoms]) == ("5", ["stderr"])
    assert hunt(printing, symptom="stderr").first_bad == "2"


def test_a_flaky_crash_outweighs_a_steady_warning():
    rng = random.Random(3)
    result = hunt(
        lambda place, *_: {
            "stderr": "note" * (place >= 2),
            "exit_status": int(place >= 6 and rng.random() < 0.1),
        }
    )
    assert (result.first_bad, result.symptom.kind) == ("6", "exit")


def test_a_release_that_dies_before_it_can_print_the_pattern_is_not_good():
    def printing(place, *_):
        return raising("OSError: no config") if place == 4 else "oops" if place > 4 else "fine"

    assert hunt(printing, bad_if="oops").suspects == ("4", "5")
    assert hunt(printing, good_if="fine").suspects == ("4", "5")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ValueError: bad shape (3, 4)", "ValueError: bad shape (3, 5), see https://example.org/shapes"),
        (
            "AttributeError: module 'np' has no attribute 'float'",
            "AttributeError: module 'np' has no attribute 'float'.\n`np.float` was an alias.\n    https://example.org",
        ),
        (
            "AttributeError: no attribute 'flat'",
            "AttributeError: no attribute 'flat'. Did you mean: 'float'?",
        ),
        (
            "a.errors.Invalid: cannot parse the version string",
            "a.core.Invalid: could not parse the version string",
        ),
        ("AssertionError", "AssertionError"),
        (
            "AttributeError: jax.tree_map was removed in JAX v0.6.0: use jax.tree.map",
            "AttributeError: module 'jax' has no attribute 'tree_map'",
        ),
    ],
)
def test_one_failure_may_change_its_words(first, second):
    assert failure(raising(first)).is_like(failure(raising(second)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (raising("TypeError: evolve() missing 1 argument"), raising("TypeError: cannot compare an Engine")),
        (
            raising("TypeError: unexpected keyword argument 'a'"),
            raising("TypeError: unexpected keyword argument 'b'"),
        ),
        (raising("KeyError: 'left'"), raising("KeyError: 'right'")),
        (raising("ValueError: boom"), raising("TypeError: boom")),
        (raising("AssertionError", line=3), raising("AssertionError", line=8)),
        (
            raising("ValueError: cannot read header"),
            raising("ValueError: cannot read config", function="load"),
        ),
        (
            {"exit_status": 1, "stdout": "E   assert 1 == 2"},
            {"exit_status": 1, "stdout": "E   KeyError: 'x'"},
        ),
        (
            raising("AttributeError: widget.turn was removed: use widget.spin"),
            raising("AttributeError: module 'widget' has no attribute 'spin'"),
        ),
        ({"signal": "SIGSEGV"}, {"signal": "SIGABRT"}),
    ],
)
def test_different_failures_are_told_apart(first, second):
    assert not failure(first).is_like(failure(second))


@pytest.mark.parametrize(
    ("link", "wrapper", "is_alike"),
    [
        (
            "The above exception was the direct cause of the following exception:",
            "TypeError: agg failed",
            True,
        ),
        (
            "The above exception was the direct cause of the following exception:",
            "OSError: agg failed",
            False,
        ),
        (
            "During handling of the above exception, another exception occurred:",
            "TypeError: agg failed",
            False,
        ),
    ],
)
def test_an_error_that_a_later_release_wraps_is_the_same(link, wrapper, is_alike):
    plain, outer = raising("TypeError: could not convert xy to numeric"), raising(wrapper)
    wrapped = failure(outer | {"stderr": f"{plain['stderr']}\n{link}\n\n{outer['stderr']}"})
    assert failure(plain).is_like(wrapped) == wrapped.is_like(failure(plain)) == is_alike


def test_a_summary_leaves_out_where_the_environment_is():
    path = "/env/venv/lib/python3.9/site-packages/w.py"
    assert (
        failure(raising(f"ImportError: no 'x' in 'w' ({path}).")).summary
        == "raises ImportError: no 'x' in 'w'"
    )
    assert failure(raising(f"OSError: no {path}")).summary == "raises OSError: no …/site-packages/w.py"


def test_a_traceback_that_rich_drew_is_read():
    script = (
        "import rich.traceback as t; t.install(); raise KeyError('the widget cannot spin; ' * 4 + 'sorry')"
    )
    variables = os.environ | {"COLUMNS": "60", "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, encoding="utf-8", env=variables
    )
    found = failure({"exit_status": done.returncode, "stderr": done.stderr})
    assert (found.name, found.message) == ("KeyError", repr("the widget cannot spin; " * 4 + "sorry"))


def test_the_exception_is_the_last_one_that_ended_the_script():
    cause, effect = raising("KeyError: 'a'")["stderr"], raising("ValueError: no a")["stderr"]
    at_exit = "Exception ignored in: <function X.__del__>\n" + raising("TypeError: late")["stderr"]
    assert (
        failure({"exit_status": 1, "stderr": f"{cause}\nDuring handling:\n\n{effect}{at_exit}"}).name
        == "ValueError"
    )


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("loss: 1.5", 1.5),
        ("step 1 loss=2e-3 val_loss=9", 0.002),
        ("loss: 3\nloss: -2.5.", -2.5),
        ("{'loss': 0.25}", 0.25),
        ("loss: tensor(0.5, grad_fn=<X>)", 0.5),
        ("loss: 12,345.5 items", 12345.5),
        ("loss: information", None),
    ],
)
def test_printed_numbers(text, value):
    assert metrics.read("loss", Observation(RECIPE, "ends", 1, 10, stdout=text), Build(RECIPE, 1)) == value


def test_a_ratio_in_words():
    assert amounts.describe("time", 1.81, (1.7, 1.92)) == "1.8× slower, 1.7–1.9"
    assert amounts.describe("rate", 0.5, (0.4, 0.625)) == "2.0× lower, 1.6–2.5"
