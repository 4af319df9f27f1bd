"""The search, on simulated histories."""

import math
import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bisect_core.model.runs import Mark, Verdict
from testbed.simulation import Simulation, failing
from tests.support.histories import BEHAVIOURS, answer, story


@pytest.mark.parametrize(("slots", "rounds"), [(3, 4), (15, 2)])
def test_k_workers_test_k_candidates_a_round(slots, rounds):
    for step in range(1, 256, 17):
        simulation = Simulation(failing(random.Random(0), step, 0, 1), 256, slots=slots)
        assert simulation.finish().result.first_bad == str(step)
        assert simulation.search_rounds <= rounds


@pytest.mark.slow
@given(st.text(".Bos", max_size=40))
def test_the_culprit_is_always_a_bad_release_right_after_a_good_one(middle):
    text = f".{middle}B"
    result = story(text).finish().result
    first, last = int(result.suspects[0]), int(result.suspects[-1])
    assert result.status == ("found" if first == last else "range")
    assert (text[first - 1], text[last]) == (".", "B")
    assert text[first] != "."
    assert result.first_bad == (str(last) if first == last else None)


@pytest.mark.slow
@given(st.integers(2, 300), st.data())
def test_a_sure_symptom_takes_the_installs_of_plain_bisection(size, data):
    step = data.draw(st.integers(1, size - 1))
    outcome = story("." * step + "B" * (size - step)).finish()
    assert outcome.result.first_bad == str(step)
    assert outcome.installs <= math.log2(size) + 3


def test_a_long_broken_stretch_is_left_in_few_probes():
    outcome = story("." * 20 + "o" * 150 + "." * 20 + "B" * 10).finish()
    assert outcome.result.first_bad == "190"
    assert outcome.installs < 20


def test_the_neighbours_are_rerun_in_turns_before_the_answer():
    simulation = story("....BBBB")
    simulation.finish()
    stages = [str(run.purpose) for recipe in simulation.log.builds for run in simulation.log.runs(recipe)]
    assert stages.count("confirm 3 4") == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    "fails", [lambda clock: clock % 2, lambda clock: clock % 3 == 1, lambda clock: clock > 0]
)
def test_a_failure_that_follows_the_clock_is_blamed_on_no_release(fails):
    for size in range(2, 12):
        simulation = Simulation(lambda _, clock: {"exit_status": int(fails(clock))}, size)
        assert simulation.finish().result.status != "found"


@pytest.mark.slow
def test_failures_that_come_in_spells_are_blamed_on_no_release():
    def spells(rng):
        failing = [False]
        for _ in range(1000):
            failing.append(failing[-1] != (rng.random() < 0.15))
        return lambda _, clock: {"exit_status": int(failing[clock])}

    found = [answer(Simulation(spells(random.Random(seed)), 16))[0] == "found" for seed in range(100)]
    assert sum(found) <= 1


def test_neighbours_that_disagree_reopen_the_search():
    def history(place, _):
        # Release 4 passes its first run only, which at first points to 5.
        seen.append(place)
        return BEHAVIOURS["B" if place >= 4 and (place, seen.count(place)) != (4, 1) else "."]

    seen = []
    assert answer(Simulation(history, 9)) == ("found", "3", "4")


def test_the_limit_on_runs_gives_suspects_and_can_be_raised():
    simulation = Simulation(failing(random.Random(1), 40, 0, 0.3), 64, max_runs=40)
    outcome = simulation.finish()
    assert (outcome.result.status, outcome.runs) == ("inconclusive", 40)
    assert "40" in outcome.result.suspects
    assert "leading suspects" in outcome.result.message
    simulation.log.add(
        replace(simulation.log.request, limits=replace(simulation.log.request.limits, max_runs=1000))
    )
    assert simulation.finish().result.first_bad == "40"


def test_a_mark_overrules_and_undoing_it_restores_the_answer():
    simulation = story("....BBBB")
    simulation.finish()
    for verdict, expected in [
        (Verdict.GOOD, ("found", "4", "5")),
        (Verdict.SKIP, ("range", "3", None)),
        (None, ("found", "4", "5")),
        (None, ("found", "3", "4")),
    ]:
        simulation.log.add(Mark("4", verdict))
        assert answer(simulation) == expected
