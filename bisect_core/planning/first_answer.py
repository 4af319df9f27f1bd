"""The stages up to a hunt's first answer, and where each kind of dead end leads."""

from contextlib import suppress

from bisect_core.findings.answers import Outcome, Stopped
from bisect_core.findings.signs import DoesNotInstall, PrintsOther, Weight
from bisect_core.findings.stops import EndUntestable
from bisect_core.followups import borrowed_commits, commits, culprits
from bisect_core.judging.same_failure import is_same
from bisect_core.model.environments import Noun
from bisect_core.model.request import Criteria, HuntKind
from bisect_core.model.runs import Verdict
from bisect_core.planning import guesses
from bisect_core.stages import by_hand, outcomes
from bisect_core.stages.behaviour import symptom_hunt
from bisect_core.stages.behaviour.todays_dependencies import TodaysDependencies
from bisect_core.stages.common_python import InterpreterSuspected
from bisect_core.stages.ends import may_be_about_an_install
from bisect_core.stages.needs import Finished
from bisect_core.stages.numbers import number_hunt
from bisect_core.stages.other_causes import installs, interpreter, variant_change, ways_on
from bisect_core.stages.other_causes.interpreter import InterpreterCheck
from bisect_core.stages.state import Search
from bisect_core.stages.story import Story


def first_answer(search: Search) -> Story:
    request = search.request
    if request.criteria.symptom == DoesNotInstall.KEY:
        return installs.hunt(search)
    guesses.follow_the_traceback(search)
    if request.kind is HuntKind.COMMITS and request.commits.only_borrows:
        borrowed_commits.borrow_from_the_start(search)

    try:
        story = _settled(_find_step(search))
    except TodaysDependencies as today:
        if request.followups.quick and not request.target.is_guessed:
            raise
        story = culprits.among_todays_dependencies(search, today)
    except InterpreterSuspected as suspected:
        return _of_the_interpreter(search, suspected)
    except Finished as finished:
        return _past_a_dead_end(search, finished.outcome)

    guesses.follow_the_blame(story)
    return story


def _find_step(search: Search) -> Story:
    criteria = search.request.criteria
    if criteria.by_hand:
        return by_hand.hunt(search)
    if criteria.metric:
        return number_hunt.hunt(search, criteria.metric)
    return symptom_hunt.hunt(search, number_hunt.hunt_printed)


def _settled(story: Story) -> Story:
    """Return the story of the cause, where the step is only the place at which to look for it."""
    search = story.search
    kind = search.request.kind
    if kind is HuntKind.COMMITS:
        return commits.settle(story)
    if search.listing.noun is Noun.INTERPRETER and not outcomes.other_differences(search, *story.sides):
        return interpreter.story_at(search, story.gap, story.oracle)
    if kind is HuntKind.ENVIRONMENTS or search.listing.noun is Noun.INTERPRETER:
        return _between_environments(story)

    variant_change.rule_out(story)
    symptom = story.context.symptom
    is_light = isinstance(symptom, PrintsOther) and symptom.weight < Weight.TIME
    if may_be_about_an_install(search):
        if is_light:
            return installs.hunt(search)
        installs.offer_beside(story)
    if search.request.target.is_guessed and story.blame is None and story.step.is_exact:
        # Nobody asked about this package, so it is not named before the others are cleared.
        culprits.cross(story)
    return story


def _between_environments(story: Story) -> Story:
    check = InterpreterCheck(story.search, story.oracle, story.sides)
    if blamed := check.story():
        return blamed
    if check.cleared:
        story.search.confirmed_sides = check.cleared
    return culprits.between_environments(story)


def _of_the_interpreter(search: Search, suspected: InterpreterSuspected) -> Story:
    if story := InterpreterCheck(search, suspected.oracle, suspected.sides).story():
        return story
    raise suspected


def _past_a_dead_end(search: Search, outcome: Outcome) -> Story:
    """Return the story of another cause, or else end the hunt with what the user can try."""
    found_no_step = ways_on.found_no_step(outcome)
    if (found_no_step or _lacks_a_bad_end(outcome)) and may_be_about_an_install(search):
        return installs.hunt(search)
    if found_no_step and search.listing.noun is Noun.RELEASE:
        guesses.try_the_next(search)
        with suppress(Finished):
            if story := _on_older_pythons(search):
                return story
    raise Finished(ways_on.with_ways_on(search, outcome))


def _on_older_pythons(search: Search) -> Story | None:
    newest = ways_on.failure_of_the_newest(search)
    if newest is None or search.request.criteria != Criteria():
        return None
    failing = ways_on.failing_places(search)
    # The oldest release that fails as the newest does has wheels for the oldest interpreters.
    place = min(place for place in failing if is_same(failing[place], newest))
    is_small = (search.candidates[place].download_size or 0) <= interpreter.LARGEST_ON_A_HUNCH
    return interpreter.on_older_pythons(search, place) if is_small else None


def _lacks_a_bad_end(outcome: Outcome) -> bool:
    cause = outcome.answer.cause if isinstance(outcome.answer, Stopped) else None
    return isinstance(cause, EndUntestable) and cause.side is Verdict.BAD
