"""The hunt for a change in what the script does: a failure, or other output."""

from dataclasses import dataclass
from typing import NoReturn

from bisect_core import wording
from bisect_core.belief import Belief, Gap
from bisect_core.judging.contrast import Contrast
from bisect_core.judging.symptoms import Crash, Symptom
from bisect_core.judging.tally import Judge, Tally
from bisect_core.result import Result
from bisect_core.samples import chance_of_excess
from bisect_core.stages import alike, answers, interpreters, lookback
from bisect_core.stages.ends import ENDS, compare, testable_end
from bisect_core.stages.inquiry import UNKNOWN_LIMIT, Finished, Inquiry
from bisect_core.stages.search import search

_CONFIRMING_RUNS = 2
_CONFIRMING_CHANCE = 0.06
_MOST_COMMON_RUNS = 100


@dataclass
class Runs:
    """Evidence in which one run is one verdict."""

    inquiry: Inquiry
    judge: Judge

    def tally(self, position: int) -> Tally:
        return self.judge.tally(self.inquiry.recipe(position))

    def probe(self, position: int) -> NoReturn:
        # A suspect that seemed to hang gets its second chance with more time.
        self.inquiry.run("search", self.inquiry.recipe(position), patient=self.tally(position).untestable)

    def confirm(self, gap: Gap) -> None:
        inquiry = self.inquiry
        sides = [inquiry.recipe(place) for place in (gap.good, gap.bad) if place not in inquiry.log.marks]
        stage = f"confirm {inquiry.label(gap.good)} {inquiry.label(gap.bad)}"
        inquiry.require(stage, sides, _CONFIRMING_RUNS)
        if len(sides) == 2 and inquiry.progress.belief and inquiry.progress.belief.is_noisy:
            # Failures may come in spells, which the search cannot tell from a step. Runs in turns can.
            old, new = (self.judge.tally(side, stage) for side in sides)
            is_shown = chance_of_excess(new.bad, new.judged, old.bad, old.judged) <= _CONFIRMING_CHANCE
            if not (is_shown or old.untestable or new.untestable):
                inquiry.require(stage, sides, min(old.runs, new.runs) + 1)


def hunt(inquiry: Inquiry) -> Result:
    good, bad = _find_ends(inquiry)
    good, bad, contrast = _learn_symptoms(inquiry, good, bad)
    symptoms = _chosen(inquiry, contrast)
    for symptom in symptoms:
        judge = inquiry.judge_by(symptom)
        others = [other for other in [*contrast.symptoms, *contrast.parts] if other is not symptom]
        inquiry.progress.other_symptoms = tuple(other.description for other in others)
        if gap := search(inquiry, Runs(inquiry, judge), good, bad, inquiry.request.confidence):
            _confirm_on_one_python(inquiry, judge, gap)
            return answers.step(inquiry, gap, *_evidence(inquiry, judge, gap, bad))
    if not symptoms:
        return alike.explain(inquiry, good, bad, contrast)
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
    if inquiry.request.good is None:
        bad = testable_end(inquiry, lookback.LOOK_BACK, last, 0)
        symptom = lookback.symptom_of_bad_end(inquiry, bad)
        found = lookback.find_good(inquiry, symptom, 0, bad)
        if isinstance(found, dict):
            lookback.never_good(inquiry, symptom, found)
        return found, bad
    inquiry.progress.likely = [last, last // 2]
    good = testable_end(inquiry, ENDS, 0, last)
    bad = testable_end(inquiry, ENDS, last, good)
    if inquiry.request.timeout is None and all(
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
    if alike.weighty(contrast) or contrast.shared or inquiry.request.symptom:
        return good, bad, contrast

    if today := alike.try_todays_dependencies(inquiry, good, bad):
        return good, bad, today
    if inquiry.request.bad is None and (sampled := alike.sample_between(inquiry, good, bad)):
        return good, *sampled
    return good, bad, contrast


def _chosen(inquiry: Inquiry, contrast: Contrast) -> list[Symptom]:
    key = inquiry.request.symptom
    if key is None or not contrast.symptoms:
        return contrast.symptoms
    offered = {symptom.description.key: symptom for symptom in [*contrast.symptoms, *contrast.parts]}
    if key not in offered:
        inquiry.progress.other_symptoms = tuple(symptom.description for symptom in offered.values())
        raise Finished(answers.inconclusive(inquiry, f"The ends do not differ in {key}."))
    return [offered[key]]


def _confirm_on_one_python(inquiry: Inquiry, judge: Judge, gap: Gap) -> None:
    sides = interpreters.on_one_python(inquiry, gap)
    if sides == (inquiry.recipe(gap.good), inquiry.recipe(gap.bad)) or gap.bad - gap.good > 1:
        return
    if sides:
        inquiry.require(interpreters.COMMON_PYTHON, sides, _CONFIRMING_RUNS)
        old, new = map(judge.tally, sides)
        unchanged = Belief({0: (old.good, old.bad), 1: (new.good, new.bad)}).unchanged
        if not (old.untestable or new.untestable):
            if old.rate < new.rate and 1 - unchanged >= inquiry.request.confidence:
                python = inquiry.log.builds[sides[0]].python_series
                inquiry.progress.notes.append(f"Both were confirmed on Python {python}.")
                inquiry.progress.sides = sides
                return
            runs = min(len(inquiry.log.runs(side, interpreters.COMMON_PYTHON)) for side in sides)
            if unchanged < 0.9 and runs < _MOST_COMMON_RUNS:
                inquiry.require(interpreters.COMMON_PYTHON, sides, runs + 1)
    raise Finished(answers.doubtful(inquiry, gap, interpreters.doubt(inquiry, gap, sides and sides[0])))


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
        if own and own.summary != symptom.failure.summary:
            said[0] = said[0].replace(symptom.failure.summary, own.summary, 1)
            said.append(
                f"That was taken for the same failure as in {inquiry.label(bad_end)}, in other words."
            )
    return said
