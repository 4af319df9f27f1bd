"""With no good end, step backwards until a release is good."""

from collections.abc import Callable
from itertools import pairwise
from typing import NoReturn

from bisect_core.evidence.failures import Failure
from bisect_core.judging.contrast import constant_failure
from bisect_core.judging.symptoms import Crash, Pattern, Symptom
from bisect_core.judging.tally import Judge
from bisect_core.model.result import Result
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Belief
from bisect_core.search.spacing import strides
from bisect_core.stages import answers
from bisect_core.stages.behaviour.ends_alike import try_todays_dependencies, weighty
from bisect_core.stages.ends import THOROUGH, compare, within
from bisect_core.stages.inquiry import Finished, Inquiry
from bisect_core.telling import wording

LOOK_BACK = "look-back"
_UNTESTABLE_IN_A_ROW = 3  # then the releases are too old for this machine
_MOST_RELEASES = 24
_SURELY_GOOD, _LIKELY_BAD = 0.999, 0.8  # stepping too far back costs little; stopping too soon loses the step


def symptom_of_bad_end(inquiry: Inquiry, bad: int) -> Symptom:
    """With no good end to compare with, only a failure or the user's pattern can say what bad is."""
    recipe, request = inquiry.recipe(bad), inquiry.request
    inquiry.require(LOOK_BACK, [recipe], 2)
    runs = inquiry.log.runs(recipe, LOOK_BACK)
    symptom: Symptom | None = next((Crash(run.failure) for run in runs if run.failure), None)
    if request.criteria.bad_if or request.criteria.good_if:
        symptom = Pattern(request.criteria.bad_if, request.criteria.good_if, None, constant_failure(runs))
    if symptom and inquiry.judge_by(symptom).tally(recipe, LOOK_BACK).bad:
        return symptom
    if within(runs, THOROUGH):
        inquiry.run(LOOK_BACK, recipe)
    try_todays_dependencies(inquiry, None, bad)
    inquiry.progress.judge = inquiry.progress.symptom = None
    raise Finished(_list_changes(inquiry, bad))


def find_good(inquiry: Inquiry, symptom: Symptom, floor: int, bad: int) -> int | dict[int, Verdict]:
    """A good position from `floor` on or, if there is none, the verdicts of those tried."""
    judge = inquiry.judge_by(symptom)
    seen = {bad: Verdict.BAD}

    def visit(place: int) -> Verdict:
        seen[place] = _verdict(inquiry, judge, place, bad)
        return seen[place]

    _walk_back(inquiry, floor, bad, visit)
    # The strides may have jumped over the releases that had the feature and not yet the bug.
    while Verdict.GOOD not in seen.values() and len(seen) < _MOST_RELEASES:
        gaps = [
            (seen[low] is not seen[high], high - low, (low + high) // 2)
            for low, high in pairwise(sorted(seen))
            if high - low > 1 and Verdict.BAD in (seen[low], seen[high])
        ]
        if not gaps:
            break
        visit(max(gaps)[-1])
    return next((place for place in seen if seen[place] is Verdict.GOOD), seen)


def never_good(inquiry: Inquiry, symptom: Symptom, seen: dict[int, Verdict]) -> NoReturn:
    oldest, newest = min(place for place in seen if seen[place] is Verdict.BAD), max(seen)
    tried = wording.count(sum(verdict is Verdict.BAD for verdict in seen.values()), "release")
    always = f"Each one tried from {inquiry.label(oldest)} on ({tried}) {symptom.description.summary}."
    cure = answers.cure(inquiry, symptom.failure if isinstance(symptom, Crash) else None, newest)
    before = max((place for place in seen if place < oldest), default=None)
    if before is None:
        raise Finished(answers.no_difference(inquiry, oldest, newest, always, cure))
    if lack := _lack(inquiry, before):
        why = f"The feature did not exist yet in {inquiry.label(before)}, which {lack.summary}."
        cure = cure or "It seems never to have worked, so this is no regression."
    else:
        reason = inquiry.judge_by(symptom).tally(inquiry.recipe(before)).reason or inquiry.obstacle(before)
        why = f"{inquiry.label(before)} cannot be tested: {reason}."
    raise Finished(answers.inconclusive(inquiry, "No good release was found.", always, why, cure))


def _walk_back(inquiry: Inquiry, floor: int, bad: int, visit: Callable[[int], Verdict]) -> None:
    places, untestable = strides(bad, floor), 0
    for turn, place in enumerate(places):
        inquiry.progress.likely = places[turn + 1 : turn + 2]
        verdict = visit(place)
        untestable = untestable + 1 if verdict is Verdict.SKIP else 0
        too_old = untestable == _UNTESTABLE_IN_A_ROW or (untestable > 1 and _lack(inquiry, place))
        if verdict is Verdict.GOOD or too_old:
            break
    inquiry.progress.likely = []


def _lack(inquiry: Inquiry, place: int) -> Failure | None:
    failure = constant_failure(inquiry.log.runs(inquiry.recipe(place)))
    return failure if failure and failure.lacks_feature else None


def _verdict(inquiry: Inquiry, judge: Judge, place: int, bad: int) -> Verdict:
    """Whether a release fails less often than the bad end does."""
    if mark := inquiry.marks.get(place):
        return mark
    recipes = [inquiry.recipe(place), inquiry.recipe(bad)]
    inquiry.require(LOOK_BACK, recipes, 1)
    old, new = (judge.tally(recipe, LOOK_BACK) for recipe in recipes)
    if old.untestable:
        return Verdict.SKIP
    belief = Belief({0: (old.good, old.bad), 1: (new.good, new.bad)})
    if not old.good or belief.unchanged >= _LIKELY_BAD:
        return Verdict.BAD
    if 1 - belief.unchanged >= _SURELY_GOOD:
        return Verdict.GOOD
    inquiry.run(LOOK_BACK, recipes[0] if old.runs <= new.runs else recipes[1])


def _list_changes(inquiry: Inquiry, newest: int) -> Result:
    """Output alone cannot say which behaviour is right. Find where it changed, and ask."""
    tried, usable = {newest}, [newest]

    def visit(place: int) -> Verdict:
        inquiry.require(LOOK_BACK, [inquiry.recipe(place)], 1)
        tried.add(place)
        if inquiry.obstacle(place) or _lack(inquiry, place):
            return Verdict.SKIP
        usable.append(place)
        return Verdict.BAD

    def change(low: int, high: int) -> str | None:
        stage = f"{LOOK_BACK} {inquiry.label(low)} {inquiry.label(high)}"
        contrast = compare(inquiry, stage, inquiry.recipe(low), inquiry.recipe(high), persist=False)
        if symptom := weighty(contrast):
            return symptom.description.summary
        return f"no longer {contrast.swapped.description.summary}" if contrast.swapped else None

    _walk_back(inquiry, 0, newest, visit)
    while True:
        steps = [(low, high, what) for low, high in pairwise(sorted(usable)) if (what := change(low, high))]
        left = [untried for low, high, _ in steps if (untried := sorted(set(range(low, high)) - tried))]
        if not left or len(tried) >= _MOST_RELEASES:
            break
        visit(left[-1][len(left[-1]) // 2])

    if not steps:
        same = f"So do all {wording.count(len(usable), 'release')} tried, and {inquiry.label(newest)} passes."
        return answers.no_difference(inquiry, min(usable), newest, same)
    return answers.inconclusive(
        inquiry,
        f"The behaviour changed {'once' if len(steps) == 1 else f'{len(steps)} times'}. Which is right?",
        *(f"After {inquiry.label(low)}, {inquiry.label(high)} {what}." for low, high, what in steps),
        "Name a release that is right with --good, or the wrong output with --bad-if.",
    )
