"""Compares kernels across versions.

A round is one fresh process of each version, on one machine. A version's ratios to the baseline, one for
each round, are the evidence. They are looked at after set numbers of rounds, and the risk is divided
among those looks and among all the comparisons.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import median

from bisect_core.evidence.log import Run
from bisect_core.judging.kernel_results import differ
from bisect_core.model.environments import Recipe
from bisect_core.model.result import Kernel, KernelResult, Result
from bisect_core.model.runs import Conditions, Probe, Timing
from bisect_core.search.samples import Estimate, estimate
from bisect_core.stages import answers
from bisect_core.stages.inquiry import UNKNOWN_LIMIT, Inquiry, Pending, together
from bisect_core.stages.numbers.measuring import SAME
from bisect_core.telling import amounts, wording

CHECK = (
    "check"  # these runs look for wrong results and leaks, and pay for cold caches; their times are not used
)
LOOKS = (5, 8, 12, 18, 27, 40, 60)
_CHECKS = 2
_PATIENCE = 120  # seconds for each version, after which no further look is begun
_SURE_LOOKS = 3  # these are taken however long they take
_WIDEST = 0.2  # until then, a ratio that is less precise than this is measured further
_SECONDS_PER_KERNEL = 10

Timings = dict[str, Timing]


def hunt(inquiry: Inquiry) -> Result:
    table = _Table(inquiry)
    inquiry.shared.kernels = table.kernels(0)
    inquiry.progress.likely = list(range(len(inquiry.candidates)))
    together(partial(table.check, recipe) for recipe in table.recipes)
    done, slots = 0, inquiry.shared.slots or [""]
    for look, rounds in enumerate(LOOKS):
        unsure = table.unsure(done)
        if not unsure or (look >= _SURE_LOOKS and table.seconds(done) > _PATIENCE * len(table.recipes)):
            break
        together(partial(table.play, turn, unsure, slots[turn % len(slots)]) for turn in range(done, rounds))
        done = rounds
        inquiry.shared.kernels = table.kernels(done)
    return conclude(inquiry)


def conclude(inquiry: Inquiry, *said: str) -> Result:
    kernels, baseline = inquiry.shared.kernels, f"{inquiry.name} {inquiry.label(0)}"
    compared = [(kernel, result) for kernel in kernels for result in kernel.results[1:]]
    if not any(result.seconds for kernel in kernels for result in kernel.results):
        reason = _Table(inquiry).obstacle(inquiry.recipe(0)) or (kernels and kernels[0].results[0].reason)
        return answers.measured(
            inquiry, "No kernel could be timed.", f"{baseline}: {reason or 'no run is left'}."
        )
    slower = [(kernel, result) for kernel, result in compared if result.verdict == "slower"]
    counts = [
        f"{count} {verdict}"
        for verdict in ("slower", "faster", "same", "unsure", "failed")
        if (count := sum(result.verdict == verdict for _, result in compared))
    ]
    headline = (
        f"No kernel is shown to be slower than in {baseline}." if compared else f"{baseline} was timed."
    )
    if slower:
        kernel, worst = max(slower, key=lambda pair: pair[1].ratio or 0)
        change = amounts.describe("time", worst.ratio or 1, worst.interval or (1, 1))
        headline = f"In {inquiry.name} {worst.candidate}, {kernel.key} is {change}."
    noted = [
        f"{kernel.key} in {result.candidate} ({', '.join(result.notes)})"
        for kernel in kernels
        for result in kernel.results
        if result.notes
    ]
    return answers.measured(
        inquiry,
        headline,
        f"Against {inquiry.label(0)}: {wording.join(counts)}." if counts else "",
        f"Look at {wording.join(noted, 4)}." if noted else "",
        *said,
    )


class _Table:
    """The timings in a log, by version, kernel and round."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._log = inquiry, inquiry.log
        self.recipes = [inquiry.recipe(place) for place in range(len(inquiry.candidates))]
        self._plan: Timings = {}
        self._checks: dict[Recipe, dict[str, list[Timing]]] = {recipe: {} for recipe in self.recipes}
        for recipe in self.recipes:
            for run in self._log.runs(recipe, CHECK):
                for timing in run.timings:
                    self._plan.setdefault(timing.key, timing)
                    reached = [timing] if timing.seconds or timing.error else []
                    self._checks[recipe].setdefault(timing.key, []).extend(reached)

    def obstacle(self, recipe: Recipe) -> str | None:
        """Why none of a version's kernels can be timed."""
        runs = self._log.runs(recipe, CHECK)
        if runs and runs[-1].failure and (runs[-1].failure.declines or not runs[-1].timings):
            return runs[-1].failure.summary
        return self._log.build_error(recipe) or (
            "it has no kernel" if runs and not runs[-1].timings else None
        )

    def check(self, recipe: Recipe) -> None:
        """A kernel that takes the process down is left out of the next one, so the rest go on."""
        checks, runs = self._checks[recipe], self._log.runs(recipe, CHECK)
        done = [key for key, seen in checks.items() if len(seen) >= _CHECKS or any(one.error for one in seen)]
        is_stuck = len(runs) > _CHECKS * (len(checks) + 1)
        if not (self.obstacle(recipe) or is_stuck) and (not runs or len(done) < len(checks)):
            slot = next(iter(self._inquiry.shared.slots), None)
            self._run(CHECK, recipe, Conditions(skipped_kernels=tuple(done), checks_kernels=True, slot=slot))

    def unsure(self, rounds: int) -> dict[Recipe, set[str]]:
        """The kernels that each version has yet to settle. The baseline runs all that any other does."""
        wanted: dict[Recipe, set[str]] = {}
        for kernel in self.kernels(rounds):
            has_baseline = kernel.results[0].verdict != "failed"
            for recipe, result in zip(self.recipes, kernel.results, strict=True):
                if result.verdict != "failed" and (
                    not rounds or (has_baseline and result.verdict == "unsure")
                ):
                    for one in (self.recipes[0], recipe) if has_baseline else (recipe,):
                        wanted.setdefault(one, set()).add(kernel.key)
        # What ran earlier in a process can move a kernel's time, so all versions run the same ones.
        keys = set[str]().union(*wanted.values())
        return {
            one: {key for key in keys if not self._error(one, key)} for one in self.recipes if one in wanted
        }

    def play(self, turn: int, wanted: dict[Recipe, set[str]], slot: str) -> None:
        stage, order = f"round {turn}", list(wanted)
        for recipe in order if turn % 4 in (0, 3) else order[::-1]:
            if not self._log.runs(recipe, stage):
                skipped = tuple(sorted(self._plan.keys() - wanted[recipe]))
                self._run(stage, recipe, Conditions(skipped_kernels=skipped, slot=slot))

    def seconds(self, rounds: int) -> float:
        return sum(run.seconds for recipe in self.recipes for run in self._rounds(recipe, rounds).values())

    def kernels(self, rounds: int) -> tuple[Kernel, ...]:
        if not rounds:
            return self._kernels(0)
        return self._inquiry.memo(("kernels", rounds), partial(self._kernels, rounds))

    def _run(self, stage: str, recipe: Recipe, conditions: Conditions) -> None:
        limit = self._inquiry.request.limits.timeout or UNKNOWN_LIMIT + _SECONDS_PER_KERNEL * len(self._plan)
        raise Pending(Probe(stage, recipe, limit, conditions=conditions))

    def _rounds(self, recipe: Recipe, rounds: int) -> dict[int, Run]:
        return {turn: run for turn in range(rounds) for run in self._log.runs(recipe, f"round {turn}")}

    def _error(self, recipe: Recipe, key: str) -> str | None:
        checks = self._checks[recipe]
        absent = "this version has no such kernel" if checks and key not in checks else None
        return self.obstacle(recipe) or next((one.error for one in checks.get(key, ()) if one.error), absent)

    def _kernels(self, rounds: int) -> tuple[Kernel, ...]:
        runs = {recipe: self._rounds(recipe, rounds) for recipe in self.recipes}
        kernels = []
        for key, planned in self._plan.items():
            results = [self._result(recipe, key, runs) for recipe in self.recipes]
            devices = (one.device for checks in self._checks.values() for one in checks.get(key, ()))
            kernels.append(
                Kernel(planned.name, planned.size, next(filter(None, devices), None), key, tuple(results))
            )
        return tuple(kernels)

    def _result(self, recipe: Recipe, key: str, runs: dict[Recipe, dict[int, Run]]) -> KernelResult:
        checks, baseline = self._checks[recipe].get(key, []), self.recipes[0]
        late_errors = (one.error for run in runs[recipe].values() for one in run.timings if one.key == key)
        if error := self._error(recipe, key) or next(filter(None, late_errors), None):
            return KernelResult(recipe.label, None, None, None, "failed", reason=error)
        own, theirs = (_seconds(runs[one], key) for one in (recipe, baseline))
        result = KernelResult(recipe.label, None, None, None, "baseline" if recipe == baseline else "unsure")
        if not checks:
            return result
        seconds = median(list(own.values()) or [one.seconds or 0 for one in checks])
        noted = {note for run in runs[recipe].values() for note in run.notes}
        result = replace(
            result,
            seconds=seconds,
            notes=tuple(sorted(noted | _notes(checks, self._checks[baseline].get(key, [])))),
            first_call=checks[0].first_call,
            tflops=checks[0].flops and checks[0].flops / seconds / 1e12,
            gb_per_second=checks[0].bytes and checks[0].bytes / seconds / 1e9,
            samples=tuple(own.values()),
        )
        if recipe == baseline:
            return replace(result, ratio=1.0, interval=(1.0, 1.0))
        return self._compared(result, [math.log(own[turn] / theirs[turn]) for turn in own if turn in theirs])

    def _compared(self, result: KernelResult, changes: Sequence[float]) -> KernelResult:
        """The verdict of the first look that gives one stands, or later looks would be free tries."""
        comparisons = len(self._plan) * (len(self.recipes) - 1)
        level = 1 - (1 - self._inquiry.request.limits.confidence) / (len(LOOKS) * comparisons)
        for count in (*(count for count in LOOKS if count < len(changes)), len(changes)):
            if count > 2 and result.verdict == "unsure":
                change = estimate(changes[:count], level)
                low, high = (math.exp(min(end, 700)) for end in (change.low, change.high))
                is_rough = change.margin > _WIDEST and count < LOOKS[_SURE_LOOKS - 1]
                verdict = "unsure" if is_rough else _verdict(change)
                result = replace(result, ratio=math.exp(change.value), interval=(low, high), verdict=verdict)
        return result


def _seconds(runs: dict[int, Run], key: str) -> dict[tuple[int, str], float]:
    """By round and machine, so that no time is ever compared with one from elsewhere."""
    return {
        (turn, run.slot): one.seconds
        for turn, run in runs.items()
        for one in run.timings
        if one.key == key and one.seconds
    }


def _verdict(change: Estimate) -> str:
    if abs(change.value) + change.margin <= SAME:
        return "same"
    # Two copies of one environment can differ by a per cent or so, through their paths alone.
    if abs(change.value) > SAME and abs(change.value) - change.margin > SAME / 3:
        return "slower" if change.value > 0 else "faster"
    return "unsure"


def _notes(own: list[Timing], baseline: list[Timing]) -> set[str]:
    """What every check of a version agrees on."""
    notes = set.intersection(*(set(timing.notes) for timing in own))
    if own is baseline or not baseline or baseline[0].error:
        return notes
    if own[0].device == "cpu" and baseline[0].device != "cpu":
        notes.add("cpu-fallback")
    is_steady = len(baseline) > 1 and not differ(baseline[0].result, baseline[1].result)
    if is_steady and all(differ(baseline[0].result, timing.result) for timing in own):
        notes.add("output-differs")
    return notes
