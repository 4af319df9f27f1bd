"""From two releases to two nightlies, and from two commits down through the merges to one."""

import re
from copy import copy
from dataclasses import dataclass, replace
from typing import Literal, NoReturn, TypeVar

from packaging.version import Version

from bisect_core.candidates.releases import commit_in
from bisect_core.model.environments import SHORT_HASH, Build, Candidate, Listing, Noun, Package, Recipe
from bisect_core.model.lookups import Commit, Lookup, Reply
from bisect_core.model.result import Status
from bisect_core.model.runs import Conditions, Verdict
from bisect_core.search.belief import Gap
from bisect_core.stages import answers
from bisect_core.stages.inquiry import Finished, Inquiry
from bisect_core.stages.story import Sides, Story
from bisect_core.telling import wording

T = TypeVar("T")

STAGE = "commit"


class _Stuck(Exception):
    """The search of commits ends without one, for the reason in the message."""


@dataclass(frozen=True)
class _Step:
    search: Inquiry
    gap: Gap
    commit: Commit | None = None  # None where untestable commits hide it


def after_releases(story: Story) -> None:
    result, request = story.result, story.search.request
    if result.blame and result.blame.package != story.search.name:
        story.say(STAGE, "Its commits were not searched, since the cause is elsewhere.")
        return
    try:
        sides = _nightlies(story)
        if not request.commits.repo:
            return
        walk = _Walk(story)
        named = (request.commits.good_commit, request.commits.bad_commit)
        old, new = walk.by_time(
            *(walk.commit_of(side, revision) for side, revision in zip(sides, named, strict=True))
        )
        link = walk.ask("commits", old, new, "paths").text or None
        story.update(commit_range=(old, new), compare_link=link)
        story.say(
            STAGE,
            f"The change is in {old[:SHORT_HASH]}..{new[:SHORT_HASH]}" + (f" ({link})." if link else "."),
        )
        if not request.commits.no_build or request.commits.wheel_url:
            _tell(story, walk.with_dependencies_of(story.builds(STAGE), old, new))
    except (_Stuck, Finished) as stuck:
        why = stuck.result.message if isinstance(stuck, Finished) else wording.sentence(str(stuck))
        story.say("no commit", f"No commit is named. {why}")


def settle(story: Story) -> Story:
    """The first search of a repository followed first parents, perhaps with incremental builds."""
    story.is_answered, first = False, story.search
    walk = _Walk(story, first.progress.held)
    try:
        step = walk.confirmed(walk.descend(first, story.gap), *walk.by_time(first.exact(0), first.exact(-1)))
    except _Stuck as stuck:
        raise Finished(
            answers.inconclusive(first, "No commit is named.", wording.sentence(str(stuck)))
        ) from None
    if (step.search, step.gap) != (first, story.gap):
        step.search.progress.notes += first.progress.notes
        step.search.progress.metric, symptom = first.progress.metric, first.progress.symptom
        result = answers.step(
            step.search, step.gap, story.oracle, f"The bad side {symptom.summary}." if symptom else ""
        )
        if result.status is Status.INCONCLUSIVE:
            raise Finished(result)
        story = first.shared.story or story
    story.is_answered = True
    if commit := step.commit:
        story.update(
            commit=commit, **{"last_bad" if walk.seeks_fix else "last_good": walk.parent_of(commit, step)}
        )
        story.say(STAGE, f"It is {_describe(commit)}.")
    return story


def _tell(story: Story, step: _Step) -> None:
    search, gap = step.search, step.gap
    if unproven := answers.unimported(search, (search.recipe(gap.good), search.recipe(gap.bad))):
        raise _Stuck(unproven)
    if step.commit is None:
        old, new = sorted((gap.good, gap.bad), reverse=search.listing.seeks_fix)
        span = f"{search.label(old)}..{search.label(new)}"
        story.update(commit_range=(search.exact(old), search.exact(new)), compare_link=None)
        story.say(
            STAGE,
            f"The commit is in {span}: {answers.why_untestable(search, gap)}",
        )
        return
    story.update(commit=step.commit)
    story.say(STAGE, f"The commit is {step.commit.sha[:SHORT_HASH]}, {_describe(step.commit)}.")


def _describe(commit: Commit) -> str:
    request = f" (pull request {commit.pull_request})" if commit.pull_request else ""
    return f"“{wording.shorten(commit.subject, 80)}” by {commit.author}, {commit.date[:10]}{request}"


def _nightlies(story: Story) -> Sides:
    """The two builds closest to the step that need not be built."""
    search, sides = story.search, story.sides
    low, high = sorted(Version(side.version) for side in sides)
    reply = search.look_up(Lookup("nightlies"))
    if reply.problem:
        story.say("nightlies", f"Nightlies were passed over: {reply.problem}.")
    between = [one for one in reply.listing.candidates if low < Version(one.label) < high]
    if not between:
        return sides
    python = story.builds(STAGE)[1].python_series
    between = [
        replace(one, recipe=one.recipe.preferring(python))
        for one in between[:: -1 if search.listing.seeks_fix else 1]
    ]
    good, bad = (
        replace(search.candidates[place], recipe=side)
        for place, side in zip((story.gap.good, story.gap.bad), sides, strict=True)
    )
    nightlies = search.over(Listing((good, *between, bad), search.listing.seeks_fix, noun=Noun.NIGHTLY))
    gap = story.oracle.find("nightly", nightlies, 0, len(between) + 1)
    if gap is None:
        return sides
    labels = nightlies.label(gap.good), nightlies.label(gap.bad)
    story.update(nightlies=labels)
    story.say("nightlies", f"Among the nightlies, {labels[0]} is good and {labels[1]} is bad.")
    return nightlies.recipe(gap.good), nightlies.recipe(gap.bad)


class _Walk:
    """Goes by time, from old to new. In a search for a fix, the old side is the bad one."""

    def __init__(self, story: Story, held: tuple[Package, ...] = ()) -> None:
        self._story, self._held, self._clean = story, held, False
        self.seeks_fix = story.search.listing.seeks_fix
        self._before, self._after = self.by_time(Verdict.GOOD, Verdict.BAD)
        self._python = story.builds(STAGE)[1].python_series

    def by_time(self, good: T, bad: T) -> tuple[T, T]:
        return (bad, good) if self.seeks_fix else (good, bad)

    def ask(self, kind: Literal["commit", "commits"], *terms: str) -> Reply:
        reply = self._story.search.look_up(
            Lookup(kind, (self._story.search.request.commits.repo or "", self._python, *terms))
        )
        if reply.problem:
            raise _Stuck(wording.capital(reply.problem))
        return reply

    def commit_of(self, release: Recipe, revision: str | None) -> str:
        """The user's word, or else a release's tag, or else the commit that its build records."""
        search = self._story.search
        try:
            if named := revision or commit_in(Version(release.version)):
                return self._sha(named)
            return self._sha(release.version, "release")
        except _Stuck:
            errand = search.look_up(Lookup("project", (search.name,))).text
            search.require("recorded-commit", [release], 1, Conditions(errand=errand))
            printed = "".join(run.load().stdout for run in search.log.runs(release, "recorded-commit"))
            if revision or not (recorded := re.search(r"\b[0-9a-f]{7,40}\b", printed)):
                raise
            return self._sha(recorded[0], "recorded")

    def with_dependencies_of(self, builds: tuple[Build, Build], old: str, new: str) -> _Step:
        """Those of the good side, unless the change shows only with those of the bad."""
        good, bad = builds
        self._held = good.others
        try:
            return self.confirmed(self._between(old, new, "paths"), old, new)
        except _Stuck:
            if good.others == bad.others:
                raise
        self._held = bad.others
        return self.confirmed(self._between(old, new, "paths"), old, new)

    def confirmed(self, step: _Step, old: str, new: str) -> _Step:
        """A build tree that is kept can hold stale files, so two clean builds have the last word."""
        sides = [step.search.recipe(place) for place in (step.gap.good, step.gap.bad)]
        if not any(step.search.built(STAGE, side).incremental for side in sides):
            return step
        if [self._story.verdict("clean", replace(side, clean=True)).verdict for side in sides] == [
            Verdict.GOOD,
            Verdict.BAD,
        ]:
            return step
        self._clean = True
        self._story.say("clean", "Incremental builds misled, so the search was repeated with clean ones.")
        return self._between(old, new, "paths")

    def descend(self, search: Inquiry, gap: Gap, merge: _Step | None = None) -> _Step:
        """`merge` is the one whose branch is being searched."""
        old, new = map(search.exact, self.by_time(gap.good, gap.bad))
        if gap.bad - gap.good > 1:
            may_build = not (search.recipe(gap.good + 1).from_source or search.request.commits.no_build)
            return self._between(old, new, "built", merge) if may_build else _Step(search, gap)
        commit = self._commit(new)
        if merge and merge.commit and not commit.pull_request:
            commit = replace(commit, pull_request=merge.commit.pull_request)
        step = _Step(search, gap, commit)
        if (
            old not in commit.parents
            and (base := self.ask("commits", old, new, "all").commit)
            and base.sha == new
        ):
            return merge or self._on_the_older_branch(old, new)
        for parent in commit.parents:
            if parent != old and (verdict := self._verdict(parent)) is not self._before:
                through = (
                    None if verdict is self._after else search.candidates[self.by_time(gap.good, gap.bad)[1]]
                )
                return self._between(old, parent, "all", step if len(commit.parents) > 1 else merge, through)
        return step

    def parent_of(self, commit: Commit, step: _Step) -> str:
        old = step.search.exact(self.by_time(step.gap.good, step.gap.bad)[0])
        return old if old in commit.parents else next(iter(commit.parents), old)

    def _between(
        self, old: str, new: str, which: str, merge: _Step | None = None, through: Candidate | None = None
    ) -> _Step:
        """`through` is a commit after `new`, for when `new` itself cannot be tested."""
        reply = self.ask("commits", old, new, which)
        candidates = (*reply.listing.candidates, *filter(None, [through]))
        search = self._over(
            replace(
                reply.listing, candidates=candidates[:: -1 if self.seeks_fix else 1], seeks_fix=self.seeks_fix
            )
        )
        order = range(len(candidates))[:: -1 if self.seeks_fix else 1]
        first, last = order[0], order[-1]
        self._expect(search, last, self._after)
        if reply.commit:  # the branches have diverged, and this is their merge base
            verdict = self._story.verdict(STAGE, search.recipe(order[1])).verdict
            first, last = (
                (order[1] if verdict is self._before else first),
                (order[1] if verdict is self._after else last),
            )
        self._expect(search, first, self._before)
        gap = self._story.oracle.find(STAGE, search, *self.by_time(first, last))
        if gap is None:
            raise _Stuck(f"The commits from {old[:SHORT_HASH]} to {new[:SHORT_HASH]} show no clear step")
        return self.descend(search, gap, merge)

    def _on_the_older_branch(self, tip: str, base: str) -> NoReturn:
        """The merge base behaves as the new side does, so the change was made on the old side's branch."""
        reverse = copy(self)
        reverse.seeks_fix, reverse._before, reverse._after = not self.seeks_fix, self._after, self._before
        commit = reverse._between(base, tip, "all").commit
        which = f" by {commit.sha[:SHORT_HASH]}, {_describe(commit)}," if commit else ""
        raise _Stuck(
            f"The merge base, {base[:SHORT_HASH]}, is {self._after} already, so the change is on the "
            f"older branch: that was made {self._before}{which} and the newer one never was"
        )

    def _expect(self, search: Inquiry, place: int, wanted: Verdict) -> None:
        verdict, reason = self._story.verdict(STAGE, search.recipe(place))
        if verdict is Verdict.SKIP:
            raise _Stuck(f"Commit {search.label(place)} cannot be tested: {reason}")
        if verdict is not wanted:
            raise _Stuck(
                f"Commit {search.label(place)} is {verdict}, unlike the release; "
                "if it is the wrong commit, give --good-commit or --bad-commit"
            )

    def _over(self, listing: Listing) -> Inquiry:
        search, first = self._story.search.over(listing), self._story.search.progress
        search.progress = replace(
            search.progress,
            held=self._held,
            clean=self._clean,
            today=first.today and not self._held,
            undeclared=first.undeclared,
        )
        return search

    def _verdict(self, sha: str) -> Verdict:
        search = self._over(self.ask("commit", sha).listing)
        search.shared.searches.pop()
        return self._story.verdict(STAGE, search.recipe(0)).verdict

    def _commit(self, *terms: str) -> Commit:
        commit = self.ask("commit", *terms).commit
        assert commit
        return commit

    def _sha(self, *terms: str) -> str:
        return self._commit(*terms).sha
