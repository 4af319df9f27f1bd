"""Symptoms for the follow-ups, where the release or the script is far from those at the ends."""

from dataclasses import dataclass

from bisect_core.evidence.log import Run
from bisect_core.findings.reasons import BAD, GOOD, FailedOtherwise, Judgement, NotRestored, skipped
from bisect_core.findings.signs import Sign
from bisect_core.judging.alignment import Changes, changes, tokens_at
from bisect_core.judging.good_output import GoodOutput, printed
from bisect_core.judging.outputs import WrongOutput
from bisect_core.judging.same_failure import is_expected
from bisect_core.judging.symptoms import Crash
from bisect_core.judging.tokens import Printed, text_of


@dataclass(frozen=True, eq=False)
class Restored:
    """A different wrong answer is no fix: good means to print what the last good release did."""

    crash: Crash
    good: GoodOutput

    @property
    def sign(self) -> Sign:
        return self.crash.sign

    def judge(self, run: Run) -> Judgement:
        judgement = self.crash.judge(run)
        if judgement != GOOD or run.failure:
            return judgement
        found = self.good.changes_in(run)
        steady = {place: tokens for place, tokens in found.items() if place not in self.good.unsteady}
        if steady:
            return skipped(NotRestored(self.good.first_edit(steady)))
        return GOOD


@dataclass(frozen=True, eq=False)
class SameEdit:
    """A shorter script prints less, but the same tokens must turn into the same wrong ones."""

    original: WrongOutput
    good_run: Run  # of the shorter script

    @property
    def sign(self) -> Sign:
        return self.original.sign

    def judge(self, run: Run) -> Judgement:
        original = self.original
        if run.failure and not is_expected(run, original.baseline):
            return skipped(FailedOtherwise(run.failure))
        wanted = self._edits(original.good.output, original.by_line()[0].wrong)
        good = printed(self.good_run, original.good.stream)
        made = self._edits(good, changes(good, printed(run, original.good.stream)))
        return BAD if wanted <= made else GOOD

    def _edits(self, output: Printed, found: Changes) -> set[tuple[str, str]]:
        """Return each changed text with its replacement, which is left out where it varies."""
        edits = set()
        for place, tokens in found.items():
            steady = tuple(token for token in tokens if not token.tags)
            replacement = "" if self.original.varying else text_of(steady)
            edits.add((text_of(tokens_at(output, place)), replacement))
        return edits
