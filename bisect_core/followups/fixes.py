"""Is it fixed? Fixes are backported and bugs come back, so this maps all the releases."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import pairwise

from packaging.version import Version

from bisect_core.candidates import specifiers
from bisect_core.candidates.nightlies import variant_of
from bisect_core.candidates.release_lists import worth_trying
from bisect_core.candidates.releases import commit_in
from bisect_core.candidates.specifiers import series_of
from bisect_core.findings.plan import Timeline
from bisect_core.findings.reasons import Reason
from bisect_core.findings.sequels import Fix, ReleaseJudged
from bisect_core.model.environments import Candidate, Listing
from bisect_core.model.lookups import Nightlies, ReleasesOf
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Verdict
from bisect_core.search.spacing import spread, strides
from bisect_core.stages import outcomes
from bisect_core.stages.needs import Finished, together
from bisect_core.stages.other_causes import variant_change
from bisect_core.stages.probe_summaries import verdict_of
from bisect_core.stages.story import Story

_SEEKING_A_FIX = Purpose(Stage.FIX)
_MOST_SERIES = 16
_MOST_SIBLINGS = 12
_RELEASED_TOGETHER = timedelta(days=1)


def trace(story: Story) -> None:
    has_later_releases = story.in_surroundings or story.search is story.search.shared.searches[0]
    if not has_later_releases or commit_in(Version(story.step.bad)):
        return
    history = _History(story)
    try:
        history.explore()
    finally:
        # What is known so far is told even where the limit on downloads ends the search.
        story.specifier = history.specifier()
        fix = history.fix()
        story.add(fix)
        if fix.first_fixed and not fix.in_doubt:
            story.of_the_fix = history.fixes[fix.first_fixed]


class _History:
    """All the releases of a package in the order of their versions, and the verdicts on them so far."""

    def __init__(self, story: Story) -> None:
        self._story = story
        self._oracle = story.oracle.for_a_fix()
        releases = _all_releases(story)
        self._versions = sorted(releases)
        self._listing = Listing(
            tuple(releases[version] for version in self._versions), name=story.search.name
        )
        self._first_bad = self._versions.index(Version(story.step.bad))
        self._seen = self._verdicts_of_the_first_search()
        self._reasons: dict[int, Reason | None] = {}
        self._settled: set[tuple[int, int]] = set()
        self.fixes: dict[str, Story] = {}  # by the first release that has each
        self._whole = story.search.over(self._listing)
        story.timeline = Timeline(len(self._whole.shared.searches) - 1, self._seen)

        self._last_patches: dict[str, int] = {}  # by series
        for place, version in enumerate(self._versions):
            if not version.is_prerelease and not releases[version].yanked:
                self._last_patches[series_of(version)] = place
        self._newest = max([*self._last_patches.values(), self._first_bad])

    def explore(self) -> None:
        """The likeliest fixes come first, in case the limit on downloads ends it."""
        later = [place for place in self._last_patches.values() if place > self._first_bad]
        self._visit(later[:1])
        self._settle()
        self._visit([self._newest])
        if self._seen[self._newest] is not Verdict.GOOD:
            self._visit([len(self._versions) - 1])  # a pre-release or a nightly

        most = len(later) if self._whole.request.followups.thorough else _MOST_SERIES
        self._visit(later[turn] for turn in sorted(spread(0, len(later) - 1, most)))
        self._settle()
        for _ in range(_MOST_SIBLINGS):
            sibling = self._untested_sibling()
            if sibling is None:
                break
            self._visit_branch(sibling)

    def specifier(self) -> str:
        barred = {self._versions.index(version): Verdict.BAD for version in self._story.also_barred}
        return specifiers.specifier(self._versions, self._seen | barred)

    def fix(self) -> Fix:
        seen = self._seen
        name = self._whole.exact
        steps = [(low, high) for low, high in pairwise(self._judged()) if seen[low] is not seen[high]]
        starts = [high for _, high in steps if seen[high] is Verdict.BAD and high != self._first_bad]
        found = partial(
            Fix,
            name=self._whole.name,
            also_starts_in=tuple(map(name, starts)),
            newest=self._release(self._newest) if self._newest in seen else None,
            changes_again=self._story.changes_again,
        )
        ending = next((step for step in steps if step[0] >= self._first_bad), None)
        if ending is None:
            return found()
        low, high = ending
        if ending not in self._settled:
            return found(good_again=name(high))
        in_doubt = self._release(low + 1) if high - low > 1 else None
        return found(last_bad=name(low), first_fixed=name(high), in_doubt=in_doubt)

    def _release(self, place: int) -> ReleaseJudged:
        verdict = self._seen.get(place, Verdict.SKIP)
        return ReleaseJudged(self._whole.exact(place), verdict, self._reasons.get(place))

    def _verdicts_of_the_first_search(self) -> dict[int, Verdict]:
        search = self._story.search
        gap = self._story.gap
        verdicts = {gap.bad: Verdict.BAD, gap.good: Verdict.GOOD}
        for place in search.positions_of(search.log.builds):
            recipe = search.recipe(place)
            if gap.good <= place <= gap.bad or not search.log.runs(recipe):
                continue
            expected = Verdict.GOOD if place < gap.good else Verdict.BAD
            if verdict_of(search.shared, recipe) is expected:
                verdicts[place] = expected
        return {self._versions.index(Version(search.exact(place))): verdicts[place] for place in verdicts}

    def _judged(self) -> list[int]:
        return sorted(place for place, verdict in self._seen.items() if verdict is not Verdict.SKIP)

    def _visit(self, places: Iterable[int]) -> None:
        def visit(place: int) -> None:
            judgement = self._story.verdict(_SEEKING_A_FIX, self._whole.recipe(place), self._oracle)
            self._seen[place] = judgement.verdict
            self._reasons[place] = judgement.reason

        together(partial(visit, place) for place in places if place not in self._seen)

    def _settle(self) -> None:
        """Find the step between any two releases that disagree."""
        for low, high in pairwise(self._judged()):
            is_known = high == self._first_bad or (low, high) in self._settled
            if self._seen[low] is not self._seen[high] and not is_known:
                with suppress(Finished):  # the interpreter changes there too
                    self._find(low, high)

    def _find(self, low: int, high: int) -> None:
        is_fix = self._seen[low] is Verdict.BAD
        places = list(range(low, high + 1))
        if is_fix:
            places.reverse()
        part = tuple(self._listing.candidates[place] for place in places)
        search = self._whole.over(replace(self._listing, candidates=part, seeks_fix=is_fix))
        gap = self._oracle.find(_SEEKING_A_FIX, search, 0, search.last)
        if gap is None or variant_change.lies_between(search.sides(gap)):
            return
        good = places[gap.good]
        bad = places[gap.bad]
        if is_fix:
            step = outcomes.step_at(search, gap)
            told = Story(search, gap, self._oracle, step, self._story.context)
            self.fixes[step.good] = replace(told, in_surroundings=self._story.in_surroundings)
        self._seen[good] = Verdict.GOOD
        self._seen[bad] = Verdict.BAD
        self._visit(places[gap.good + 1 : gap.bad])
        self._settled.add((min(good, bad), max(good, bad)))

    def _untested_sibling(self) -> int | None:
        """Return a release that came out on another branch together with a bad patch, and so may share it."""
        verdicts = specifiers.inferred(self._seen, len(self._versions))
        bad = {place for place, verdict in verdicts.items() if verdict is Verdict.BAD}
        bad_patches = [place for place in bad if self._versions[place].micro]
        for place, version in enumerate(self._versions):
            is_open = place not in self._seen and place not in bad and not version.is_prerelease
            if is_open and any(self._are_siblings(place, patch) for patch in bad_patches):
                return place
        return None

    def _are_siblings(self, one: int, other: int) -> bool:
        day = self._listing.candidates[one].released
        other_day = self._listing.candidates[other].released
        if day is None or other_day is None or abs(day - other_day) > _RELEASED_TOGETHER:
            return False
        return series_of(self._versions[one]) != series_of(self._versions[other])

    def _visit_branch(self, sibling: int) -> None:
        self._visit([sibling])
        if self._seen[sibling] is Verdict.BAD:
            for place in strides(sibling, 0):
                self._visit([place])
                if self._seen[place] is Verdict.GOOD:
                    break
            self._visit([self._last_patches.get(series_of(self._versions[sibling]), sibling)])
        self._settle()


def _all_releases(story: Story) -> dict[Version, Candidate]:
    """Return the releases of the story's own list, and the others as they are to be tested."""
    search = story.search
    own = {}
    for place, candidate in enumerate(search.candidates):
        own[Version(search.exact(place))] = replace(candidate, recipe=search.recipe(place))

    listed = list(search.look_up(ReleasesOf(search.name)).listing.candidates)
    if story.in_surroundings is None:
        variant = variant_of(story.builds(_SEEKING_A_FIX)[1], search.name)
        listed += search.look_up(Nightlies(variant=variant)).listing.candidates
    adapt = story.in_surroundings or partial(_like_the_step, story)
    return {version: adapt(release) for version, release in worth_trying(listed, own).items()} | own


def _like_the_step(story: Story, release: Candidate) -> Candidate:
    adjustments = story.search.adjustments
    recipe = replace(release.recipe, undeclared=adjustments.undeclared)
    if adjustments.today:
        recipe = replace(recipe, cutoff=None)
    # A fix should not be mixed up with a change of interpreter.
    if Version(release.label) >= Version(story.step.bad):
        recipe = recipe.preferring(story.builds(_SEEKING_A_FIX)[1].python_series)
    return replace(release, recipe=recipe)
