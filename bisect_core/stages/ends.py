"""Check the ends: run both, more than once, and learn how they differ."""

from collections.abc import Sequence
from typing import NamedTuple

from bisect_core.candidates.distributions import WELL_KNOWN, distribution_of
from bisect_core.evidence.log import Run
from bisect_core.judging.contrast import Contrast, Study
from bisect_core.model.environments import Noun, Recipe
from bisect_core.model.runs import Verdict
from bisect_core.stages import answers
from bisect_core.stages.inquiry import Finished, Inquiry

ENDS = "ends"
_STAND_INS = 4  # neighbours to try in place of an end that cannot be tested
_CHARACTERS_PER_SECOND = 300_000  # comparing long outputs takes time too


class Budget(NamedTuple):
    runs: int
    seconds: float = float("inf")


# At 99%, 14 passes rule out a failure rate of 30%, 90 rule out 5% and 228 rule out 2%.
THOROUGH = (Budget(5), Budget(14, 300), Budget(90, 60), Budget(228, 5))
_BRIEF = (Budget(14, 1),)
_ON_A_HINT = (Budget(30), Budget(200, 60))


def testable_end(inquiry: Inquiry, stage: str, end: int, other: int) -> int:
    """The end itself, or else its nearest neighbour that can be tested."""
    side, inwards = ("good", 1) if end < other else ("bad", -1)
    if inquiry.marks.get(end) is (Verdict.BAD if end < other else Verdict.GOOD):
        headline = f"You overruled {inquiry.label(end)}, so the hunt has no {side} end."
        raise Finished(answers.inconclusive(inquiry, headline, f"Undo the mark, or give another --{side}."))
    for place in range(end, other, inwards)[: _STAND_INS + 1]:
        if not inquiry.obstacle(place):
            inquiry.require(stage, [inquiry.recipe(place)], 1)
            if end < other:
                _supply_undeclared(inquiry, stage, place)
                _hold_dependencies(inquiry, stage, place)
            if place != end:
                inquiry.progress.notes.append(
                    f"{inquiry.label(place)} stood in for {inquiry.label(end)}, which cannot be tested: "
                    f"{inquiry.obstacle(end)}."
                )
            return place
    headline = f"The {side} end, {inquiry.label(end)}, cannot be tested."
    raise Finished(answers.inconclusive(inquiry, headline, f"Reason: {inquiry.obstacle(end)}."))


def _hold_dependencies(inquiry: Inquiry, stage: str, good: int) -> None:
    """Between commits, nothing else should change that need not."""
    if inquiry.listing.noun is Noun.COMMIT and not inquiry.progress.held:
        inquiry.progress.held = inquiry.log.builds[inquiry.recipe(good)].others
        inquiry.require(stage, [inquiry.recipe(good)], 1)


def _supply_undeclared(inquiry: Inquiry, stage: str, good: int) -> None:
    """Old releases import what everybody had then, without asking for it: torch 1.4.0 imports numpy."""
    progress = inquiry.progress
    while (runs := inquiry.log.runs(inquiry.recipe(good))) and (failure := runs[0].failure):
        name = distribution_of(failure.missing or "")
        # Installing whatever goes by a module's name could run a stranger's code.
        if not failure.in_library or name not in WELL_KNOWN - {inquiry.name, *progress.undeclared}:
            return
        progress.undeclared += (name,)
        progress.notes.append(f"{name} was added: {inquiry.label(good)} imports it without requiring it.")
        inquiry.require(stage, [inquiry.recipe(good)], 1)


def compare(inquiry: Inquiry, stage: str, good: Recipe, bad: Recipe, *, persist: bool = True) -> Contrast:
    """With `persist`, keep trying for a weightier symptom that shows only now and then."""
    log = inquiry.log
    inquiry.require(stage, (good, bad), 2)
    good_runs, bad_runs = log.runs(good, stage), log.runs(bad, stage)
    if log.build_error(good) or log.build_error(bad):
        return Contrast()
    study = inquiry.memo(("study", stage, good, bad), lambda: Study(inquiry.request))
    contrast = study.contrast(good_runs, bad_runs)
    keys = [symptom.description.key for symptom in contrast.symptoms]
    wanted = (inquiry.request.criteria.symptom or "crash").partition(":")[0]
    if "pattern" in keys or (wanted in keys and not contrast.baseline):
        return contrast

    inquiry.require(stage, (good, bad), 4 if contrast.baseline else 3)
    if wanted in keys or contrast.swapped:
        return contrast
    if contrast.hint and "stdout" not in keys and within(bad_runs, _ON_A_HINT):
        inquiry.require(stage, (good, bad), min(len(good_runs), len(bad_runs)) + 1)
    if (
        persist
        and not contrast.shared
        and within(bad_runs, _BRIEF if {"stdout", "gpu"} & {*keys} else THOROUGH)
    ):
        # The good end runs now and then, which shows what is only noise.
        inquiry.run(stage, good if 3 * len(good_runs) < len(bad_runs) else bad)
    return contrast


def within(runs: Sequence[Run], budgets: Sequence[Budget]) -> bool:
    """Whether any of the budgets allows one more run."""
    seconds = sum(run.seconds + run.output_size / _CHARACTERS_PER_SECOND for run in runs)
    return any(len(runs) < budget.runs and seconds < budget.seconds for budget in budgets)
