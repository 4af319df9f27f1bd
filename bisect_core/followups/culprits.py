"""Whose fault is it? Finds the package, among all that differ between two environments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from packaging.version import Version

from bisect_core.candidates.dependency_mixes import Group, Moves
from bisect_core.model.environments import Candidate, Listing, Noun, Recipe
from bisect_core.model.lookups import Lookup
from bisect_core.model.result import Blame, Difference, Result, Status
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Gap
from bisect_core.stages import answers
from bisect_core.stages.behaviour.by_symptom import BySymptom
from bisect_core.stages.behaviour.ends_alike import TodaysDependencies
from bisect_core.stages.inquiry import Finished, Inquiry
from bisect_core.stages.story import Sides, Story
from bisect_core.telling import wording

STAGE = "blame"
_MOST_FORCED = 3


@dataclass(frozen=True)
class _Culprit:
    group: Group
    leader: str
    is_proven: bool  # that it is the leader, and not another of the group
    earlier: Group  # what has moved on both sides
    sides: Sides  # alike but for the group


def cross(story: Story) -> None:
    """The two releases at the step often differ in their dependencies too."""
    name, result, moves = story.search.name, story.result, Moves(*story.builds(STAGE))
    others = [other for other in moves.names if other != name]
    if not others or name not in moves.names:
        return
    culprit = _search(story, moves, first=name)
    if culprit.group == {name}:
        story.update(blame=Blame(name, result.last_good, result.first_bad))
        story.say("others", f"The other changes ({_changes(moves, others)}) are not the cause.")
        rest = [other for other in others if name not in moves.needs(other)]
        if (
            rest
            and story.verdict(STAGE, moves.mix(rest, f"{result.last_good} crossed")).verdict is Verdict.BAD
        ):
            story.say("others", f"It does so by itself, but so does {_changes(moves, rest)}, by itself.")
    elif name in culprit.group:
        story.say(
            "others",
            f"Version constraints forbid crossing it with {_changes(moves, sorted(culprit.group - {name}))}, "
            "so the cause may lie there.",
        )
    else:
        partner = _partner(story, moves, culprit)
        blame, _ = _first_bad_release(story, moves, culprit)
        which = (
            f"{blame.package} {blame.first_bad}"
            if blame.last_good and blame.first_bad
            else _changes(moves, sorted(culprit.group))
        )
        if partner:
            story.say(
                "others", f"It takes two changes together: {_changes(moves, sorted(partner))}, and {which}."
            )
            return
        story.update(blame=blame)
        forbidden = f", which the constraints of {result.last_good} forbid" * (
            name in moves.needs(blame.package)
        )
        story.say(
            "others", f"The cause is a dependency, {which} ({moves.describe(blame.package)}){forbidden}."
        )
        story.say("companions", _companions(moves, culprit))


def between_environments(story: Story) -> Story:
    """The first answer was only that two environments differ. The new story is of the package to blame."""
    story.is_answered = False
    inquiry, moves = story.search, Moves(*story.builds(STAGE))
    if not moves.names:
        raise Finished(answers.inconclusive(inquiry, "The two environments have the same packages."))
    culprit = _search(story, moves)
    partner = _partner(story, moves, culprit)
    blame, found = _first_bad_release(story, moves, culprit)
    symptom = story.result.symptom
    among = f"It is the cause among {len(moves.names)} packages that differ"
    said = [
        f"{among if moves.names[1:] else 'No other package differs'}: "
        f"with it, the script {symptom.summary if symptom else 'is bad'}.",
        f"It takes {_changes(moves, sorted(partner))} too." if partner else "",
        _companions(moves, culprit),
        *inquiry.progress.notes,
        *inquiry.listing.notes,
    ]
    search, gap = found or (inquiry.over(_pair(culprit.sides, blame.package)), Gap(0, 1, story.gap.chance))
    search.progress.metric = inquiry.progress.metric
    result = answers.step(search, gap, story.oracle, *said)
    if result.status is Status.INCONCLUSIVE:
        raise Finished(result)
    told = inquiry.shared.story or story
    if not found:
        headline = f"The change {moves.describe(blame.package)} is what breaks it."
        told.update(headline=headline, last_good=blame.last_good, first_bad=blame.first_bad)
        told.update(suspects=(blame.first_bad or blame.package,))
    if len(culprit.group) > 1:
        told.say("others", "")
    is_upgrade = found and Version(search.exact(gap.good)) < Version(search.exact(gap.bad))
    told.holder = (lambda candidate: _holding(moves, culprit, candidate)) if is_upgrade else None
    told.update(blame=blame if result.status is Status.FOUND else Blame(blame.package, blame.last_good, None))
    if found and not is_upgrade:
        told.update(specifier=f">={search.exact(gap.good)}")
        told.say("order", f"It is a downgrade: {search.exact(gap.good)} has the fix.")
    return told


def among_todays_dependencies(inquiry: Inquiry, today: TodaysDependencies) -> Result:
    assert inquiry.progress.judge
    oracle = BySymptom(inquiry, inquiry.progress.judge, today.sides)
    story = Story(
        inquiry.over(_pair(today.sides)), Gap(0, 1, inquiry.request.limits.confidence), oracle, today.result
    )
    story = between_environments(story)
    blame = story.result.blame
    which = f"{blame.package} {blame.first_bad or ''}".strip() if blame else "a dependency"
    # The versions of the package that was asked about are not at fault.
    story.update(last_good=None, first_bad=None, specifier=None)
    story.update(headline=f"The cause is {which}, one of today's dependencies, not {inquiry.name} itself.")
    return story.told()


def _search(story: Story, moves: Moves, first: str = "") -> _Culprit:
    groups = moves.groups(first)
    search = story.search.over(_way(moves, groups, story.sides, subject=first))
    good, bad = 0, len(groups)
    try:
        # The package that was searched is the likeliest, so it is tried first.
        turn = next((place for place, group in enumerate(groups, 1) if first in group), 0)
        for place in (turn, turn - 1):
            verdict = story.verdict(STAGE, search.recipe(place)).verdict if good < place < bad else None
            good, bad = (
                (place if verdict is Verdict.GOOD else good),
                (place if verdict is Verdict.BAD else bad),
            )
        gap = story.oracle.find(STAGE, search, good, bad)
    finally:
        left = search.progress.belief.likeliest if search.progress.belief else Gap(good, bad, 0)
        story.search.shared.differences = _differences(moves, groups[left.good : left.bad])
    if gap is None or gap.bad - gap.good > 1:
        suspects = sorted(name for group in groups[left.good : left.bad] for name in group)
        why = answers.why_untestable(search, gap) if gap else "No mix of the two shows a clear step."
        raise Finished(
            answers.inconclusive(story.search, f"The cause is among {_changes(moves, suspects)}.", why)
        )
    group, earlier = groups[gap.good], Group().union(*groups[: gap.good])
    likeliest = moves.by_ties(group)[:_MOST_FORCED]
    # Packages often run together although their requirements say otherwise.
    forced = (
        name
        for name in likeliest
        if len(group) == 1
        or (
            first not in group
            and story.verdict(STAGE, moves.mix({*earlier, name}, f"{name} forced")).verdict is Verdict.BAD
        )
    )
    leader = next(forced, None)
    sides = search.recipe(gap.good), search.recipe(gap.bad)
    return _Culprit(group, leader or likeliest[0], leader is not None, earlier, sides)


def _partner(story: Story, moves: Moves, culprit: _Culprit) -> Group | None:
    """Another change without which the culprit's does no harm."""
    leader = culprit.leader
    alone = moves.needs(leader)
    rest = [group for group in moves.groups() if group <= culprit.earlier - alone]
    start = moves.mix(alone, f"{leader} alone")
    if not rest or story.verdict(STAGE, start).verdict is not Verdict.GOOD:
        return None
    search = story.search.over(_way(moves, rest, (start, culprit.sides[1]), alone))
    gap = story.oracle.find(STAGE, search, 0, len(rest))
    return Group().union(*(rest[gap.good : gap.bad] if gap else rest))


def _first_bad_release(
    story: Story, moves: Moves, culprit: _Culprit
) -> tuple[Blame, tuple[Inquiry, Gap] | None]:
    name = culprit.leader
    old, new = moves.old.get(name), moves.new.get(name)
    unsearched = Blame(name, *moves.versions(name)), None
    if not (old and new) or old.url or new.url:
        return unsearched
    low, high = sorted(Version(side.version) for side in (old, new))
    known = story.search.look_up(Lookup("releases", (name,))).listing.candidates
    between = [
        _holding(moves, culprit, candidate)
        for candidate in known
        if Version(low.public) < (version := Version(candidate.label)) < Version(high.public)
        and not version.is_prerelease
    ]
    dates = {candidate.label: candidate for candidate in known}
    good, bad = (
        replace(dates.get(side.version, Candidate(recipe)), recipe=recipe, title=f"{name} {side.version}")
        for side, recipe in zip((old, new), culprit.sides, strict=True)
    )
    search = story.search.over(
        Listing((good, *between[:: 1 if Version(old.version) == low else -1], bad), name=name)
    )
    gap = story.oracle.find(STAGE, search, 0, len(between) + 1)
    if gap is None:
        return unsearched
    first_bad = search.exact(gap.bad) if gap.bad - gap.good == 1 else None
    return Blame(name, search.exact(gap.good), first_bad), (search, gap)


def _holding(moves: Moves, culprit: _Culprit, candidate: Candidate) -> Candidate:
    """A release of the culprit, with all else as on the good side, but for its companions."""
    name = culprit.leader
    before = moves.mix(culprit.earlier, "")
    recipe = replace(
        candidate.recipe,
        package=name,
        title=f"{name} {candidate.label}",
        pythons=tuple(series for series in candidate.recipe.pythons if series in moves.pythons)
        or candidate.recipe.pythons,
        held=tuple(package for package in before.held if package.name not in culprit.group),
        undeclared=moves.dependants(name, culprit.group),
    )
    return replace(candidate, recipe=recipe)


def _way(
    moves: Moves, groups: Sequence[Group], ends: Sides, start: Group = frozenset(), subject: str = ""
) -> Listing:
    """Environments in which one more group has moved each time."""
    moved, mixes = set(start), list[Recipe]()
    for group in groups[:-1]:
        moved |= group
        title = f"mix {len(moved)}/{len(moves.names)}" + "+" * bool(start)
        mixes.append(
            moves.mix(moved, f"{moves.versions(subject)[subject in moved]} in {title}" if subject else title)
        )
    return Listing(tuple(map(Candidate, (ends[0], *mixes, ends[1]))), noun=Noun.ENVIRONMENT)


def _pair(sides: Sides, name: str = "") -> Listing:
    titles = (Candidate(side, title=title) for side, title in zip(sides, ("before", "after"), strict=True))
    return Listing(tuple(titles), noun=Noun.ENVIRONMENT, name=name)


def _differences(moves: Moves, suspects: Sequence[Group]) -> tuple[Difference, ...]:
    left, state = Group().union(*suspects), "culprit" if len(suspects) == 1 else "suspect"
    return tuple(
        Difference(name, *moves.versions(name), state if name in left else "cleared") for name in moves.names
    )


def _companions(moves: Moves, culprit: _Culprit) -> str:
    others, doubt = (
        sorted(culprit.group - {culprit.leader}),
        ", so the cause may lie there" * (not culprit.is_proven),
    )
    return f"{_changes(moves, others)} had to move with it{doubt}." if others else ""


def _changes(moves: Moves, names: Sequence[str]) -> str:
    return wording.join([moves.describe(name) for name in names])
