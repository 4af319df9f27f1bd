"""The verdicts of a benchmark, on simulated timings."""

import random

import pytest

from testbed.simulation import benchmark


@pytest.mark.parametrize(
    ("ratio", "noise", "allowed"),
    [(1, 0.3, {"unsure"}), (1, 0.01, {"same"}), (1.1, 0.03, {"slower"}), (0.9, 0.03, {"faster"})],
)
def test_verdicts_need_evidence(ratio, noise, allowed):
    rng = random.Random(0)
    assert {benchmark(rng, [1, ratio], noise)[1].verdict for _ in range(15)} == allowed
