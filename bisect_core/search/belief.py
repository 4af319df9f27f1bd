"""Where the step is, given noisy verdicts, and which candidate to try next.

A hypothesis is a step, with a failure rate on each side of it, or "nothing changed", with one rate.
The runs cannot tell apart the steps between two neighbouring tested candidates, so the belief is kept
for each such gap: its cost depends on how many candidates were tested, not on how many there are.

The chance of a gap rests on the runs alone. A `Prior` says where in a gap to look.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bisect_core.search.prior import Prior, halvings

Floats = NDArray[np.float64]

# The failure rates that a side may have. They are clipped so that no single run rules out a hypothesis.
_RATES = np.array([0, 0.02, 0.05, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.96, 1])
_CHANCES = np.clip(_RATES, 1e-9, 1 - 1e-9)
_LOG_FAIL = np.log(_CHANCES)
_LOG_PASS = np.log1p(-_CHANCES)

# The prior of each kind of hypothesis.
_SURE = 0.35  # the good side never fails, and the bad side always does
_FLAKY = 0.25  # the good side never fails, and the bad side sometimes does
_FLAKY_ON_BOTH_SIDES = 0.3
_UNCHANGED = 0.1

_SMALLEST_ODDS_RATIO = 3  # a smaller step could not be told from no step in any affordable number of runs
_BATCHES = (1, 3, 8, 20)  # a new install may pay off only over several runs
_QUANTILES = np.linspace(0, 1, 17)[1:-1]
_TESTABLE_AMONG_BROKEN = 0.4  # the chance shrinks by this for each untestable candidate of a stretch
_MOST_BROKEN_COUNTED = 20
_NEARLY_ZERO = 1e-300


def _rate_prior() -> Floats:
    """Return the prior of each pair of rates. Rows are the good side's, and columns the bad side's."""
    odds = _CHANCES / (1 - _CHANCES)
    is_a_step = odds[None, :] >= _SMALLEST_ODDS_RATIO * odds[:, None]
    prior: Floats = is_a_step.astype(float)
    prior[0, :-1] *= _FLAKY / prior[0, :-1].sum()
    # A good side that fails at all is likelier to fail seldom than often.
    prior[1:] *= (1 - _RATES[1:, None]) ** 2
    prior[1:] *= _FLAKY_ON_BOTH_SIDES / prior[1:].sum()
    prior[0, -1] = _SURE
    return prior


def _batch_outcomes() -> Floats:
    """Return a row for each rate, and a column for each number of failures in each size of batch."""
    columns = []
    for runs in _BATCHES:
        for failures in range(runs + 1):
            orders = math.comb(runs, failures)
            columns.append(orders * _CHANCES**failures * (1 - _CHANCES) ** (runs - failures))
    return np.array(columns).T


_PRIOR = _rate_prior()
_SURE_PRIOR = np.zeros_like(_PRIOR)
_SURE_PRIOR[0, -1] = 1
_OUTCOMES = _batch_outcomes()
_BATCH_STARTS = np.cumsum([0, *(runs + 1 for runs in _BATCHES[:-1])])  # each batch's first column


@dataclass(frozen=True)
class Gap:
    """The first bad candidate is after `good`, and at or before `bad`, with this chance."""

    good: int
    bad: int
    chance: float


@dataclass(frozen=True)
class Costs:
    """The seconds that one more run takes, and those that a new environment takes."""

    run: float
    install: float


@dataclass(frozen=True)
class Guide:
    """Where to look first, and how many more installs the search may take if that proves wrong."""

    prior: Prior
    installs_left: int

    def split(self, gap: Gap) -> int:
        return self.prior.split(gap.good, gap.bad, self.installs_left)

    def favoured(self, gap: Gap) -> list[int]:
        """Return all the positions beside the gap's favourites, for as long as an install can be spared."""
        has_a_spare = self.installs_left > halvings(gap.bad - gap.good)
        return self.prior.beside_favourites(gap.good, gap.bad) if has_a_spare else []


class Belief:
    """The chance of each hypothesis, given the runs so far.

    `counts` holds (passes, failures) by position, and its first and last positions are the ends.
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

        # By position and rate: the log-likelihood of all the runs up to that position.
        likelihoods = np.cumsum(np.outer(passes, _LOG_PASS) + np.outer(failures, _LOG_FAIL), axis=0)
        of_all_runs = likelihoods[-1]
        before_gap = likelihoods[:-1]
        after_gap = of_all_runs - before_gap

        # A step is indexed by its gap, the good side's rate and the bad side's rate.
        prior = _SURE_PRIOR if sure else _PRIOR
        if_stepped = np.where(prior > 0, before_gap[:, :, None] + after_gap[:, None, :], -np.inf)
        if_unchanged = of_all_runs
        if sure or changed:
            if_unchanged = np.full(len(_RATES), -np.inf)

        # Subtracting the peak keeps the exponentials from underflowing.
        peak = max(if_stepped.max(), if_unchanged.max())
        widths = np.diff(self._edges) / (self._edges[-1] - self._edges[0])
        joint = np.exp(if_stepped - peak) * prior * widths[:, None, None]
        unchanged = np.exp(if_unchanged - peak) * _UNCHANGED / len(_RATES)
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
        """Return whether nothing inside the gap is left to test."""
        inside = gap.bad - gap.good - 1
        return len(self._untestable_between(gap.good, gap.bad)) == inside

    def spans(self, position: int) -> bool:
        return self._tested[0] <= position <= self._tested[-1]

    def chance_bad(self, position: int) -> float:
        return float(np.interp(position, self._edges, self._cumulative))

    def suspects(self, confidence: float) -> list[int]:
        """Return the fewest positions that hold the step, if there is one, at this confidence."""
        missing = confidence * float(self._cumulative[-1])
        found: list[int] = []
        for gap in sorted(self.gaps, key=_chance_per_position, reverse=True):
            # Nothing favours one position of a gap over another, so it is taken whole.
            found += range(gap.good + 1, gap.bad + 1)
            missing -= gap.chance
            if missing <= 0:
                break
        return sorted(found)

    def best_probe(
        self, costs: Costs, guide: Guide, ready: Collection[int] = (), barred: Collection[int] = ()
    ) -> int | None:
        """Return the position that teaches most about the step per second. `ready` ones need no install."""
        built = {*self._tested, *filter(self.spans, ready)}
        ruled_out = {*self._untestable, *barred}
        split = self._guided_split(guide)
        options = sorted((built | self._untested_options(split)) - ruled_out)
        if not options:
            return None

        installs = np.array([0.0 if spot in built else costs.install for spot in options])
        seconds = installs[:, None] + costs.run * np.array(_BATCHES)
        # The guide's choice is worth as much as a halving, however near to an edge of the gap it is.
        gap = self.likeliest
        valued_as = [(gap.good + gap.bad) // 2 if spot == split else spot for spot in options]
        per_second = (self._information(np.array(valued_as)) / seconds).max(axis=1)
        worth = per_second * [self._chance_testable(spot) for spot in options]
        return options[int(worth.argmax())]

    def shared_out(self, slots: int, guide: Guide, barred: Collection[int] = ()) -> list[int]:
        """Return positions for several slots at once, which split the belief into equal parts."""
        shares = np.arange(1, slots + 1) / (slots + 1)
        if self.is_noisy:
            spots = self._positions_at(shares).round().astype(int).tolist()
            return [spot for spot in spots if spot not in barred]

        gap = self.likeliest
        favoured = [spot for spot in guide.favoured(gap) if spot not in barred]
        chosen = _evenly(favoured, slots)
        others = [spot for spot in range(gap.good + 1, gap.bad) if spot not in barred and spot not in chosen]
        return sorted(chosen | _evenly(others, slots - len(chosen)))

    def _positions_at(self, shares: Floats) -> Floats:
        """Return the fractional positions before which these shares of the belief lie."""
        positions: Floats = np.interp(shares * self._cumulative[-1], self._cumulative, self._edges)
        return positions

    def _untestable_between(self, start: int, end: int) -> list[int]:
        return self._untestable[bisect_left(self._untestable, start) : bisect_left(self._untestable, end)]

    def _guided_split(self, guide: Guide) -> int | None:
        """Return the guide's choice in the likeliest gap, unless the belief knows better where to look."""
        gap = self.likeliest
        is_plain = not self.is_noisy and not self._untestable
        has_favourites = bool(guide.prior.beside_favourites(gap.good, gap.bad))
        if is_plain or (has_favourites and not self._untestable_between(gap.good, gap.bad)):
            return guide.split(gap)
        return None

    def _untested_options(self, split: int | None) -> set[int]:
        """Return where an install may pay. A guided split is the only such place in its gap."""
        if split is None:
            return self._spread_options()
        if not self.is_noisy:
            # This choice keeps to the limit on installs. It can also be foreseen, and so be built ahead.
            return {split}
        gap = self.likeliest
        return {split, *(spot for spot in self._spread_options() if not gap.good < spot < gap.bad)}

    def _spread_options(self) -> set[int]:
        """Return positions that are spread by the belief, each moved off any untestable candidate."""
        spots = self._positions_at(_QUANTILES)
        below = np.floor(spots).astype(int).tolist()
        above = np.ceil(spots).astype(int).tolist()
        untestable = set(self._untestable)
        options = set()
        for spot in {*below, *above}:
            for direction in (-1, 1):
                moved = spot
                while moved in untestable:
                    moved += direction
                options.add(moved)
        return options

    def _chance_testable(self, position: int) -> float:
        """Untestable candidates come in stretches, so the search keeps its distance from them."""
        following = bisect_left(self._tested, position)
        end = self._tested[following]
        if end == position:
            return 1
        start = self._tested[following - 1]
        broken = self._untestable_between(start, end)
        if not broken:
            return 1
        if broken[0] < position < broken[-1]:
            return _TESTABLE_AMONG_BROKEN ** min(len(broken), _MOST_BROKEN_COUNTED)
        # The chance rises from the stretch to the nearest candidate that could be tested.
        if position < broken[0]:
            return (broken[0] - position) / (broken[0] - start)
        return (position - broken[-1]) / (end - broken[-1])

    def _information(self, positions: NDArray[np.int64]) -> Floats:
        """Return the mutual information between the step and the outcome, by position and size of batch."""
        if_good = self._good_side @ _OUTCOMES
        if_bad = self._bad_side @ _OUTCOMES
        if_unchanged = self._unchanged @ _OUTCOMES
        # A position is bad when the step is in a gap before it. Inside a gap it is partly so.
        bad = np.clip((positions[:, None] - self._edges[:-1]) / np.diff(self._edges), 0, 1)
        good = 1 - bad
        entropy = _entropy(bad @ if_bad + good @ if_good + if_unchanged)
        given_step = bad @ _entropy(if_bad) + good @ _entropy(if_good) + _entropy(if_unchanged[None])
        information: Floats = np.maximum(entropy - given_step, _NEARLY_ZERO)
        return information


def _evenly(spots: list[int], count: int) -> set[int]:
    """Return up to `count` of the spots, which split them into equal parts."""
    if len(spots) <= count:
        return set(spots)
    return {spots[part * len(spots) // (count + 1)] for part in range(1, count + 1)}


def _chance_per_position(gap: Gap) -> float:
    return gap.chance / (gap.bad - gap.good)


def _entropy(masses: Floats) -> Floats:
    """Return, for each row and batch, the entropy of its outcomes times the row's total mass."""
    masses = masses + _NEARLY_ZERO
    # The outcomes of every batch add up to the same mass, so the first batch serves for all.
    total = masses[:, : _BATCH_STARTS[1]].sum(axis=1, keepdims=True)
    entropy: Floats = np.add.reduceat(-masses * np.log(masses / total), _BATCH_STARTS, axis=1)
    return entropy
