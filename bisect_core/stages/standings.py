"""Where each tested environment stands, by the symptom and the belief so far."""

from bisect_core.judging.symptoms import GOOD, Judgement
from bisect_core.judging.tally import Tally
from bisect_core.model import Build, Recipe, Verdict
from bisect_core.result import ProbeSummary
from bisect_core.stages.inquiry import Inquiry


def probe_summaries(inquiry: Inquiry) -> tuple[ProbeSummary, ...]:
    log = inquiry.log
    tested = [build for build in log.builds.values() if build.error or log.runs(build.recipe)]
    return tuple(summarise(inquiry, build) for build in tested)


def summarise(inquiry: Inquiry, build: Build) -> ProbeSummary:
    recipe, belief = build.recipe, inquiry.progress.belief
    place, runs = inquiry.log.positions[recipe.version], inquiry.log.runs(recipe)
    in_search = inquiry.recipe(place) == recipe
    tally = _tally(inquiry, recipe, place if in_search else None)
    mark = inquiry.log.marks.get(place) if in_search else None
    if mark or tally.untestable:
        verdict = mark or Verdict.SKIP
    elif belief and in_search and (belief.is_noisy or inquiry.progress.judge is None):
        # A few passes do not make a release good where the bad ones pass too.
        verdict = Verdict.BAD if belief.chance_bad(place) > (1 - belief.unchanged) / 2 else Verdict.GOOD
    else:
        verdict = Verdict.BAD if tally.bad else Verdict.GOOD
    return ProbeSummary(
        candidate=recipe.version,
        stage=runs[0].stage.partition(" ")[0] if runs else "install",
        verdict=verdict,
        runs=len(runs),
        failures=tally.bad,
        python=build.python,
        reason=("marked by hand" if mark else tally.reason) if verdict is Verdict.SKIP else None,
        yanked=inquiry.candidates[place].yanked,
        marked=mark is not None,
        dependencies_as_of=f"{recipe.cutoff:%Y-%m-%d}" if recipe.cutoff else None,
    )


def _tally(inquiry: Inquiry, recipe: Recipe, place: int | None) -> Tally:
    progress = inquiry.progress
    if progress.judge:
        return progress.judge.tally(recipe)
    if progress.tally and place is not None:
        return progress.tally(place)
    # With no symptom yet, a run either passes or says nothing.
    tally = Tally(reason=inquiry.log.build_error(recipe))
    for run in inquiry.log.runs(recipe):
        tally.add(GOOD if run.failure is None else Judgement(Verdict.SKIP, run.failure.summary))
    return tally
