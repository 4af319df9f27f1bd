"""The hunt for a change in what the script does: a failure, or other output."""

from bisect_core.judging.contrast import Contrast
from bisect_core.judging.symptoms import Crash, Symptom
from bisect_core.judging.tally import Judge
from bisect_core.model.result import Result
from bisect_core.search.belief import Gap
from bisect_core.stages import answers, qualify_workers
from bisect_core.stages.behaviour import ends_alike, lookback
from bisect_core.stages.behaviour.by_symptom import BySymptom, Runs, find_step
from bisect_core.stages.ends import ENDS, compare, testable_end
from bisect_core.stages.inquiry import UNKNOWN_LIMIT, Finished, Inquiry
from bisect_core.telling import wording


def hunt(inquiry: Inquiry) -> Result:
    good, bad = _find_ends(inquiry)
    good, bad, contrast = _learn_symptoms(inquiry, good, bad)
    symptoms = _chosen(inquiry, contrast)
    for symptom in symptoms:
        judge = inquiry.judge_by(symptom)
        others = [other for other in [*contrast.symptoms, *contrast.parts] if other is not symptom]
        inquiry.progress.other_symptoms = tuple(other.description for other in others)
        oracle = BySymptom(inquiry, judge, (inquiry.recipe(good), inquiry.recipe(bad)))
        qualify_workers.qualify(inquiry, oracle, oracle.sides)
        if gap := find_step(Runs(inquiry, judge), good, bad):
            oracle.sides = inquiry.recipe(gap.good), inquiry.recipe(gap.bad)
            return answers.step(inquiry, gap, oracle, *_evidence(inquiry, judge, gap, bad))
    if not symptoms:
        return ends_alike.explain(inquiry, good, bad, contrast)
    old, new = (judge.tally(inquiry.recipe(end)) for end in (good, bad))
    return answers.no_difference(
        inquiry,
        good,
        bad,
        f"Now and then each {judge.symptom.description.summary}: "
        f"in {old.bad} of {old.judged} runs and in {new.bad} of {new.judged}.",
    )


def _find_ends(inquiry: Inquiry) -> tuple[int, int]:
    last = len(inquiry.candidates) - 1
    if inquiry.request.target.good is None:
        bad = testable_end(inquiry, lookback.LOOK_BACK, last, 0)
        symptom = lookback.symptom_of_bad_end(inquiry, bad)
        found = lookback.find_good(inquiry, symptom, 0, bad)
        if isinstance(found, dict):
            lookback.never_good(inquiry, symptom, found)
        return found, bad
    inquiry.progress.likely = [last, last // 2]
    good = testable_end(inquiry, ENDS, 0, last)
    bad = testable_end(inquiry, ENDS, last, good)
    if inquiry.request.limits.timeout is None and all(
        run.timed_out for run in inquiry.log.runs(inquiry.recipe(good))
    ):
        hangs = f"The good end, {inquiry.label(good)}, did not finish in {wording.duration(UNKNOWN_LIMIT)}."
        swapped = "" if inquiry.log.slowest_pass is None else "The bad end did, so the ends look swapped."
        raise Finished(answers.inconclusive(inquiry, hangs, swapped, "If it needs longer, give --timeout."))
    return good, bad


def _learn_symptoms(inquiry: Inquiry, good: int, bad: int) -> tuple[int, int, Contrast]:
    inquiry.progress.likely = [(good + bad) // 2]
    contrast = compare(inquiry, ENDS, inquiry.recipe(good), inquiry.recipe(bad))
    first = next(iter(contrast.symptoms), None)

    if contrast.swapped:
        inquiry.judge_by(contrast.swapped)
        old, new = inquiry.label(good), inquiry.label(bad)
        raise Finished(
            answers.inconclusive(
                inquiry,
                "The ends look swapped.",
                f"{old}, given as good, {contrast.swapped.description.summary}; {new} does not.",
                answers.cure(inquiry, contrast.baseline, good),
                f"If that is the bug, run again with --good {new} --bad {old}.",
            )
        )
    if isinstance(first, Crash) and first.baseline:
        # The good end fails too, in its own way. A release that passes is a better one.
        symptom = Crash(first.failure)
        found = lookback.find_good(inquiry, symptom, good, bad)
        if isinstance(found, int):
            inquiry.progress.notes.append(f"{inquiry.label(good)} is not good: it {first.baseline.summary}.")
            return found, bad, Contrast([symptom])
        if first.baseline.lacks_feature:
            inquiry.progress.notes.append(answers.cure(inquiry, first.baseline, good))
            lookback.never_good(inquiry, symptom, found)
    if ends_alike.weighty(contrast) or contrast.shared or inquiry.request.criteria.symptom:
        return good, bad, contrast

    if today := ends_alike.try_todays_dependencies(inquiry, good, bad):
        return good, bad, today
    if inquiry.request.target.bad is None and (sampled := ends_alike.sample_between(inquiry, good, bad)):
        return good, *sampled
    return good, bad, contrast


def _chosen(inquiry: Inquiry, contrast: Contrast) -> list[Symptom]:
    key = inquiry.request.criteria.symptom
    if key is None or not contrast.symptoms:
        return contrast.symptoms
    offered = {symptom.description.key: symptom for symptom in [*contrast.symptoms, *contrast.parts]}
    if key not in offered:
        inquiry.progress.other_symptoms = tuple(symptom.description for symptom in offered.values())
        raise Finished(answers.inconclusive(inquiry, f"The ends do not differ in {key}."))
    return [offered[key]]


def _evidence(inquiry: Inquiry, judge: Judge, gap: Gap, bad_end: int) -> list[str]:
    old, new = (judge.tally(inquiry.recipe(place)) for place in (gap.good, gap.bad))
    good, bad, summary = inquiry.label(gap.good), inquiry.label(gap.bad), judge.symptom.description.summary
    if new.good or old.bad:
        said = [f"{bad} {summary} in {new.bad} of {new.judged} runs; {good} in {old.bad} of {old.judged}."]
    else:
        said = [f"{bad} {summary}; {good} does not."]
    if isinstance(symptom := judge.symptom, Crash):
        failures = (run.failure for run in inquiry.log.runs(inquiry.recipe(gap.bad)))
        own = next((failure for failure in failures if symptom.failure.is_like(failure)), None)
        if own:
            said[0] = said[0].replace(symptom.failure.summary, own.summary, 1)
        if own and own.gist != symptom.failure.gist:
            said.append(
                f"That was taken for the same failure as in {inquiry.label(bad_end)}, in other words."
            )
    return said
