"""Symptoms for the later stages, where the release or the script is far from those at the ends."""

from dataclasses import dataclass

from bisect_core.evidence.log import Run
from bisect_core.judging.changes import Changes, changes
from bisect_core.judging.outputs import Model, WrongOutput, own_tokens, printed
from bisect_core.judging.symptoms import BAD, GOOD, Crash, Judgement, is_expected, unrelated
from bisect_core.judging.tokens import Printed, text_of
from bisect_core.model.result import SymptomSummary
from bisect_core.model.runs import Verdict


@dataclass(frozen=True, eq=False)
class Restored:
    """A different wrong answer is no fix: good means to print what the last good release did."""

    crash: Crash
    model: Model

    @property
    def description(self) -> SymptomSummary:
        return self.crash.description

    def judge(self, run: Run) -> Judgement:
        judgement = self.crash.judge(run)
        if judgement != GOOD or run.failure:
            return judgement
        found = changes(self.model.output, printed(run, "stdout"))
        steady = {place: tokens for place, tokens in found.items() if place not in self.model.unsteady}
        return (
            Judgement(Verdict.SKIP, f"no longer fails, but {self.model.describe(steady)}") if steady else GOOD
        )


@dataclass(frozen=True, eq=False)
class SameEdit:
    """A shorter script prints less, but the same tokens must turn into the same wrong ones."""

    original: WrongOutput
    good: Run

    @property
    def description(self) -> SymptomSummary:
        return self.original.description

    def judge(self, run: Run) -> Judgement:
        original = self.original
        if run.failure and not is_expected(run, original.baseline):
            return unrelated(run.failure)
        line = original.by_line()[0].wrong
        wanted = _edits(original.model.output, line, bool(original.varying))
        good, own = (printed(one, original.model.stream) for one in (self.good, run))
        return BAD if wanted <= _edits(good, changes(good, own), bool(original.varying)) else GOOD


def _edits(output: Printed, found: Changes, varies: bool) -> set[tuple[str, str]]:
    return {
        (
            text_of(own_tokens(output, place)),
            "" if varies else text_of(tuple(one for one in new if not one.tags)),
        )
        for place, new in found.items()
    }
