"""The symptom of printing or writing something else."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bisect_core.evidence.log import Run
from bisect_core.findings.reasons import BAD, GOOD, FailedOtherwise, Judgement, OtherOutput, skipped
from bisect_core.findings.signs import PrintsOther, Weight
from bisect_core.judging.output.alignment import Changes, Place
from bisect_core.judging.output.edits import edit_of, shape_of
from bisect_core.judging.output.good_output import Aligner, GoodOutput
from bisect_core.judging.same_failure import is_expected
from bisect_core.judging.tokens import are_alike
from bisect_core.model.failures import Failure


@dataclass(frozen=True, eq=False)
class WrongOutput:
    """The bad side has something else at these places. Only differences of its own weight count."""

    good: GoodOutput
    wrong: Changes
    examples: tuple[Run, ...]  # each place is wrong in one of these
    varying: frozenset[Place]  # where the wrong value is not always the same one
    in_parts: bool  # whether a bad run may get only some of the places wrong
    baseline: Failure | None
    key: str

    @property
    def weight(self) -> Weight:
        return self.good.weight

    @cached_property
    def sign(self) -> PrintsOther:
        example = next(run for run in self.examples if self.wrong.keys() & self.good.changes_in(run).keys())
        return self._sign(self.good, example, self.wrong.keys())

    def sign_between(self, before: Sequence[Run], after: Run) -> PrintsOther:
        """Describe one step by its own two sides, which may both differ from the ends."""
        departures = self.departures(after)
        if before:
            near = Aligner(self.good.channel, self.weight).good_output(before)
            steady = near.steady_changes_in(after)
            telling = {(token.line, token.start) for tokens in departures.values() for token in tokens}
            places = [one for one, tokens in steady.items() if telling & {(t.line, t.start) for t in tokens}]
            if places or steady:
                return self._sign(near, after, places or steady.keys())
        return self._sign(self.good, after, departures.keys()) if departures else self.sign

    def by_line(self) -> list["WrongOutput"]:
        lines: dict[int, Changes] = defaultdict(dict)
        for place, tokens in sorted(self.wrong.items()):
            lines[self.good.output.printed_line(place.line)][place] = tokens
        return [replace(self, wrong=wrong, key=f"{self.key}:{line + 1}") for line, wrong in lines.items()]

    def judge(self, run: Run) -> Judgement:
        if run.failure and not is_expected(run, self.baseline):
            return skipped(FailedOtherwise(run.failure))
        found = self.departures(run)
        if not found:
            return GOOD
        shown = {place for place in found if self._is_as_at_the_bad_end(place, found)}
        if shown >= self.wrong.keys() or (self.in_parts and shown):
            return BAD
        return skipped(OtherOutput(edit_of(self.good, run, found.keys())))

    def departures(self, run: Run) -> Changes:
        """Return how a run departs from the good end in the symptom's lines. Others may come and go."""
        lines = {(place.line, place.is_new_line) for place in self.wrong}
        found = {}
        for place, tokens in self.good.without_noise(self.good.changes_in(run)).items():
            is_telling = place in self.wrong or place not in self.good.unsteady
            if is_telling and (place.line, place.is_new_line) in lines:
                found[place] = tokens
        return found

    def _is_as_at_the_bad_end(self, place: Place, found: Changes) -> bool:
        if place in self.varying:
            return True
        return place in self.wrong and are_alike(found[place], self.wrong[place])

    def _sign(self, good: GoodOutput, run: Run, places: Collection[Place]) -> PrintsOther:
        return PrintsOther(self.key, edit_of(good, run, places), shape_of(good, run, places), self.weight)


def wrong_in(
    good: GoodOutput, places: set[Place], showing: dict[Run, Changes], baseline: Failure | None
) -> WrongOutput:
    """Return the symptom of being wrong at these places, as the runs are that show it."""
    wrong: Changes = {}
    for found in showing.values():
        wrong |= {place: found[place] for place in places & found.keys()}
    varying = set()
    for found in showing.values():
        varying |= {place for place in places & found.keys() if not are_alike(found[place], wrong[place])}
    return WrongOutput(
        good=good,
        wrong=wrong,
        examples=tuple(showing),
        varying=frozenset(varying),
        in_parts=any(places - found.keys() for found in showing.values()),
        baseline=baseline,
        key=good.channel.key,
    )
