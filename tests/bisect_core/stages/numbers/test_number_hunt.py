"""The search for a step in a number, on simulated histories."""

import random

import pytest

from testbed.simulation import Simulation, timing
from tests.support.histories import answer


def test_a_slowdown_is_reported_with_its_interval():
    metric = Simulation(timing(random.Random(1), {9: 1.8}), 16, metric="time").finish().result.metric
    assert metric.interval[0] < 1.8 < metric.interval[1]
    assert [(step.first_bad, step.share > 0.8) for step in metric.steps] == [("9", True)]


@pytest.mark.slow
@pytest.mark.parametrize("steps", [{5: 1.5, 20: 3}, {5: 3, 20: 1.5}, {4: 1.6, 12: 1.4, 25: 2.2}])
def test_several_steps_are_listed_and_the_largest_is_named(steps):
    for seed in range(5):
        result = Simulation(timing(random.Random(seed), steps, noise=0.02), 32, metric="time").finish().result
        assert result.first_bad == str(max(steps, key=steps.get))
        assert [step.first_bad for step in result.metric.steps] == list(map(str, steps))


@pytest.mark.slow
def test_a_slow_creep_has_no_culprit():
    simulation = Simulation(lambda place, _: {"stdout": f"loss={1.02**place}"}, 64, metric="loss")
    assert simulation.finish().result.status == "inconclusive"


@pytest.mark.parametrize(("before", "after"), [(900, 300), (0, 5), (5, 0), (-2, -8), (0.5, 0.5001)])
def test_the_direction_of_a_number_is_learned_from_the_ends(before, after):
    simulation = Simulation(
        lambda place, _: {"stdout": f"rate: {after if place > 6 else before}"}, 16, metric="rate"
    )
    assert answer(simulation) == ("found", "6", "7")


def test_nan_is_a_failure():
    simulation = Simulation(
        lambda place, _: {"stdout": f"loss: {'nan' if place > 2 else 0.1}"}, 8, metric="loss"
    )
    result = simulation.finish().result
    assert (result.first_bad, result.symptom.kind) == ("3", "metric")


def test_the_first_run_of_an_environment_is_not_measured():
    def history(place, _):
        seen.append(place)
        return {"seconds": 9.0 if place == 7 and seen.count(place) == 1 else 0.05}

    seen = []
    assert answer(Simulation(history, 8, metric="time"))[0] == "no-difference"


def test_a_number_is_searched_for_backwards_too():
    simulation = Simulation(timing(random.Random(1), {20: 2}), 32, metric="time", good=None)
    assert answer(simulation) == ("found", "19", "20")
