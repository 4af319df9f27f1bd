"""The hunt for a bug that only a person can see: every verdict is a mark."""

from dataclasses import dataclass
from typing import NoReturn

from bisect_core.belief import Gap
from bisect_core.judging.tally import Tally
from bisect_core.model import Probe, Verdict
from bisect_core.result import Result
from bisect_core.stages import answers
from bisect_core.stages.inquiry import Inquiry, Pending
from bisect_core.stages.search import search
from bisect_core.stages.spacing import strides

STAGE = "by-hand"
_A_DAY = 86_400.0  # the script may wait for as long as the person looks


@dataclass
class Person:
    inquiry: Inquiry

    def tally(self, position: int) -> Tally:
        return Tally(reason=self.inquiry.log.build_error(self.inquiry.recipe(position)))

    def probe(self, position: int) -> NoReturn:
        recipe = self.inquiry.recipe(position)
        if self.inquiry.log.runs(recipe):
            raise Pending(self.inquiry.label(position))
        raise Pending(Probe(STAGE, recipe, self.inquiry.request.timeout or _A_DAY))

    def confirm(self, gap: Gap) -> None:
        """The person has seen both sides, and can rerun either."""

    def verdict(self, position: int) -> Verdict:
        if self.tally(position).untestable:
            return Verdict.SKIP
        return self.inquiry.log.marks.get(position) or self.probe(position)


def hunt(inquiry: Inquiry) -> Result:
    person, bad = Person(inquiry), len(inquiry.candidates) - 1
    inquiry.progress.tally = person.tally
    places = strides(bad, 0) if inquiry.request.good is None else [0]
    inquiry.progress.likely = places[:1]
    if person.verdict(bad) is not Verdict.BAD:
        return answers.inconclusive(inquiry, f"The bad end, {inquiry.label(bad)}, was not judged bad.")
    good = next((place for place in places if person.verdict(place) is Verdict.GOOD), None)
    gap = None if good is None else search(inquiry, person, good, bad, inquiry.request.confidence)
    if gap is None:
        return answers.inconclusive(inquiry, "No release was judged good.", "Try an older --good.")
    return answers.step(inquiry, gap)
