"""A sure symptom takes few runs, and one that is not sure is still found."""

import random

import pytest

from bisect_core.model.purposes import Stage
from bisect_core.model.written_files import FileKind, WrittenFile
from testbed.simulation import Simulation
from tests.support.histories import BEHAVIOURS, story

WARNS = {"stderr": "a.py:1: FutureWarning: spin will go\n"}


def table(text):
    return {"files": (WrittenFile("out.csv", FileKind.TABLE, len(text), digest=text, rendition=text),)}


# What the good side does, what the bad side does, and the most runs of the bad end and of the whole hunt.
SYMPTOMS = {
    "exception": ({}, BEHAVIOURS["B"], 2, 16),
    "crash": ({}, {"signal": "SIGSEGV"}, 2, 16),
    "exit status": ({}, {"exit_status": 3}, 2, 16),
    "hang": ({}, {"timed_out": True}, 2, 16),
    "failing test": (
        {},
        {"exit_status": 1, "stdout": "FAILED test_a.py::test_spin - assert 1 == 2\n"},
        2,
        16,
    ),
    "output": ({"stdout": "left"}, {"stdout": "right"}, 14, 27),
    "number": ({"stdout": "sum 1.5"}, {"stdout": "sum 2.5"}, 14, 27),
    "file": (table("row 1: b=2"), table("row 1: b=5"), 14, 27),
    "warning": ({}, WARNS, 14, 27),
}


def runs_by_candidate(result):
    return {probe.candidate: probe.runs for probe in result.probes}


@pytest.mark.parametrize(("good", "bad", "at_the_bad_end", "in_all"), SYMPTOMS.values(), ids=SYMPTOMS)
def test_a_sure_symptom_takes_few_runs(good, bad, at_the_bad_end, in_all):
    outcome = Simulation(lambda place, _: bad if place >= 5 else good, 12).finish()
    assert outcome.result.first_bad == "5"
    assert runs_by_candidate(outcome.result)["11"] <= at_the_bad_end
    assert outcome.runs <= in_all


def test_with_ends_alike_the_runs_go_to_the_bad_end():
    runs = runs_by_candidate(story("....").finish().result)
    assert runs["0"] == 14
    assert runs["3"] >= 90


@pytest.mark.slow
def test_a_flaky_failure_outweighs_a_sure_warning():
    def history(rng):
        def run(place, _):
            fails = place >= 8 and rng.random() < 0.3
            return BEHAVIOURS["B"] if fails else WARNS if place >= 3 else {}

        return run

    found = [Simulation(history(random.Random(seed)), 12).finish().result.first_bad for seed in range(5)]
    assert found == ["8"] * 5


def test_a_failure_that_first_shows_in_the_search_reopens_the_look_at_the_bad_end():
    seen = []

    def history(place, _):
        seen.append(place)
        turn = seen.count(place)
        is_late_at_the_end = place == 11 and turn > 20 and turn % 2
        fails = is_late_at_the_end or (3 <= place < 11 and turn % 2)
        return BEHAVIOURS["B"] if fails else WARNS if place >= 7 else {}

    result = Simulation(history, 12).finish().result
    assert (result.first_bad, result.symptom.key) == ("3", "crash")


def test_both_ends_and_both_neighbours_are_offered_together():
    simulation = story("....BBBB")
    together = set()
    while needs := simulation.take_a_step().needs:
        if len(needs) > 1:
            together.add((needs[0].purpose.stage, *sorted(need.recipe.version for need in needs)))
    assert together == {(Stage.ENDS, "0", "7"), (Stage.CONFIRM, "3", "4")}
