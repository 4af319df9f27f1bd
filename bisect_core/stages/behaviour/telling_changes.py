"""Turns a course of behaviours into a story: which step leads, and which others are told beside it."""

from dataclasses import dataclass, replace
from functools import partial

from msgspec import structs
from packaging.version import Version

from bisect_core.candidates.releases import commit_in
from bisect_core.candidates.specifiers import below
from bisect_core.evidence.gists import gist
from bisect_core.evidence.log import Run
from bisect_core.findings import remarks, stops
from bisect_core.findings.remarks import Caveat, Rate, Remark
from bisect_core.findings.signs import Change, Fails, PrintsOther, Sign, Weight
from bisect_core.judging.output.wrong_output import WrongOutput
from bisect_core.judging.same_failure import is_same
from bisect_core.judging.symptoms import Crash, Symptom, crash_of
from bisect_core.judging.tally import Judge
from bisect_core.judging.third_behaviours import Behaviour, Boundary, LikeAnEnd, OtherFailure, OtherValue
from bisect_core.model.environments import Noun
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.search.belief import Gap
from bisect_core.stages import outcomes
from bisect_core.stages.behaviour.by_symptom import BySymptom, confirm_on_one_python
from bisect_core.stages.behaviour.runs_as_verdicts import Runs
from bisect_core.stages.behaviour.tracing import Course, Tracer, Turn
from bisect_core.stages.ends import compare, first_look
from bisect_core.stages.state import Search
from bisect_core.stages.story import Story

# Before a step, a lighter change is worth more installs if it weighs this much.
_LIGHTEST_EARLIER = {
    Weight.FAILURE: Weight.VALUE,
    Weight.VALUE: Weight.SPELLING,
    Weight.TIME: Weight.SPELLING,
}


@dataclass(frozen=True)
class _Told:
    """One turn, with all that it takes to make it the step of a story."""

    turn: Turn
    change: Change
    judge: Judge  # by which the candidates before the turn are good, and those from it on bad

    @property
    def gap(self) -> Gap:
        return self.turn.gap


def story_of(search: Search, judge: Judge, good: int, bad: int) -> Story | None:
    """Search for one symptom. Return None if the ends turn out to be alike in it."""
    course = Tracer(Runs(search, judge), good, bad).trace()
    if course is None:
        return None
    told = _tell_each(search, judge, course.turns)
    earlier = partial(_earlier, search, judge, good, bad, course.turns[0].gap.good)

    wanted = search.request.criteria.chosen("change")
    if wanted:
        told = [*earlier(), *told]
    if wanted and (chosen := _named(search, told, wanted)):
        story = _of_a_chosen_turn(search, told, chosen, course, bad)
    elif not wanted and (weightier := _value_after_mere_notes(told)):
        story = _of_a_chosen_turn(search, told, weightier, course, bad)
    elif course.onset is course.turns[0]:
        story = _of_one_turn(search, told[0], bad)
    else:
        story = _of_a_hidden_onset(search, judge, course, told[0])
    story.changes = tuple(one.change for one in told)
    if not wanted:
        story.earlier_changes = lambda: tuple(one.change for one in earlier())
    if not course.is_complete:
        story.context = structs.replace(
            story.context, remarks=(*story.context.remarks, Caveat.KEEPS_CHANGING)
        )
    return story


def rates(search: Search, judge: Judge, good: int, bad: int) -> tuple[Rate, Rate]:
    old = judge.tally(search.recipe(good))
    new = judge.tally(search.recipe(bad))
    return Rate(old.bad, old.judged), Rate(new.bad, new.judged)


def _value_after_mere_notes(told: list[_Told]) -> _Told | None:
    """A library that has only begun to print a banner is not to blame for a value that changes later."""
    first = next((one for one in told if not _adds_a_note(one.change.sign)), None)
    if first is None or first is told[0]:
        return None
    return first if isinstance(first.change.sign, PrintsOther) else None


def _adds_a_note(sign: Sign) -> bool:
    """Return whether all that is new is a printed line of words. A row of numbers is a result."""
    if not isinstance(sign, PrintsOther) or sign.edit.before is not None or sign.edit.file:
        return False
    pieces = [piece for piece in sign.line.pieces if piece]
    words = sum(piece.isalpha() for piece in pieces)
    numbers = sum(piece[-1].isdigit() for piece in pieces)
    return words >= 2 * max(numbers, 1)


def _of_one_turn(search: Search, told: _Told, bad_end: int) -> Story:
    gap = told.gap
    search.judge_by(told.judge.symptom)
    confirm_on_one_python(search, told.judge, gap)
    learned = told.judge.symptom.sign
    sign = told.change.sign
    old, new = rates(search, told.judge, gap.good, gap.bad)
    is_flaky = old.times > 0 or new.times < new.runs
    said: list[Remark] = [
        remarks.Shown(search.label(gap.good), search.label(gap.bad), sign, (old, new) if is_flaky else None)
    ]
    # One failure keeps the words that the user knows from the bad end.
    if isinstance(sign, Fails) and isinstance(learned, Fails) and is_same(sign.failure, learned.failure):
        if gist(sign.failure.message) != gist(learned.failure.message):
            said.append(remarks.Reworded(search.label(bad_end)))
    else:
        search.sign = sign
    return outcomes.step(search, gap, BySymptom(search, told.judge, search.sides(gap)), *said)


def _of_a_chosen_turn(
    search: Search, told: list[_Told], chosen: _Told, course: Course, bad_end: int
) -> Story:
    """The good side need not work, nor need what follows a fix. A pin must keep off those too."""
    search.belief = chosen.turn.belief
    story = _of_one_turn(search, chosen, bad_end)
    start = chosen
    for previous in reversed(told[: told.index(chosen)]):
        if previous.turn.after != start.turn.before or not isinstance(previous.change.sign, Fails):
            break
        start = previous
    broken = list(range(start.gap.good + 1, chosen.gap.good + 1))
    if broken:
        story.step = structs.replace(story.step, fails_since=start.change.candidate)
    if chosen.turn not in course.turns:
        broken += range(course.turns[0].gap.good + 1, bad_end + 1)
    if story.specifier:
        story.also_barred = tuple(Version(search.exact(place)) for place in broken)
    if story.specifier and start is not chosen:
        story.specifier = below(story.also_barred[0], Version(start.change.before))
    return story


def _of_a_hidden_onset(search: Search, judge: Judge, course: Course, first: _Told) -> Story:
    """The script stops working in another way first, so the symptom may have come at any time since."""
    gap = course.span(course.onset)
    if course.onset.after is not LikeAnEnd.BAD:
        later = tuple(turn.after for turn in course.turns if not isinstance(turn.after, OtherFailure))
        judge = search.judge_by(Boundary(judge, (LikeAnEnd.GOOD,), later))
    shown = remarks.Shown(search.label(first.gap.good), search.label(first.gap.bad), first.change.sign)
    story = outcomes.step(search, gap, BySymptom(search, judge, search.sides(gap)), shown)
    story.step = structs.replace(story.step, stops_working=first.change.candidate)
    if search.listing.noun is Noun.RELEASE and not search.listing.seeks_fix:
        first_suspect = Version(search.exact(gap.good + 1))
        if not commit_in(first_suspect):
            story.specifier = below(first_suspect, Version(search.exact(gap.good)))
    return story


def is_named(change: Change, wanted: str, noun: Noun) -> bool:
    is_short_hash = noun is Noun.COMMIT and change.candidate.startswith(wanted)
    return is_short_hash or change.candidate == wanted


def _named(search: Search, told: list[_Told], wanted: str) -> _Told | None:
    """Return None for a commit that may yet turn up inside a merged branch."""
    noun = search.listing.noun
    for one in told:
        if is_named(one.change, wanted, noun) or wanted == search.label(one.gap.bad):
            return one
    if noun is Noun.COMMIT:
        return None
    outcomes.stop(search, stops.ChangeAbsent(wanted, tuple(one.change.candidate for one in told)))


def _earlier(search: Search, judge: Judge, good: int, bad: int, last_good: int) -> list[_Told]:
    """Return the changes before the last good candidate. A commit is too dear to build for them."""
    if search.listing.noun is not Noun.RELEASE or search.listing.seeks_fix:
        return []
    belief = search.belief
    tally = search.tally
    try:
        told = []
        for turn in Tracer(Runs(search, judge), good, bad).trace_earlier():
            (one,) = _tell_each(search, judge, [turn])
            told.append(replace(one, judge=_plain_judge(search, turn) or one.judge))
        told += _lighter(search, judge.symptom, good, last_good)
    finally:
        search.belief = belief
        search.tally = tally
    return sorted({one.gap.bad: one for one in told}.values(), key=lambda one: one.gap.bad)


def _plain_judge(search: Search, turn: Turn) -> Judge | None:
    """Judge a passing behaviour as a symptom of its own, to which the bad end is only something else."""
    before = turn.before
    after = turn.after
    if isinstance(after, OtherFailure) and before is LikeAnEnd.GOOD:
        return search.judge_of(Crash(after.failure))
    if isinstance(after, OtherFailure) and isinstance(before, OtherFailure):
        return search.judge_of(Crash(after.failure, before.failure))
    if isinstance(after, OtherValue) and before is LikeAnEnd.GOOD:
        return search.judge_of(after.own)
    return None


def _lighter(search: Search, symptom: Symptom, good: int, last_good: int) -> list[_Told]:
    """The last good release may not fail, and yet be unlike the good end: its result may be wrong already."""
    lightest = _LIGHTEST_EARLIER.get(symptom.weight)
    criteria = search.request.criteria
    if lightest is None or criteria.bad_if or criteria.good_if or last_good == good or search.marks:
        return []
    sides = search.recipe(good), search.recipe(last_good)
    if first_look(search, *sides) < lightest:
        return []
    purpose = Purpose.of(Stage.EARLIER, search.label(good), search.label(last_good))
    found = compare(search, purpose, *sides, persist=False).weighty
    if found is None or not lightest <= found.weight < symptom.weight:
        return []
    judge = search.judge_of(found)
    course = Tracer(Runs(search, judge), good, last_good).trace()
    return _tell_each(search, judge, course.turns) if course else []


def _tell_each(search: Search, judge: Judge, turns: list[Turn]) -> list[_Told]:
    told = []
    for number, turn in enumerate(turns):
        before: tuple[Behaviour, ...] = (LikeAnEnd.GOOD, *(one.before for one in turns[: number + 1]))
        after = tuple(one.after for one in turns[number:])
        own = judge
        if len(turns) > 1 or turn.after is not LikeAnEnd.BAD:
            # A behaviour that comes back is bad, unless it is the one that this turn leaves.
            before = tuple(one for one in before if one not in after or one == turn.before)
            own = search.judge_of(Boundary(judge, before, after))
        sign = _sign_of(search, judge, turn)
        told.append(_Told(turn, Change(search.exact(turn.gap.good), search.exact(turn.gap.bad), sign), own))
    return told


def _sign_of(search: Search, judge: Judge, turn: Turn) -> Sign:
    """Describe a turn by the runs on its own two sides, whose words may not be those of the ends."""

    def runs_like(behaviour: Behaviour, place: int) -> tuple[Run, ...]:
        runs = search.log.runs(search.recipe(place))
        return tuple(run for run in runs if behaviour.is_in(run, judge.judgement(run)))

    symptom = judge.symptom
    usual = symptom.sign if isinstance(turn.after, LikeAnEnd) else turn.after.sign
    after = runs_like(turn.after, turn.gap.bad)
    if not after:
        return usual
    if isinstance(usual, Fails):
        crash = crash_of(symptom)
        failure = crash.failure_in(after[0]) if crash else after[0].failure
        return structs.replace(usual, failure=failure or usual.failure)
    if isinstance(symptom, WrongOutput):
        before = () if isinstance(turn.before, OtherFailure) else runs_like(turn.before, turn.gap.good)
        return search.shared.remember(
            (symptom, before, after[0]), lambda: symptom.sign_between(before, after[0])
        )
    return usual
