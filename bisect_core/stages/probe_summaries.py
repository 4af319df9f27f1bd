"""Where each tested environment stands, by the symptom and the belief so far."""

from collections.abc import Sequence

from bisect_core.evidence.log import Log, Run
from bisect_core.judging.symptoms import GOOD, Judgement
from bisect_core.judging.tally import Tally
from bisect_core.model.environments import Build, Recipe
from bisect_core.model.result import ProbeSummary
from bisect_core.model.runs import Verdict
from bisect_core.stages.inquiry import Inquiry


def probe_summaries(inquiry: Inquiry) -> tuple[ProbeSummary, ...]:
    log = inquiry.log
    tested = [build for build in log.builds.values() if build.error or log.every_run(build.recipe)]
    return tuple(summarise(inquiry, build) for build in tested)


def summarise(inquiry: Inquiry, build: Build) -> ProbeSummary:
    recipe, runs = build.recipe, _telling_runs(inquiry.log, build.recipe)
    search, place = _place(inquiry, recipe)
    tally, belief = _tally(search, recipe, place), search.progress.belief
    mark = None if place is None else inquiry.log.marks.get(search.label(place))
    reached = inquiry.shared.verdicts.get(recipe)
    if mark or reached or tally.untestable:
        verdict = mark or (reached.verdict if reached else Verdict.SKIP)
    elif (
        belief
        and place is not None
        and belief.spans(place)
        and (belief.is_noisy or search.progress.judge is None)
    ):
        # A few passes do not make a release good where the bad ones pass too.
        verdict = Verdict.BAD if belief.chance_bad(place) > (1 - belief.unchanged) / 2 else Verdict.GOOD
    else:
        verdict = Verdict.BAD if tally.bad else Verdict.GOOD
    reason = "marked by hand" if mark else reached.reason if reached else tally.reason
    return ProbeSummary(
        candidate=recipe.commit or recipe.label,
        stage=runs[0].stage.partition(" ")[0] if runs else "install",
        verdict=verdict,
        runs=len(runs),
        failures=tally.bad,
        python=build.python,
        reason=reason if verdict is Verdict.SKIP else None,
        yanked=place is not None and search.candidates[place].yanked,
        marked=mark is not None,
        dependencies_as_of=f"{recipe.cutoff:%Y-%m-%d}" if recipe.cutoff else None,
        machines=tuple(sorted({run.slot for run in runs} - {""})),
        cards=tuple(sorted({card for run in runs for card in run.cards})),
        gpu_memory=max((run.gpu_memory for run in runs if run.gpu_memory), default=None),
    )


def _telling_runs(log: Log, recipe: Recipe) -> Sequence[Run]:
    """Runs under other conditions speak for an environment only where it has no others."""
    return log.usual_runs(recipe) or log.script_runs(recipe)


def _place(inquiry: Inquiry, recipe: Recipe) -> tuple[Inquiry, int | None]:
    """The search that has most to say about a recipe, and the recipe's position there."""
    holders = [
        (search, place) for search in inquiry.shared.searches for place in search.positions_of([recipe])
    ]
    believers = (
        (search, place)
        for search, place in holders
        if search.progress.belief and search.progress.belief.spans(place)
    )
    return next(believers, holders[0] if holders else (inquiry.shared.searches[0], None))


def _tally(inquiry: Inquiry, recipe: Recipe, place: int | None) -> Tally:
    progress = inquiry.progress
    if progress.judge and (inquiry.log.runs(recipe) or inquiry.log.build_error(recipe)):
        return progress.judge.tally(recipe)
    if progress.judge:
        return Tally.of(map(progress.judge.symptom.judge, _telling_runs(inquiry.log, recipe)))
    if progress.tally and place is not None:
        return progress.tally(place)
    # With no symptom yet, a run either passes or says nothing.
    tally = Tally(reason=inquiry.log.build_error(recipe))
    for run in inquiry.log.runs(recipe):
        tally.add(GOOD if run.failure is None else Judgement(Verdict.SKIP, run.failure.summary))
    return tally
