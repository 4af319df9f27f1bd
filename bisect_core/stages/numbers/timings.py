"""The timings in a benchmark's log, by version, kernel and round, and the table that they make."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import median

from bisect_core.evidence.log import Run
from bisect_core.findings.plan import KernelFailure, KernelTable
from bisect_core.findings.reasons import Failed, Obstacle, Quoted, Reason
from bisect_core.judging.kernel_results import differ
from bisect_core.judging.tally import install_failure
from bisect_core.model.cards import CardNote
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.result import Kernel, KernelResult, KernelVerdict
from bisect_core.model.runs import Timing
from bisect_core.stages.numbers.measuring import ratio_of
from bisect_core.stages.numbers.settling import FEWEST_FOR_AN_INTERVAL, LOOKS, judged
from bisect_core.stages.state import Search

CHECKING = Purpose(Stage.CHECK)

_Rounds = dict[int, Run]
_Timed = list[tuple[int, Run, Timing]]  # one kernel's timings in one version, each with its round and its run


def round_purpose(turn: int) -> Purpose:
    return Purpose.of(Stage.ROUND, turn)


class Timings:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._log = search.log
        self.recipes = [search.recipe(place) for place in range(len(search.candidates))]
        self.baseline = self.recipes[0]
        self.planned: dict[str, Timing] = {}  # every kernel that any version has
        self.checks: dict[Recipe, dict[str, list[Timing]]] = {recipe: {} for recipe in self.recipes}
        for recipe in self.recipes:
            for run in self._log.runs(recipe, CHECKING):
                self._add_checks(recipe, run)

    @property
    def risk(self) -> float:
        """The share of one comparison. Each version is set against the baseline and the version before."""
        pairs = max(2 * len(self.recipes) - 3, 1)
        return (1 - self._search.request.limits.confidence) / (len(self.planned) * pairs)

    def obstacle(self, recipe: Recipe) -> Reason | None:
        """Return why none of a version's kernels can be timed."""
        runs = self._log.runs(recipe, CHECKING)
        if not runs:
            return install_failure(self._log, recipe)
        last = runs[-1]
        if last.failure and (last.failure.declines or not last.timings):
            return Failed(last.failure)
        return None if last.timings else Obstacle.NO_KERNEL

    def check_failure(self, recipe: Recipe, key: str) -> Reason | None:
        """Return why one kernel cannot be timed in a version, as far as the checks show."""
        checks = self.checks[recipe]
        if obstacle := self.obstacle(recipe):
            return obstacle
        if checks and key not in checks:
            return Obstacle.NO_SUCH_KERNEL
        return _first_error(checks.get(key, ()))

    def rounds(self, recipe: Recipe, count: int) -> _Rounds:
        found = {}
        for turn in range(count):
            for run in self._log.runs(recipe, round_purpose(turn)):
                found[turn] = run
        return found

    def table(self, count: int) -> KernelTable:
        """Return the results as they stand after this many rounds."""
        if count == 0:
            return self._table(0)
        return self._search.shared.remember((KernelTable, count), lambda: self._table(count))

    def changes(self, key: str, reference: Recipe, recipe: Recipe, count: int) -> list[float]:
        """Return the logarithm of a version's time over another's, in each of the first rounds."""
        own = _figures(self._timed(recipe, key, count))
        theirs = _figures(self._timed(reference, key, count))
        return [math.log(own[turn] / theirs[turn]) for turn in own if turn in theirs]

    def compared(self, result: KernelResult, changes: Sequence[float]) -> KernelResult:
        """Return the result with the ratio and the verdict that these changes give."""
        if len(changes) < FEWEST_FOR_AN_INTERVAL:
            return result
        change, verdict = judged(changes, self.risk)
        interval = ratio_of(change.low), ratio_of(change.high)
        return replace(result, ratio=math.exp(change.value), interval=interval, verdict=verdict)

    @cached_property
    def _by_kernel(self) -> dict[tuple[Recipe, str], _Timed]:
        found: dict[tuple[Recipe, str], _Timed] = {}
        for recipe in self.recipes:
            for turn, run in self.rounds(recipe, LOOKS[-1]).items():
                for timing in run.timings:
                    found.setdefault((recipe, timing.key), []).append((turn, run, timing))
        return found

    def _timed(self, recipe: Recipe, key: str, count: int) -> _Timed:
        return [one for one in self._by_kernel.get((recipe, key), ()) if one[0] < count]

    def _add_checks(self, recipe: Recipe, run: Run) -> None:
        for timing in run.timings:
            self.planned.setdefault(timing.key, timing)
            checks = self.checks[recipe].setdefault(timing.key, [])
            was_reached = timing.figure or timing.error
            if was_reached:
                checks.append(timing)

    def _table(self, count: int) -> KernelTable:
        kernels = []
        failures = []
        for key, planned in self.planned.items():
            results = []
            for recipe in self.recipes:
                timed = [timing for _, _, timing in self._timed(recipe, key, count)]
                if reason := self.check_failure(recipe, key) or _first_error(timed):
                    failures.append(KernelFailure(key, recipe.label, reason))
                    is_skipped = any(timing.skipped for timing in self.checks[recipe].get(key, ()))
                    verdict = KernelVerdict.SKIPPED if is_skipped else KernelVerdict.FAILED
                    results.append(_without_figures(recipe, verdict))
                else:
                    results.append(self._result(recipe, key, count))
            kernels.append(
                Kernel(
                    name=planned.name,
                    size=planned.size,
                    device=self._device(key),
                    key=key,
                    results=tuple(results),
                )
            )
        return KernelTable(tuple(kernels), tuple(failures))

    def _device(self, key: str) -> str | None:
        for checks in self.checks.values():
            for timing in checks.get(key, ()):
                if timing.device:
                    return timing.device
        return None

    def _result(self, recipe: Recipe, key: str, count: int) -> KernelResult:
        is_baseline = recipe == self.baseline
        result = _without_figures(recipe, KernelVerdict.BASELINE if is_baseline else KernelVerdict.UNSURE)
        checks = self.checks[recipe].get(key, [])
        if not checks:
            return result

        timed = self._timed(recipe, key, count)
        own = _figures(timed)
        figure = median(list(own.values()) or [timing.figure or 0 for timing in checks])
        notes = notes_against(checks, self.checks[self.baseline].get(key, []))
        notes.update(_disturbances(timed))
        first = checks[0]
        result = replace(
            result,
            seconds=figure if first.seconds else None,
            memory=None if first.seconds else figure,
            notes=tuple(sorted(notes)),
            first_call=first.first_call,
            tflops=first.flops / figure / 1e12 if first.flops else None,
            gb_per_second=first.bytes / figure / 1e9 if first.bytes else None,
            samples=tuple(own.values()),
        )
        if is_baseline:
            return replace(result, ratio=1.0, interval=(1.0, 1.0))
        return self.compared(result, self.changes(key, self.baseline, recipe, count))


def _without_figures(recipe: Recipe, verdict: KernelVerdict) -> KernelResult:
    return KernelResult(candidate=recipe.label, seconds=None, ratio=None, interval=None, verdict=verdict)


def _first_error(timings: Sequence[Timing]) -> Quoted | None:
    return next((Quoted(timing.error) for timing in timings if timing.error), None)


def _figures(timed: _Timed) -> dict[tuple[int, str], float]:
    """Return the times by round and slot, so that no time is ever compared with one from elsewhere."""
    return {(turn, run.slot): timing.figure for turn, run, timing in timed if timing.figure}


def is_common(note: str, runs: Sequence[Run]) -> bool:
    """Return whether enough of the runs were disturbed in this way to bear on their median."""
    return sum(note in run.notes for run in runs) >= max(2, len(runs) / 3)


def _disturbances(timed: _Timed) -> set[str]:
    runs = [run for _, run, timing in timed if timing.seconds]
    return {note.value for note in (CardNote.BUSY, CardNote.THROTTLED) if is_common(note, runs)}


def notes_against(own: Sequence[Timing], baseline: Sequence[Timing]) -> set[str]:
    """Return what every check of a version agrees on."""
    notes = set.intersection(*(set(timing.notes) for timing in own))
    if own is baseline or not baseline or baseline[0].error:
        return notes
    if own[0].device == "cpu" and baseline[0].device != "cpu":
        notes.add("cpu-fallback")
    is_steady = len(baseline) > 1 and not differ(baseline[0].result, baseline[1].result)
    if is_steady and all(differ(baseline[0].result, timing.result) for timing in own):
        notes.add("output-differs")
    return notes
