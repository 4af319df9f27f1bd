"""The search in which one run is one verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from bisect_core.evidence.log import Run
from bisect_core.findings.reasons import BAD, GOOD, Judgement, Obstacle, skipped
from bisect_core.judging.tally import Judge, Tally
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions
from bisect_core.search.belief import Gap
from bisect_core.search.samples import chance_of_excess
from bisect_core.stages.state import Search

CONFIRMING_RUNS = 2
_CONFIRMING_CHANCE = 0.06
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

    def at(self, position: int) -> Sequence[Run]:
        return self.search.log.runs(self.search.recipe(position), self.scope)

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


def weigh(tally: Tally, good_side: Tally, bad_side: Tally, confidence: float) -> Judgement | None:
    """Apply Wald's sequential test between the two sides' rates. None asks for another run."""
    if tally.untestable and tally.runs != 1:
        return skipped(tally.reason)
    low = min(max(good_side.rate, _RAREST_RATE), 0.9)
    # A few failures do not show a rate of 100%.
    high = max((bad_side.bad + 1) / (bad_side.judged + 2), (1 + 4 * low) / 5)
    odds = tally.bad * math.log(high / low) + tally.good * math.log((1 - high) / (1 - low))
    if abs(odds) >= -math.log(1 - confidence):
        return BAD if odds > 0 else GOOD
    if tally.runs > _MOST_RUNS_FOR_A_VERDICT:
        return skipped(Obstacle.RATE_BETWEEN)
    return None
