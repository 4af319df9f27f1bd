"""The search in which one run is one verdict, and the oracle that is made of it."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

from bisect_core.evidence.log import Run
from bisect_core.findings.reasons import BAD, GOOD, Judgement, Obstacle, skipped
from bisect_core.findings.remarks import ConfirmedOnPython
from bisect_core.findings.signs import Stream
from bisect_core.judging.good_output import Aligner
from bisect_core.judging.later_symptoms import Restored, SameEdit
from bisect_core.judging.outputs import WrongOutput
from bisect_core.judging.same_failure import is_expected
from bisect_core.judging.symptoms import Crash, Symptom
from bisect_core.judging.tally import Judge, Tally
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions
from bisect_core.search.belief import Belief, Gap
from bisect_core.search.samples import chance_of_excess
from bisect_core.stages import common_python, outcomes
from bisect_core.stages.bisection import bisect
from bisect_core.stages.common_python import ON_COMMON_PYTHON
from bisect_core.stages.needs import together
from bisect_core.stages.state import Search, Sides

CONFIRMING_RUNS = 2
_CONFIRMING_CHANCE = 0.06
_MOST_RUNS_ON_COMMON_PYTHON = 100
_MOST_RUNS_FOR_A_VERDICT = 200
_RAREST_RATE = 0.02


@dataclass
class Runs:
    """Gives the search its verdicts.

    A later search has a `scope`. Its runs stay out of the first search, whose list may hold several steps.
    """

    search: Search
    judge: Judge
    scope: Purpose | None = None

    def tally(self, position: int) -> Tally:
        return self.judge.tally(self.search.recipe(position), self.scope)

    def probe(self, position: int) -> NoReturn:
        purpose = Purpose(Stage.SEARCH, within=self.scope)
        # A suspect that seemed to hang gets its second chance with more time.
        is_second_chance = self.tally(position).untestable
        self.search.run(purpose, self.search.recipe(position), self._conditions, patient=is_second_chance)

    def require(self, purpose: Purpose, recipes: Sequence[Recipe], runs: int) -> None:
        self.search.require(purpose, recipes, runs, self._conditions)

    def confirm(self, gap: Gap) -> None:
        search = self.search
        sides = [search.recipe(place) for place in (gap.good, gap.bad) if place not in search.marks]
        purpose = Purpose(Stage.CONFIRM, f"{search.label(gap.good)} {search.label(gap.bad)}", self.scope)
        self.require(purpose, sides, CONFIRMING_RUNS)
        is_flaky = search.belief is not None and search.belief.is_noisy
        if len(sides) < 2 or not is_flaky:
            return

        # Failures may come in spells, which the search cannot tell from a step. Runs in turns can.
        old = self.judge.tally(sides[0], purpose)
        new = self.judge.tally(sides[1], purpose)
        is_shown = chance_of_excess(new.bad, new.judged, old.bad, old.judged) <= _CONFIRMING_CHANCE
        if not (is_shown or old.untestable or new.untestable):
            self.require(purpose, sides, min(old.runs, new.runs) + 1)

    @property
    def _conditions(self) -> Conditions | None:
        return Conditions() if self.scope else None


def find_step(runs: Runs, good: int, bad: int) -> Gap | None:
    gap = bisect(runs.search, runs, good, bad, runs.search.request.limits.confidence)
    if gap:
        _confirm_on_one_python(runs.search, runs.judge, gap)
    return gap


@dataclass
class BySymptom:
    """An oracle that runs an environment until it fails clearly as often as one of the two sides does."""

    search: Search
    judge: Judge
    sides: Sides

    def verdict(self, purpose: Purpose, recipe: Recipe, conditions: Conditions | None = None) -> Judgement:
        if conditions is None and (known := self._weigh(self.judge.tally(recipe))):
            return known
        tally = self.judge.tally(recipe, purpose)
        if judgement := self._weigh(tally):
            return judgement
        self.search.run(purpose, recipe, conditions or Conditions(), patient=tally.runs == 1)

    def verdicts(self, purpose: Purpose, sides: Sides, conditions: Conditions) -> tuple[Judgement, Judgement]:
        good, bad = together(partial(self.verdict, purpose, side, conditions) for side in sides)
        return good, bad

    def find(self, purpose: Purpose, search: Search, good: int, bad: int) -> Gap | None:
        scope = Purpose.of(purpose.stage, search.label(good), search.label(bad))
        runs = Runs(search, self.judge, scope)
        runs.require(Purpose(Stage.ENDS, within=scope), [search.recipe(good), search.recipe(bad)], 1)
        return find_step(runs, good, bad)

    def for_a_fix(self) -> "BySymptom":
        symptom = self.judge.symptom
        last_good = self.sides[0]
        passes = [run for run in self.search.log.runs(last_good) if run.failure is None]
        # A command such as pytest checks the answer itself, and prints much else.
        if self.search.request.workload.command or not isinstance(symptom, Crash) or len(passes) < 2:
            return self
        output = self.search.shared.remember(
            (Aligner, last_good), lambda: Aligner(Stream.STDOUT).good_output(passes)
        )
        return replace(self, judge=self._judge((Restored, symptom, last_good), Restored(symptom, output)))

    def keeps(self, purpose: Purpose, script: str) -> bool:
        good, bad = self.sides
        conditions = Conditions(script=script)
        symptom = self.judge.symptom
        is_flaky = self.judge.tally(good).bad or self.judge.tally(bad).good

        def first_run(side: Recipe) -> Run:
            self.search.require(purpose, [side], 1, conditions)
            return self.search.log.runs(side, purpose)[0]

        def verdict(side: Recipe) -> Judgement:
            if not is_flaky:
                return symptom.judge(first_run(side))
            if judgement := self._weigh(self._judge(purpose, symptom).tally(side, purpose)):
                return judgement
            self.search.run(purpose, side, conditions)

        if isinstance(symptom, WrongOutput):
            if not is_expected(first_run(bad), symptom.baseline):
                return False
            symptom = SameEdit(symptom, first_run(good))
        return verdict(bad) == BAD and verdict(good) == GOOD

    def _judge(self, key: Hashable, symptom: Symptom) -> Judge:
        return self.search.shared.remember((Judge, key), lambda: Judge(self.search.log, symptom))

    def _weigh(self, tally: Tally) -> Judgement | None:
        """Apply Wald's sequential test between the two sides' rates. None asks for another run."""
        if tally.untestable and tally.runs != 1:
            return skipped(tally.reason)
        old, new = map(self.judge.tally, self.sides)
        low = min(max(old.rate, _RAREST_RATE), 0.9)
        # A few failures do not show a rate of 100%.
        high = max((new.bad + 1) / (new.judged + 2), (1 + 4 * low) / 5)
        odds = tally.bad * math.log(high / low) + tally.good * math.log((1 - high) / (1 - low))
        if abs(odds) >= -math.log(1 - self.search.request.limits.confidence):
            return BAD if odds > 0 else GOOD
        if tally.runs > _MOST_RUNS_FOR_A_VERDICT:
            return skipped(Obstacle.RATE_BETWEEN)
        return None


def _confirm_on_one_python(search: Search, judge: Judge, gap: Gap) -> None:
    sides = common_python.on_one_python(search, gap)
    if sides == search.sides(gap) or gap.bad - gap.good > 1:
        return
    if sides is None or not _still_differ(search, judge, sides):
        outcomes.stop(search, common_python.doubt(search, gap, sides))
    search.remarks.append(ConfirmedOnPython(search.log.builds[sides[0]].python_series))
    search.confirmed_sides = sides


def _still_differ(search: Search, judge: Judge, sides: Sides) -> bool:
    search.require(ON_COMMON_PYTHON, sides, CONFIRMING_RUNS)
    old, new = map(judge.tally, sides)
    if old.untestable or new.untestable:
        return False
    unchanged = Belief({0: (old.good, old.bad), 1: (new.good, new.bad)}).unchanged
    if old.rate < new.rate and 1 - unchanged >= search.request.limits.confidence:
        return True
    runs = min(len(search.log.runs(side, ON_COMMON_PYTHON)) for side in sides)
    if unchanged < 0.9 and runs < _MOST_RUNS_ON_COMMON_PYTHON:
        search.require(ON_COMMON_PYTHON, sides, runs + 1)
    return False
