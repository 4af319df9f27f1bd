"""Puts a finding into words and fields."""

from dataclasses import replace

from bisect_core import wording
from bisect_core.belief import Gap
from bisect_core.distributions import distribution_of
from bisect_core.judging.failures import Failure
from bisect_core.model import Recipe, Verdict
from bisect_core.result import Blame, Result, Status
from bisect_core.stages.inquiry import Inquiry
from bisect_core.stages.standings import probe_summaries


def step(inquiry: Inquiry, gap: Gap, *evidence: str) -> Result:
    """The answer for a step that is known as closely as it can be."""
    name, seeks_fix = inquiry.request.name, inquiry.log.listing.seeks_fix
    good, bad = inquiry.label(gap.good), inquiry.label(gap.bad)
    sides = inquiry.progress.sides = inquiry.progress.sides or (
        inquiry.recipe(gap.good),
        inquiry.recipe(gap.bad),
    )
    others = other_differences(inquiry, *(sides[::-1] if seeks_fix else sides))
    also = (
        f"Other packages differ between the two, and may be the cause: {wording.join(others, len(others))}."
    )
    if (
        others
        and inquiry.log.imported is False
        and inquiry.request.script
        and inquiry.request.metric != "size"
    ):
        return inconclusive(inquiry, f"The step from {good} to {bad} cannot be put down to {name}.", also)

    overruled = [inquiry.label(place) for place in (gap.good, gap.bad) if place in inquiry.log.marks]
    said = [
        *([f"That rests on your verdict on {wording.join(overruled)}."] if overruled else evidence),
        *(
            f"{inquiry.label(end)} is yanked."
            for end in (gap.good, gap.bad)
            if inquiry.candidates[end].yanked
        ),
        also if others else "",
        *(note for side in sides if side in inquiry.log.builds for note in inquiry.log.builds[side].notes),
    ]
    suspects = _suspects(inquiry, range(gap.good + 1, gap.bad + 1))
    if len(suspects) > 1:
        which = "release with the fix" if seeks_fix else "bad release"
        headline = f"The first {which} of {name} is {wording.join(suspects, last='or')}."
        result = _result(inquiry, Status.RANGE, headline, _why_untestable(inquiry, gap), *said)
        result = replace(result, suspects=suspects, confidence=gap.chance)
        return replace(result, last_bad=bad) if seeks_fix else replace(result, last_good=good)
    if seeks_fix:
        result = _result(inquiry, Status.FOUND, f"{name} {good} is the first release with the fix.", *said)
        return replace(result, last_bad=bad, first_fixed=good, suspects=suspects, confidence=gap.chance)
    return replace(
        _result(inquiry, Status.FOUND, f"{name} {bad} is the first bad release.", *said),
        last_good=good,
        first_bad=bad,
        suspects=suspects,
        confidence=gap.chance,
        specifier="<" + bad.partition("+")[0],
        blame=None if others else Blame(name, good, bad),
    )


def doubtful(inquiry: Inquiry, gap: Gap, why: str) -> Result:
    headline = f"Something changes between {inquiry.label(gap.good)} and {inquiry.label(gap.bad)}, but what?"
    return inconclusive(inquiry, headline, why)


def no_difference(inquiry: Inquiry, good: int, bad: int, *said: str) -> Result:
    headline = f"{inquiry.request.name} {inquiry.label(good)} and {inquiry.label(bad)} behave alike."
    inquiry.progress.belief = inquiry.progress.symptom = None
    given = (inquiry.request.good and good > 0) or (inquiry.request.bad and bad < len(inquiry.candidates) - 1)
    # The step may be just where a stand-in had to be taken.
    return _result(inquiry, Status.INCONCLUSIVE if given else Status.NO_DIFFERENCE, headline, *said)


def inconclusive(inquiry: Inquiry, headline: str, *said: str) -> Result:
    return _unfinished(inquiry, Status.INCONCLUSIVE, headline, *said)


def out_of_runs(inquiry: Inquiry) -> Result:
    belief, runs = inquiry.progress.belief, inquiry.request.max_runs
    leading = sorted(belief.gaps, key=lambda gap: -gap.chance)[:3] if belief else []
    named = [
        f"{_span(inquiry, gap)} ({wording.percent(gap.chance)})" for gap in leading if gap.chance >= 0.01
    ]
    return inconclusive(
        inquiry,
        f"No sure answer after {wording.count(runs, 'run')}.",
        f"The leading suspects are {wording.join(named)}." if named else "",
        f"Resume with --max-runs {max(2 * runs, 100)} to go on.",
    )


def interrupted(inquiry: Inquiry) -> Result:
    return _unfinished(inquiry, Status.INTERRUPTED, "The hunt is not finished.")


def cure(inquiry: Inquiry, failure: Failure | None, place: int) -> str:
    """What to try about a failure that has nothing to do with the release."""
    build = inquiry.log.builds.get(inquiry.recipe(place))
    if failure is None or build is None:
        return ""
    if failure.missing and distribution_of(failure.missing) != inquiry.request.name:
        return f"The script needs {failure.missing}: add --with {distribution_of(failure.missing)}."
    if failure.name == "SyntaxError" or failure.lacks_feature:
        return f"It ran on Python {build.python_series}; if the script needs another, give --python."
    return ""


def other_differences(inquiry: Inquiry, first: Recipe, second: Recipe) -> list[str]:
    """The packages, besides the one searched, in which two environments differ."""
    builds = [inquiry.log.builds.get(recipe) for recipe in (first, second)]
    if not all(build and not build.error for build in builds):
        return []
    old, new = ({package.name: package.version for package in build.packages} for build in builds if build)
    return [
        f"{name} {old.get(name, '(absent)')} → {new.get(name, '(absent)')}"
        for name in sorted((old.keys() | new.keys()) - {inquiry.request.name})
        if old.get(name) != new.get(name)
    ]


def _unfinished(inquiry: Inquiry, status: Status, headline: str, *said: str) -> Result:
    belief = inquiry.progress.belief
    suspects = _suspects(inquiry, belief.suspects(inquiry.request.confidence)) if belief else ()
    return replace(_result(inquiry, status, headline, *said), suspects=suspects)


def _suspects(inquiry: Inquiry, first_bad: range | list[int]) -> tuple[str, ...]:
    """In a search for a fix the list runs backwards, and the suspect is the good side of each step."""
    if inquiry.log.listing.seeks_fix:
        return tuple(inquiry.label(place - 1) for place in reversed(first_bad))
    return tuple(map(inquiry.label, first_bad))


def _span(inquiry: Inquiry, gap: Gap) -> str:
    suspects = _suspects(inquiry, range(gap.good + 1, gap.bad + 1))
    return suspects[0] if len(suspects) == 1 else f"{suspects[0]} to {suspects[-1]}"


def _why_untestable(inquiry: Inquiry, gap: Gap) -> str:
    place, tally = gap.good + 1, inquiry.progress.tally
    skipped = [inquiry.label(skip) for skip in range(place, gap.bad)]
    marked = inquiry.log.marks.get(place) is Verdict.SKIP
    reason = tally(place).reason if tally and not marked else inquiry.obstacle(place)
    return f"{wording.join(skipped)} cannot be tested ({skipped[0]}: {reason})."


def _result(inquiry: Inquiry, status: Status, headline: str, *said: str) -> Result:
    log, progress = inquiry.log, inquiry.progress
    notes = [*said, *progress.notes]
    # Single lines are worth a mention only where the whole stream gave no answer.
    keys = [
        other.key for other in progress.other_symptoms if status is not Status.FOUND or ":" not in other.key
    ]
    if keys:
        notes.append(
            f"The ends also differ elsewhere: search that with --symptom {wording.join(keys, last='or')}."
        )
    if log.passed_over:
        notes.append(f"The copy of {log.request.name} in {log.passed_over} was not used.")
    if log.imported is False and status is not Status.INTERRUPTED:
        notes.append(f"No run imported {log.request.name} from its environment.")
    sentences = dict.fromkeys(filter(None, [headline, *notes, *log.listing.notes]))
    return Result(
        status=status,
        message=" ".join(sentences),
        headline=headline,
        symptom=progress.symptom,
        other_symptoms=progress.other_symptoms,
        metric=progress.metric,
        probes=probe_summaries(inquiry),
    )
