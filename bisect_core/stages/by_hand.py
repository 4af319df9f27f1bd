"""The hunt for a bug that only a person can see: every verdict is a mark."""

from dataclasses import dataclass
from typing import NoReturn

from bisect_core.judging.symptoms import Judgement
from bisect_core.judging.tally import Tally
from bisect_core.model.environments import Recipe
from bisect_core.model.result import Result
from bisect_core.model.runs import Conditions, Probe, Verdict
from bisect_core.search.belief import Gap
from bisect_core.search.spacing import strides
from bisect_core.stages import answers
from bisect_core.stages.bisection import search
from bisect_core.stages.inquiry import Inquiry, Pending, Question
from bisect_core.stages.story import Sides

STAGE = "by-hand"
_A_DAY = 86_400.0  # the script may wait for as long as the person looks


@dataclass
class Person:
    inquiry: Inquiry

    def tally(self, position: int) -> Tally:
        return Tally(reason=self.inquiry.log.build_error(self.inquiry.recipe(position)))

    def probe(self, position: int) -> NoReturn:
        _ask(self.inquiry, self.inquiry.recipe(position))

    def confirm(self, gap: Gap) -> None:
        """The person has seen both sides, and can rerun either."""

    def verdict(self, position: int) -> Verdict:
        if self.tally(position).untestable:
            return Verdict.SKIP
        return self.inquiry.marks.get(position) or self.probe(position)


@dataclass
class ByEye:
    """An oracle that asks."""

    inquiry: Inquiry

    def verdict(self, stage: str, recipe: Recipe, conditions: Conditions | None = None) -> Judgement:
        if error := self.inquiry.log.build_error(recipe):
            return Judgement(Verdict.SKIP, error)
        return Judgement(self.inquiry.log.marks.get(recipe.label) or _ask(self.inquiry, recipe))

    def contrast(self, stage: str, sides: Sides, conditions: Conditions) -> tuple[Judgement, Judgement]:
        return (Judgement(Verdict.SKIP, "only a person can judge it"),) * 2

    def find(self, stage: str, inquiry: Inquiry, good: int, bad: int) -> Gap | None:
        return search(inquiry, Person(inquiry), good, bad, inquiry.request.limits.confidence)

    def for_a_fix(self) -> "ByEye":
        return self

    def keeps(self, stage: str, script: str) -> bool:
        return False


def _ask(inquiry: Inquiry, recipe: Recipe) -> NoReturn:
    if inquiry.log.runs(recipe):
        raise Pending(Question(recipe.label))
    raise Pending(Probe(STAGE, recipe, inquiry.request.limits.timeout or _A_DAY))


def hunt(inquiry: Inquiry) -> Result:
    person, bad = Person(inquiry), len(inquiry.candidates) - 1
    inquiry.progress.tally = person.tally
    places = strides(bad, 0) if inquiry.request.target.good is None else [0]
    inquiry.progress.likely = places[:1]
    if person.verdict(bad) is not Verdict.BAD:
        return answers.inconclusive(inquiry, f"The bad end, {inquiry.label(bad)}, was not judged bad.")
    good = next((place for place in places if person.verdict(place) is Verdict.GOOD), None)
    gap = None if good is None else search(inquiry, person, good, bad, inquiry.request.limits.confidence)
    if gap is None:
        return answers.inconclusive(inquiry, "No release was judged good.", "Try an older --good.")
    return answers.step(inquiry, gap, ByEye(inquiry))
