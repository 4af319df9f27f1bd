"""Something that the script needs goes away in the middle of a hunt. The runs are simulated."""

import random

import pytest

from bisect_core.findings.remedies import Resume
from bisect_core.model.purposes import Stage
from bisect_core.model.witnessed import Case, CaseStatus, Raised
from bisect_core.viewing.view import Viewer
from testbed.simulation import Simulation, failing, timing

SIZE = 24
FOREVER = 10**6


def raising(error):
    return {
        "exit_status": 1,
        "stderr": f'Traceback (most recent call last):\n  File "s.py", line 2\n{error}\n',
    }


GOOD = {"stdout": "mean 3.5\n"}
SYMPTOMS = {"crash": raising("ValueError: the bug"), "output": {"stdout": "mean 4.5\n"}}
OUTAGES = {
    "error": raising("FileNotFoundError: No such file or directory: 'data.csv'"),
    "like the symptom": SYMPTOMS["crash"],
    "hang": {"timed_out": True, "exit_status": None, "seconds": 9.0},
    "swallowed": {"stdout": "no data\n"},
    "nothing to count": {"stdout": "mean 0.0\n"},
}


class Hunt(Simulation):
    """The runs whose numbers are in `away` end as the outage has it."""

    def __init__(self, usual, outage, away, **options):
        self.away = away
        super().__init__(
            lambda place, run: outage if run in self.away else usual(place, run), SIZE, **options
        )

    def drive(self):
        """Go on as far as the loop would, and return the result."""
        self.take_a_step()
        while (plan := self.plan()).needs and not plan.findings.blocked:
            self.take_a_step()
        return Viewer(self.log, "id").result(plan)

    def every_run(self):
        return [run for recipe in self.log.builds for run in self.log.every_run(recipe)]


def stepping(step, symptom="crash"):
    return lambda place, _: SYMPTOMS[symptom] if place >= step else GOOD


@pytest.mark.slow
@pytest.mark.parametrize(
    ("outage", "words"),
    [
        ("error", "raises FileNotFoundError: No such file or directory: 'data.csv'"),
        ("like the symptom", "raises ValueError: the bug"),
        ("hang", "Now it hangs"),
        ("swallowed", "prints “no data”"),
        ("nothing to count", "prints “mean 0.0”"),
    ],
)
@pytest.mark.parametrize("start", [3, 6, 10])
def test_an_outage_is_named_and_the_hunt_goes_on_after_it(outage, words, start):
    hunt = Hunt(stepping(9), OUTAGES[outage], range(start, FOREVER))
    for _ in range(3):
        result = hunt.drive()
        assert (result.status, result.provisional) == ("inconclusive", False)
        assert words in result.message
        assert hunt.plan().remedies == (Resume(),)
        assert hunt.log.spent <= start

    hunt.away = ()
    result = hunt.drive()
    assert result.first_bad == "9"
    for probe in result.probes:
        assert probe.verdict == ("bad" if int(probe.candidate) >= 9 else "good")


@pytest.mark.parametrize("length", [1, 2, 4])
@pytest.mark.parametrize("start", [1, 5, 7, 11])
def test_an_outage_that_ends_by_itself_leaves_no_trace(start, length):
    hunt = Hunt(stepping(9), OUTAGES["error"], range(start, start + length))
    assert hunt.drive().first_bad == "9"
    assert {run.failure.name for run in hunt.every_run() if run.failure} == {"ValueError"}


@pytest.mark.parametrize("start", [1, 9, 30])
def test_a_hunt_on_a_number_waits_for_the_outage_too(start):
    hunt = Hunt(timing(random.Random(1), {9: 2}), OUTAGES["error"], range(start, FOREVER), metric="time")
    assert "data.csv" in hunt.drive().message
    hunt.away = ()
    assert hunt.drive().first_bad == "9"


@pytest.mark.parametrize("symptom", SYMPTOMS)
def test_a_clean_hunt_gains_at_most_one_run(symptom):
    hunt = Hunt(stepping(9, symptom), {}, ())
    assert hunt.drive().first_bad == "9"
    assert sum(run.purpose.stage is Stage.CONTROL for run in hunt.every_run()) <= 1


@pytest.mark.parametrize(
    "output",
    [
        lambda run: "Downloading the model\n" * (run == 0) + "done\n",
        lambda run: f"took {run // 5 / 100:.2f} s at 12:{run // 7:02}:00\n",
        lambda run: f"wrote to tmp{'abcdefghij'[run % 10] * (run // 10 + 1)}\n",
    ],
)
def test_output_that_changes_by_itself_is_no_outage(output):
    hunt = Hunt(lambda place, run: {"stdout": output(run), "exit_status": int(place >= 9)}, {}, ())
    assert hunt.drive().first_bad == "9"


@pytest.mark.slow
@pytest.mark.parametrize(("before", "after"), [(0.1, 0.6), (0.3, 0.9)])
def test_a_flaky_good_end_is_no_outage(before, after):
    for seed in range(15):
        hunt = Hunt(failing(random.Random(seed), 9, before, after), {}, ())
        hunt.drive()
        assert hunt.plan().findings.is_final, seed


@pytest.mark.slow
@pytest.mark.parametrize("symptom", SYMPTOMS)
@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_at_any_moment_never_gives_a_wrong_culprit(symptom, outage):
    rng = random.Random(f"{symptom} {outage}")
    found = 0
    for start in range(1, 21):
        step = rng.randrange(1, SIZE)
        length = rng.choice([1, 2, 3, 5, 8, 20, FOREVER])
        away = range(start, start + length)
        hunt = Hunt(stepping(step, symptom), OUTAGES[outage], away, slots=rng.choice([1, 1, 3]))
        first = hunt.drive()
        hunt.away = ()
        last = hunt.drive()
        assert {first.first_bad, last.first_bad} <= {None, str(step)}, (step, away)
        found += last.first_bad == str(step)
    assert found >= 18


@pytest.mark.parametrize("second", [CaseStatus.UNFINISHED, CaseStatus.PASSED], ids=["in a test", "at exit"])
def test_a_hang_after_a_failed_test_is_a_timeout(second):
    tests = (
        Case("first", CaseStatus.FAILED, error=Raised("ValueError", "no")),
        Case("second", second),
    )
    hunt = Simulation(lambda *_: {**OUTAGES["hang"], "tests": tests}, 2)
    hunt.take_a_step()
    (run,) = hunt.log.runs(hunt.log.listing.candidates[0].recipe)
    assert (run.failure.name, run.timed_out) == ("ValueError", True)
