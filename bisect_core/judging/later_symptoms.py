"""Symptoms for the follow-ups, where the release or the script is far from those at the ends."""

from dataclasses import dataclass

from bisect_core.evidence.log import Run
from bisect_core.findings.reasons import BAD, GOOD, FailedOtherwise, Judgement, NotRestored, skipped
from bisect_core.findings.signs import Sign, Weight
from bisect_core.judging.output.alignment import Changes, changes, tokens_at
from bisect_core.judging.output.edits import edit_of
from bisect_core.judging.output.good_output import GoodOutput
from bisect_core.judging.output.lenses import Lens
from bisect_core.judging.output.wrong_output import WrongOutput
from bisect_core.judging.same_failure import is_expected
from bisect_core.judging.symptoms import Symptom
from bisect_core.judging.tokens import text_of


@dataclass(frozen=True, eq=False)
class _Variant:
    """It stands for the hunt's own symptom, and judges in another way."""

    original: Symptom

    @property
    def key(self) -> str:
        return self.original.key

    @property
    def weight(self) -> Weight:
        return self.original.weight

    @property
    def sign(self) -> Sign:
        return self.original.sign


@dataclass(frozen=True, eq=False)
class Restored(_Variant):
    """A different wrong answer is no fix: good means to print the values that the last good release did."""

    good: GoodOutput

    def judge(self, run: Run) -> Judgement:
        judgement = self.original.judge(run)
        if judgement != GOOD or run.failure:
            return judgement
        if steady := self.good.steady_changes_in(run):
            return skipped(NotRestored(edit_of(self.good, run, steady.keys())))
        return GOOD


@dataclass(frozen=True, eq=False)
class SameEdit(_Variant):
    """A shorter script prints less, but the same tokens must turn into the same wrong ones."""

    original: WrongOutput
    good_run: Run  # of the shorter script

    def judge(self, run: Run) -> Judgement:
        original = self.original
        if run.failure and not is_expected(run, original.baseline):
            return skipped(FailedOtherwise(run.failure))
        wanted = self._edits(original.good.output, original.by_line()[0].wrong)
        good = original.good.view_of(self.good_run)
        made = self._edits(good, changes(good, original.good.view_of(run)))
        return BAD if wanted <= made else GOOD

    def _edits(self, output: Lens, found: Changes) -> set[tuple[str, str]]:
        """Return each changed text with its replacement, which is left out where it varies."""
        edits = set()
        for place, tokens in found.items():
            steady = tuple(token for token in tokens if not token.tags)
            replacement = "" if self.original.varying else text_of(steady)
            edits.add((text_of(tokens_at(output, place)), replacement))
        return edits
