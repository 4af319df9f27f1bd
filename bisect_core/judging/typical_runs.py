"""Chooses the runs that stand for the good side and the bad side."""

from bisect_core.evidence.log import Log, Run
from bisect_core.findings.plan import SideRuns
from bisect_core.judging.tally import Judge, Tally
from bisect_core.model.environments import Recipe
from bisect_core.model.failures import FailureKind
from bisect_core.model.runs import Verdict


def side_runs(
    log: Log, judge: Judge | None, sides: tuple[Recipe, Recipe], labels: tuple[str, str]
) -> tuple[SideRuns, SideRuns] | None:
    if not all(map(log.usual_runs, sides)):
        return None
    good = _side(log, judge, sides[0], labels[0], Verdict.GOOD)
    bad = _side(log, judge, sides[1], labels[1], Verdict.BAD)
    return good, bad


def _side(log: Log, judge: Judge | None, recipe: Recipe, label: str, wanted: Verdict) -> SideRuns:
    runs = log.usual_runs(recipe)
    tally = Tally()
    alike = []
    if judge:
        tally = Tally.of(map(judge.judgement, runs))
        alike = [run for run in runs if judge.judgement(run).verdict is wanted]
    if not alike:
        alike = [run for run in runs if _ending(run) == _ending(runs[-1])]
    return SideRuns(
        label=label,
        build=list(log.builds).index(recipe),
        typical=log.every_run(recipe).index(alike[-1]),
        runs=len(runs),
        alike=len(alike),
        good=tally.good,
        bad=tally.bad,
    )


def _ending(run: Run) -> tuple[FailureKind, str] | None:
    if run.failure is None or run.failure.kind is FailureKind.METRIC:
        return None
    return run.failure.kind, run.failure.name
