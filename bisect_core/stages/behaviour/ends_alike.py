"""What to check, and what to conclude, when the ends show no symptom that is worth a search."""

from statistics import median
from typing import NoReturn

from bisect_core.findings import remarks, stops
from bisect_core.findings.remarks import Caveat, Rate, Remark
from bisect_core.judging.comparing import Comparison
from bisect_core.judging.tokens import CUT
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.search.samples import rate_ruled_out
from bisect_core.search.spacing import MOST_SAMPLED, spread
from bisect_core.stages import outcomes, users_release
from bisect_core.stages.ends import AT_THE_ENDS, compare, comparer_of
from bisect_core.stages.state import Search

_NOTABLE_SLOWDOWN = 2
_QUOTED_OUTPUT = 200  # characters


def try_users_release(search: Search, good: int, users: int, newest: int) -> Comparison | None:
    """The newest release is good. Return how the one that the user has installed differs, if it does."""
    purpose = users_release.purpose_of(search, users)
    comparison = compare(search, purpose, search.recipe(good), search.recipe(users))
    has_moved = comparison.moved and comparison.moved.is_clear
    if not (comparison.weighty or has_moved):
        return None
    users_release.take_for_bad_end(search, users, newest)
    return comparison


def sample_between(search: Search, good: int, newest: int) -> tuple[int, Comparison] | None:
    """The newest release is good, but the bug may have come and gone. Return a release that has it."""
    places = spread(good, newest, MOST_SAMPLED)
    search.likely = []
    for turn, place in enumerate(places):
        search.guesses = places[turn + 1 : turn + 3]
        purpose = Purpose(Stage.SAMPLE, search.label(place))
        comparison = compare(search, purpose, search.recipe(good), search.recipe(place), persist=False)
        if comparison.weighty:
            search.remarks.append(remarks.NewestIsGood(search.label(newest)))
            return place, comparison
    if places:
        search.remarks.append(remarks.NoneBetweenDiffers(tried=len(places), between=newest - good - 1))
    return None


def explain(search: Search, good: int, bad: int, comparison: Comparison) -> NoReturn:
    """End the hunt, saying why the ends cannot be told apart."""
    labels = search.label(good), search.label(bad)
    compared = scope(search, good, bad)
    if comparison.shared:
        cure = outcomes.cure(search, comparison.baseline, bad)
        outcomes.ends_alike(search, good, bad, remarks.BothShow(comparison.shared), cure, compared)
    if comparison.hint:
        outcomes.stop(search, stops.TooSeldom(*labels, comparison.hint.edit))
    if comparison.moved or comparison.stdout.is_all_noise:
        outcomes.stop(search, stops.OnlyNoise(*labels, comparison.moved.metric if comparison.moved else None))
    outcomes.ends_alike(search, good, bad, *_what_both_do(search, good, bad, comparison), compared)


def scope(search: Search, good: int, bad: int) -> Remark | None:
    """Return what was compared at the ends, and what was not."""
    ends = search.recipe(good), search.recipe(bad)
    good_runs, bad_runs = (search.log.runs(end, AT_THE_ENDS) for end in ends)
    if not (good_runs and bad_runs):
        return None
    return comparer_of(search, AT_THE_ENDS, *ends).scope(good_runs, bad_runs)


def _what_both_do(search: Search, good: int, bad: int, comparison: Comparison) -> list[Remark]:
    good_runs = search.log.runs(search.recipe(good), AT_THE_ENDS)
    bad_runs = search.log.runs(search.recipe(bad), AT_THE_ENDS)
    if failures := [run.failure for run in bad_runs if run.failure]:
        at_good = Rate(sum(run.failure is not None for run in good_runs), len(good_runs))
        at_bad = Rate(len(failures), len(bad_runs))
        return [
            remarks.BothFailSometimes(search.label(good), search.label(bad), (at_good, at_bad), failures[0])
        ]

    output = bad_runs[-1].load().stdout
    passes = remarks.BothPass(
        bad=search.label(bad),
        output=" ".join(output.split())[:_QUOTED_OUTPUT],
        runs=len(bad_runs),
        rate_ruled_out=rate_ruled_out(len(bad_runs), search.request.limits.confidence),
        output_varies=comparison.stdout.is_noisy,
    )
    said: list[Remark] = [passes]
    if comparison.stdout.is_noisy:
        said.append(Caveat.NOISE_IGNORED)
    if CUT in output:
        said.append(Caveat.OUTPUT_CUT)
    good_seconds = median(run.seconds for run in good_runs)
    bad_seconds = median(run.seconds for run in bad_runs)
    if bad_seconds > _NOTABLE_SLOWDOWN * good_seconds:
        said.append(remarks.TakesLonger(bad_seconds / good_seconds))
    return said
