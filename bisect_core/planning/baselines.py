"""Sets a comparison's results against any version. Each round has timed them all, so that takes no run."""

import math
from dataclasses import replace

from bisect_core.evidence.log import Log
from bisect_core.findings.plan import KernelTable
from bisect_core.judging.kernel_results import changed_dtype
from bisect_core.model.environments import ComparedEnd, ComparedEnds, Recipe
from bisect_core.model.request import PREVIOUS
from bisect_core.model.result import Kernel, KernelResult, KernelStep, KernelVerdict
from bisect_core.model.runs import DTYPE_CHANGED, Timing
from bisect_core.stages.numbers.settling import LOOKS
from bisect_core.stages.numbers.timings import Timings, notes_against
from bisect_core.stages.state import Pass, Search

_WIDEST_BOUND = 0.5  # a wider one says no more than "unsure" does
_CPU_FALLBACK = "cpu-fallback"
_OUTPUT_DIFFERS = "output-differs"


class Measurements:
    """The timings behind a comparison's table. They need no store, so a screen may keep them."""

    def __init__(self, log: Log) -> None:
        shared = Pass(log=log, memo={}, ready=(), slots=(), trusted_slots=())
        self._timings = Timings(Search(shared, log.listing))
        self._recipes = {recipe.label: recipe for recipe in self._timings.recipes}
        self._builds = log.builds

    def against(self, table: KernelTable, baseline: str | None) -> KernelTable:
        """Return the table with its steps, against a version or PREVIOUS. With None, its ratios stand."""
        return KernelTable(tuple(self._kernel(kernel, baseline) for kernel in table.kernels), table.failures)

    def of_ends(self, hunt_id: str, key: str, good: Recipe, bad: Recipe) -> ComparedEnds | None:
        """Return what is known of a hunt's ends, if the kernel is shown to be slower at the bad one."""
        fast = self._label_of(good)
        slow = self._label_of(bad)
        if fast is None or slow is None:
            return None
        step = self._step(key, slow, fast)
        if not (step.verdict is KernelVerdict.SLOWER and step.ratio and step.interval):
            return None
        ends = self._end(key, fast), self._end(key, slow)
        return ComparedEnds(hunt_id, *ends, step.ratio, step.interval, tuple(self._changes(key, slow, fast)))

    def _label_of(self, recipe: Recipe) -> str | None:
        for label, own in self._recipes.items():
            # Which interpreter was taken in the end is told by the build.
            if replace(own, title="", pythons=()) == replace(recipe, title="", pythons=()):
                return label
        return None

    def _end(self, key: str, label: str) -> ComparedEnd:
        build = self._builds[self._recipes[label]]
        return ComparedEnd(build.python, build.packages, self._checks(key, label)[0].device)

    def _kernel(self, kernel: Kernel, baseline: str | None) -> Kernel:
        results = []
        before: KernelResult | None = None  # the nearest earlier version that has the kernel
        for result in kernel.results:
            step = self._step_of(kernel.key, result, before) if before else None
            reference = kernel.baseline_of(result)
            if baseline == PREVIOUS:
                reference = before or result
            elif baseline:
                reference = kernel.result_in(baseline)
            if reference is not kernel.baseline_of(result):
                result = self._moved(kernel.key, result, reference)
            results.append(self._completed(kernel.key, result, reference.candidate, step))
            if not result.verdict.is_untimed:
                before = result
        return replace(kernel, results=tuple(results))

    def _moved(self, key: str, result: KernelResult, reference: KernelResult) -> KernelResult:
        if result.verdict.is_untimed:
            return result
        if result.candidate == reference.candidate:
            step = KernelStep(reference.candidate, KernelVerdict.BASELINE, 1.0, (1.0, 1.0))
        else:
            step = self._step_of(key, result, reference)
        own = self._checks(key, result.candidate)
        notes = set(result.notes) - {_CPU_FALLBACK, _OUTPUT_DIFFERS}
        if own:
            notes |= notes_against(own, self._checks(key, reference.candidate))
        return replace(
            result, ratio=step.ratio, interval=step.interval, verdict=step.verdict, notes=tuple(sorted(notes))
        )

    def _completed(
        self, key: str, result: KernelResult, against: str, step: KernelStep | None
    ) -> KernelResult:
        own = self._checks(key, result.candidate)
        theirs = self._checks(key, against)
        dtypes = changed_dtype(theirs[0].result, own[0].result) if own and theirs else None
        notes = set(result.notes) - {DTYPE_CHANGED}
        if dtypes:
            notes.add(DTYPE_CHANGED)
        return replace(
            result,
            against=against,
            within=_bound(result),
            step=step,
            dtypes=dtypes,
            notes=tuple(sorted(notes)),
        )

    def _step_of(self, key: str, result: KernelResult, reference: KernelResult) -> KernelStep:
        if result.verdict.is_untimed:
            return KernelStep(reference.candidate, result.verdict)
        if reference.verdict.is_untimed:
            return KernelStep(reference.candidate, KernelVerdict.UNSURE)
        if (result.against or next(iter(self._recipes))) == reference.candidate and result.ratio:
            # One pair of versions has one ratio, though another firstbad may have worked it out.
            return KernelStep(
                reference.candidate, result.verdict, result.ratio, result.interval, _bound(result)
            )
        return self._step(key, result.candidate, reference.candidate, len(result.samples))

    def _step(self, key: str, label: str, reference: str, rounds: int | None = None) -> KernelStep:
        unknown = KernelResult(label, None, None, None, KernelVerdict.UNSURE)
        found = self._timings.compared(unknown, self._changes(key, label, reference)[:rounds])
        return KernelStep(reference, found.verdict, found.ratio, found.interval, _bound(found))

    def _changes(self, key: str, label: str, reference: str) -> list[float]:
        return self._timings.changes(key, self._recipes[reference], self._recipes[label], LOOKS[-1])

    def _checks(self, key: str, label: str) -> list[Timing]:
        return self._timings.checks[self._recipes[label]].get(key, [])


def _bound(result: KernelResult) -> float | None:
    """Return the largest change, either way, that an unsure result leaves possible. It is rounded up."""
    if result.verdict is not KernelVerdict.UNSURE or result.interval is None:
        return None
    low, high = result.interval
    if low < 1 / (1 + _WIDEST_BOUND) or high > 1 + _WIDEST_BOUND:
        return None
    return math.ceil(round(100 * max(high - 1, 1 / low - 1), 6)) / 100
