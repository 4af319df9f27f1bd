"""Puts together the conclusion of a finished hunt in format 1."""

from bisect_core.evidence.log import Log
from bisect_core.findings.answers import Outcome, WordedAnswer
from bisect_core.findings.plan import Conclusion, Findings, KernelTable, Probed, Searched, Timeline
from bisect_core.findings.remedies import next_limit
from bisect_core.findings.sequels import DownloadsLimited, FollowupsSkipped, Sequel
from bisect_core.findings.signs import WordedSign
from bisect_core.judging.tally import Judge
from bisect_core.judging.typical_runs import side_runs
from bisect_core.migration.old_remedies import missing_distribution, swapped_ends
from bisect_core.migration.old_searches import OldSearches, step_of
from bisect_core.migration.old_symptoms import old_symptom
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Stage
from bisect_core.model.request import HuntKind
from bisect_core.model.result import Result
from bisect_core.telling.answer import format_1_words

_FORMAT_1_DOWNLOAD_LIMIT = 5 * 10**9


def conclusion_of(log: Log, result: Result) -> Conclusion:
    probes = _probes(log, result)
    recipes = list(log.builds)
    old = OldSearches(log, result, {recipes[probed.build]: probed.summary for probed in probes})
    searches = [old.first()]
    first = told = searches[0]  # `told` is the search that holds the step of the answer

    is_of_packages = log.request.kind is HuntKind.ENVIRONMENTS or _blames_todays(log, result)
    if result.differences and (compared := _compared_environments(log, result, first)):
        searches += old.of_packages(compared, searched="" if is_of_packages else first.name)
        if is_of_packages and result.has_step:
            told = searches[-1]
    main_search = searches.index(told) if log.request.kind is HuntKind.ENVIRONMENTS else 0

    timeline = None
    if traced := old.timeline(told):
        timeline = Timeline(len(searches), traced[1])
        searches.append(traced[0])
    searches += old.of_nightlies(first)
    searches += old.of_commits()
    if log.request.kind is HuntKind.COMMITS and result.has_step:
        told = searches[-1]

    judge = None
    sides = None
    if chosen := _sides(log, result, told):
        recipes_of_sides, labels = chosen
        judge = _judge(log, result, recipes_of_sides)
        sides = side_runs(log, judge, recipes_of_sides, labels)
    findings = Findings(
        outcome=_outcome(log, result, judge, chosen),
        blame=result.blame,
        specifier=result.specifier,
        sequels=_left_undone(log, result),
        probes=probes,
        sides=sides,
        differences=result.differences,
        table=KernelTable(result.kernels),
        main_search=main_search,
        timeline=timeline,
    )
    return Conclusion(findings, tuple(searches))


def _probes(log: Log, result: Result) -> tuple[Probed, ...]:
    """The result lists the tested environments in the order of their builds."""
    tested = [
        place for place, build in enumerate(log.builds.values()) if build.error or log.every_run(build.recipe)
    ]
    return tuple(Probed(place, summary) for place, summary in zip(tested, result.probes, strict=False))


def _blames_todays(log: Log, result: Result) -> bool:
    """Only then does a hunt through releases cross packages without naming a release of its own."""
    return log.request.kind is HuntKind.RELEASES and bool(result.differences) and result.first_bad is None


def _compared_environments(log: Log, result: Result, first: Searched) -> tuple[Recipe, Recipe] | None:
    """Return the two environments whose packages were crossed."""
    if _blames_todays(log, result):
        tried = [recipe for recipe in log.builds if _has_run_for(log, recipe, Stage.TODAY)]
        dated = [recipe for recipe in tried if recipe.cutoff]
        todays = [recipe for recipe in tried if not recipe.cutoff]
        return (dated[-1], todays[-1]) if dated and todays else None
    chosen = _sides_of_the_step(log, first)
    return chosen[0] if chosen else None


def _sides(
    log: Log, result: Result, search: Searched
) -> tuple[tuple[Recipe, Recipe], tuple[str, str]] | None:
    """Return the recipes and the labels of the step's sides or, with no step, of the outermost that ran."""
    if result.has_step and (found := _sides_of_the_step(log, search)):
        return found
    places = range(len(search.listing.candidates))
    ran = [place for place in places if log.usual_runs(search.recipe(place))]
    if len(ran) < 2:
        return None
    candidates = search.listing.candidates
    return (search.recipe(ran[0]), search.recipe(ran[-1])), (
        candidates[ran[0]].label,
        candidates[ran[-1]].label,
    )


def _sides_of_the_step(log: Log, search: Searched) -> tuple[tuple[Recipe, Recipe], tuple[str, str]] | None:
    step = step_of(search)
    if step is None:
        return None
    good = _on_common_python(log, search.recipe(step.good))
    bad = _on_common_python(log, search.recipe(step.bad))
    candidates = search.listing.candidates
    return (good, bad), (candidates[step.good].label, candidates[step.bad].label)


def _on_common_python(log: Log, side: Recipe) -> Recipe:
    """Return the recipe in which a side was confirmed, where the interpreter changed at the step."""
    alike = [recipe for recipe in log.builds if recipe.label == side.label]
    confirmed = [recipe for recipe in alike if _has_run_for(log, recipe, Stage.COMMON_PYTHON)]
    return confirmed[-1] if confirmed else side


def _has_run_for(log: Log, recipe: Recipe, stage: Stage) -> bool:
    return any(run.purpose.stage is stage for run in log.every_run(recipe))


def _judge(log: Log, result: Result, sides: tuple[Recipe, Recipe]) -> Judge | None:
    good, bad = map(log.usual_runs, sides)
    if result.symptom is None or not (good and bad):
        return None
    symptom = old_symptom(result.symptom.key, log.request.criteria, good, bad)
    return Judge(log, symptom) if symptom else None


def _outcome(
    log: Log, result: Result, judge: Judge | None, sides: tuple[tuple[Recipe, Recipe], tuple[str, str]] | None
) -> Outcome:
    more_runs = None
    if format_1_words.reached_the_limit_on_runs(result):
        more_runs = next_limit(log.request.limits.max_runs, log.spent)
    answer = WordedAnswer(result, more_runs)
    if sides and not (result.has_step or more_runs):
        swapped = swapped_ends(log, result, judge, *sides)
        answer = WordedAnswer(result, swapped=swapped, missing=missing_distribution(log, sides[0]))
    return Outcome(
        answer=answer,
        symptom=judge.symptom.sign if judge else None,
        other_symptoms=tuple(map(WordedSign, result.other_symptoms)),
        metric=result.metric,
    )


def _left_undone(log: Log, result: Result) -> tuple[Sequel, ...]:
    request = log.request
    if request.followups.quick and result.first_bad and request.kind is not HuntKind.COMMITS:
        return (FollowupsSkipped(),)
    if format_1_words.reached_the_limit_on_downloads(result):
        return (DownloadsLimited(_FORMAT_1_DOWNLOAD_LIMIT),)
    return ()
