"""The order of the later stages, and their limit on downloads."""

from collections.abc import Callable

from bisect_core.followups import advice, commits, culprits, deprecation, fixes, grid, shrinking
from bisect_core.model.result import Result, Status
from bisect_core.model.runs import Probe
from bisect_core.stages.behaviour.ends_alike import TodaysDependencies
from bisect_core.stages.inquiry import Finished, Inquiry, Need, Pending
from bisect_core.stages.story import Story
from bisect_core.telling import wording

DOWNLOAD_LIMIT = 5 * 10**9


def complete(inquiry: Inquiry, first_answer: Callable[[], Result]) -> Result:
    request, noun = inquiry.request, str(inquiry.listing.noun)
    try:
        result = first_answer()
    except TodaysDependencies as today:
        if request.followups.quick:
            raise
        result, noun = culprits.among_todays_dependencies(inquiry, today), "dependency"
    story = inquiry.shared.story
    if story is None:
        return result
    if noun == "environment":
        story = culprits.between_environments(story)
    elif noun == "commit":
        story = commits.settle(story)
    # Where the user has overruled the symptom, it cannot speak for other releases.
    is_overruled = story.search.marks.keys() & {story.gap.good, story.gap.bad}
    if story.result.first_bad and noun != "commit" and not (request.followups.quick or is_overruled):
        if noun == "release":
            _within_limit(story, "whose fault it is", culprits.cross)
        _within_limit(story, "whether it was announced", deprecation.look)
        _within_limit(story, "whether it is fixed", fixes.trace)
    if (
        noun == "release"
        and (request.commits.repo or request.commits.nightly_index)
        and story.result.status is Status.FOUND
    ):
        commits.after_releases(story)
    if not request.followups.quick:
        story.update(advice=advice.next_step(story))
    if request.followups.grid:
        grid.vary(story)
    if request.followups.shrink:
        shrinking.shrink(story)
    return story.told()


def _within_limit(story: Story, question: str, stage: Callable[[Story], None]) -> None:
    try:
        stage(story)
    except Finished as finished:
        story.say(question, f"It is left open {question}. {finished.result.message}")
    except Pending as pending:
        if needs := _affordable(story, pending):
            raise Pending(*needs) from None
        limit = wording.size(DOWNLOAD_LIMIT)
        story.say("limit", f"Some releases are untried, to download at most {limit}; --thorough tries them.")


def _affordable(story: Story, pending: Pending) -> list[Need]:
    log, first = story.search.log, story.search.shared.searches[0]
    if log.request.followups.thorough:
        return list(pending.needs)
    sizes = {
        candidate.recipe.label: candidate.download_size or 0
        for candidate in story.search.shared.searches[-1].candidates
    }
    later = [build.downloaded for recipe, build in log.builds.items() if not first.positions_of([recipe])]
    spent, needs = sum(later), list[Need]()
    for need in pending.needs:
        if (
            isinstance(need, Probe)
            and need.recipe not in log.builds
            and need.recipe not in first.shared.ready
        ):
            # Its dependencies are unknown before it is resolved, and likely weigh what the last ones did.
            spent += max([sizes.get(need.recipe.label, 0), *later[-1:]])
            if spent > DOWNLOAD_LIMIT:
                break
        needs.append(need)
    return needs
