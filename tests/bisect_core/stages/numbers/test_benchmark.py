"""The verdicts of a benchmark, on simulated timings."""

import itertools
import random

import pytest

from bisect_core.model.runs import Timing
from testbed.simulation import Simulation, benchmark


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ratio", "noise", "allowed"),
    [(1, 0.3, {"unsure"}), (1, 0.01, {"same"}), (1.1, 0.03, {"slower"}), (0.9, 0.03, {"faster"})],
)
def test_verdicts_need_evidence(ratio, noise, allowed):
    rng = random.Random(0)
    assert {benchmark(rng, [1, ratio], noise)[1].verdict for _ in range(15)} == allowed


@pytest.mark.parametrize(("disturbed", "notes"), [({6}, ()), (range(1000), ("gpu-throttled",))])
def test_one_disturbed_round_marks_no_kernel(disturbed, notes):
    runs = itertools.count()

    def history(place, _):
        own = ("gpu-throttled",) if next(runs) in disturbed else ()
        return {"timings": (Timing("kernel", "kernel", seconds=1),), "notes": (*own, "gpu-whole-card")}

    (kernel,) = Simulation(history, 2, versions=("any",)).finish().result.kernels
    assert [result.notes for result in kernel.results] == [notes, notes]
