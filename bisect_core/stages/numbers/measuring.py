"""Measures how far a number differs between two environments, by interleaved runs."""

import math
from collections.abc import Sequence
from enum import Enum
from typing import NoReturn

from bisect_core.evidence.log import Run
from bisect_core.model.environments import Recipe
from bisect_core.model.request import KERNEL_METRICS
from bisect_core.model.runs import Conditions, Probe
from bisect_core.search.samples import Estimate, estimate
from bisect_core.stages.ends import Budget, within
from bisect_core.stages.inquiry import Inquiry, Pending
from bisect_core.telling import amounts

WARM_UP = "warm-up"  # a first run pays for bytecode and cold caches, so its number is not used
SAME = 0.03  # environments differ by this much in time or memory for no reason worth a hunt
_FEWEST_READINGS = 4
_READINGS_BEFORE_TOLERANCE = 12
_LOOKS = 5  # the interval is looked at after every reading, so the risk is divided by this
_CLEAR = 1.5  # margins between zero and a change that needs no more readings


class Patience(Enum):
    BRIEF = (Budget(12),)
    FULL = (Budget(12), Budget(30, 300), Budget(120, 60))


class Meter:
    """Differences are of logarithms, so that they mean ratios, unless the number can be zero or less."""

    def __init__(self, inquiry: Inquiry, name: str, ends: Sequence[int]) -> None:
        self._inquiry = inquiry
        self.name = name
        levels = [
            next(run.value for run in inquiry.log.runs(inquiry.recipe(end)) if run.value is not None)
            for end in ends
        ]
        self._level = levels[0]
        self._logarithmic = all(level > 0 for level in levels)
        self._same = SAME if self._logarithmic else SAME * abs(self._level)

    @staticmethod
    def has_number(run: Run) -> bool:
        return run.failure is None and run.value is not None

    def is_warm(self, recipe: Recipe) -> bool:
        log = self._inquiry.log
        return not log.build_error(recipe) and any(map(self.has_number, log.runs(recipe, WARM_UP)))

    def difference(self, reference: Run, run: Run) -> float:
        before, after = reference.value or 0, run.value or 0
        return math.log(max(after, 1e-30) / max(before, 1e-30)) if self._logarithmic else after - before

    def differences(self, recipe: Recipe, *stages: str) -> list[float]:
        pairs = (pair for stage in stages for pair in self._inquiry.log.pairs(recipe, stage))
        return [self.difference(*pair) for pair in pairs if all(map(self.has_number, pair))]

    def estimate(self, recipe: Recipe, *stages: str, looks: int = 1) -> Estimate:
        return estimate(
            self.differences(recipe, *stages), 1 - (1 - self._inquiry.request.limits.confidence) / looks
        )

    def read(
        self, stage: str, reference: Recipe, recipe: Recipe, conditions: Conditions | None = None
    ) -> NoReturn:
        for side in (reference, recipe):
            if not self.is_warm(side):
                self._inquiry.run(WARM_UP, side)
        # Who goes first follows A B B A, so that an advantage of the second run cancels out.
        reference_first = len(self._inquiry.log.pairs(recipe, stage)) % 4 in (0, 3)
        raise Pending(Probe(stage, recipe, self._inquiry.limit(), reference, reference_first, conditions))

    def measure(
        self,
        stage: str,
        reference: Recipe,
        recipe: Recipe,
        *,
        negligible: float | None = None,
        tolerable: float = 0,
        patience: Patience = Patience.FULL,
    ) -> Estimate:
        """Read until the change is clear or negligible or, after some readings, at least tolerable."""
        readings = len(self.differences(recipe, stage))
        if readings >= (2 if self.name == "size" else _FEWEST_READINGS):
            change = self.estimate(recipe, stage, looks=_LOOKS)
            bound = self._same if negligible is None else negligible
            bound = max(bound, tolerable) if readings >= _READINGS_BEFORE_TOLERANCE else bound
            clear = abs(change.value) > _CLEAR * change.margin and self.has_moved(change)
            runs = [run for _, run in self._inquiry.log.pairs(recipe, stage)]
            if clear or abs(change.value) + change.margin <= bound or not within(runs, patience.value):
                return change
        self.read(stage, reference, recipe)

    def has_moved(self, change: Estimate) -> bool:
        floor = self._same if self.name in KERNEL_METRICS else 0
        return abs(change.value) > max(change.margin, floor)

    def ratio(self, change: Estimate) -> tuple[float | None, tuple[float, float] | None]:
        if not self._level:
            return None, None
        low, value, high = sorted(
            math.exp(min(moved, 700)) if self._logarithmic else 1 + moved / self._level
            for moved in (change.low, change.value, change.high)
        )
        return value, (low, high)

    def describe(self, change: Estimate) -> str:
        """What the bad side does, such as "is 1.8× slower, 1.7–1.9"."""
        ratio, interval = self.ratio(change)
        if ratio is None or interval is None or not self._logarithmic:
            return f"moves {self.name} by {change.value:+.3g} ({change.low:+.3g} to {change.high:+.3g})"
        moved = amounts.describe(self.name, ratio, interval)
        if self.name in ("memory", "gpu-memory"):
            return f"peaks in {self.name.replace('gpu-', 'GPU ')} {moved}"
        return f"is {moved}" if self.name in ("time", "size") else f"has “{self.name}” {moved}"

    def describe_sameness(self, change: Estimate) -> str:
        level = f"Their {self.name} is about {amounts.show(self.name, self._level)}"
        if not (change.value or change.margin):
            return f"{level} on both."
        if not self._logarithmic:
            return f"{level}; a change beyond {change.low:+.3g} to {change.high:+.3g} is ruled out."
        low, high = math.expm1(change.low), math.expm1(min(change.high, 700))
        return f"{level}; a change beyond {low:+.1%} to {high:+.1%} is ruled out."
