"""Compares samples, where one fresh process is one sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

_TRIMMED = 0.2  # from each side; a busy machine makes outliers


@dataclass(frozen=True)
class Estimate:
    value: float
    margin: float

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin


def estimate(samples: Sequence[float], level: float) -> Estimate:
    """The trimmed mean of two or more samples, with its Tukey–McLaughlin interval."""
    ordered = sorted(samples)
    total = len(ordered)
    # With few samples, the lost degrees of freedom would cost more than an outlier does.
    cut = int(total * _TRIMMED) if total > 6 else 0
    kept = ordered[cut : total - cut]
    winsorized = [kept[0]] * cut + kept + [kept[-1]] * cut
    centre = math.fsum(winsorized) / total
    squares = math.fsum((value - centre) ** 2 for value in winsorized)
    error = math.sqrt(squares / (len(kept) * (len(kept) - 1)))
    return Estimate(math.fsum(kept) / len(kept), error * student_t(level, len(kept) - 1))


@cache
def student_t(level: float, freedom: int) -> float:
    """The t within which Student's distribution holds `level` of its mass."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _mass_within(angle, freedom) < level else (low, angle)
    return math.sqrt(freedom) * math.tan(high)


def _mass_within(angle: float, freedom: int) -> float:
    """The finite series for whole degrees of freedom, where t = √freedom · tan(angle)."""
    odd = freedom % 2
    term, series = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * series) * 2 / math.pi if odd else math.sin(angle) * series


def chance_of_excess(hits: int, runs: int, other_hits: int, other_runs: int) -> float:
    """Fisher's exact test: the chance that one of two like sides gets this many of the hits, or more."""
    total = hits + other_hits
    ways = sum(math.comb(runs, k) * math.comb(other_runs, total - k) for k in range(hits, total + 1))
    return ways / math.comb(runs + other_runs, total)


def rate_ruled_out(passes: int, confidence: float) -> float:
    """The lowest failure rate that this many passes in a row make implausible."""
    return 1 - math.pow(1 - confidence, 1 / passes)
