"""Counts how often the search is right, and at what cost, over many seeded hunts."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

from testbed.simulation import History, Outcome, Versions, failing, timing

CANDIDATES = 64
_PER_SERIES = 8
_IN_SERIES = [f"1.{place // _PER_SERIES}.{place % _PER_SERIES}" for place in range(CANDIDATES)]


@dataclass(frozen=True)
class Releases:
    """The versions of a history, and the places at which its step may be."""

    versions: Sequence[str]
    steps: Sequence[int]


ALL_ALIKE = Releases([str(place) for place in range(CANDIDATES)], range(1, CANDIDATES))
CULPRITS = {
    "in a feature release": Releases(_IN_SERIES, range(_PER_SERIES, CANDIDATES, _PER_SERIES)),
    "in a patch release": Releases(_IN_SERIES, [place for place in range(CANDIDATES) if place % _PER_SERIES]),
}


@dataclass(frozen=True)
class Row:
    """One kind of history in the calibration table."""

    history: Callable[[random.Random, int], History]  # given the dice and the place of the step
    has_step: bool = True
    metric: str | None = None


ROWS = {
    "sure": Row(lambda rng, step: failing(rng, step, 0, 1)),
    "0% to 30% failures": Row(lambda rng, step: failing(rng, step, 0, 0.3)),
    "10% to 60% failures": Row(lambda rng, step: failing(rng, step, 0.1, 0.6)),
    "10% slower": Row(lambda rng, step: timing(rng, {step: 1.1}), metric="time"),
    "always 20% failures": Row(lambda rng, step: failing(rng, step, 0.2, 0.2), has_step=False),
    "noise and drift": Row(lambda rng, step: timing(rng, {}), has_step=False, metric="time"),
}


@dataclass
class Trial:
    culprit: str | None  # the truth; None where nothing changed
    outcome: Outcome

    @property
    def status(self):
        return self.outcome.result.status

    @property
    def is_wrong(self):
        return self.status == "found" and self.outcome.result.first_bad != self.culprit


@dataclass
class Figures:
    """The first five are counts of hunts, and the last three are medians."""

    hunts: int
    found: int
    wrong: int
    no_difference: int
    step_among_suspects: int
    most_installs: int
    installs: float
    runs: float
    cost: float


def trial(name, with_untestable, releases, seed):
    row = ROWS[name]
    rng = random.Random(f"{name} {seed}")
    step = rng.choice(releases.steps)
    untestable = ()
    if with_untestable:
        untestable = rng.sample(range(1, CANDIDATES - 1), CANDIDATES // 5 + 1)
    outcome = Versions(row.history(rng, step), releases.versions, untestable, metric=row.metric).finish()
    return Trial(releases.versions[step] if row.has_step else None, outcome)


def calibrate(name, hunts, with_untestable=False, releases=ALL_ALIKE, spread=map):
    """Simulate this many hunts of a row. `spread` is `map`, or that of a pool of processes."""
    trials = list(spread(partial(trial, name, with_untestable, releases), range(hunts)))
    outcomes = [one.outcome for one in trials]
    return Figures(
        hunts,
        found=sum(one.status == "found" for one in trials),
        wrong=sum(one.is_wrong for one in trials),
        no_difference=sum(one.status == "no-difference" for one in trials),
        step_among_suspects=sum(one.culprit in one.outcome.result.suspects for one in trials),
        most_installs=max(outcome.installs for outcome in outcomes),
        installs=median(outcome.installs for outcome in outcomes),
        runs=median(outcome.runs for outcome in outcomes),
        cost=median(outcome.cost for outcome in outcomes),
    )
