"""Finds the package to blame among all that differ between two environments, and its first bad release."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bisect_core.candidates.dependency_mixes import Group, Mixes, joined
from bisect_core.candidates.release_lists import releases_between
from bisect_core.findings.stops import CauseAmongSeveral
from bisect_core.model.environments import Candidate, Listing, Package, Recipe
from bisect_core.model.lookups import ReleasesOf
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.result import Blame, Difference, Suspicion
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Gap
from bisect_core.stages import outcomes
from bisect_core.stages.state import Search, Sides
from bisect_core.stages.story import Story
from bisect_core.telling import labels

BLAMING = Purpose(Stage.BLAME)
_MOST_FORCED = 3


@dataclass(frozen=True)
class Culprit:
    """The packages that can only move together, and whose move turns good to bad."""

    group: Group
    leader: str
    is_proven: bool  # that it is the leader, and not another of the group
    earlier: Group  # what has moved on both sides
    sides: Sides  # alike but for the group


@dataclass(frozen=True)
class ReleaseStep:
    search: Search
    gap: Gap


def find_culprit(story: Story, mixes: Mixes, first: str = "") -> Culprit:
    """Search the mixes of the story's two sides. `first` is the likeliest package, if there is one."""
    groups = mixes.groups(first)
    search = story.search.over(mixes.way(groups, story.sides, subject=first))
    left = Gap(0, len(groups), 0)
    try:
        turn = next((place for place, group in enumerate(groups, 1) if first in group), 0)
        for place in (turn, turn - 1):
            left = _narrowed(story, search, left, place)
        gap = story.oracle.find(BLAMING, search, left.good, left.bad)
    finally:
        # The table of packages fills in while the search goes on.
        if search.belief:
            left = search.belief.likeliest
        search.shared.differences = _differences(mixes, groups[left.good : left.bad])

    if gap is None or gap.bad - gap.good > 1:
        suspects = mixes.changes(joined(groups[left.good : left.bad]))
        untestable = outcomes.untestable_within(search, gap) if gap else None
        outcomes.stop(story.search, CauseAmongSeveral(suspects, untestable))

    group = groups[gap.good]
    earlier = joined(groups[: gap.good])
    proven = None if len(group) > 1 and first in group else _proven_leader(story, mixes, group, earlier)
    return Culprit(
        group=group,
        leader=proven or mixes.by_ties(group)[0],
        is_proven=proven is not None,
        earlier=earlier,
        sides=search.sides(gap),
    )


def find_partners(story: Story, mixes: Mixes, culprit: Culprit) -> Group:
    """Return the other changes without which the culprit's does no harm."""
    alone = mixes.needs(culprit.leader)
    rest = [group for group in mixes.groups() if group <= culprit.earlier - alone]
    start = mixes.mix(alone, labels.alone(culprit.leader))
    if not rest or story.verdict(BLAMING, start).verdict is not Verdict.GOOD:
        return Group()
    search = story.search.over(mixes.way(rest, (start, culprit.sides[1]), alone))
    gap = story.oracle.find(BLAMING, search, 0, len(rest))
    return joined(rest[gap.good : gap.bad] if gap else rest)


def find_release(story: Story, mixes: Mixes, culprit: Culprit) -> ReleaseStep | None:
    """Search the culprit's releases between its two versions, if it comes from an index on both sides."""
    name = culprit.leader
    old = mixes.old.get(name)
    new = mixes.new.get(name)
    if old is None or new is None or old.url or new.url:
        return None

    known = story.search.look_up(ReleasesOf(name)).listing.candidates
    between = [
        in_surroundings(mixes, culprit, release)
        for release in releases_between(known, old.version, new.version)
    ]
    good = _as_end(known, old, culprit.sides[0])
    bad = _as_end(known, new, culprit.sides[1])
    search = story.search.over(Listing((good, *between, bad), name=name))
    gap = story.oracle.find(BLAMING, search, 0, search.last)
    return ReleaseStep(search, gap) if gap else None


def blame_of(mixes: Mixes, culprit: Culprit, found: ReleaseStep | None) -> Blame:
    if found is None:
        change = mixes.change(culprit.leader)
        return Blame(change.name, change.old, change.new)
    gap = found.gap
    first_bad = found.search.exact(gap.bad) if gap.bad - gap.good == 1 else None
    return Blame(culprit.leader, found.search.exact(gap.good), first_bad)


def in_surroundings(mixes: Mixes, culprit: Culprit, release: Candidate) -> Candidate:
    """Return a release of the culprit, with all else as on the good side, except for its companions."""
    name = culprit.leader
    surroundings = mixes.mix(culprit.earlier, "").held
    own_pythons = release.recipe.pythons
    recipe = replace(
        release.recipe,
        package=name,
        title=labels.release(name, release.label),
        pythons=tuple(series for series in own_pythons if series in mixes.pythons) or own_pythons,
        held=tuple(package for package in surroundings if package.name not in culprit.group),
        undeclared=mixes.dependants(name, culprit.group),
    )
    return replace(release, recipe=recipe)


def _as_end(known: Sequence[Candidate], package: Package, recipe: Recipe) -> Candidate:
    """Return an environment that has run already, as the candidate for the release that it holds."""
    release = next((one for one in known if one.label == package.version), Candidate(recipe))
    return replace(release, recipe=recipe, title=labels.release(package.name, package.version))


def _narrowed(story: Story, search: Search, left: Gap, place: int) -> Gap:
    if not left.good < place < left.bad:
        return left
    match story.verdict(BLAMING, search.recipe(place)).verdict:
        case Verdict.GOOD:
            return replace(left, good=place)
        case Verdict.BAD:
            return replace(left, bad=place)
    return left


def _proven_leader(story: Story, mixes: Mixes, group: Group, earlier: Group) -> str | None:
    if len(group) == 1:
        return min(group)
    # Packages often run together although their requirements say otherwise.
    for name in mixes.by_ties(group)[:_MOST_FORCED]:
        forced = mixes.mix({*earlier, name}, labels.forced(name))
        if story.verdict(BLAMING, forced).verdict is Verdict.BAD:
            return name
    return None


def _differences(mixes: Mixes, suspects: Sequence[Group]) -> tuple[Difference, ...]:
    suspected = joined(suspects)
    suspicion = Suspicion.CULPRIT if len(suspects) == 1 else Suspicion.SUSPECT
    return tuple(
        Difference(
            change.name, change.old, change.new, suspicion if change.name in suspected else Suspicion.CLEARED
        )
        for change in mixes.changes(mixes.names)
    )
