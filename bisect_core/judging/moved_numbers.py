"""Finds a printed number that is noisy, and yet lies apart at the two ends."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from bisect_core.evidence import metrics
from bisect_core.evidence.log import Run
from bisect_core.evidence.printed_numbers import Meaning, PrintedNumber, printed_numbers
from bisect_core.search.samples import chance_of_excess, estimate

_LEAST_SLOWDOWN = 1.2
_RISK_OF_NOISE = 0.01  # for all the numbers together, and for each of the two tests
_MOST_RUNS = 16  # of each end; later ones would be free tries
_MOST_TRIED = 5  # numbers for which a metric is sought
_LEAST_SPREADS = 2  # between the medians, in the sum of the ends' median deviations
_LEAST_SHARE = 1e-5  # of a number, for a change to be more than its last digits
_RUNS_PER_OUTLIER = 8
_FEWEST_TURNS = 3  # from one end to the other, without which drift would look like a change


@dataclass(frozen=True)
class MovedNumber:
    metric: str  # as `metrics.read` takes it
    is_time: bool  # or a rate, or an amount of memory: what a run costs, and not what it computes
    is_clear: bool  # if not, it looks apart, and more runs of both ends may prove it
    rises: bool


@dataclass
class NumberCache:
    """What has been worked out for the runs of one hunt."""

    numbers: dict[Run, dict[tuple[str, ...], list[PrintedNumber]]] = field(default_factory=dict)
    started: dict[Run, float] = field(default_factory=dict)
    readings: dict[tuple[Run, str], float | None] = field(default_factory=dict)
    answers: dict[tuple[tuple[Run, ...], ...], MovedNumber | None] = field(default_factory=dict)


class _Series:
    """One number, as each run printed it. A positive one is compared by its logarithms."""

    def __init__(self, sample: PrintedNumber, good: list[float], bad: list[float], *, is_last: bool) -> None:
        self.sample = sample  # from the first good run
        self.is_last = is_last  # under its label
        self.values = [*good, *bad]
        self.before = median(good)
        self.after = median(bad)
        scaled = list(map(math.log, self.values)) if min(self.values) > 0 else self.values
        self.good = scaled[: len(good)]
        self.bad = scaled[len(good) :]
        self._change = median(self.bad) - median(self.good)

    @property
    def spreads(self) -> float:
        """How far apart the ends are, in their own noise."""
        noise = _deviation(self.good) + _deviation(self.bad)
        return abs(self._change) / noise if noise else math.inf

    def count_past_halfway(self, values: list[float]) -> int:
        halfway = median(self.good) + self._change / 2
        return sum((value - halfway) * self._change > 0 for value in values)


def moved_number(
    good: Sequence[Run], bad: Sequence[Run], cache: NumberCache | None = None
) -> MovedNumber | None:
    """Return the number that best tells the ends apart, of those that vary between the runs of one end.

    Keep one `cache` from call to call, and no output is split twice. Only the first passes of each end count,
    so further runs cost nothing.
    """
    cache = cache or NumberCache()
    passes = tuple(tuple(run for run in runs if run.failure is None)[:_MOST_RUNS] for runs in (good, bad))
    if min(map(len, passes)) < 2:
        return None
    if passes not in cache.answers:
        cache.answers[passes] = _choose(passes[0], passes[1], cache)
    return cache.answers[passes]


def _choose(good: Sequence[Run], bad: Sequence[Run], cache: NumberCache) -> MovedNumber | None:
    runs = [*good, *bad]
    for run in runs:
        if run not in cache.numbers:
            seen = run.load()
            cache.numbers[run] = printed_numbers(seen)
            cache.started[run] = seen.started
    noisy = list(_noisy_series(good, bad, cache))
    took_turns = _took_turns(good, bad, cache)

    def is_clear(series: _Series) -> bool:
        return took_turns and _is_proven(series, _RISK_OF_NOISE / len(noisy))

    def rank(series: _Series) -> tuple[bool, bool, bool, float]:
        return is_clear(series), series.sample.meaning is Meaning.RESULT, series.is_last, series.spreads

    for series in sorted(filter(_looks_apart, noisy), key=rank, reverse=True)[:_MOST_TRIED]:
        # Reading a long output takes time, and nothing rests on a metric until the number is clear.
        checked = runs if is_clear(series) else runs[:1]
        for metric in series.sample.metrics(good[0].load()):
            if _reads(metric, series, checked, cache):
                is_time = series.sample.meaning is not Meaning.RESULT
                return MovedNumber(metric, is_time, is_clear(series), series.after > series.before)
    return None


def _noisy_series(good: Sequence[Run], bad: Sequence[Run], cache: NumberCache) -> Iterator[_Series]:
    for key, samples in cache.numbers[good[0]].items():
        printed = [cache.numbers[run].get(key, []) for run in (*good, *bad)]
        counts = set(map(len, printed))
        # Where a label comes more often in some runs, only its last numbers are known to correspond.
        repeats = len(samples) if len(counts) == 1 else int(0 not in counts and samples[0].has_label)
        for back in range(1, repeats + 1):
            values = [numbers[-back].value for numbers in printed]
            old = values[: len(good)]
            new = values[len(good) :]
            varies = len(set(old)) > 1 or len(set(new)) > 1
            if varies and all(map(math.isfinite, values)):
                yield _Series(samples[-back], old, new, is_last=back == 1)


def _looks_apart(series: _Series) -> bool:
    old = series.before
    new = series.after
    if abs(new - old) <= _LEAST_SHARE * abs(old) or series.spreads < _LEAST_SPREADS:
        return False
    misplaced = (
        series.count_past_halfway(series.good) + len(series.bad) - series.count_past_halfway(series.bad)
    )
    if misplaced > 1 + (len(series.good) + len(series.bad)) // _RUNS_PER_OUTLIER:
        return False
    match series.sample.meaning:
        case Meaning.COST:
            return new >= _LEAST_SLOWDOWN * old
        case Meaning.RATE:
            return old >= _LEAST_SLOWDOWN * new
    return True


def _is_proven(series: _Series, risk: float) -> bool:
    """Counting holds for noise of any shape, and the interval keeps a lucky order from being enough."""
    chance = chance_of_excess(
        series.count_past_halfway(series.bad),
        len(series.bad),
        series.count_past_halfway(series.good),
        len(series.good),
    )
    if 2 * chance > risk:
        return False
    old = estimate(series.good, 1 - risk)
    new = estimate(series.bad, 1 - risk)
    return abs(new.value - old.value) > math.hypot(old.margin, new.margin)


def _took_turns(good: Sequence[Run], bad: Sequence[Run], cache: NumberCache) -> bool:
    order = sorted(
        (cache.started[run], turn, side)
        for side, runs in enumerate((good, bad))
        for turn, run in enumerate(runs)
    )
    return sum(first[-1] != second[-1] for first, second in pairwise(order)) >= _FEWEST_TURNS


def _reads(metric: str, series: _Series, runs: Sequence[Run], cache: NumberCache) -> bool:
    """Return whether the metric gives the number of the series in each of these, its first runs."""
    for run, value in zip(runs, series.values, strict=False):
        if (run, metric) not in cache.readings:
            cache.readings[run, metric] = metrics.read(metric, run.load(), run.build)
        reading = cache.readings[run, metric]
        if reading is None or not math.isclose(reading * series.sample.scale, value):
            return False
    return True


def _deviation(values: list[float]) -> float:
    middle = median(values)
    return median(abs(value - middle) for value in values)
