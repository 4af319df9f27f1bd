"""Where the step is, given noisy verdicts, and which candidate to try next.

A hypothesis is a step, with a failure rate on each side of it, or "nothing changed", with one rate.
The runs cannot tell apart the steps between two neighbouring tested candidates, so the belief is kept
for each such gap: its cost depends on how many candidates were tested, not on how many there are.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_RATES = np.array([0, 0.02, 0.05, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.96, 1])
_CHANCES = np.clip(_RATES, 1e-9, 1 - 1e-9)
_LOG_FAIL, _LOG_PASS = np.log(_CHANCES), np.log1p(-_CHANCES)

_SURE, _FLAKY, _FLAKY_ON_BOTH_SIDES, _UNCHANGED = 0.35, 0.25, 0.3, 0.1
_SMALLEST_ODDS_RATIO = 3  # a smaller step could not be told from no step in any affordable number of runs
_BATCHES = (1, 3, 8, 20)  # a new install may pay off only over several runs
_QUANTILES = np.linspace(0, 1, 17)[1:-1]


def _rate_prior() -> Floats:
    """The prior of each pair of rates: rows are the good side's, columns the bad side's."""
    odds = _CHANCES / (1 - _CHANCES)
    prior: Floats = (odds[None, :] >= _SMALLEST_ODDS_RATIO * odds[:, None]).astype(float)
    prior[0, :-1] *= _FLAKY / prior[0, :-1].sum()
    # A good side that fails does so seldom, more often than not.
    prior[1:] *= (1 - _RATES[1:, None]) ** 2
    prior[1:] *= _FLAKY_ON_BOTH_SIDES / prior[1:].sum()
    prior[0, -1] = _SURE
    return prior


_PRIOR = _rate_prior()
_SURE_PRIOR = np.zeros_like(_PRIOR)
_SURE_PRIOR[0, -1] = 1

# One column for each number of failures in each size of batch, with its chance at each rate.
_OUTCOMES = np.array(
    [
        math.comb(runs, failures) * _CHANCES**failures * (1 - _CHANCES) ** (runs - failures)
        for runs in _BATCHES
        for failures in range(runs + 1)
    ]
).T
_BATCH_STARTS = np.cumsum([0, *(runs + 1 for runs in _BATCHES[:-1])])


@dataclass(frozen=True)
class Gap:
    """The first bad candidate is after `good`, and at or before `bad`, with this chance."""

    good: int
    bad: int
    chance: float


@dataclass(frozen=True)
class Costs:
    run: float
    install: float


class Belief:
    """`counts` holds (passes, failures) by position. Its first and last positions are the ends.

    `sure` rules out flakiness, and `changed` rules out that nothing changed.
    """

    def __init__(
        self,
        counts: Mapping[int, tuple[int, int]],
        untestable: Collection[int] = (),
        *,
        sure: bool = False,
        changed: bool = False,
    ) -> None:
        self._tested = sorted(counts)
        self._untestable = sorted(untestable)
        self._edges = np.array(self._tested)
        passes, failures = np.array([counts[position] for position in self._tested]).T
        self.is_noisy = bool((passes * failures).any())  # some candidate has both passed and failed
        logs = np.cumsum(np.outer(passes, _LOG_PASS) + np.outer(failures, _LOG_FAIL), axis=0)
        before, everything = logs[:-1], logs[-1]

        prior = _SURE_PRIOR if sure else _PRIOR
        possible = prior > 0
        stepped = np.where(possible, before[:, :, None] + (everything - before)[:, None, :], -np.inf)
        flat = np.full(len(_RATES), -np.inf) if sure or changed else everything
        peak = max(stepped.max(), flat.max())
        widths = np.diff(self._edges) / (self._edges[-1] - self._edges[0])
        joint = np.exp(stepped - peak) * prior * widths[:, None, None]
        unchanged = np.exp(flat - peak) * _UNCHANGED / len(_RATES)
        total = joint.sum() + unchanged.sum()

        # By gap and rate: how the candidates before the step fail, and how those from the step on do.
        self._good_side: Floats = joint.sum(axis=2) / total
        self._bad_side: Floats = joint.sum(axis=1) / total
        self._unchanged: Floats = unchanged / total
        self._chances: Floats = self._good_side.sum(axis=1)
        self._cumulative: Floats = np.concatenate([[0], np.cumsum(self._chances)])

    @property
    def unchanged(self) -> float:
        """The chance that nothing changed."""
        return float(self._unchanged.sum())

    @property
    def gaps(self) -> list[Gap]:
        return list(map(Gap, self._tested, self._tested[1:], self._chances.tolist()))

    @property
    def likeliest(self) -> Gap:
        gap = int(self._chances.argmax())
        return Gap(self._tested[gap], self._tested[gap + 1], float(self._chances[gap]))

    def is_closed(self, gap: Gap) -> bool:
        """Whether nothing inside the gap is left to test."""
        skipped = bisect_left(self._untestable, gap.bad) - bisect_left(self._untestable, gap.good)
        return skipped == gap.bad - gap.good - 1

    def spans(self, position: int) -> bool:
        return self._tested[0] <= position <= self._tested[-1]

    def chance_bad(self, position: int) -> float:
        return float(np.interp(position, self._edges, self._cumulative))

    def suspects(self, confidence: float) -> list[int]:
        """The fewest positions that hold the step, if there is one, at this confidence."""
        missing, found = confidence * float(self._cumulative[-1]), list[int]()
        for gap in sorted(self.gaps, key=lambda gap: gap.chance / (gap.good - gap.bad)):
            # Nothing favours one position of a gap over another, so it is taken whole.
            found += range(gap.good + 1, gap.bad + 1)
            missing -= gap.chance
            if missing <= 0:
                break
        return sorted(found)

    def best_probe(
        self, costs: Costs, ready: Collection[int] = (), barred: Collection[int] = ()
    ) -> int | None:
        """The position that teaches most about the step per second. `ready` ones need no install."""
        built = {*self._tested, *(spot for spot in ready if self._tested[0] < spot < self._tested[-1])}
        options = sorted((built | self._untested_options()) - {*self._untestable, *barred})
        if not options:
            return None
        installs = np.array([0.0 if spot in built else costs.install for spot in options])
        seconds = installs[:, None] + costs.run * np.array(_BATCHES)
        worth = (self._information(np.array(options)) / seconds).max(axis=1)
        return options[int((worth * [self._chance_testable(spot) for spot in options]).argmax())]

    def shared_out(self, slots: int, barred: Collection[int] = ()) -> list[int]:
        """Positions for several slots at once, which split the belief into equal parts."""
        shares, gap = np.arange(1, slots + 1) / (slots + 1), self.likeliest
        if self.is_noisy:
            spots = np.interp(shares * self._cumulative[-1], self._cumulative, self._edges)
            return [spot for spot in spots.round().astype(int).tolist() if spot not in barred]
        left = [spot for spot in range(gap.good + 1, gap.bad) if spot not in barred]
        return sorted({left[int(share * len(left))] for share in shares}) if left else []

    def _untested_options(self) -> set[int]:
        """Positions spread by the belief, each moved off any untestable candidate."""
        gap = self.likeliest
        if not (self.is_noisy or self._untestable):
            return {(gap.good + gap.bad) // 2}  # as plain bisection does, so that it can be built ahead
        spots = np.interp(_QUANTILES * self._cumulative[-1], self._cumulative, self._edges)
        options, untestable = set(), set(self._untestable)
        for spot in {*np.floor(spots).astype(int).tolist(), *np.ceil(spots).astype(int).tolist()}:
            for direction in (-1, 1):
                moved = spot
                while moved in untestable:
                    moved += direction
                options.add(moved)
        return options

    def _chance_testable(self, position: int) -> float:
        """Untestable candidates come in stretches, so the search keeps its distance from them."""
        after = bisect_left(self._tested, position)
        if self._tested[after] == position:
            return 1
        start, end = self._tested[after - 1], self._tested[after]
        broken = self._untestable[bisect_left(self._untestable, start) : bisect_left(self._untestable, end)]
        if not broken:
            return 1
        if broken[0] < position < broken[-1]:
            return 0.4 ** min(len(broken), 20)
        edge, nearest = (start, broken[0]) if position < broken[0] else (end, broken[-1])
        return (position - nearest) / (edge - nearest)

    def _information(self, positions: NDArray[np.int64]) -> Floats:
        """The mutual information between the step and the outcome, by position and size of batch."""
        if_good, if_bad = self._good_side @ _OUTCOMES, self._bad_side @ _OUTCOMES
        if_unchanged = self._unchanged @ _OUTCOMES
        # A position is bad when the step is in a gap before it. Inside a gap it is partly so.
        bad = np.clip((positions[:, None] - self._edges[:-1]) / np.diff(self._edges), 0, 1)
        entropy = _entropy(bad @ if_bad + (1 - bad) @ if_good + if_unchanged)
        given_step = bad @ _entropy(if_bad) + (1 - bad) @ _entropy(if_good) + _entropy(if_unchanged[None])
        information: Floats = np.maximum(entropy - given_step, 1e-300)
        return information


def _entropy(masses: Floats) -> Floats:
    """For each row and batch, the entropy of its outcomes times the row's total mass."""
    masses = masses + 1e-300
    total = masses[:, : _BATCH_STARTS[1]].sum(axis=1, keepdims=True)
    entropy: Floats = np.add.reduceat(-masses * np.log(masses / total), _BATCH_STARTS, axis=1)
    return entropy
