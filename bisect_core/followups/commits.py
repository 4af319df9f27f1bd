"""Which commit? Goes from two releases to two nightlies, and from those to the commits between them."""

import re
from dataclasses import replace

from msgspec import structs
from packaging.version import Version

from bisect_core.candidates.releases import commit_in
from bisect_core.findings import sequels, stops
from bisect_core.findings.reasons import is_a_behaviour
from bisect_core.findings.remarks import BadSideShows
from bisect_core.findings.signs import Change
from bisect_core.followups.commit_walk import AMONG_COMMITS, CommitStep, Stuck, Walk
from bisect_core.judging.symptoms import AnyFailure
from bisect_core.model.environments import Listing, Noun, Recipe
from bisect_core.model.lookups import CommitScript, Naming, Nightlies, Selection
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions
from bisect_core.stages import outcomes
from bisect_core.stages.behaviour.by_symptom import BySymptom
from bisect_core.stages.behaviour.telling_changes import is_named, story_of
from bisect_core.stages.needs import Finished
from bisect_core.stages.state import Search, Sides
from bisect_core.stages.story import Story


def after_releases(story: Story) -> None:
    if story.culprit != story.search.name:
        story.add(sequels.CommitsNotSearched())
        return
    try:
        sides = _narrow_by_nightlies(story)
        if story.search.request.commits.repo:
            _search_commits(story, sides)
    except Stuck as stuck:
        story.add(sequels.CommitNotFound(trouble=stuck.trouble))
    except Finished as finished:
        story.add(sequels.CommitNotFound(outcome=finished.outcome))


def settle(story: Story) -> Story:
    """The first search of a repository followed first parents, perhaps with incremental builds. Go on."""
    first = story.search
    walk = Walk(story, first.adjustments.held)
    old, new = walk.by_time(first.exact(0), first.exact(first.last))
    seen = story.changes
    while True:
        try:
            found = walk.confirmed(walk.descend(story.search, story.gap), old, new)
        except Stuck as stuck:
            outcomes.stop(first, stops.NoCommit(stuck.trouble))
        if found.search is story.search:
            break
        story = _retold(story, found)
        seen += story.changes
        # Of several changes in a branch, the one that leads may be a merge in its turn.
        if (story.gap.good, story.gap.bad) == (found.gap.good, found.gap.bad):
            break

    wanted = first.request.criteria.chosen("change")
    if wanted and seen and not any(is_named(change, wanted, Noun.COMMIT) for change in seen):
        outcomes.stop(first, stops.ChangeAbsent(wanted, tuple(change.candidate for change in story.changes)))
    if found.commit:
        parent = walk.parent_of(found.commit, found)
        if walk.seeks_fix:
            story.step = structs.replace(story.step, bad=parent)
        else:
            story.step = structs.replace(story.step, good=parent)
        story.add(sequels.CommitDetails(found.commit))
    return story


def _retold(story: Story, found: CommitStep) -> Story:
    """Return the story of a step that lies in another list than the first."""
    first = story.search
    found.search.remarks += first.remarks
    found.search.metric = first.metric
    evidence = [BadSideShows(first.sign)] if first.sign else []
    retold = _with_each_change(story, found) or outcomes.step(
        found.search, found.gap, story.oracle, *evidence
    )
    if rebuilt := story.found(sequels.RebuiltClean):
        retold.add(rebuilt)
    retold.changes = _all_changes(story, retold)
    return retold


def _with_each_change(story: Story, found: CommitStep) -> Story | None:
    """Tell the changes inside a branch in their own words, where these need not be those of the bad end."""
    if not isinstance(story.oracle, BySymptom):
        return None
    symptom = story.oracle.judge.symptom
    between = outcomes.untestable_within(found.search, found.gap)
    has_another_behaviour = between is not None and is_a_behaviour(between.reason)
    if not (has_another_behaviour or isinstance(symptom, AnyFailure)):
        return None
    return story_of(found.search, found.search.judge_by(symptom), found.gap.good, found.gap.bad)


def _all_changes(outer: Story, inner: Story) -> tuple[Change, ...]:
    """Put what was found inside a range of commits in the place of the changes that stood for it."""
    places = [place for place, change in enumerate(outer.changes) if change.candidate in outer.step.suspects]
    if not places:
        return inner.changes
    own = inner.changes or (Change(inner.step.good, inner.step.bad, outer.changes[places[-1]].sign),)
    return (*outer.changes[: places[0]], *own, *outer.changes[places[-1] + 1 :])


def _narrow_by_nightlies(story: Story) -> Sides:
    """Return the two builds closest to the step that need not be built."""
    search = story.search
    good, bad = story.sides
    low, high = sorted([Version(good.version), Version(bad.version)])
    reply = search.look_up(Nightlies())
    if reply.problem:
        story.add(sequels.NightliesSkipped(reply.problem))
    between = [one for one in reply.listing.candidates if low < Version(one.label) < high]
    if not between:
        return story.sides

    if search.listing.seeks_fix:
        between.reverse()
    python = story.builds(AMONG_COMMITS)[1].python_series
    candidates = (
        replace(search.candidates[story.gap.good], recipe=good),
        *(replace(one, recipe=one.recipe.preferring(python)) for one in between),
        replace(search.candidates[story.gap.bad], recipe=bad),
    )
    nightlies = search.over(Listing(candidates, search.listing.seeks_fix, noun=Noun.NIGHTLY))
    gap = story.oracle.find(Purpose(Stage.NIGHTLY), nightlies, 0, nightlies.last)
    if gap is None:
        return story.sides
    story.add(sequels.NightliesNarrowed(nightlies.label(gap.good), nightlies.label(gap.bad)))
    return nightlies.sides(gap)


def _search_commits(story: Story, sides: Sides) -> None:
    options = story.search.request.commits
    walk = Walk(story)
    good = _commit_of(story.search, walk, sides[0], options.good_commit)
    bad = _commit_of(story.search, walk, sides[1], options.bad_commit)
    old, new = walk.by_time(good, bad)
    link = walk.range(old, new, Selection.IN_PATHS).link or None
    story.add(sequels.CommitRange(old, new, link))
    if options.no_build and not options.wheel_url:
        return

    found = _with_either_sides_dependencies(story, walk, old, new)
    search = found.search
    if outcomes.is_never_imported(search, search.sides(found.gap)):
        raise Stuck(stops.BuildNotImported())
    if found.commit:
        story.add(sequels.CommitRange(old, new, link, commit=found.commit))
        return
    old, new = map(search.exact, walk.by_time(found.gap.good, found.gap.bad))
    story.add(sequels.CommitRange(old, new, untestable=outcomes.untestable_within(search, found.gap)))


def _with_either_sides_dependencies(story: Story, walk: Walk, old: str, new: str) -> CommitStep:
    """Search with the dependencies of the good side, unless the change shows only with those of the bad."""
    good, bad = story.builds(AMONG_COMMITS)
    walk.held = good.others
    try:
        return walk.find(old, new)
    except Stuck:
        if good.others == bad.others:
            raise
    walk.held = bad.others
    return walk.find(old, new)


def _commit_of(search: Search, walk: Walk, release: Recipe, revision: str | None) -> str:
    """Go by the user's word, or else by the release's tag, or else by the commit that its build records."""
    try:
        if named := revision or commit_in(Version(release.version)):
            return walk.commit(named).sha
        return walk.commit(release.version, Naming.RELEASE).sha
    except Stuck:
        recorded = None if revision else _recorded_commit(search, release)
        if recorded is None:
            raise
        return walk.commit(recorded, Naming.RECORDED).sha


def _recorded_commit(search: Search, release: Recipe) -> str | None:
    purpose = Purpose(Stage.RECORDED_COMMIT)
    script = search.look_up(CommitScript(search.name)).script
    search.require(purpose, [release], 1, Conditions(inspection=script))
    printed = "".join(run.load().stdout for run in search.log.runs(release, purpose))
    recorded = re.search(r"\b[0-9a-f]{7,40}\b", printed)
    return recorded[0] if recorded else None
