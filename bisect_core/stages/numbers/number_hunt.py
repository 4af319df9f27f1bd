"""The hunt for a number that moved.

A reading is two runs, back to back: one of a reference and one of the candidate. Their difference is
blind to slow drift. Whether it is past half of the whole change is a noisy verdict, which the same search
as for flaky failures turns into a step. Each step is then measured on its own, and what it leaves
unexplained on either side is searched in turn.
"""

import math
from dataclasses import dataclass, replace
from itertools import chain
from typing import NoReturn

from bisect_core.evidence import metrics
from bisect_core.evidence.log import Run
from bisect_core.judging.symptoms import BAD, GOOD, Judgement, unrelated
from bisect_core.judging.tally import Tally
from bisect_core.model.environments import Recipe
from bisect_core.model.result import MetricChange, MetricStep, Result, SymptomSummary
from bisect_core.model.runs import Conditions, Verdict
from bisect_core.search.belief import Belief, Gap
from bisect_core.search.samples import Estimate
from bisect_core.search.spacing import spread, strides
from bisect_core.stages import answers, common_python, qualify_workers
from bisect_core.stages.behaviour import symptom_hunt
from bisect_core.stages.behaviour.ends_alike import SAMPLES
from bisect_core.stages.bisection import search
from bisect_core.stages.ends import ENDS, testable_end
from bisect_core.stages.inquiry import Finished, Inquiry
from bisect_core.stages.numbers.measuring import WARM_UP, Meter, Patience
from bisect_core.stages.story import Sides
from bisect_core.telling import wording

_SMALLEST_SHARE = 0.1
_MOST_STEPS = 6
_ATTEMPTS = 3
_RANKING_READINGS = 40
_VERDICT_READINGS = (3, 30)


@dataclass(frozen=True)
class Stretch:
    """How far the number moved from one position to a later one, as measured in this stage."""

    good: int
    bad: int
    change: Estimate
    stage: str


@dataclass
class Step:
    gap: Gap
    change: Estimate
    stage: str
    sides: tuple[Recipe, Recipe]
    readings: "Readings"
    belief: Belief | None
    doubt: str | None = None

    @property
    def size(self) -> float:
        return abs(self.change.value)


@dataclass
class Readings:
    """Evidence in which a candidate is bad when it is nearer to the bad end than to the good one."""

    inquiry: Inquiry
    meter: Meter
    stretch: Stretch

    @property
    def stage(self) -> str:
        return f"search {self.inquiry.label(self.stretch.good)} {self.inquiry.label(self.stretch.bad)}"

    def tally(self, position: int) -> Tally:
        log, recipe = self.inquiry.log, self.inquiry.recipe(position)
        if error := log.build_error(recipe):
            return Tally(reason=error)
        tally = Tally()
        for run in log.runs(recipe, WARM_UP):
            if not self.meter.has_number(run):
                tally.add(_why_not(self.meter, run))
        earlier = log.pairs(recipe, self.stretch.stage) if position == self.stretch.bad else ()
        for reference, run in chain(earlier, log.pairs(recipe, self.stage)):
            if not self.meter.has_number(run):
                tally.add(_why_not(self.meter, run))
            elif self.meter.has_number(reference):
                tally.add(
                    BAD if self.meter.difference(reference, run) / self.stretch.change.value > 0.5 else GOOD
                )
        return tally

    def probe(self, position: int) -> NoReturn:
        self.meter.read(self.stage, self.inquiry.recipe(self.stretch.good), self.inquiry.recipe(position))

    def confirm(self, gap: Gap) -> None:
        """A step is confirmed by measuring it, which is done once the search has settled."""


@dataclass
class ByNumber:
    """An oracle to which an environment is bad when it is nearer to the bad side than to the good one."""

    inquiry: Inquiry
    meter: Meter
    sides: Sides
    change: Estimate

    def verdict(self, stage: str, recipe: Recipe, conditions: Conditions | None = None) -> Judgement:
        return GOOD if recipe == self.sides[0] else self._against(stage, self.sides[0], recipe, conditions)

    def contrast(self, stage: str, sides: Sides, conditions: Conditions) -> tuple[Judgement, Judgement]:
        bad = self._against(stage, *sides, conditions)
        return GOOD if self.meter.is_warm(sides[0]) else bad, bad

    def find(self, stage: str, inquiry: Inquiry, good: int, bad: int) -> Gap | None:
        ends = inquiry.recipe(good), inquiry.recipe(bad)
        inquiry.require(WARM_UP, ends, 1)
        if not all(map(self.meter.is_warm, ends)):
            return None
        stage = f"{stage} {ends[0].label}"
        change = self.meter.measure(stage, *ends)
        if not _follows(change, self.change):
            return None
        step = _find_step(inquiry, self.meter, Stretch(good, bad, change, stage))
        if step and step.doubt:
            raise Finished(answers.doubtful(inquiry, step.gap, step.doubt))
        # A lesser step on the way is not the one that was asked about.
        return step.gap if step and step.size > abs(change.value) / 3 else None

    def for_a_fix(self) -> "ByNumber":
        return self

    def keeps(self, stage: str, script: str) -> bool:
        return self._against(stage, *self.sides, Conditions(script=script)) == BAD

    def _against(
        self, stage: str, reference: Recipe, recipe: Recipe, conditions: Conditions | None
    ) -> Judgement:
        log, meter = self.inquiry.log, self.meter
        self.inquiry.require(WARM_UP, (reference, recipe), 1)
        for side in (reference, recipe):
            if not meter.is_warm(side):
                error = log.build_error(side)
                return (
                    Judgement(Verdict.SKIP, error) if error else _why_not(meter, log.runs(side, WARM_UP)[0])
                )
        pairs, readings = log.pairs(recipe, stage), len(meter.differences(recipe, stage))
        if readings >= _VERDICT_READINGS[0]:
            moved = meter.estimate(recipe, stage, looks=3)
            low, high = sorted(end / self.change.value for end in (moved.low, moved.high))
            if low > 0.5 or high < 0.5:
                return BAD if low > 0.5 else GOOD
        if len(pairs) > 2 * readings + 1:
            return _why_not(meter, next(run for pair in pairs for run in pair if not meter.has_number(run)))
        if readings >= _VERDICT_READINGS[1]:
            return Judgement(Verdict.SKIP, f"its {meter.name} is between that of the two sides")
        meter.read(stage, reference, recipe, conditions)


def _why_not(meter: Meter, run: Run) -> Judgement:
    return unrelated(run.failure) if run.failure else Judgement(Verdict.SKIP, f"gives no {meter.name}")


def hunt(inquiry: Inquiry, name: str) -> Result:
    last = len(inquiry.candidates) - 1
    looks_back = inquiry.request.target.good is None
    inquiry.progress.likely = [] if looks_back else [last, last // 2]
    good = None if looks_back else testable_end(inquiry, WARM_UP, 0, last)
    bad = testable_end(inquiry, WARM_UP, last, good or 0)
    if _fails_instead(inquiry, good, bad):
        inquiry.progress.notes.append(f"The script fails, so that was searched for rather than its {name}.")
        return symptom_hunt.hunt(inquiry)
    for end in (bad,) if good is None else (good, bad):
        if all(run.value is None for run in inquiry.log.runs(inquiry.recipe(end))):
            if name == "gpu-memory":
                return answers.inconclusive(
                    inquiry, f"On {inquiry.label(end)} the script was seen on no GPU."
                )
            silent = f"On {inquiry.label(end)} the script prints no number called {name}."
            return answers.inconclusive(inquiry, silent, f"Print it as “{name}: 1.23” or “{name}=1.23”.")

    meter = Meter(inquiry, name, [bad] if good is None else [good, bad])
    whole = _look_back(inquiry, meter, bad) if good is None else _between_ends(inquiry, meter, good, bad)
    if isinstance(whole, Result):
        return whole
    inquiry.progress.symptom = SymptomSummary("metric", meter.describe(whole.change), "metric")
    ends = inquiry.recipe(whole.good), inquiry.recipe(whole.bad)
    qualify_workers.qualify(inquiry, ByNumber(inquiry, meter, ends, whole.change), ends)
    return _conclude(inquiry, meter, whole, *_find_steps(inquiry, meter, whole))


def _fails_instead(inquiry: Inquiry, good: int | None, bad: int) -> bool:
    """Whether the ends differ by a failure, NaN included, which outweighs any change in the number."""
    old = () if good is None else inquiry.log.runs(inquiry.recipe(good))
    new = inquiry.log.runs(inquiry.recipe(bad))
    if any(runs and all(run.failure for run in runs) for runs in (old, new)):
        return True
    return sum(run.failure is not None for run in new) > 1 and not any(run.failure for run in old)


def _between_ends(inquiry: Inquiry, meter: Meter, good: int, bad: int) -> Stretch | Result:
    change = meter.measure(ENDS, inquiry.recipe(good), inquiry.recipe(bad))
    if meter.has_moved(change):
        return Stretch(good, bad, change, ENDS)
    for place in spread(good, bad, SAMPLES) if inquiry.request.target.bad is None else ():
        if found := _glance(inquiry, meter, "sample", good, place):
            inquiry.progress.notes.append(f"The newest release, {inquiry.label(bad)}, is good again.")
            return found
    return answers.no_difference(inquiry, good, bad, meter.describe_sameness(change))


def _look_back(inquiry: Inquiry, meter: Meter, bad: int) -> Stretch | Result:
    measured = bad
    for place in strides(bad, 0):
        if found := _glance(inquiry, meter, "look-back", place, bad):
            return found
        measured = place if meter.is_warm(inquiry.recipe(place)) else measured
    return answers.inconclusive(
        inquiry,
        "No good release was found.",
        f"Back to {inquiry.label(measured)}, none that was tried has a clearly better {meter.name}.",
        "Name one with --good, and the two are compared more closely.",
    )


def _glance(inquiry: Inquiry, meter: Meter, purpose: str, good: int, bad: int) -> Stretch | None:
    """A short look for a change for the worse. For a printed number, any change may be that."""
    stage, sides = f"{purpose} {inquiry.label(good)}", (inquiry.recipe(good), inquiry.recipe(bad))
    inquiry.require(WARM_UP, sides, 1)
    if not all(map(meter.is_warm, sides)):
        return None
    change = meter.measure(stage, *sides, patience=Patience.BRIEF)
    worse = change.value > 0 or meter.name not in metrics.BUILT_IN
    return Stretch(good, bad, change, stage) if meter.has_moved(change) and worse else None


def _find_steps(inquiry: Inquiry, meter: Meter, whole: Stretch) -> tuple[list[Step], float]:
    """The steps, and the largest part of the change that could not be traced to one."""
    steps, stretches, untraced = list[Step](), [whole], [0.0]
    while stretches and len(steps) < _MOST_STEPS:
        stretch = max(stretches, key=lambda stretch: abs(stretch.change.value))
        stretches.remove(stretch)
        step = _find_step(inquiry, meter, stretch)
        if step is None:
            untraced.append(abs(stretch.change.value))
            continue
        steps.append(step)
        for good, bad in ((stretch.good, step.gap.good), (step.gap.bad, stretch.bad)):
            if good < bad and not inquiry.marks.keys() & {step.gap.good, step.gap.bad}:
                stage = f"rest {inquiry.label(good)} {inquiry.label(bad)}"
                rest = meter.measure(
                    stage,
                    inquiry.recipe(good),
                    inquiry.recipe(bad),
                    negligible=2 * _SMALLEST_SHARE * abs(whole.change.value),
                    tolerable=0.8 * max(step.size for step in steps),
                )
                if meter.has_moved(rest) and rest.value / whole.change.value >= _SMALLEST_SHARE:
                    stretches.append(Stretch(good, bad, rest, stage))
    return steps, max(untraced + [abs(stretch.change.value) for stretch in stretches])


def _find_step(inquiry: Inquiry, meter: Meter, stretch: Stretch) -> Step | None:
    readings, risk = Readings(inquiry, meter, stretch), 1 - inquiry.request.limits.confidence
    for attempt in range(_ATTEMPTS):
        # Neighbours that measure alike reopen the search, which must then be far surer.
        gap = search(inquiry, readings, stretch.good, stretch.bad, 1 - risk / 100**attempt)
        if gap is None:
            return None
        own = inquiry.recipe(gap.good), inquiry.recipe(gap.bad)
        inquiry.require(WARM_UP, own, 1)
        if not all(map(meter.is_warm, own)):
            return None
        stage = f"confirm {inquiry.label(gap.good)} {inquiry.label(gap.bad)}"
        change = meter.measure(stage, *own, negligible=_SMALLEST_SHARE / 2 * abs(stretch.change.value))
        if inquiry.marks.keys() & {gap.good, gap.bad} or _follows(change, stretch.change):
            return _on_one_python(
                inquiry, meter, Step(gap, change, stage, own, readings, inquiry.progress.belief)
            )
    return None


def _on_one_python(inquiry: Inquiry, meter: Meter, step: Step) -> Step:
    shared = common_python.on_one_python(inquiry, step.gap)
    if shared == step.sides:
        return step
    inquiry.require(WARM_UP, shared or (), 1)
    if shared and all(map(meter.is_warm, shared)):
        stage = f"{common_python.COMMON_PYTHON} {inquiry.label(step.gap.good)}"
        change = meter.measure(stage, *shared, negligible=_SMALLEST_SHARE * step.size)
        if _follows(change, step.change) and meter.has_moved(change):
            return replace(step, change=change, stage=stage, sides=shared)
    return replace(step, doubt=common_python.doubt(inquiry, step.gap, shared and shared[0]))


def _follows(change: Estimate, other: Estimate) -> bool:
    return abs(change.value) > change.margin and change.value * other.value > 0


def _rank(meter: Meter, steps: list[Step]) -> bool:
    """Put the largest step first, measuring close rivals further. False if the top two stay level."""
    for step in steps:
        step.change = meter.estimate(step.sides[1], step.stage, f"rank {step.stage}")
    steps.sort(key=lambda step: -step.size)
    for rival in steps[1:]:
        if steps[0].size - rival.size <= math.hypot(steps[0].change.margin, rival.change.margin):
            readings, behind = min(
                (
                    (len(meter.differences(step.sides[1], f"rank {step.stage}")), step)
                    for step in (steps[0], rival)
                ),
                key=lambda pair: pair[0],
            )
            if readings >= _RANKING_READINGS or not behind.change.margin:
                return False
            meter.read(f"rank {behind.stage}", *behind.sides)
    return True


def _conclude(inquiry: Inquiry, meter: Meter, whole: Stretch, steps: list[Step], untraced: float) -> Result:
    has_leader = _rank(meter, steps)
    total = max(abs(whole.change.value), sum(step.size for step in steps))
    listed = [
        MetricStep(
            inquiry.label(step.gap.good),
            inquiry.label(step.gap.bad),
            *meter.ratio(step.change),
            step.size / total,
        )
        for step in sorted(steps, key=lambda step: step.gap.bad)
    ]
    inquiry.progress.metric = MetricChange(meter.name, *meter.ratio(whole.change), tuple(listed))
    overall = (
        f"From {inquiry.label(whole.good)} to {inquiry.label(whole.bad)} it {meter.describe(whole.change)}."
    )
    shares = wording.join([f"{step.first_bad} ({step.share:.0%})" for step in listed])
    if not steps or untraced > steps[0].size:
        inquiry.progress.belief = None
        so_far = f"The steps found are {shares}." if steps else "No two neighbours differ clearly."
        return answers.inconclusive(
            inquiry, "No one release stands out.", overall, so_far, "Try a narrower range."
        )

    largest = steps[0]
    inquiry.progress.sides = largest.sides
    # The last search may have been for a lesser step. What is shown is the one that is named.
    inquiry.progress.belief, inquiry.progress.tally = largest.belief, largest.readings.tally
    if largest.doubt:
        return answers.doubtful(inquiry, largest.gap, largest.doubt)
    good, bad = inquiry.label(largest.gap.good), inquiry.label(largest.gap.bad)
    said = [f"Against {good}, {bad} {meter.describe(largest.change)}."]
    if len(steps) > 1:
        rank = "is the largest" if has_leader else "is level with the next largest"
        said += [overall, f"That came in {len(steps)} steps: {shares}; {bad} {rank}."]
    if whole.change.value < 0 and meter.name in metrics.BUILT_IN:
        said.append("That is a change for the better, so the ends may be swapped.")
    return answers.step(inquiry, largest.gap, ByNumber(inquiry, meter, largest.sides, largest.change), *said)
