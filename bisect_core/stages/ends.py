"""Checks the ends: runs both, more than once, and learns how they differ."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bisect_core.candidates.distributions import WELL_KNOWN, distribution_of
from bisect_core.evidence.log import Log, Run
from bisect_core.findings import remarks, stops
from bisect_core.findings.signs import Weight
from bisect_core.judging.comparing import Comparer, Comparison
from bisect_core.model.environments import Noun, Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import Criteria
from bisect_core.model.runs import Verdict
from bisect_core.stages import outcomes
from bisect_core.stages.state import Search

AT_THE_ENDS = Purpose(Stage.ENDS)
_STAND_INS = 4  # neighbours to try in place of an end that cannot be tested
_CHARACTERS_PER_SECOND = 100_000  # comparing long outputs takes time too


class Budget(NamedTuple):
    runs: int
    seconds: float = float("inf")


# At 99%, 14 passes rule out a failure rate of 30%, 90 rule out 5% and 228 rule out 2%.
THOROUGH_LOOK = (Budget(5), Budget(14, 300), Budget(90, 60), Budget(228, 5))
_BRIEF_LOOK = (Budget(14, 1),)
_LOOK_AT_A_HINT = (Budget(30), Budget(200, 60))
_LOOK_AT_A_NUMBER = (Budget(8), Budget(14, 300))
_LOOK_AT_A_TIME = (Budget(5), Budget(10, 60))
_LOOK_AT_A_STRAY = (Budget(5), Budget(14, 300))
_LOOK_BESIDE_A_WARNING = (Budget(5), Budget(14, 300))
_RUNS_OF_A_STEADY_GOOD_END = 14
_RUNS_OF_A_FIRST_LOOK = 3


def within(runs: Sequence[Run], budgets: Sequence[Budget]) -> bool:
    """Return whether any of the budgets allows one more run."""
    seconds = sum(run.seconds + run.output_size / _CHARACTERS_PER_SECOND for run in runs)
    return any(len(runs) < budget.runs and seconds < budget.seconds for budget in budgets)


def usable_end(search: Search, purpose: Purpose, end: int, other: int) -> int:
    """Return the end itself, or else its nearest neighbour that can be tested."""
    side = Verdict.GOOD if end < other else Verdict.BAD
    if search.marks.get(end) not in (None, side, Verdict.SKIP):
        outcomes.stop(search, stops.EndOverruled(side, search.label(end)))

    inwards = range(end, other, 1 if end < other else -1)
    for place in inwards[: _STAND_INS + 1]:
        if search.obstacle(place):
            continue
        search.require(purpose, [search.recipe(place)], 1)
        if side is Verdict.GOOD:
            _supply_undeclared(search, purpose, place)
            _hold_dependencies(search, purpose, place)
        if place != end:
            search.remarks.append(
                remarks.StoodIn(search.label(place), search.label(end), search.obstacle(end))
            )
        return place
    outcomes.stop(search, stops.EndUntestable(side, search.label(end), search.obstacle(end)))


def may_be_about_an_install(search: Search) -> bool:
    """Return whether the bad end does not install, and that may be what the user has met.

    With no end named, a newest release that does not install here is no sign of it.
    """
    request = search.request
    has_an_end = bool(request.target.good or request.target.bad)
    is_open = has_an_end and request.criteria == Criteria() and search.listing.noun is Noun.RELEASE
    return is_open and search.log.build_error(search.recipe(search.last)) is not None


def compare(
    search: Search, purpose: Purpose, good: Recipe, bad: Recipe, *, persist: bool = True
) -> Comparison:
    """Compare two environments. With `persist`, keep trying for a weightier symptom that is seldom seen."""
    log = search.log
    search.require(purpose, (good, bad), 2)
    if log.build_error(good) or log.build_error(bad):
        return Comparison()
    good_runs = log.runs(good, purpose)
    bad_runs = log.runs(bad, purpose)
    comparison = comparer_of(search, purpose, good, bad).compare(good_runs, bad_runs)

    wanted = search.request.criteria.symptom
    is_settled = wanted in comparison.offered and comparison.offered[wanted].weight is not Weight.TIME
    has_a_sure_failure = comparison.weight == Weight.FAILURE and not comparison.baseline
    if "pattern" in comparison.offered or (has_a_sure_failure and (is_settled or not wanted)):
        return comparison
    search.require(purpose, (good, bad), 4 if comparison.baseline else 3)
    if is_settled or comparison.swapped or (comparison.weight == Weight.FAILURE and not wanted):
        return comparison

    if within(bad_runs, _closer_look(comparison)):
        search.require(purpose, (good, bad), min(len(good_runs), len(bad_runs)) + 1)
    if persist and not comparison.shared and within(bad_runs, _look_for_a_failure(search, comparison)):
        search.run(purpose, good if _is_good_ends_turn(comparison, good_runs, bad_runs) else bad)
    return comparison


def comparer_of(search: Search, purpose: Purpose | None, good: Recipe, bad: Recipe) -> Comparer:
    return search.shared.remember((Comparer, purpose, good, bad), lambda: Comparer(search.request.criteria))


def first_look(search: Search, good: Recipe, bad: Recipe) -> int:
    """Return the weight of what the runs so far suggest that two environments differ in, or 0."""
    good_runs = search.log.runs(good)[:_RUNS_OF_A_FIRST_LOOK]
    bad_runs = search.log.runs(bad)[:_RUNS_OF_A_FIRST_LOOK]
    if not (good_runs and bad_runs):
        return 0
    comparison = comparer_of(search, None, good, bad).compare(good_runs, bad_runs)
    return max(comparison.weight, comparison.hint.weight if comparison.hint else 0)


def _closer_look(comparison: Comparison) -> Sequence[Budget]:
    """Return what may be spent on more runs of both ends, for a difference that is not yet proven."""
    moved = comparison.moved
    if moved:
        return () if moved.is_clear else _LOOK_AT_A_NUMBER
    if comparison.hint:
        is_decisive = comparison.hint.weight is Weight.VALUE or not comparison.symptoms
        return _LOOK_AT_A_HINT if is_decisive else _LOOK_AT_A_NUMBER
    # A rounded time can be the same in a few runs by luck.
    return _LOOK_AT_A_TIME if comparison.weight == Weight.TIME else ()


def _look_for_a_failure(search: Search, comparison: Comparison) -> Sequence[Budget]:
    """Return what may be spent on the bad end, in case a failure that is seldom seen outweighs the rest."""
    has_weight = comparison.weight > Weight.WARNING or (comparison.moved and comparison.moved.is_clear)
    if has_weight:
        return _LOOK_AT_A_STRAY if comparison.stray else _BRIEF_LOOK
    if not comparison.weight:
        return () if comparison.stray else THOROUGH_LOOK
    # Good releases often warn, so the least sign of something weightier earns the long look.
    is_in_doubt = comparison.hint or search.request.criteria.symptom or _fails_now_and_then(search.log)
    return THOROUGH_LOOK if is_in_doubt else _LOOK_BESIDE_A_WARNING


def _fails_now_and_then(log: Log) -> bool:
    """Return whether any environment of the hunt has both passed and failed."""
    return any(len({run.failure is None for run in log.runs(recipe)}) > 1 for recipe in log.builds)


def _is_good_ends_turn(comparison: Comparison, good_runs: Sequence[Run], bad_runs: Sequence[Run]) -> bool:
    """The good end runs now and then, which shows what is only noise. It rests if nothing has varied."""
    if 3 * len(good_runs) >= len(bad_runs):
        return False
    output_varies = comparison.hint or comparison.moved or comparison.stdout.is_noisy
    endings_vary = any(len({run.ending for run in runs}) > 1 for runs in (good_runs, bad_runs))
    if output_varies or endings_vary:
        return True
    # With no symptom yet, the ends may be swapped, and the good one may be the one that fails at times.
    return not comparison.symptoms and len(good_runs) < _RUNS_OF_A_STEADY_GOOD_END


def _hold_dependencies(search: Search, purpose: Purpose, good: int) -> None:
    """Between commits, nothing else should change that need not."""
    if search.listing.noun is Noun.COMMIT and not search.adjustments.held:
        held = search.log.builds[search.recipe(good)].others
        search.adjustments = replace(search.adjustments, held=held)
        search.require(purpose, [search.recipe(good)], 1)


def _supply_undeclared(search: Search, purpose: Purpose, good: int) -> None:
    """Old releases import what everybody had then, without asking for it: torch 1.4.0 imports numpy."""
    while name := _undeclared_import(search, good):
        undeclared = (*search.adjustments.undeclared, name)
        search.adjustments = replace(search.adjustments, undeclared=undeclared)
        search.remarks.append(remarks.AddedUndeclared(name, search.label(good)))
        search.require(purpose, [search.recipe(good)], 1)


def _undeclared_import(search: Search, place: int) -> str | None:
    runs = search.log.runs(search.recipe(place))
    failure = runs[0].failure if runs else None
    if failure is None or not failure.in_library:
        return None
    name = distribution_of(failure.missing or "")
    # Installing whatever goes by a module's name could run a stranger's code.
    is_new = name != search.name and name not in search.adjustments.undeclared
    return name if is_new and name in WELL_KNOWN else None
