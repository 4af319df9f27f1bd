"""Searches commits on the compiled files of the two sides, and says how far that can be trusted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Weight
from bisect_core.findings.stops import CommitUntestable, Doubt, LeftToBuild, NoCommit
from bisect_core.followups.commit_walk import AMONG_COMMITS, CommitStep, Stuck, Walk
from bisect_core.judging.comparing import Comparer
from bisect_core.model.environments import Loan, Recipe
from bisect_core.model.lookups import Commit, CompiledSources, Selection
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import Criteria
from bisect_core.model.runs import Conditions, Verdict
from bisect_core.stages import outcomes
from bisect_core.stages.behaviour.shortcuts import loan_of
from bisect_core.stages.ends import AT_THE_ENDS
from bisect_core.stages.needs import Finished
from bisect_core.stages.state import Search, Sides
from bisect_core.stages.story import Story

Span = tuple[str, str]  # an older commit and a newer one

_LIKENESS = Purpose(Stage.COMMIT, "likeness")
_RUNS_TO_COMPARE = 3


@dataclass(frozen=True)
class Shown:
    """What borrowed binaries have shown of a range of commits."""

    span: Span  # the change is in here
    doubt: Doubt = Doubt.NO_STEP  # why it is no narrower
    suspects: Span | None = None  # where a step was seen, be it trusted or not
    step: CommitStep | None = None  # given where it is trusted
    lender: str = ""  # given where it has narrowed the range

    @property
    def commit(self) -> Commit | None:
        commit = self.step.commit if self.step else None
        return replace(commit, borrowed_binaries=True) if commit else None


def borrow_from_the_start(search: Search) -> None:
    """With no release at hand, the ends of a hunt that is to compile nothing are built to lend the rest."""
    newest = 0 if search.listing.seeks_fix else search.last
    lender = search.recipe(newest)
    if is_compiled(search, lender.commit):
        outcomes.stop(search, NoCommit(_cost(Doubt.NO_LENDER, search.last, is_compiled=True)))
    if lender not in search.log.builds:
        search.require(AT_THE_ENDS, [lender], 1)
    if obstacle := search.obstacle(newest):
        outcomes.stop(search, NoCommit(CommitUntestable(lender.label, obstacle)))
    loan = loan_of(search, lender, lender.commit)
    ends = search.exact(0), search.exact(search.last)
    search.adjustments = replace(search.adjustments, loan=loan, always_built=ends)


def is_compiled(search: Search, commit: str) -> bool:
    return bool(search.look_up(CompiledSources(search.request.commits.repo or "", commit)).names)


def left_to_build(search: Search, walk: Walk, shown: Shown) -> LeftToBuild:
    old, new = shown.span
    commits = len(walk.range(old, new, Selection.ALL).listing.candidates) - 1
    return _cost(shown.doubt, commits, is_compiled=is_compiled(search, new))


def _cost(doubt: Doubt, commits: int, *, is_compiled: bool) -> LeftToBuild:
    """It takes the two ends, and one build for each halving."""
    return LeftToBuild(doubt, commits, math.ceil(math.log2(max(commits, 1))) + 2, is_compiled)


def search_on_loan(story: Story, walk: Walk, sides: Sides, span: Span) -> Shown:
    """Try the newer side's binaries, which have most of what any commit needs, and then the older side's."""
    search = story.search
    criteria = search.request.criteria
    # A person's mark would stand for the real build too, and a size is that of the lender.
    if criteria.by_hand or criteria.metric == "size" or any(map(search.log.build_error, sides)):
        return Shown(span, Doubt.UNFIT_HUNT)
    older, newer = (
        loan_of(search, side, commit) for side, commit in zip(walk.by_time(*sides), span, strict=True)
    )
    trial = _Trial(story, walk, older, newer)
    first = trial.on(newer)
    if first.suspects:
        return first
    return trial.on(older)


class _Trial:
    def __init__(self, story: Story, walk: Walk, older: Loan, newer: Loan) -> None:
        self._story = story
        self._search = story.search
        self._walk = walk
        self._older = older
        self._newer = newer
        self._whole = older.commit, newer.commit
        self._before, self._after = walk.by_time(Verdict.GOOD, Verdict.BAD)

    def on(self, loan: Loan) -> Shown:
        try:
            step = self._walk.on_loan(loan).find(*self._whole)
        except (Stuck, Finished):
            return Shown(self._whole)
        if outcomes.is_never_imported(step.search, step.search.sides(step.gap)):
            return Shown(self._whole)

        old, new = map(step.search.exact, self._walk.by_time(step.gap.good, step.gap.bad))
        if step.commit:
            old, new = self._walk.parent_of(step.commit, step), step.commit.sha
        suspects = old, new
        is_as_released = self._is_wholly_like(self._older.lender, loan.to(old), self._before) and (
            self._is_wholly_like(self._newer.lender, loan.to(new), self._after)
        )
        if not is_as_released:
            return Shown(self._whole, Doubt.UNLIKE_THE_RELEASES, suspects)
        span = self._span_left_by_binaries(loan, old, new)
        if span == self._whole and span != suspects:
            return Shown(span, Doubt.BINARIES_MATTER, suspects)
        if span != suspects:
            return Shown(span, Doubt.BINARIES_MATTER, suspects, lender=loan.lender.label)
        return Shown(span, Doubt.UNTESTABLE, suspects, step, loan.lender.label)

    def _span_left_by_binaries(self, loan: Loan, old: str, new: str) -> Span:
        """A step on one set of binaries may be where the Python files begin to fit them, or cease to."""
        first, last = self._whole
        is_newer = loan is self._newer
        own_stretch, other_stretch = ((old, last), (first, old)) if is_newer else ((first, new), (new, last))
        has_own_binaries = not self._compiled_code_changes(*own_stretch)
        if has_own_binaries and self._compiled_code_changes(*other_stretch):
            return old, new

        other = self._older if is_newer else self._newer
        at_old, at_new = (self._story.verdict(AMONG_COMMITS, other.to(one)).verdict for one in (old, new))
        if (at_old, at_new) == (self._before, self._after):
            return old, new
        if at_old is self._after or self._compiled_code_changes(old, new):
            return self._whole
        if at_new is self._before:
            # It takes the newer binaries too, and what matters in those may have come later.
            return (old, last) if is_newer else self._whole
        return old, new

    def _compiled_code_changes(self, old: str, new: str) -> bool:
        repo = self._search.request.commits.repo or ""
        return bool(self._search.look_up(CompiledSources(repo, new, old)).names)

    def _is_wholly_like(self, release: Recipe, commit: Recipe, verdict: Verdict) -> bool:
        """The script may catch the error of a mismatch, and then only its output tells."""
        theirs = self._runs_of(release, verdict)
        ours = self._runs_of(commit, verdict)
        if not (theirs and ours):
            return False
        comparer = self._search.shared.remember((_LIKENESS, release, commit), lambda: Comparer(Criteria()))
        comparison = comparer.compare(theirs, ours)
        differences = [symptom for symptom in comparison.symptoms if symptom.weight is not Weight.TIME]
        return not differences and comparison.swapped is None

    def _runs_of(self, recipe: Recipe, verdict: Verdict) -> Sequence[Run]:
        """Return enough runs to tell noise by. Of a flaky side, only those with its verdict count."""
        search = self._search
        runs = search.log.every_run(recipe) if recipe.loan else search.log.usual_runs(recipe)
        runs = list(dict.fromkeys([*runs, *search.log.runs(recipe, _LIKENESS)]))
        if len(runs) < _RUNS_TO_COMPARE:
            search.run(_LIKENESS, recipe, Conditions())
        if search.judge is None:
            return runs
        return [run for run in runs if search.judge.judgement(run).verdict is verdict]
