"""What to check, and what to say, when the ends show no symptom worth searching for."""

from dataclasses import replace
from statistics import median

from packaging.version import Version

from bisect_core.judging.contrast import Contrast
from bisect_core.judging.symptoms import Symptom
from bisect_core.judging.tokens import CUT
from bisect_core.model.environments import Noun, Recipe
from bisect_core.model.result import Result
from bisect_core.search.samples import rate_ruled_out
from bisect_core.search.spacing import spread
from bisect_core.stages import answers
from bisect_core.stages.ends import ENDS, compare
from bisect_core.stages.inquiry import Finished, Inquiry
from bisect_core.stages.story import Sides
from bisect_core.telling import wording

SAMPLES = 16
_NOTABLE_SLOWDOWN = 2
_TODAY = "today"
_LARGEST_SECOND_TRY = 100_000_000  # bytes; another interpreter means another download


class TodaysDependencies(Finished):
    """The bad end is bad only with today's dependencies, so one of those is to be found instead."""

    def __init__(self, sides: Sides, result: Result) -> None:
        super().__init__(result)
        self.sides = sides


def weighty(contrast: Contrast) -> Symptom | None:
    """The weightiest symptom, unless that is only on standard error, where good releases often warn."""
    return next((symptom for symptom in contrast.symptoms if symptom.description.key != "stderr"), None)


def try_todays_dependencies(inquiry: Inquiry, good: int | None, bad: int) -> Contrast | None:
    """The user has today's dependencies. If those tell the ends apart, the hunt goes on with them."""
    dated, users = inquiry.recipe(bad), inquiry.listing.users_python
    if dated.cutoff is None or inquiry.listing.noun is Noun.ENVIRONMENT:
        return None
    inquiry.progress.likely = []
    if contrast := _as_of_today(inquiry, good, bad):
        return contrast
    # An old interpreter holds the dependencies back, at the last ones that support it.
    used = inquiry.log.builds[dated].python_series
    is_small = (inquiry.candidates[bad].download_size or 0) <= _LARGEST_SECOND_TRY
    if is_small and used and users in dated.pythons and Version(used) < Version(users):
        return _as_of_today(inquiry, good, bad, users)
    return None


def _as_of_today(inquiry: Inquiry, good: int | None, bad: int, python: str = "") -> Contrast | None:
    def of_today(place: int) -> Recipe:
        return replace(inquiry.recipe(place), cutoff=None, held=()).on(python)

    dated, today = inquiry.recipe(bad), of_today(bad)
    inquiry.require(_TODAY, [today], 1)
    may_differ = python or answers.other_differences(inquiry, dated, today)
    if not (may_differ and (symptom := weighty(compare(inquiry, _TODAY, dated, today, persist=False)))):
        return None

    progress, label, on = inquiry.progress, inquiry.label(bad), f" on Python {python}" * bool(python)
    is_good = f"{label} is good with the dependencies of its day"
    if good is not None:
        contrast = compare(inquiry, f"{_TODAY}-ends{on}", of_today(good), today, persist=False)
        if weighty(contrast) and not contrast.baseline:
            progress.today, progress.python = True, python
            used = f" on Python {inquiry.log.builds[dated].python_series}" * bool(python)
            progress.notes.append(f"It takes today's dependencies{on}: {is_good}{used}.")
            return contrast
    if python:
        dated = dated.on(python)
        contrast = compare(inquiry, _TODAY + on, dated, today, persist=False)
        confirmed = None if contrast.baseline else weighty(contrast)
        if not (confirmed and answers.other_differences(inquiry, dated, today)):
            progress.notes.append(
                f"But{on}, with today's dependencies, {label} {symptom.description.summary}."
            )
            return None
        symptom = confirmed
    inquiry.judge_by(symptom)
    changed = answers.other_differences(inquiry, dated, today)
    raise TodaysDependencies(
        (dated, today),
        answers.inconclusive(
            inquiry,
            f"Today's dependencies are the difference, not {inquiry.name} itself.",
            f"{is_good}, but with today's{on} it {symptom.description.summary}.",
            f"These differ: {wording.join(changed, most=len(changed))}.",
        ),
    )


def sample_between(inquiry: Inquiry, good: int, newest: int) -> tuple[int, Contrast] | None:
    """The newest release is good, but the bug may have come and gone."""
    places = spread(good, newest, SAMPLES)
    for turn, place in enumerate(places):
        inquiry.progress.likely = places[turn + 1 : turn + 3]
        stage = f"sample {inquiry.label(place)}"
        contrast = compare(inquiry, stage, inquiry.recipe(good), inquiry.recipe(place), persist=False)
        if weighty(contrast):
            inquiry.progress.notes.append(f"The newest release, {inquiry.label(newest)}, is good again.")
            return place, contrast
    if places:
        between = newest - good - 1
        inquiry.progress.notes.append(f"None of {len(places)} releases tried, of {between} between, differs.")
    return None


def explain(inquiry: Inquiry, good: int, bad: int, contrast: Contrast) -> Result:
    """The answer for ends that cannot be told apart."""
    labels = f"{inquiry.label(good)} and {inquiry.label(bad)}"
    good_runs, bad_runs = (inquiry.log.runs(inquiry.recipe(end), ENDS) for end in (good, bad))
    if contrast.shared:
        return answers.no_difference(
            inquiry, good, bad, f"Each {contrast.shared}.", answers.cure(inquiry, contrast.baseline, bad)
        )
    if contrast.hint:
        return answers.inconclusive(
            inquiry,
            f"{labels} differ too seldom to search for it.",
            f"Now and then {inquiry.label(bad)} {contrast.hint}.",
            "Have the script repeat its work, or name the wrong output with --bad-if.",
        )
    if contrast.stdout.only_noise or contrast.stdout.moved_number is not None:
        name = (contrast.stdout.moved_number or "").strip(" :=")
        return answers.inconclusive(
            inquiry,
            f"The output of {labels} cannot be told apart from noise.",
            "It changes from run to run of one release.",
            f"Fix the script's seeds, or judge by --bad-if REGEX or --metric {name or 'NAME'}.",
        )

    if failures := [run.failure for run in bad_runs if run.failure]:
        at_good = sum(run.failure is not None for run in good_runs)
        did = (
            f"{inquiry.label(bad)} failed in {len(failures)} of {len(bad_runs)} runs and "
            f"{inquiry.label(good)} in {at_good} of {len(good_runs)} (it {failures[0].summary})."
        )
        return answers.no_difference(inquiry, good, bad, did)

    output = bad_runs[-1].load().stdout
    rate = rate_ruled_out(len(bad_runs), inquiry.request.limits.confidence)
    good_seconds, bad_seconds = (median(run.seconds for run in runs) for runs in (good_runs, bad_runs))
    return answers.no_difference(
        inquiry,
        good,
        bad,
        f"Both exit 0 and print {f'“{wording.shorten(output, 80)}”' if output.strip() else 'nothing'}.",
        f"{inquiry.label(bad)} passed {len(bad_runs)} runs, so a failure rate of {rate:.0%} is ruled out.",
        "What changes from run to run was ignored." if contrast.stdout.noisy else "",
        "The middle of the output was cut; --bad-if searches all of it." if CUT in output else "",
        f"It does take {bad_seconds / good_seconds:.0f} times as long: try --metric time."
        if bad_seconds > _NOTABLE_SLOWDOWN * good_seconds
        else "",
    )
