"""A hunt that starts from what a comparison has measured, on simulated timings."""

import math
import random
from dataclasses import replace

import pytest

from bisect_core.model.environments import ComparedEnd, ComparedEnds
from bisect_core.model.runs import Timing
from bisect_core.stages.ends import AT_THE_ENDS
from testbed.simulation import Simulation

END = ComparedEnd("3.11.0", (), "cpu")
FOUR_TIMES = ComparedEnds("abc", END, END, 4, (3.9, 4.1), (math.log(4),) * 5)


def hunt(level, compared):
    """Return the outcome, and whether the ends were measured."""
    rng = random.Random(0)

    def history(place, clock):
        seconds = level(place, clock) * rng.lognormvariate(0, 0.002)
        return {"timings": (Timing("f", "f", seconds=seconds, device="cpu"),)}

    simulation = Simulation(history, 6, metric="time")
    log = simulation.log
    log.listing = replace(log.listing, compared=compared)
    return simulation.finish(), bool(log.pairs(log.listing.candidates[-1].recipe, AT_THE_ENDS))


def slow_from_three(place, _):
    return 4 if place >= 3 else 1


def test_the_ends_are_not_measured_again():
    plain, _ = hunt(slow_from_three, None)
    reusing, has_measured = hunt(slow_from_three, FOUR_TIMES)
    assert (reusing.result.first_bad, has_measured) == ("3", False)
    assert reusing.runs < plain.runs
    assert "comparison abc" in reusing.result.message


@pytest.mark.parametrize("other", [replace(END, python="3.12.0"), replace(END, device="cuda")])
def test_another_environment_is_measured_afresh(other):
    outcome, has_measured = hunt(slow_from_three, replace(FOUR_TIMES, bad=other))
    assert (outcome.result.first_bad, has_measured) == ("3", True)


@pytest.mark.parametrize("misleading_runs", [0, 4])
def test_a_slowdown_that_is_gone_names_no_culprit(misleading_runs):
    """The last release keeps a difference of 2%, which is too small for a hunt."""

    def level(place, clock):
        if place < 5:
            return 1
        return 4 if clock < misleading_runs else 1.02

    outcome, has_measured = hunt(level, FOUR_TIMES)
    assert (outcome.result.status, has_measured) == ("no-difference", True)
