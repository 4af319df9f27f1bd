"""Counts how often the search is right, and at what cost, over many seeded hunts."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import median

from testbed.simulation import History, Outcome, Simulation, failing, timing

CANDIDATES = 64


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


def trial(name, with_untestable, seed):
    row = ROWS[name]
    rng = random.Random(f"{name} {seed}")
    step = rng.randrange(1, CANDIDATES)
    untestable = ()
    if with_untestable:
        untestable = rng.sample(range(1, CANDIDATES - 1), CANDIDATES // 5 + 1)
    outcome = Simulation(row.history(rng, step), CANDIDATES, untestable, metric=row.metric).finish()
    return Trial(str(step) if row.has_step else None, outcome)


def calibrate(name, hunts, with_untestable=False, spread=map):
    """Simulate this many hunts of a row. `spread` is `map`, or that of a pool of processes."""
    trials = list(spread(partial(trial, name, with_untestable), range(hunts)))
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
