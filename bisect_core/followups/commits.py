"""Which commit? Goes from two releases to two nightlies, and from those to the commits between them."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from msgspec import structs
from packaging.version import Version

from bisect_core.candidates.nightlies import WITHOUT_A_GPU, variant_of
from bisect_core.candidates.releases import commit_in
from bisect_core.findings import sequels, stops
from bisect_core.findings.reasons import Quoted, is_a_behaviour
from bisect_core.findings.remarks import BadSideShows
from bisect_core.findings.signs import Change
from bisect_core.followups.borrowed_commits import Shown, Span, is_compiled, left_to_build, search_on_loan
from bisect_core.followups.commit_walk import AMONG_COMMITS, CommitStep, Stuck, Walk
from bisect_core.judging.symptoms import AnyFailure
from bisect_core.model.environments import PYTHON, Listing, Noun, Package, Recipe, variant_in
from bisect_core.model.lookups import Commit, CommitScript, MadeBy, Naming, Nightlies, Selection
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions
from bisect_core.stages import outcomes
from bisect_core.stages.behaviour.by_symptom import BySymptom
from bisect_core.stages.behaviour.shortcuts import loan_of
from bisect_core.stages.behaviour.telling_changes import is_named, story_of
from bisect_core.stages.needs import Finished, together
from bisect_core.stages.state import Search, Sides
from bisect_core.stages.story import Story

_REVISION_IN_URL = re.compile(r"git\+\w+://[^/]*/[^@#]*@([^#]+)")


def after_releases(story: Story) -> None:
    options = story.search.request.commits
    blamed = _blamed(story)
    owner = _owner_of_the_repository(story, blamed)
    if owner in blamed:
        told = replace(blamed[owner], sequels=story.sequels)
        _search_between_releases(told, options.good_commit, options.bad_commit)
    else:
        story.add(sequels.CommitsNotSearched(next(iter(blamed), "")))

    # A package may also work around what its dependency has broken.
    fix = story.of_the_fix if owner == story.search.name else None
    if fix and options.find_fix:
        _search_between_releases(fix)
        story.add(sequels.FixCommit(fix.found(sequels.CommitNotFound) or fix.found(sequels.CommitRange)))
    elif fix and options.repo:
        story.add(sequels.FixCommitUnsought())
    elif options.find_fix and not (story.step.seeks_fix or story.found(sequels.Downgrade)):
        story.add(sequels.FixCommit(None))


def commits_of_the_sides(story: Story) -> tuple[Story, str, str, bool] | None:
    """Return the step of the repository's package, its good and bad commits, and whether it is a fix."""
    blamed = _blamed(story)
    told = blamed.get(_owner_of_the_repository(story, blamed))
    if told is None:
        return None
    options = story.search.request.commits
    walk = Walk(told, package=_other_package(told))
    revisions = (options.good_commit, options.bad_commit)
    sides = zip(told.sides, _installed(told, told.sides), revisions, strict=True)
    good, bad = (_commit_of(told, walk, *side) for side in sides)
    return told, good, bad, _seeks_fix(told)


def settle(story: Story) -> Story:
    """The first search of a repository followed first parents, perhaps with incremental builds. Go on."""
    first = story.search
    walk = Walk(story, first.adjustments.held)
    old, new = walk.by_time(first.exact(0), first.exact(first.last))
    if first.request.commits.only_borrows:
        return _settled_on_loan(story, walk)
    _, newer = walk.by_time(*story.sides)
    if newer.from_source:
        walk.guide = loan_of(first, newer, newer.commit)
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
        _take_the_parent_for_a_side(story, walk, found.commit, found)
        story.add(sequels.CommitDetails(found.commit))
    return story


def _settled_on_loan(story: Story, walk: Walk) -> Story:
    """The first search has laid the commits over an end. Hold its step to the rules for borrowed binaries."""
    first = story.search
    ends = (0 if first.request.target.good else story.gap.good), first.last
    built = replace(first.adjustments, loan=None)
    good, bad = (built.apply(first.candidates[end].recipe) for end in ends)
    together(partial(first.built, AMONG_COMMITS, side) for side in (good, bad))
    shown = search_on_loan(story, walk, (good, bad), walk.by_time(good.commit, bad.commit))
    if not (shown.step and shown.commit):
        first.belief = None
        outcomes.stop(first, stops.NoCommit(left_to_build(first, walk, shown)))
    story = _retold(story, shown.step)
    _take_the_parent_for_a_side(story, walk, shown.commit, shown.step)
    story.add(sequels.CommitDetails(shown.commit, shown.lender))
    return story


def _take_the_parent_for_a_side(story: Story, walk: Walk, commit: Commit, found: CommitStep) -> None:
    parent = walk.parent_of(commit, found)
    if walk.seeks_fix:
        story.step = structs.replace(story.step, bad=parent)
    else:
        story.step = structs.replace(story.step, good=parent)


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


def _blamed(story: Story) -> dict[str, Story]:
    own = {story.search.name: story}
    blamed = (own if story.culprit in own else {}) | story.of_others
    return {name: one for name, one in blamed.items() if _has_commits(one)}


def _owner_of_the_repository(story: Story, blamed: Collection[str]) -> str:
    """Return the package that the repository is of. One that tells nothing is taken for the culprit's."""
    request = story.search.request
    is_in_doubt = bool(blamed) and set(blamed) != {request.name}
    if not (is_in_doubt and request.repo_to_read):
        return request.name or story.culprit
    installed = {package.name for package in story.builds(AMONG_COMMITS)[1].packages}
    names = story.search.look_up(MadeBy(request.repo_to_read)).names
    likely = [name for name in names if name in blamed or name == request.name]
    likely += [name for name in names if name in installed or name in request.workload.projects]
    return next(iter(likely), story.culprit)


def _has_commits(story: Story) -> bool:
    """The interpreter has none to search, nor has a package that was only added or removed."""
    if story.search.name == PYTHON or not story.step.is_exact:
        return False
    return all(one.version or _revision_in(one) for one in _installed(story, story.sides))


def _search_between_releases(
    story: Story, good_commit: str | None = None, bad_commit: str | None = None
) -> None:
    try:
        sides = _narrow_by_nightlies(story)
        if story.search.request.commits.repo:
            _search_commits(story, sides, (good_commit, bad_commit))
    except Stuck as stuck:
        if isinstance(stuck.trouble, stops.BuildsAnother):
            del story.sequels[sequels.CommitRange]
        story.add(sequels.CommitNotFound(trouble=stuck.trouble))
    except Finished as finished:
        story.add(sequels.CommitNotFound(outcome=finished.outcome))


def _installed(story: Story, sides: Sides) -> list[Package]:
    """Return the story's package as each side has it. Where it is absent, it has no version."""
    search = story.search
    found = []
    for side in sides:
        if side.version and (side.package or search.request.name) == search.name:
            found.append(Package(search.name, side.version))
        else:
            packages = {one.name: one for one in search.built(AMONG_COMMITS, side).packages}
            found.append(packages.get(search.name, Package(search.name, "")))
    return found


def _revision_in(package: Package) -> str | None:
    found = _REVISION_IN_URL.match(package.url)
    return found[1] if found else None


def _seeks_fix(story: Story) -> bool:
    """Between two environments, the good one may hold the newer release."""
    good, bad = _installed(story, story.sides)
    if story.search.listing.seeks_fix or good.url or bad.url:
        return story.search.listing.seeks_fix
    is_in_order_of_versions = not commit_in(Version(good.version))
    return is_in_order_of_versions and Version(good.version) > Version(bad.version)


def _other_package(story: Story) -> str:
    name = story.search.name
    return "" if name == story.search.request.name else name


def _narrow_by_nightlies(story: Story) -> Sides:
    """Return the two builds closest to the step that need not be built."""
    search = story.search
    other = _other_package(story)
    if other and story.in_surroundings is None:
        return story.sides
    versions = [Version(package.version) for package in _installed(story, story.sides)]
    good_variant, bad_variant = (variant_of(build, search.name) for build in story.builds(AMONG_COMMITS))
    reply = search.look_up(Nightlies(other, bad_variant))
    if reply.problem:
        story.add(sequels.NightliesSkipped(reply.problem))
    between = [one for one in reply.listing.candidates if min(versions) < Version(one.label) < max(versions)]
    if not between:
        return story.sides

    seeks_fix = _seeks_fix(story)
    if seeks_fix:
        between.reverse()
    if story.in_surroundings:
        between = list(map(story.in_surroundings, between))
    good, bad = story.sides
    python = story.builds(AMONG_COMMITS)[1].python_series
    candidates = (
        replace(search.candidates[story.gap.good], recipe=good),
        *(replace(one, recipe=one.recipe.preferring(python)) for one in between),
        replace(search.candidates[story.gap.bad], recipe=bad),
    )
    nightlies = search.over(Listing(candidates, seeks_fix, noun=Noun.NIGHTLY, name=other))
    gap = story.oracle.find(Purpose(Stage.NIGHTLY), nightlies, 0, nightlies.last)
    if gap is None:
        return story.sides

    # A step between a release and a nightly of another variant may come from the variant alone.
    tested = variant_in(between[0].recipe.version)
    leaves_another = gap.good == 0 and tested != (good_variant or WITHOUT_A_GPU)
    reaches_another = gap.bad == nightlies.last and tested != (bad_variant or WITHOUT_A_GPU)
    if tested and (leaves_another or reaches_another):
        story.add(sequels.NightliesOfAnotherVariant(tested))
        return story.sides
    story.add(sequels.NightliesNarrowed(nightlies.exact(gap.good), nightlies.exact(gap.bad)))
    return nightlies.sides(gap)


def _search_commits(story: Story, sides: Sides, revisions: tuple[str | None, str | None]) -> None:
    options = story.search.request.commits
    walk = Walk(story, package=_other_package(story))
    walk.seeks_fix = _seeks_fix(story)
    good, bad = (
        _commit_of(story, walk, *side)
        for side in zip(sides, _installed(story, sides), revisions, strict=True)
    )
    old, new = walk.by_time(good, bad)
    link = walk.range(old, new, Selection.IN_PATHS).link or None
    commit_range = partial(sequels.CommitRange, package=walk.package)
    story.add(commit_range(old, new, link))
    if options.no_build and not options.wheel_url:
        return

    shown = Shown((old, new)) if options.wheel_url else search_on_loan(story, walk, sides, (old, new))
    if shown.commit and not _wants_proof(story, new):
        story.add(commit_range(old, new, link, commit=shown.commit, lender=shown.lender))
        return
    if options.only_borrows:
        story.add(_as_shown(walk, shown, left_to_build(story.search, walk, shown)))
        return

    found = _by_builds(story, walk, shown, (old, new))
    if found is None:
        return
    search = found.search
    if outcomes.is_never_imported(search, search.sides(found.gap)):
        raise Stuck(stops.BuildNotImported())
    if found.commit:
        story.add(commit_range(old, new, link, commit=found.commit))
        return
    old, new = map(search.exact, walk.by_time(found.gap.good, found.gap.bad))
    story.add(commit_range(old, new, untestable=outcomes.untestable_within(search, found.gap)))


def _wants_proof(story: Story, new: str) -> bool:
    """Two builds of plain Python take seconds, so they need no asking."""
    options = story.search.request.commits
    return not options.no_compile and (options.prove or not is_compiled(story.search, new))


def _as_shown(walk: Walk, shown: Shown, unbuilt: stops.CommitTrouble) -> sequels.CommitRange:
    old, new = shown.span
    link = walk.range(old, new, Selection.ALL).link or None
    return sequels.CommitRange(
        old, new, link, commit=shown.commit, package=walk.package, lender=shown.lender, unbuilt=unbuilt
    )


def _by_builds(story: Story, walk: Walk, shown: Shown, whole: Span) -> CommitStep | None:
    """Build the narrowest span first, and a wider one if that holds no step.

    Return None where nothing builds, so that what borrowed binaries have shown is the answer.
    """
    for span in dict.fromkeys([shown.suspects or whole, shown.span]):
        if span == whole and not shown.commit:
            break
        try:
            found = _with_either_sides_dependencies(story, walk, *span)
        except Stuck as stuck:
            trouble = stuck.trouble
            does_not_build = isinstance(trouble, stops.CommitUntestable) and isinstance(
                trouble.reason, Quoted
            )
            if does_not_build and shown.lender and span == shown.span:
                story.add(_as_shown(walk, shown, trouble))
                return None
            continue
        if shown.step and shown.commit and found.commit and found.commit.sha == shown.commit.sha:
            return replace(found, commit=shown.step.commit)  # it has the pull request of its merge
        return found
    if shown.commit:
        story.add(sequels.BorrowingMisled(shown.commit.sha))
    return _with_either_sides_dependencies(story, walk, *whole)


def _with_either_sides_dependencies(story: Story, walk: Walk, old: str, new: str) -> CommitStep:
    """Search with the dependencies of the good side, unless the change shows only with those of the bad."""
    good, bad = (
        tuple(package for package in build.packages if package.name != story.search.name)
        for build in story.builds(AMONG_COMMITS)
    )
    walk.held = good
    try:
        return walk.find(old, new)
    except Stuck:
        if good == bad:
            raise
    walk.held = bad
    return walk.find(old, new)


def _commit_of(story: Story, walk: Walk, side: Recipe, release: Package, revision: str | None) -> str:
    """Go by the user's word, or else by the release's tag, or else by the commit that its build records."""
    try:
        if named := revision or _revision_in(release) or commit_in(Version(release.version)):
            return walk.commit(named).sha
        return walk.commit(release.version, Naming.RELEASE).sha
    except Stuck:
        can_be_asked = not revision and story.search.built(AMONG_COMMITS, side).subject == release.name
        recorded = _recorded_commit(story.search, side) if can_be_asked else None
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
