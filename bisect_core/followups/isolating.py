"""Finds the package to blame among all that differ between two environments, and its first bad release."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from packaging.utils import canonicalize_name
from packaging.version import Version

from bisect_core.candidates.dependency_mixes import Group, Mixes, joined
from bisect_core.candidates.release_lists import releases_between
from bisect_core.findings.reasons import FailedOtherwise, Reason, Untestable
from bisect_core.findings.stops import CauseAmongSeveral
from bisect_core.model.environments import Candidate, Listing, Package, Recipe
from bisect_core.model.lookups import ReleasesOf
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.result import Blame, Difference, Suspicion
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Gap
from bisect_core.stages import outcomes
from bisect_core.stages.needs import Pending
from bisect_core.stages.state import Search, Sides
from bisect_core.stages.story import Story
from bisect_core.telling import labels

BLAMING = Purpose(Stage.BLAME)
_MOST_FORCED = 3
_MOST_ORDERS = 8  # each pair with an unspoken tie takes two


@dataclass(frozen=True)
class Culprit:
    """The packages that can only move together, and whose move turns good to bad."""

    group: Group
    leader: str
    is_proven: bool  # that it is the leader, and not another of the group
    earlier: Group  # what has moved on both sides
    sides: Sides  # alike but for the group


@dataclass(frozen=True)
class Leg:
    """Some packages move, and that turns a good environment into a bad one."""

    moved: Group  # these have moved on both sides
    moving: Group
    sides: Sides


@dataclass(frozen=True)
class Undecided:
    """No one group of these packages could be shown to make the step."""

    suspects: Group
    untestable: Untestable | None


@dataclass(frozen=True)
class ReleaseStep:
    search: Search
    gap: Gap


@dataclass(frozen=True)
class Fault:
    """A culprit, followed down to a release where that can be done."""

    mixes: Mixes
    culprit: Culprit
    found: ReleaseStep | None

    @property
    def name(self) -> str:
        return self.culprit.leader

    @property
    def blame(self) -> Blame:
        if self.found is None:
            change = self.mixes.change(self.name)
            return Blame(change.name, change.old, change.new)
        search = self.found.search
        gap = self.found.gap
        first_bad = search.exact(gap.bad) if gap.bad - gap.good == 1 else None
        return Blame(self.name, search.exact(gap.good), first_bad)


def find_culprit(story: Story, mixes: Mixes, first: str = "") -> Culprit:
    """Search the mixes of the story's two sides. `first` is the likeliest package, if there is one."""
    found = find_on(story, mixes, _whole_way(story, mixes), first, partial(show_suspects, story, mixes))
    if isinstance(found, Undecided):
        outcomes.stop(story.search, CauseAmongSeveral(mixes.changes(found.suspects), found.untestable))
    show_suspects(story, mixes, Group(), culprits=found.group)
    return found


def find_on(
    story: Story, mixes: Mixes, leg: Leg, first: str = "", show: Callable[[Group], None] = lambda _: None
) -> Culprit | Undecided:
    """Find the group whose move makes the step. `show` is told the suspects, also before they are few."""
    for _ in range(_MOST_ORDERS):
        groups = [group for group in mixes.groups(first) if group <= leg.moving]
        search = story.search.over(mixes.way(groups, leg.sides, leg.moved, subject=first))
        gap = _find_step(story, search, groups, first, show)
        if gap is None:
            return Undecided(leg.moving, None)

        suspects = groups[gap.good : gap.bad]
        leg = Leg(leg.moved | joined(groups[: gap.good]), joined(suspects), search.sides(gap))
        if len(suspects) == 1:
            return _culprit_of(story, mixes, leg, first)
        untestable = outcomes.untestable_within(search, gap)
        if search.marks:
            break  # another order would only ask the user the same again
        # Nothing runs after the first of these moves, so it needs a later one. Some check that only at
        # import, as jax does of jaxlib. If the need is mutual, the next order shows that.
        mixes.tie(min(suspects[0]), _likely_need(suspects[1:], untestable))
    return Undecided(leg.moving, untestable)


def split_by_force(story: Story, mixes: Mixes, culprit: Culprit, name: str) -> tuple[Mixes, Culprit]:
    """Cross a package with those that it pins, as torch does cuDNN. They often run together all the same.

    Return the mixes that were searched and the culprit among them, or else what was given.
    """
    freed = mixes.freed_from(name, keeps_needs=False)
    moved = culprit.earlier | freed.needs(name)
    if moved >= culprit.group:
        return mixes, culprit
    forced = freed.mix(moved, labels.forced(name, mixes.change(name).new))
    verdict = story.verdict(BLAMING, forced).verdict
    if verdict is Verdict.BAD:
        leg = Leg(culprit.earlier, culprit.group & moved, (culprit.sides[0], forced))
    elif verdict is Verdict.GOOD:
        leg = Leg(moved, culprit.group - moved, (forced, culprit.sides[1]))
    else:
        # torch refuses a cuDNN that is older than its own, but takes a newer one.
        freed = mixes.freed_from(name, keeps_needs=True)
        leg = Leg(culprit.earlier, culprit.group, culprit.sides)

    found = find_on(story, freed, leg, name)
    if isinstance(found, Undecided):
        return mixes, culprit
    show_suspects(story, freed, Group(), culprits=found.group)
    return freed, found


def locate(story: Story, mixes: Mixes, culprit: Culprit) -> Fault:
    """Find the culprit's first bad release. Its companions moved along, so they are crossed again there."""
    fault = Fault(mixes, culprit, _find_release(story, mixes, culprit))
    found = fault.found
    if len(culprit.group) == 1 or found is None or found.search.last == 1:
        return fault
    if fault.blame.first_bad is None:
        return _by_force(story, fault)

    at_the_step = replace(story, search=found.search, gap=found.gap)
    closer = mixes.within(*at_the_step.builds(BLAMING))
    inner = find_on(at_the_step, closer, _whole_way(at_the_step, closer))
    if isinstance(inner, Undecided) or not inner.is_proven:
        return replace(fault, culprit=replace(culprit, is_proven=False))
    if inner.leader == culprit.leader:
        return replace(fault, culprit=replace(culprit, is_proven=True))
    return _by_force(at_the_step, Fault(closer, inner, _find_release(at_the_step, closer, inner)))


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
        undeclared=mixes.companions(name, culprit.group, Version(release.label)),
    )
    return replace(release, recipe=recipe)


def named_in(reason: Reason | None, names: Group) -> Group:
    """Return those of the packages that a mix complains of, where it fails in a way of its own."""
    complaint = reason.failure.message if isinstance(reason, FailedOtherwise) else ""
    return names.intersection(map(canonicalize_name, re.findall(r"\w[\w-]*", complaint)))


def show_suspects(story: Story, mixes: Mixes, suspects: Group, culprits: Group = frozenset()) -> None:
    """Fill in the table of packages."""
    states = dict.fromkeys(suspects, Suspicion.SUSPECT) | dict.fromkeys(culprits, Suspicion.CULPRIT)
    story.search.shared.differences = tuple(
        Difference(one.name, one.old, one.new, states.get(one.name, Suspicion.CLEARED))
        for one in mixes.changes(mixes.names)
    )


def _likely_need(later: Sequence[Group], untestable: Untestable | None) -> str:
    """Return the package that the error names, or else the one after whose move the script ran again."""
    return min(named_in(untestable.reason if untestable else None, joined(later)) or later[-1])


def _whole_way(story: Story, mixes: Mixes) -> Leg:
    return Leg(Group(), Group(mixes.names), story.sides)


def _find_step(
    story: Story, search: Search, groups: Sequence[Group], first: str, show: Callable[[Group], None]
) -> Gap | None:
    left = Gap(0, len(groups), 0)
    try:
        turn = next((place for place, group in enumerate(groups, 1) if first in group), 0)
        for place in (turn, turn - 1):
            left = _narrowed(story, search, left, place)
        gap = story.oracle.find(BLAMING, search, left.good, left.bad)
    except Pending:
        # The table of packages fills in while the search goes on.
        likeliest = search.belief.likeliest if search.belief else left
        show(joined(groups[likeliest.good : likeliest.bad]))
        raise
    show(joined(groups[gap.good : gap.bad] if gap else groups))
    return gap


def _culprit_of(story: Story, mixes: Mixes, leg: Leg, first: str) -> Culprit:
    group = leg.moving
    likeliest = mixes.by_ties(group, story.search.request.setup.imported)
    is_inseparable = len(group) > 1 and first in group
    proven = None if is_inseparable else _proven_leader(story, mixes, likeliest, leg.moved)
    return Culprit(group, proven or likeliest[0], proven is not None, leg.moved, leg.sides)


def _by_force(story: Story, fault: Fault) -> Fault:
    """Try the releases that no companion fits, as no pydantic does some of pydantic-core, without theirs."""
    culprit = fault.culprit
    if fault.blame.first_bad or len(culprit.group) == 1 or not culprit.is_proven:
        return fault
    sides = culprit.sides[0], _forced(fault.mixes, fault.name, culprit.earlier)
    alone = replace(culprit, group=Group({fault.name}), sides=sides)
    forced = replace(fault, found=_find_release(story, fault.mixes, alone))
    return forced if forced.found and forced.blame.first_bad else fault


def _forced(mixes: Mixes, name: str, earlier: Group) -> Recipe:
    return mixes.mix({*earlier, name}, labels.forced(name, mixes.change(name).new))


def _find_release(story: Story, mixes: Mixes, culprit: Culprit) -> ReleaseStep | None:
    """Search the culprit's releases between its two versions, if it comes from an index on both sides."""
    name = culprit.leader
    if not mixes.releases(name):
        return None

    old = mixes.old[name]
    new = mixes.new[name]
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


def _proven_leader(story: Story, mixes: Mixes, likeliest: Sequence[str], earlier: Group) -> str | None:
    if len(likeliest) == 1:
        return likeliest[0]
    # Packages often run together although their requirements say otherwise.
    for name in likeliest[:_MOST_FORCED]:
        if story.verdict(BLAMING, _forced(mixes, name, earlier)).verdict is Verdict.BAD:
            return name
    return None
