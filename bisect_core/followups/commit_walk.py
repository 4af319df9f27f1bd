"""From two commits down through the merges to one."""

from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import NoReturn, TypeVar

from bisect_core.findings import stops
from bisect_core.findings.plan import Adjustments
from bisect_core.findings.sequels import RebuiltClean
from bisect_core.model.environments import Candidate, Listing, Loan, Package, Recipe
from bisect_core.model.lookups import Commit, CommitNamed, CommitsBetween, Lookup, Naming, Reply, Selection
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Gap
from bisect_core.stages.behaviour.shortcuts import FEWEST_WORTH_A_LOAN
from bisect_core.stages.needs import Finished
from bisect_core.stages.state import Search
from bisect_core.stages.story import Story

T = TypeVar("T")

AMONG_COMMITS = Purpose(Stage.COMMIT)


class Stuck(Exception):
    """The search of commits ends without one."""

    def __init__(self, trouble: stops.CommitTrouble) -> None:
        self.trouble = trouble


@dataclass(frozen=True)
class CommitStep:
    search: Search
    gap: Gap
    commit: Commit | None = None  # None where untestable commits hide it


class Walk:
    """Goes by time, from old to new. In a search for a fix, the old side is the bad one."""

    def __init__(self, story: Story, held: tuple[Package, ...] = (), package: str = "") -> None:
        self.held = held  # the dependencies that every commit gets
        self.package = package  # whose commits they are, where that is not the searched one
        self.seeks_fix = story.search.listing.seeks_fix
        self.guide: Loan | None = None  # commits are tried on it first, to choose which to build
        self._story = story
        self._repo = story.search.request.repo_to_read
        self._python = story.builds(AMONG_COMMITS)[1].python_series
        self._builds_clean = False
        self._loan: Loan | None = None

    def on_loan(self, loan: Loan) -> "Walk":
        """Return a walk that builds nothing, and lays each commit over another environment."""
        walk = copy(self)
        walk._loan = loan
        return walk

    def by_time(self, good: T, bad: T) -> tuple[T, T]:
        """Turn good and bad into old and new, or the other way round."""
        return (bad, good) if self.seeks_fix else (good, bad)

    def commit(self, name: str, naming: Naming = Naming.REVISION) -> Commit:
        commit = self._ask(CommitNamed(self._repo, self._python, name, naming, self.package)).commit
        assert commit
        return commit

    def range(self, old: str, new: str, selection: Selection) -> Reply:
        return self._ask(CommitsBetween(self._repo, self._python, old, new, selection))

    def find(self, old: str, new: str) -> CommitStep:
        return self.confirmed(self._between(old, new, Selection.IN_PATHS), old, new)

    def confirmed(self, step: CommitStep, old: str, new: str) -> CommitStep:
        """A build tree that is kept can hold stale files, so two clean builds have the last word."""
        sides = step.search.sides(step.gap)
        if not any(step.search.built(AMONG_COMMITS, side).incremental for side in sides):
            return step
        verdicts = [
            self._story.verdict(Purpose(Stage.CLEAN), replace(side, clean=True)).verdict for side in sides
        ]
        if verdicts == [Verdict.GOOD, Verdict.BAD]:
            return step
        self._builds_clean = True
        self._story.add(RebuiltClean())
        return self._between(old, new, Selection.IN_PATHS)

    def descend(self, search: Search, gap: Gap, merge: CommitStep | None = None) -> CommitStep:
        """Go from a step among first parents into the branch that it merged, which is that of `merge`."""
        old_place, new_place = self.by_time(gap.good, gap.bad)
        old = search.exact(old_place)
        new = search.exact(new_place)
        if gap.bad - gap.good > 1:
            # The commits between may only lack wheels to download.
            is_downloaded = not (search.recipe(gap.good + 1).from_source or self._loan)
            may_build = is_downloaded and search.request.commits.may_build
            return self._between(old, new, Selection.BUILT, merge) if may_build else CommitStep(search, gap)

        commit = self.commit(new)
        if merge and merge.commit and not commit.pull_request:
            commit = replace(commit, pull_request=merge.commit.pull_request)
        if old not in commit.parents and self._is_merge_base(new, of=old):
            if merge is None:
                self._search_the_older_branch(old, new)
            return merge

        step = CommitStep(search, gap, commit)
        before, after = self.by_time(Verdict.GOOD, Verdict.BAD)
        for parent in commit.parents:
            verdict = before if parent == old else self._verdict(parent)
            if verdict is not before:
                through = None if verdict is after else search.candidates[new_place]
                is_merge = len(commit.parents) > 1
                try:
                    return self._between(old, parent, Selection.ALL, step if is_merge else merge, through)
                except Stuck:
                    if self._loan is None:
                        raise
                    return CommitStep(search, gap)
        return step

    def parent_of(self, commit: Commit, step: CommitStep) -> str:
        old_place, _ = self.by_time(step.gap.good, step.gap.bad)
        old = step.search.exact(old_place)
        if old in commit.parents or not commit.parents:
            return old
        return commit.parents[0]

    def _between(
        self,
        old: str,
        new: str,
        selection: Selection,
        merge: CommitStep | None = None,
        through: Candidate | None = None,
    ) -> CommitStep:
        """Search a range. `through` is a commit after `new`, for when `new` itself cannot be tested."""
        reply = self.range(old, new, selection)
        candidates = list(reply.listing.candidates)
        if through:
            candidates.append(through)
        oldest_first = list(range(len(candidates)))
        if self.seeks_fix:
            candidates.reverse()
            oldest_first.reverse()
        search = self._over(replace(reply.listing, candidates=tuple(candidates), seeks_fix=self.seeks_fix))

        have_diverged = reply.commit is not None
        if self._loan:
            first, last = self._footholds(search, oldest_first[1:] if have_diverged else oldest_first)
        else:
            first, last = self._guided(search, *self._ends(search, oldest_first, have_diverged))
        gap = self._story.oracle.find(AMONG_COMMITS, search, *self.by_time(first, last))
        if gap is None:
            raise Stuck(stops.NoStepInCommits(old, new))
        return self.descend(search, gap, merge)

    def _ends(self, search: Search, oldest_first: list[int], have_diverged: bool) -> tuple[int, int]:
        before, after = self.by_time(Verdict.GOOD, Verdict.BAD)
        first = oldest_first[0]
        last = oldest_first[-1]
        self._expect(search, last, after)
        if have_diverged:
            base = oldest_first[1]
            verdict = self._story.verdict(AMONG_COMMITS, search.recipe(base)).verdict
            if verdict is before:
                first = base
            elif verdict is after:
                last = base
        self._expect(search, first, before)
        return first, last

    def _guided(self, search: Search, first: int, last: int) -> tuple[int, int]:
        """Return the two sides of the step that borrowed files show, if real builds agree."""
        if self.guide is None or abs(last - first) < FEWEST_WORTH_A_LOAN or search.marks:
            return first, last
        borrowed = self.on_loan(self.guide)._over(search.listing)
        with suppress(Stuck, Finished):
            ends = self._footholds(borrowed, [first, last])
            if gap := self._story.oracle.find(AMONG_COMMITS, borrowed, *self.by_time(*ends)):
                self._expect(search, gap.good, Verdict.GOOD)
                self._expect(search, gap.bad, Verdict.BAD)
                return self.by_time(gap.good, gap.bad)
        return first, last

    def _footholds(self, search: Search, oldest_first: list[int]) -> tuple[int, int]:
        """Return an old and a new commit that differ. Those far from the lender may not run on its files."""
        before, after = self.by_time(Verdict.GOOD, Verdict.BAD)
        verdicts: dict[int, Verdict] = {}

        def verdict_at(place: int) -> Verdict:
            verdicts[place] = self._story.verdict(AMONG_COMMITS, search.recipe(place)).verdict
            return verdicts[place]

        first, last = oldest_first[0], oldest_first[-1]
        ends = verdict_at(first), verdict_at(last)
        if ends in ((Verdict.SKIP, after), (before, Verdict.SKIP)):
            while abs(last - first) > 1 and Verdict.SKIP in (verdicts[first], verdicts[last]):
                middle = (first + last) // 2
                if verdict_at(middle) in (before, verdicts[first]):
                    first = middle
                else:
                    last = middle
        if (verdicts[first], verdicts[last]) != (before, after):
            raise Stuck(stops.NoStepInCommits(search.exact(first), search.exact(last)))
        return first, last

    def _is_merge_base(self, sha: str, *, of: str) -> bool:
        base = self.range(of, sha, Selection.ALL).commit
        return base is not None and base.sha == sha

    def _search_the_older_branch(self, tip: str, base: str) -> NoReturn:
        """The merge base behaves as the new side does, so the change was made on the old side's branch."""
        reverse = copy(self)
        reverse.seeks_fix = not self.seeks_fix
        commit = reverse._between(base, tip, Selection.ALL).commit
        _, after = self.by_time(Verdict.GOOD, Verdict.BAD)
        raise Stuck(stops.OnOlderBranch(base, after, commit))

    def _expect(self, search: Search, place: int, wanted: Verdict) -> None:
        judgement = self._story.verdict(AMONG_COMMITS, search.recipe(place))
        self._require_the_package(search.recipe(place))
        if judgement.verdict is Verdict.SKIP:
            raise Stuck(stops.CommitUntestable(search.label(place), judgement.reason))
        if judgement.verdict is not wanted:
            raise Stuck(stops.CommitUnlikeRelease(search.label(place), judgement.verdict))

    def _require_the_package(self, recipe: Recipe) -> None:
        """With the wrong repository the package comes from the index, and changes with a commit's date."""
        build = self._story.search.log.builds.get(recipe)
        if build and any(other.name == self.package for other in build.others):
            raise Stuck(stops.BuildsAnother(build.subject, self.package))

    def _verdict(self, sha: str) -> Verdict:
        (candidate,) = self._ask(CommitNamed(self._repo, self._python, sha)).listing.candidates
        return self._story.verdict(AMONG_COMMITS, self._adjustments().apply(candidate.recipe)).verdict

    def _over(self, listing: Listing) -> Search:
        search = self._story.search.over(replace(listing, name=self.package))
        search.adjustments = self._adjustments()
        return search

    def _adjustments(self) -> Adjustments:
        first = self._story.search.adjustments
        return Adjustments(
            today=first.today and not self.held,
            undeclared=first.undeclared,
            held=self.held,
            clean=self._builds_clean,
            package=self.package,
            loan=self._loan,
        )

    def _ask(self, lookup: Lookup) -> Reply:
        reply = self._story.search.look_up(lookup)
        if reply.problem:
            raise Stuck(stops.RepositoryRefuses(reply.problem))
        return reply
