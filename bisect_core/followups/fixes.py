"""Is it fixed? Fixes are backported and bugs come back, so this maps all the releases."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import pairwise

from packaging.version import Version

from bisect_core.candidates import specifiers
from bisect_core.candidates.releases import commit_in
from bisect_core.candidates.specifiers import series_of
from bisect_core.model.environments import Candidate, Listing
from bisect_core.model.lookups import Lookup
from bisect_core.model.runs import Verdict
from bisect_core.search.spacing import spread, strides
from bisect_core.stages.inquiry import Finished, together
from bisect_core.stages.probe_summaries import summarise
from bisect_core.stages.story import Story
from bisect_core.telling import wording

STAGE = "fix"
_MOST_SERIES = 16
_MOST_SIBLINGS = 12
_SAME_DAYS = timedelta(days=1)
GOOD, BAD, SKIP = Verdict.GOOD, Verdict.BAD, Verdict.SKIP


def trace(story: Story) -> None:
    is_listed = story.holder or story.search is story.search.shared.searches[0]
    if not is_listed or commit_in(Version(story.search.exact(story.gap.bad))):
        return
    timeline = _Timeline(story)
    try:
        timeline.explore()
    finally:
        timeline.tell()


class _Timeline:
    def __init__(self, story: Story) -> None:
        self._story, self._oracle, found = story, story.oracle.for_a_fix(), story.search
        own = {Version(found.exact(place)): place for place in range(len(found.candidates))}
        known = _all_releases(story) | {
            version: replace(found.candidates[place], recipe=found.recipe(place))
            for version, place in own.items()
        }
        self._versions = sorted(known)
        self._listing = Listing(tuple(known[version] for version in self._versions), name=found.name)
        self._first_bad = self._versions.index(Version(found.exact(story.gap.bad)))
        self._seen: dict[int, Verdict] = {
            self._first_bad: BAD,
            self._versions.index(Version(found.exact(story.gap.good))): GOOD,
        }
        self._reasons: dict[int, str | None] = {}
        self._settled: set[tuple[int, int]] = set()
        for place in found.positions_of(found.log.builds):
            if found.log.runs(found.recipe(place)) and (place < story.gap.good or place > story.gap.bad):
                verdict = summarise(found, found.log.builds[found.recipe(place)]).verdict
                if verdict is (GOOD if place < story.gap.good else BAD):
                    self._seen[self._versions.index(Version(found.exact(place)))] = verdict
        self._whole = found.over(self._listing)
        usable = [
            place
            for place, version in enumerate(self._versions)
            if not version.is_prerelease and not known[version].yanked
        ]
        self._last_patches = {series_of(self._versions[place]): place for place in usable}
        self._newest = max([*usable, self._first_bad])
        story.timeline = self._whole, self._seen

    def explore(self) -> None:
        """The likeliest fixes come first, in case the limit on downloads ends it."""
        later = [place for place in self._last_patches.values() if place > self._first_bad]
        self._visit(later[:1])
        self._settle()
        self._visit([self._newest])
        if self._seen[self._newest] is not GOOD:
            self._visit([len(self._versions) - 1])
        most = len(later) if self._whole.request.followups.thorough else _MOST_SERIES
        self._visit(later[turn] for turn in sorted(spread(0, len(later) - 1, most)))
        self._settle()
        for _ in range(_MOST_SIBLINGS):
            if (sibling := self._sibling()) is not None:
                self._visit_branch(sibling)

    def tell(self) -> None:
        story, seen, name = self._story, self._seen, self._whole.name
        story.update(specifier=specifiers.specifier(self._versions, seen))
        judged = self._judged()
        steps = [(low, high) for low, high in pairwise(judged) if seen[low] is not seen[high]]
        fix = next(((low, high) for low, high in steps if low >= self._first_bad), None)
        said = []
        if fix and fix in self._settled:
            story.update(last_bad=self._name(fix[0]), first_fixed=self._name(fix[1]))
            story.update(
                headline=f"{story.result.headline.removesuffix('.')}; fixed in {self._name(fix[1])}."
            )
            said += [
                f"{self._name(place)} is in doubt ({self._reasons.get(place) or 'it cannot be tested'})."
                for place in range(fix[0] + 1, fix[1])
            ][:1]
        elif fix:
            said.append(
                f"{self._name(fix[1])} is good again, but the first release with the fix is not known."
            )
        if others := [self._name(high) for _, high in steps if seen[high] is BAD and high != self._first_bad]:
            said.append(f"It also starts in {wording.join(others)}.")
        if self._newest in seen:
            newest, verdict = self._name(self._newest), seen[self._newest]
            story.update(newest=(newest, verdict))
            if verdict is SKIP:
                said.append(f"The newest release, {newest}, is in doubt ({self._reasons.get(self._newest)}).")
            elif verdict is BAD:
                said.append(
                    f"The newest release of {name}, {newest}, {'has it too' if fix else 'still has it'}."
                )
        story.say(STAGE, " ".join(said))

    def _name(self, place: int) -> str:
        return self._whole.exact(place)

    def _judged(self) -> list[int]:
        return sorted(place for place, verdict in self._seen.items() if verdict is not SKIP)

    def _visit(self, places: Iterable[int]) -> None:
        def visit(place: int) -> None:
            self._seen[place], self._reasons[place] = self._story.verdict(
                STAGE, self._whole.recipe(place), self._oracle
            )

        together(partial(visit, place) for place in places if place not in self._seen)

    def _settle(self) -> None:
        """Find the step between any two releases that disagree."""
        for low, high in pairwise(self._judged()):
            is_known = high == self._first_bad or (low, high) in self._settled
            if self._seen[low] is not self._seen[high] and not is_known:
                self._find(low, high)

    def _find(self, low: int, high: int) -> None:
        is_fix = self._seen[low] is BAD
        places = list(range(low, high + 1))[:: -1 if is_fix else 1]
        part = tuple(self._listing.candidates[place] for place in places)
        search = self._whole.over(replace(self._listing, candidates=part, seeks_fix=is_fix))
        with suppress(Finished):  # the interpreter changes there too
            if gap := self._oracle.find(STAGE, search, 0, len(places) - 1):
                self._seen |= {places[gap.good]: GOOD, places[gap.bad]: BAD}
                self._visit(places[gap.good + 1 : gap.bad])
                self._settled.add(
                    (min(places[gap.good], places[gap.bad]), max(places[gap.good], places[gap.bad]))
                )

    def _sibling(self) -> int | None:
        """An untested release that came out on another branch together with a bad patch."""
        verdicts, candidates = specifiers.inferred(self._seen, len(self._versions)), self._listing.candidates
        patches = [
            (series_of(self._versions[place]), released)
            for place, verdict in verdicts.items()
            if verdict is BAD and self._versions[place].micro and (released := candidates[place].released)
        ]
        for place, (version, candidate) in enumerate(zip(self._versions, candidates, strict=True)):
            is_open = place not in self._seen and verdicts.get(place) is not BAD and not version.is_prerelease
            if (
                is_open
                and (day := candidate.released)
                and any(
                    series != series_of(version) and abs(day - other) <= _SAME_DAYS
                    for series, other in patches
                )
            ):
                return place
        return None

    def _visit_branch(self, sibling: int) -> None:
        self._visit([sibling])
        if self._seen[sibling] is BAD:
            for place in strides(sibling, 0):
                self._visit([place])
                if self._seen[place] is GOOD:
                    break
            self._visit([self._last_patches.get(series_of(self._versions[sibling]), sibling)])
        self._settle()


def _all_releases(story: Story) -> dict[Version, Candidate]:
    """The final releases, and whatever is newer than all of them."""
    search = story.search
    lookups = [Lookup("releases", (search.name,)), *([] if story.holder else [Lookup("nightlies")])]
    listed = {
        Version(one.label): one for lookup in lookups for one in search.look_up(lookup).listing.candidates
    }
    own = {Version(search.exact(place)).public for place in range(len(search.candidates))}
    newest = max((version for version in listed if not version.is_prerelease), default=Version("0"))
    python, first_bad = story.builds(STAGE)[1].python_series, Version(search.exact(story.gap.bad))

    def adapted(version: Version, candidate: Candidate) -> Candidate:
        if story.holder:
            return story.holder(candidate)
        # A fix should not be mixed up with a change of interpreter.
        recipe = candidate.recipe if version < first_bad else candidate.recipe.preferring(python)
        cutoff = None if search.progress.today else recipe.cutoff
        return replace(
            candidate, recipe=replace(recipe, cutoff=cutoff, undeclared=search.progress.undeclared)
        )

    return {
        version: adapted(version, candidate)
        for version, candidate in listed.items()
        if (version > newest or not version.is_prerelease)
        and not commit_in(version)
        and version.public not in own
    }
