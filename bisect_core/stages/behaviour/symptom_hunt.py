"""The hunt for a change in what the script does: a failure, or other output."""

from bisect_core.evidence.gists import gist
from bisect_core.findings import remarks, stops
from bisect_core.findings.remarks import Rate, Remark
from bisect_core.findings.signs import Fails
from bisect_core.judging.comparing import Comparison
from bisect_core.judging.same_failure import is_same
from bisect_core.judging.symptoms import Crash, Symptom
from bisect_core.judging.tally import Judge
from bisect_core.search.belief import Gap
from bisect_core.stages import outcomes, qualify_workers
from bisect_core.stages.behaviour import ends_alike, lookback
from bisect_core.stages.behaviour.by_symptom import BySymptom, Runs, find_step
from bisect_core.stages.behaviour.todays_dependencies import try_todays_dependencies
from bisect_core.stages.ends import AT_THE_ENDS, compare, usable_end
from bisect_core.stages.state import UNKNOWN_LIMIT, Search
from bisect_core.stages.story import Story


def hunt(search: Search) -> Story:
    good, bad = _look_back(search) if search.request.target.good is None else _given_ends(search)
    good, bad, comparison = _learn_symptoms(search, good, bad)
    symptoms = _chosen(search, comparison)
    if not symptoms:
        ends_alike.explain(search, good, bad, comparison)

    for symptom in symptoms:
        judge = search.judge_by(symptom)
        others = [other for other in [*comparison.symptoms, *comparison.parts] if other is not symptom]
        search.other_signs = tuple(other.sign for other in others)
        oracle = BySymptom(search, judge, (search.recipe(good), search.recipe(bad)))
        qualify_workers.qualify(search, oracle, oracle.sides)
        if gap := find_step(Runs(search, judge), good, bad):
            oracle.sides = search.sides(gap)
            return outcomes.step(search, gap, oracle, *_evidence(search, judge, gap, bad))
    rates = _rates(search, judge, good, bad)
    outcomes.ends_alike(search, good, bad, remarks.BothShowSometimes(judge.symptom.sign, rates))


def _look_back(search: Search) -> tuple[int, int]:
    bad = usable_end(search, lookback.LOOKING_BACK, search.last, 0)
    symptom = lookback.symptom_of_bad_end(search, bad)
    seen = lookback.look_for_good(search, symptom, 0, bad)
    good = lookback.good_among(seen)
    if good is None:
        lookback.never_good(search, symptom, seen)
    return good, bad


def _given_ends(search: Search) -> tuple[int, int]:
    search.likely = [search.last, search.last // 2]
    good = usable_end(search, AT_THE_ENDS, 0, search.last)
    bad = usable_end(search, AT_THE_ENDS, search.last, good)
    good_end_hangs = all(run.timed_out for run in search.log.runs(search.recipe(good)))
    if good_end_hangs and search.request.limits.timeout is None:
        bad_end_finished = search.log.slowest_pass is not None
        swapped = outcomes.swapped_ends(search, good, bad) if bad_end_finished else None
        outcomes.stop(search, stops.GoodEndHangs(search.label(good), UNKNOWN_LIMIT, swapped))
    return good, bad


def _learn_symptoms(search: Search, good: int, bad: int) -> tuple[int, int, Comparison]:
    """Return how the ends differ. Where another release makes a better end, that one is returned."""
    search.likely = [(good + bad) // 2]
    comparison = compare(search, AT_THE_ENDS, search.recipe(good), search.recipe(bad))
    if comparison.swapped:
        search.judge_by(comparison.swapped)
        cause = stops.EndsSwapped(
            good=search.label(good),
            bad=search.label(bad),
            sign=comparison.swapped.sign,
            cure=outcomes.cure(search, comparison.baseline, good),
            swapped=outcomes.swapped_ends(search, good, bad),
        )
        outcomes.stop(search, cause)

    first = next(iter(comparison.symptoms), None)
    if isinstance(first, Crash) and (better := _better_good_end(search, first, good, bad)) is not None:
        return better, bad, Comparison([Crash(first.failure)])
    if comparison.weighty or comparison.shared or search.request.criteria.symptom:
        return good, bad, comparison
    if today := try_todays_dependencies(search, good, bad):
        return good, bad, today
    if search.request.target.bad is None and (sampled := ends_alike.sample_between(search, good, bad)):
        return good, *sampled
    return good, bad, comparison


def _better_good_end(search: Search, crash: Crash, good: int, bad: int) -> int | None:
    """Where the good end fails too, in its own way, return a release that passes."""
    if crash.baseline is None:
        return None
    symptom = Crash(crash.failure)
    seen = lookback.look_for_good(search, symptom, good, bad)
    better = lookback.good_among(seen)
    if better is not None:
        search.remarks.append(remarks.EndNotGood(search.label(good), crash.baseline))
    elif crash.baseline.lacks_feature:
        if cure := outcomes.cure(search, crash.baseline, good):
            search.remarks.append(cure)
        lookback.never_good(search, symptom, seen)
    return better


def _chosen(search: Search, comparison: Comparison) -> list[Symptom]:
    """Return the symptoms to search for, in turn: the one that the user has named, or else all."""
    key = search.request.criteria.symptom
    if key is None or not comparison.symptoms:
        return comparison.symptoms
    offered = {symptom.sign.key: symptom for symptom in [*comparison.symptoms, *comparison.parts]}
    if key not in offered:
        search.other_signs = tuple(symptom.sign for symptom in offered.values())
        outcomes.stop(search, stops.SymptomAbsent(key))
    return [offered[key]]


def _rates(search: Search, judge: Judge, good: int, bad: int) -> tuple[Rate, Rate]:
    old = judge.tally(search.recipe(good))
    new = judge.tally(search.recipe(bad))
    return Rate(old.bad, old.judged), Rate(new.bad, new.judged)


def _evidence(search: Search, judge: Judge, gap: Gap, bad_end: int) -> list[Remark]:
    sign = judge.symptom.sign
    is_reworded = False
    if isinstance(sign, Fails):
        # The step is told in the words of its own failure, which may not be those of the bad end's.
        learned = sign.failure
        failures = (run.failure for run in search.log.runs(search.recipe(gap.bad)))
        if own := next((failure for failure in failures if is_same(learned, failure)), None):
            sign = Fails(own, sign.baseline)
            is_reworded = gist(own.message) != gist(learned.message)

    old, new = _rates(search, judge, gap.good, gap.bad)
    is_flaky = old.times > 0 or new.times < new.runs
    said: list[Remark] = [
        remarks.Shown(search.label(gap.good), search.label(gap.bad), sign, (old, new) if is_flaky else None)
    ]
    if is_reworded:
        said.append(remarks.Reworded(search.label(bad_end)))
    return said
