"""Compares samples, where one fresh process is one sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, median

_TRIMMED = 0.2  # from each side; a busy machine makes outliers
# With fewer samples, the lost degrees of freedom would cost more than an outlier does.
_FEWEST_TO_TRIM = 7
_POLISHES = 3
_HALVINGS = 50  # enough to reach the precision of a float


@dataclass(frozen=True)
class Estimate:
    """A value, and the half-width of its confidence interval."""

    value: float
    margin: float

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin


def estimate(samples: Sequence[float], level: float) -> Estimate:
    """Return the trimmed mean of two or more samples, with its Tukey–McLaughlin interval."""
    ordered = sorted(samples)
    total = len(ordered)
    cut = _cut(total)
    kept = ordered[cut : total - cut]
    mean = math.fsum(kept) / len(kept)

    # For the spread, each trimmed sample counts as the nearest one that was kept.
    winsorized = [kept[0]] * cut + kept + [kept[-1]] * cut
    centre = math.fsum(winsorized) / total
    squares = math.fsum((value - centre) ** 2 for value in winsorized)
    freedom = len(kept) - 1
    standard_error = math.sqrt(squares / (len(kept) * freedom))
    return Estimate(mean, standard_error * student_t(level, freedom))


def margin_with(count: int, samples: Sequence[float], level: float) -> float:
    """Return the margin that this many samples would have, if they spread as these do."""

    def margin_per_spread(total: int) -> float:
        kept = total - 2 * _cut(total)
        return student_t(level, kept - 1) / math.sqrt(total)

    return estimate(samples, level).margin * margin_per_spread(count) / margin_per_spread(len(samples))


def _cut(total: int) -> int:
    return int(total * _TRIMMED) if total >= _FEWEST_TO_TRIM else 0


def without_drift(slices: Sequence[Sequence[float]]) -> list[float]:
    """Return the typical time of each process, given its times in slices that alternated with the others'.

    This is Tukey's median polish. What the slices of one pass share is the speed of the machine just then,
    and is taken out. For two processes, the ratio of the results is the median ratio within a pass.
    """
    logarithms = [[math.log(seconds) for seconds in own] for own in slices]
    levels = [fmean(own) for own in logarithms]
    for _ in range(_POLISHES):
        drift = [_median_excess(one_pass, levels) for one_pass in zip(*logarithms, strict=True)]
        usual_drift = median(drift)
        levels = [_median_excess(own, drift) + usual_drift for own in logarithms]
    return [math.exp(level) for level in levels]


def _median_excess(values: Sequence[float], bases: Sequence[float]) -> float:
    return median(value - base for value, base in zip(values, bases, strict=True))


@cache
def student_t(level: float, freedom: int) -> float:
    """Return the t within which Student's distribution holds `level` of its mass."""
    # Written as √freedom · tan(angle), every t has an angle in a finite range, which can be bisected.
    low = 0.0
    high = math.pi / 2
    for _ in range(_HALVINGS):
        angle = (low + high) / 2
        if _mass_within(angle, freedom) < level:
            low = angle
        else:
            high = angle
    return math.sqrt(freedom) * math.tan(high)


def _mass_within(angle: float, freedom: int) -> float:
    """Return the mass within ±√freedom · tan(angle). For whole degrees of freedom, it is a finite series."""
    first_power = freedom % 2
    term = math.cos(angle) ** first_power
    series = 0.0
    for power in range(first_power, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)

    mass = math.sin(angle) * series
    if freedom % 2 == 0:
        return mass
    return (angle + mass) * 2 / math.pi


def chance_of_excess(hits: int, runs: int, other_hits: int, other_runs: int) -> float:
    """Return the chance that one of two like sides gets this many of the hits, or more.

    This is Fisher's exact test, on one side.
    """
    total = hits + other_hits
    ways = 0
    for share in range(hits, total + 1):
        ways += math.comb(runs, share) * math.comb(other_runs, total - share)
    return ways / math.comb(runs + other_runs, total)


def rate_ruled_out(passes: int, confidence: float) -> float:
    """Return the lowest failure rate that this many passes in a row make implausible."""
    return 1 - math.pow(1 - confidence, 1 / passes)
