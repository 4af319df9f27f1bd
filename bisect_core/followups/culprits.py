"""Whose fault is it? The searched package's, a dependency's, or one of many in two environments?"""

from functools import partial

from msgspec import structs
from packaging.version import Version

from bisect_core.candidates.dependency_mixes import Mixes
from bisect_core.findings import remarks, sequels
from bisect_core.findings.remarks import Companions, Remark
from bisect_core.findings.stops import DeadEnd
from bisect_core.followups import isolating
from bisect_core.followups.isolating import BLAMING, Culprit
from bisect_core.model.environments import Candidate, Listing, Noun
from bisect_core.model.result import Blame
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Gap
from bisect_core.stages import outcomes
from bisect_core.stages.behaviour.by_symptom import BySymptom
from bisect_core.stages.behaviour.todays_dependencies import TodaysDependencies
from bisect_core.stages.state import Search, Sides
from bisect_core.stages.story import Story
from bisect_core.telling import labels


def cross(story: Story) -> None:
    """The two releases at the step often differ in their dependencies too. Try each with the other's."""
    name = story.search.name
    mixes = Mixes(*story.builds(BLAMING))
    if name not in mixes.names or len(mixes.names) == 1:
        return
    culprit = isolating.find_culprit(story, mixes, first=name)
    if culprit.group == {name}:
        _blame_the_package(story, mixes)
    elif name in culprit.group:
        story.add(sequels.OthersInseparable(mixes.changes(culprit.group - {name})))
    else:
        _blame_a_dependency(story, mixes, culprit)


def between_environments(story: Story) -> Story:
    """The first answer was only that two environments differ. Return the story of the package to blame."""
    first = story.search
    mixes = Mixes(*story.builds(BLAMING))
    if not mixes.names:
        outcomes.stop(first, DeadEnd.SAME_PACKAGES)
    culprit = isolating.find_culprit(story, mixes)
    partners = isolating.find_partners(story, mixes, culprit)
    found = isolating.find_release(story, mixes, culprit)

    said: list[Remark] = [remarks.CauseAmong(len(mixes.names), story.context.symptom)]
    if partners:
        said.append(remarks.TakesAlso(mixes.changes(partners)))
    if len(culprit.group) > 1:
        said.append(_companions(mixes, culprit))
    said += first.remarks
    said += map(remarks.Note, first.listing.notes)

    if found:
        search = found.search
        gap = found.gap
    else:
        search = first.over(_pair(culprit.sides, culprit.leader))
        gap = Gap(0, 1, story.gap.chance)
    search.metric = first.metric
    told = outcomes.step(search, gap, story.oracle, *said)
    told.blame = isolating.blame_of(mixes, culprit, found)
    if len(culprit.group) > 1:
        told.sequels.clear()  # the companions have been told of already

    if found is None:
        change = mixes.change(culprit.leader)
        told.step = structs.replace(told.step, change=change, suspects=(change.new or change.name,))
    elif Version(told.step.good) < Version(told.step.bad):
        told.in_surroundings = partial(isolating.in_surroundings, mixes, culprit)
    else:
        told.specifier = f">={told.step.good}"
        told.add(sequels.Downgrade(told.step.good))
    return told


def among_todays_dependencies(first: Search, today: TodaysDependencies) -> Story:
    search = first.over(_pair(today.sides))
    gap = Gap(0, 1, first.request.limits.confidence)
    oracle = BySymptom(first, today.judge, today.sides)
    story = between_environments(Story(search, gap, oracle, outcomes.step_at(search, gap), today.outcome))
    # The versions of the package that was asked about are not at fault.
    story.step = structs.replace(story.step, instead_of=first.name)
    story.specifier = None
    return story


def _blame_the_package(story: Story, mixes: Mixes) -> None:
    name = story.search.name
    step = story.step
    others = [other for other in mixes.names if other != name]
    story.blame = Blame(name, step.last_good, step.first_bad)
    story.add(sequels.OthersCleared(mixes.changes(others)))

    independent = [other for other in others if name not in mixes.needs(other)]
    if not independent:
        return
    crossed = mixes.mix(independent, labels.crossed(step.last_good))
    if story.verdict(BLAMING, crossed).verdict is Verdict.BAD:
        story.add(sequels.OthersBreakItToo(mixes.changes(independent)))


def _blame_a_dependency(story: Story, mixes: Mixes, culprit: Culprit) -> None:
    partners = isolating.find_partners(story, mixes, culprit)
    blame = isolating.blame_of(mixes, culprit, isolating.find_release(story, mixes, culprit))
    changes = mixes.changes(culprit.group)
    if partners:
        story.add(sequels.TakesTwo(changes, blame, mixes.changes(partners)))
        return

    story.blame = blame
    is_forbidden = story.search.name in mixes.needs(blame.package)
    forbidden_by = story.step.last_good if is_forbidden else None
    story.add(sequels.DependencyBlamed(changes, blame, mixes.change(blame.package), forbidden_by))
    if len(culprit.group) > 1:
        story.add(_companions(mixes, culprit))


def _companions(mixes: Mixes, culprit: Culprit) -> Companions:
    return Companions(mixes.changes(culprit.group - {culprit.leader}), are_cleared=culprit.is_proven)


def _pair(sides: Sides, name: str = "") -> Listing:
    before = Candidate(sides[0], title=labels.BEFORE)
    after = Candidate(sides[1], title=labels.AFTER)
    return Listing((before, after), noun=Noun.ENVIRONMENT, name=name)
