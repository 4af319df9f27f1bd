"""What can be done about a hunt of format 1 that found no step, as its runs show it."""

from bisect_core.candidates.distributions import distribution_of
from bisect_core.evidence.log import Log
from bisect_core.judging.tally import Judge
from bisect_core.model.environments import Recipe
from bisect_core.model.request import HuntKind
from bisect_core.model.result import Result, Status


def swapped_ends(
    log: Log, result: Result, judge: Judge | None, ends: tuple[Recipe, Recipe], labels: tuple[str, str]
) -> tuple[str, str] | None:
    """Return the ends the other way round, if the good one always shows the symptom and the bad one never."""
    target = log.request.target
    if result.status is not Status.INCONCLUSIVE or target.good is None:
        return None
    if judge:
        good, bad = map(judge.tally, ends)
        are_swapped = good.bad == good.runs > 0 and not bad.bad
    else:
        good_runs, bad_runs = map(log.usual_runs, ends)
        good_fails = all(run.failure and not run.failure.declines for run in good_runs)
        are_swapped = good_fails and not any(run.failure for run in bad_runs)
    if not are_swapped:
        return None
    if log.request.kind is HuntKind.ENVIRONMENTS:
        return target.bad or labels[1], target.good
    return labels[1], labels[0]


def missing_distribution(log: Log, ends: tuple[Recipe, Recipe]) -> str | None:
    """Return what to install for an end that never finds a module."""
    for end in ends:
        modules = {run.failure.missing if run.failure else None for run in log.usual_runs(end)}
        module = modules.pop() if len(modules) == 1 else None
        if module and distribution_of(module) != log.request.name:
            return distribution_of(module)
    return None
