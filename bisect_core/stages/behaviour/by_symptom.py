"""Evidence in which one run is one verdict, and the oracle that is made of it."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

from bisect_core.evidence.log import WITHIN, Run
from bisect_core.judging.edits import Restored, SameEdit
from bisect_core.judging.outputs import OutputStudy, WrongOutput
from bisect_core.judging.symptoms import BAD, GOOD, Crash, Judgement, Symptom, is_expected
from bisect_core.judging.tally import Judge, Tally
from bisect_core.model.environments import Recipe
from bisect_core.model.runs import Conditions, Verdict
from bisect_core.search.belief import Belief, Gap
from bisect_core.search.samples import chance_of_excess
from bisect_core.stages import answers, common_python
from bisect_core.stages.bisection import search
from bisect_core.stages.inquiry import Finished, Inquiry, together
from bisect_core.stages.story import Sides

_CONFIRMING_RUNS = 2
_CONFIRMING_CHANCE = 0.06
_MOST_COMMON_RUNS = 100
_MOST_RUNS = 200
_RARE = 0.02


@dataclass
class Runs:
    """A later search has a scope. Its runs stay out of the first one, whose list may hold several steps."""

    inquiry: Inquiry
    judge: Judge
    scope: str | None = None

    def tally(self, position: int) -> Tally:
        return self.judge.tally(self.inquiry.recipe(position), self.scope)

    def probe(self, position: int) -> NoReturn:
        # A suspect that seemed to hang gets its second chance with more time.
        recipe, patient = self.inquiry.recipe(position), self.tally(position).untestable
        self.inquiry.run(self._stage("search"), recipe, self._conditions, patient=patient)

    def require(self, stage: str, recipes: list[Recipe], runs: int) -> None:
        self.inquiry.require(self._stage(stage), recipes, runs, self._conditions)

    def confirm(self, gap: Gap) -> None:
        inquiry = self.inquiry
        sides = [inquiry.recipe(place) for place in (gap.good, gap.bad) if place not in inquiry.marks]
        stage = f"confirm {inquiry.label(gap.good)} {inquiry.label(gap.bad)}"
        self.require(stage, sides, _CONFIRMING_RUNS)
        if len(sides) == 2 and inquiry.progress.belief and inquiry.progress.belief.is_noisy:
            # Failures may come in spells, which the search cannot tell from a step. Runs in turns can.
            old, new = (self.judge.tally(side, self._stage(stage)) for side in sides)
            is_shown = chance_of_excess(new.bad, new.judged, old.bad, old.judged) <= _CONFIRMING_CHANCE
            if not (is_shown or old.untestable or new.untestable):
                self.require(stage, sides, min(old.runs, new.runs) + 1)

    @property
    def _conditions(self) -> Conditions | None:
        return Conditions() if self.scope else None

    def _stage(self, name: str) -> str:
        return self.scope + WITHIN + name if self.scope else name


def find_step(runs: Runs, good: int, bad: int) -> Gap | None:
    gap = search(runs.inquiry, runs, good, bad, runs.inquiry.request.limits.confidence)
    if gap:
        _confirm_on_one_python(runs.inquiry, runs.judge, gap)
    return gap


@dataclass
class BySymptom:
    """Runs an environment until it fails clearly as often as one of the two sides does."""

    inquiry: Inquiry
    judge: Judge
    sides: Sides

    def verdict(self, stage: str, recipe: Recipe, conditions: Conditions | None = None) -> Judgement:
        known = None if conditions else self._weigh(self.judge.tally(recipe))
        tally = self.judge.tally(recipe, stage)
        patient = tally.runs == 1
        return (
            known
            or self._weigh(tally)
            or self.inquiry.run(stage, recipe, conditions or Conditions(), patient=patient)
        )

    def contrast(self, stage: str, sides: Sides, conditions: Conditions) -> tuple[Judgement, Judgement]:
        good, bad = together(partial(self.verdict, stage, side, conditions) for side in sides)
        return good, bad

    def find(self, stage: str, inquiry: Inquiry, good: int, bad: int) -> Gap | None:
        runs = Runs(inquiry, self.judge, f"{stage} {inquiry.label(good)} {inquiry.label(bad)}")
        runs.require("ends", [inquiry.recipe(good), inquiry.recipe(bad)], 1)
        return find_step(runs, good, bad)

    def for_a_fix(self) -> "BySymptom":
        symptom = self.judge.symptom
        passes = [run for run in self.inquiry.log.runs(self.sides[0]) if run.failure is None]
        # A command such as pytest checks the answer itself, and prints much else.
        if self.inquiry.request.workload.command or not (isinstance(symptom, Crash) and len(passes) > 1):
            return self
        model = self.inquiry.memo(("model", self.sides[0]), lambda: OutputStudy("stdout").model(passes))
        return replace(
            self, judge=self._judge(("restored", symptom, self.sides[0]), Restored(symptom, model))
        )

    def keeps(self, stage: str, script: str) -> bool:
        (good, bad), conditions, symptom = self.sides, Conditions(script=script), self.judge.symptom
        old, new = map(self.judge.tally, self.sides)

        def first_run(side: Recipe) -> Run:
            self.inquiry.require(stage, [side], 1, conditions)
            return self.inquiry.log.runs(side, stage)[0]

        def verdict(side: Recipe) -> Judgement:
            if not (old.bad or new.good):
                return symptom.judge(first_run(side))
            tally = self._judge(stage, symptom).tally(side, stage)
            return self._weigh(tally) or self.inquiry.run(stage, side, conditions)

        if isinstance(symptom, WrongOutput):
            if not is_expected(first_run(bad), symptom.baseline):
                return False
            symptom = SameEdit(symptom, first_run(good))
        return verdict(bad) == BAD and verdict(good) == GOOD

    def _judge(self, key: object, symptom: Symptom) -> Judge:
        return self.inquiry.memo(("judge", key), lambda: Judge(self.inquiry.log, symptom))

    def _weigh(self, tally: Tally) -> Judgement | None:
        """Wald's sequential test between the two sides' rates. None asks for another run."""
        if tally.untestable and tally.runs != 1:
            return Judgement(Verdict.SKIP, tally.reason)
        old, new = map(self.judge.tally, self.sides)
        low = min(max(old.rate, _RARE), 0.9)
        high = max((new.bad + 1) / (new.judged + 2), (1 + 4 * low) / 5)  # a few failures do not show 100%
        odds = tally.bad * math.log(high / low) + tally.good * math.log((1 - high) / (1 - low))
        if abs(odds) >= -math.log(1 - self.inquiry.request.limits.confidence):
            return BAD if odds > 0 else GOOD
        return (
            Judgement(Verdict.SKIP, "fails at a rate like neither side's")
            if tally.runs > _MOST_RUNS
            else None
        )


def _confirm_on_one_python(inquiry: Inquiry, judge: Judge, gap: Gap) -> None:
    sides = common_python.on_one_python(inquiry, gap)
    if sides == (inquiry.recipe(gap.good), inquiry.recipe(gap.bad)) or gap.bad - gap.good > 1:
        return
    if sides:
        inquiry.require(common_python.COMMON_PYTHON, sides, _CONFIRMING_RUNS)
        old, new = map(judge.tally, sides)
        unchanged = Belief({0: (old.good, old.bad), 1: (new.good, new.bad)}).unchanged
        if not (old.untestable or new.untestable):
            if old.rate < new.rate and 1 - unchanged >= inquiry.request.limits.confidence:
                python = inquiry.log.builds[sides[0]].python_series
                inquiry.progress.notes.append(f"Both were confirmed on Python {python}.")
                inquiry.progress.sides = sides
                return
            runs = min(len(inquiry.log.runs(side, common_python.COMMON_PYTHON)) for side in sides)
            if unchanged < 0.9 and runs < _MOST_COMMON_RUNS:
                inquiry.require(common_python.COMMON_PYTHON, sides, runs + 1)
    raise Finished(answers.doubtful(inquiry, gap, common_python.doubt(inquiry, gap, sides and sides[0])))
