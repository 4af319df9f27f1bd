"""The timings in a benchmark's log, by version, kernel and round, and the verdicts that they support.

A version's ratios to the baseline, one for each round, are the evidence. They are looked at after set
numbers of rounds, and the risk is divided among those looks and among all the comparisons.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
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
from bisect_core.search.samples import Estimate, estimate
from bisect_core.stages.numbers.measuring import NEGLIGIBLE, ratio_of
from bisect_core.stages.state import Search

CHECKING = Purpose(Stage.CHECK)
LOOKS = (5, 8, 12, 18, 27, 40, 60)
SURE_LOOKS = 3  # these are taken however long they take
_WIDEST_EARLY_MARGIN = 0.2  # until then, a ratio that is less precise than this is measured further

_Rounds = dict[int, Run]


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

    def _add_checks(self, recipe: Recipe, run: Run) -> None:
        for timing in run.timings:
            self.planned.setdefault(timing.key, timing)
            checks = self.checks[recipe].setdefault(timing.key, [])
            was_reached = timing.seconds or timing.error
            if was_reached:
                checks.append(timing)

    def _table(self, count: int) -> KernelTable:
        rounds = {recipe: self.rounds(recipe, count) for recipe in self.recipes}
        kernels = []
        failures = []
        for key, planned in self.planned.items():
            results = []
            for recipe in self.recipes:
                timed = [timing for _, _, timing in _of_kernel(rounds[recipe], key)]
                if reason := self.check_failure(recipe, key) or _first_error(timed):
                    failures.append(KernelFailure(key, recipe.label, reason))
                    is_skipped = any(timing.skipped for timing in self.checks[recipe].get(key, ()))
                    verdict = KernelVerdict.SKIPPED if is_skipped else KernelVerdict.FAILED
                    results.append(_without_figures(recipe, verdict))
                else:
                    results.append(self._result(recipe, key, rounds))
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

    def _result(self, recipe: Recipe, key: str, rounds: dict[Recipe, _Rounds]) -> KernelResult:
        is_baseline = recipe == self.baseline
        result = _without_figures(recipe, KernelVerdict.BASELINE if is_baseline else KernelVerdict.UNSURE)
        checks = self.checks[recipe].get(key, [])
        if not checks:
            return result

        own = _seconds(rounds[recipe], key)
        seconds = median(list(own.values()) or [timing.seconds or 0 for timing in checks])
        notes = _notes(checks, self.checks[self.baseline].get(key, []))
        notes.update(_disturbances(rounds[recipe], key))
        first = checks[0]
        result = replace(
            result,
            seconds=seconds,
            notes=tuple(sorted(notes)),
            first_call=first.first_call,
            tflops=first.flops / seconds / 1e12 if first.flops else None,
            gb_per_second=first.bytes / seconds / 1e9 if first.bytes else None,
            samples=tuple(own.values()),
        )
        if is_baseline:
            return replace(result, ratio=1.0, interval=(1.0, 1.0))
        theirs = _seconds(rounds[self.baseline], key)
        return self._compared(result, [math.log(own[turn] / theirs[turn]) for turn in own if turn in theirs])

    def _compared(self, result: KernelResult, changes: Sequence[float]) -> KernelResult:
        """The verdict of the first look that gives one stands, or later looks would be free tries."""
        comparisons = len(self.planned) * (len(self.recipes) - 1)
        risk = (1 - self._search.request.limits.confidence) / (len(LOOKS) * comparisons)
        earlier_looks = [count for count in LOOKS if count < len(changes)]
        for count in [*earlier_looks, len(changes)]:
            if count < 3 or result.verdict is not KernelVerdict.UNSURE:
                continue
            change = estimate(changes[:count], 1 - risk)
            is_rough = change.margin > _WIDEST_EARLY_MARGIN and count < LOOKS[SURE_LOOKS - 1]
            result = replace(
                result,
                ratio=math.exp(change.value),
                interval=(ratio_of(change.low), ratio_of(change.high)),
                verdict=KernelVerdict.UNSURE if is_rough else _verdict(change),
            )
        return result


def _without_figures(recipe: Recipe, verdict: KernelVerdict) -> KernelResult:
    return KernelResult(candidate=recipe.label, seconds=None, ratio=None, interval=None, verdict=verdict)


def _first_error(timings: Sequence[Timing]) -> Quoted | None:
    return next((Quoted(timing.error) for timing in timings if timing.error), None)


def _of_kernel(rounds: _Rounds, key: str) -> list[tuple[int, str, Timing]]:
    """Return a kernel's timings, each with its round and its slot."""
    found = []
    for turn, run in rounds.items():
        found += [(turn, run.slot, timing) for timing in run.timings if timing.key == key]
    return found


def _seconds(rounds: _Rounds, key: str) -> dict[tuple[int, str], float]:
    """Return the times by round and slot, so that no time is ever compared with one from elsewhere."""
    return {(turn, slot): timing.seconds for turn, slot, timing in _of_kernel(rounds, key) if timing.seconds}


def _disturbances(rounds: _Rounds, key: str) -> set[str]:
    """Return what disturbed the card in enough of a kernel's own rounds to bear on their median."""
    runs = [rounds[turn] for turn, _ in _seconds(rounds, key)]
    needed = max(2, len(runs) / 3)
    notes = (CardNote.BUSY.value, CardNote.THROTTLED.value)
    return {note for note in notes if sum(note in run.notes for run in runs) >= needed}


def _verdict(change: Estimate) -> KernelVerdict:
    size = abs(change.value)
    if size + change.margin <= NEGLIGIBLE:
        return KernelVerdict.SAME
    # Two copies of one environment can differ by a per cent or so, through their paths alone.
    if size > NEGLIGIBLE and size - change.margin > NEGLIGIBLE / 3:
        return KernelVerdict.SLOWER if change.value > 0 else KernelVerdict.FASTER
    return KernelVerdict.UNSURE


def _notes(own: list[Timing], baseline: list[Timing]) -> set[str]:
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
