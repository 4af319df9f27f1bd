"""Measures how far a number differs between two environments, by runs that take turns.

A reading is two runs, back to back: one of a reference and one of the candidate. Their difference is
blind to slow drift.
"""

import math
from collections.abc import Sequence
from enum import Enum
from statistics import median
from typing import NoReturn

from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Shift
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import KERNEL_METRICS
from bisect_core.model.runs import Conditions, Probe
from bisect_core.search.samples import Estimate, estimate
from bisect_core.stages.ends import Budget, within
from bisect_core.stages.needs import Pending
from bisect_core.stages.state import Search

WARMING_UP = Purpose(Stage.WARM_UP)
NEGLIGIBLE = 0.03  # environments differ by this much in time or memory for no reason that is worth a hunt
_FEWEST_READINGS = 4
_FEWEST_READINGS_OF_A_SIZE = 2
_READINGS_BEFORE_TOLERANCE = 12
_TYPICAL_RUNS = 9
_LOOKS_AT_AN_INTERVAL = 5  # it is looked at after every reading, so the risk is divided by this
_CLEAR_MARGINS = 1.5  # between zero and a change that needs no more readings


class Effort(Enum):
    BRIEF = (Budget(12),)
    FULL = (Budget(12), Budget(30, 300), Budget(120, 60))


def ratio_of(logarithm: float) -> float:
    return math.exp(min(logarithm, 700))  # a wide interval must not overflow


def goes_first(turn: int) -> bool:
    """Who goes first follows A B B A, so that an advantage of the second run cancels out."""
    return turn % 4 in (0, 3)


class Measurer:
    """Its differences are of logarithms, so that they mean ratios, unless the number can be zero or less."""

    def __init__(self, search: Search, metric: str, ends: Sequence[int]) -> None:
        self.metric = metric
        self._search = search
        self._log = search.log
        levels = [self._first_value(search.recipe(end)) for end in ends]
        self._level = levels[0]
        self._is_logarithmic = all(level > 0 for level in levels)
        self._negligible = NEGLIGIBLE if self._is_logarithmic else NEGLIGIBLE * abs(self._level)

    def value(self, run: Run) -> float | None:
        return self._log.value(run, self.metric)

    def has_number(self, run: Run) -> bool:
        return run.failure is None and self.value(run) is not None

    def is_warm(self, recipe: Recipe) -> bool:
        """Return whether the environment has given a number, in a run that warmed it up."""
        if self._log.build_error(recipe):
            return False
        return any(map(self.has_number, self._log.runs(recipe, WARMING_UP)))

    def can_measure(self, recipes: Sequence[Recipe]) -> bool:
        """Warm these environments up, and return whether each gives a number."""
        self._search.require(WARMING_UP, recipes, 1)
        return all(map(self.is_warm, recipes))

    def difference(self, reference: Run, run: Run) -> float:
        before = self.value(reference) or 0
        after = self.value(run) or 0
        if self._is_logarithmic:
            return math.log(max(after, 1e-30) / max(before, 1e-30))
        return after - before

    def differences(self, recipe: Recipe, *purposes: Purpose) -> list[float]:
        found = []
        for purpose in purposes:
            for reference, run in self._log.pairs(recipe, purpose):
                if self.has_number(reference) and self.has_number(run):
                    found.append(self.difference(reference, run))
        return found

    def estimate(self, recipe: Recipe, *purposes: Purpose, looks: int = 1) -> Estimate:
        risk = (1 - self._search.request.limits.confidence) / looks
        return estimate(self.differences(recipe, *purposes), 1 - risk)

    def read(
        self, purpose: Purpose, reference: Recipe, recipe: Recipe, conditions: Conditions | None = None
    ) -> NoReturn:
        """Ask for one more reading."""
        for side in (reference, recipe):
            if not self.is_warm(side):
                self._search.run(WARMING_UP, side)
        probe = Probe(
            purpose=purpose,
            recipe=recipe,
            limit=self._search.time_limit(),
            reference=reference,
            reference_first=goes_first(len(self._log.pairs(recipe, purpose))),
            conditions=conditions,
        )
        raise Pending(probe)

    def measure(
        self,
        purpose: Purpose,
        reference: Recipe,
        recipe: Recipe,
        *,
        negligible: float | None = None,
        tolerable: float = 0,
        effort: Effort = Effort.FULL,
    ) -> Estimate:
        """Read until the change is clear or negligible or, after some readings, at least tolerable."""
        readings = len(self.differences(recipe, purpose))
        if readings < (_FEWEST_READINGS_OF_A_SIZE if self.metric == "size" else _FEWEST_READINGS):
            self.read(purpose, reference, recipe)

        change = self.estimate(recipe, purpose, looks=_LOOKS_AT_AN_INTERVAL)
        bound = self._negligible if negligible is None else negligible
        if readings >= _READINGS_BEFORE_TOLERANCE:
            bound = max(bound, tolerable)
        is_clear = abs(change.value) > _CLEAR_MARGINS * change.margin and self.has_moved(change)
        is_bounded = abs(change.value) + change.margin <= bound
        runs = [run for _, run in self._log.pairs(recipe, purpose)]
        if is_clear or is_bounded or not within(runs, effort.value):
            return change
        self.read(purpose, reference, recipe)

    def has_moved(self, change: Estimate) -> bool:
        floor = self._negligible if self.metric in KERNEL_METRICS else 0
        return abs(change.value) > max(change.margin, floor)

    def typical(self, recipe: Recipe) -> float:
        """Return the median of a warm environment's first numbers."""
        runs = [run for run in self._log.runs(recipe) if self.has_number(run)]
        return median(self.value(run) or 0 for run in runs[:_TYPICAL_RUNS])

    def relative(self, change: Estimate) -> float:
        """Return a change as a share of the number."""
        if self._is_logarithmic:
            return change.value
        return change.value / abs(self._level) if self._level else math.inf

    def shift(self, change: Estimate, sides: tuple[Recipe, Recipe] | None = None) -> Shift:
        """Return a measured change as a finding."""
        ratio = None
        interval = None
        if self._level:
            low, ratio, high = sorted(map(self._ratio, (change.low, change.value, change.high)))
            interval = low, high
        return Shift(
            metric=self.metric,
            level=self._level,
            is_logarithmic=self._is_logarithmic,
            value=change.value,
            low=change.low,
            high=change.high,
            ratio=ratio,
            interval=interval,
            medians=(self.typical(sides[0]), self.typical(sides[1])) if sides else None,
        )

    def _ratio(self, difference: float) -> float:
        return ratio_of(difference) if self._is_logarithmic else 1 + difference / self._level

    def _first_value(self, recipe: Recipe) -> float:
        return next(value for value in map(self.value, self._log.runs(recipe)) if value is not None)
