"""Puts a finding into words and fields."""

from dataclasses import replace

from packaging.version import Version

from bisect_core.candidates.distributions import distribution_of
from bisect_core.candidates.releases import commit_in
from bisect_core.candidates.specifiers import below
from bisect_core.evidence.failures import Failure
from bisect_core.model.environments import Noun, Recipe
from bisect_core.model.result import Blame, Result, Status
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Gap
from bisect_core.stages.inquiry import Inquiry
from bisect_core.stages.probe_summaries import probe_summaries
from bisect_core.stages.story import Oracle, Sides, Story
from bisect_core.telling import wording

_GPU_NOTES = {
    "gpu-busy": "Another process was using the GPU during some timed runs.",
    "gpu-throttled": "The GPU was throttled during some timed runs.",
}


def step(inquiry: Inquiry, gap: Gap, oracle: Oracle, *evidence: str) -> Result:
    """The answer for a step that is known as closely as it can be."""
    name, seeks_fix = inquiry.name, inquiry.listing.seeks_fix
    good, bad = inquiry.label(gap.good), inquiry.label(gap.bad)
    sides = inquiry.progress.sides = inquiry.progress.sides or (
        inquiry.recipe(gap.good),
        inquiry.recipe(gap.bad),
    )
    others = other_differences(inquiry, *(sides[::-1] if seeks_fix else sides))
    noun = inquiry.listing.noun
    also = (
        f"Other packages differ between the two, and may be the cause: {wording.join(others, len(others))}."
    )
    if noun is Noun.COMMIT and (unproven := unimported(inquiry, sides)):
        return inconclusive(
            inquiry, f"The step from {good} to {bad} cannot be put down to a commit.", unproven
        )
    if (
        others
        and inquiry.log.imported is False
        and inquiry.request.workload.script
        and inquiry.request.criteria.metric != "size"
    ):
        return inconclusive(inquiry, f"The step from {good} to {bad} cannot be put down to {name}.", also)

    overruled = [inquiry.label(place) for place in (gap.good, gap.bad) if place in inquiry.marks]
    said = [
        *([f"That rests on your verdict on {wording.join(overruled)}."] if overruled else evidence),
        *(
            f"{inquiry.label(end)} is yanked."
            for end in (gap.good, gap.bad)
            if inquiry.candidates[end].yanked
        ),
        *(note for side in sides if side in inquiry.log.builds for note in inquiry.log.builds[side].notes),
    ]
    result = _at(inquiry, gap, said)
    if result.first_bad and noun is Noun.RELEASE:
        blame = None if others else Blame(name, result.last_good, result.first_bad)
        first_bad = Version(result.first_bad)
        specifier = None if commit_in(first_bad) else below(first_bad, Version(inquiry.exact(gap.good)))
        result = replace(result, specifier=specifier, blame=blame)
    story = inquiry.shared.story = Story(inquiry, gap, oracle, result, {"others": also if others else ""})
    return story.told()


def unimported(inquiry: Inquiry, sides: Sides) -> str:
    """A commit is blamed only if the script is seen to use its build."""
    runs = [run for side in sides for run in inquiry.log.every_run(side)]
    is_unused = runs and inquiry.request.workload.script and all(run.imported is False for run in runs)
    return "The script does not import what the commit builds." if is_unused else ""


def _at(inquiry: Inquiry, gap: Gap, said: list[str]) -> Result:
    name, noun, seeks_fix = inquiry.name, inquiry.listing.noun, inquiry.listing.seeks_fix
    good, bad = inquiry.exact(gap.good), inquiry.exact(gap.bad)
    which = f"{noun} with the fix" if seeks_fix else f"bad {noun}"
    suspects = _suspects(inquiry, range(gap.good + 1, gap.bad + 1))
    labels = _suspects(inquiry, range(gap.good + 1, gap.bad + 1), short=True)
    if len(suspects) > 1:
        headline = f"The first {which} of {name} is {wording.join(labels, last='or')}."
        result = _result(inquiry, Status.RANGE, headline, why_untestable(inquiry, gap), *said)
        result = replace(result, last_bad=bad) if seeks_fix else replace(result, last_good=good)
    else:
        result = _result(inquiry, Status.FOUND, f"{name} {labels[0]} is the first {which}.", *said)
        if seeks_fix:
            result = replace(result, last_bad=bad, first_fixed=good)
        else:
            result = replace(result, last_good=good, first_bad=bad)
    return replace(result, suspects=suspects, confidence=gap.chance)


def doubtful(inquiry: Inquiry, gap: Gap, why: str) -> Result:
    headline = f"Something changes between {inquiry.label(gap.good)} and {inquiry.label(gap.bad)}, but what?"
    return inconclusive(inquiry, headline, why)


def no_difference(inquiry: Inquiry, good: int, bad: int, *said: str) -> Result:
    headline = f"{inquiry.name} {inquiry.label(good)} and {inquiry.label(bad)} behave alike."
    if inquiry.listing.noun is Noun.ENVIRONMENT:
        headline = "The two environments behave alike."
    if inquiry.log.slots - {""}:
        said = (*said, f"They ran on {wording.join(sorted(inquiry.log.slots))}.")
    inquiry.progress.belief = inquiry.progress.symptom = None
    given = (inquiry.request.target.good and good > 0) or (
        inquiry.request.target.bad and bad < len(inquiry.candidates) - 1
    )
    # The step may be just where a stand-in had to be taken.
    return _result(inquiry, Status.INCONCLUSIVE if given else Status.NO_DIFFERENCE, headline, *said)


def inconclusive(inquiry: Inquiry, headline: str, *said: str) -> Result:
    return _unfinished(inquiry, Status.INCONCLUSIVE, headline, *said)


def out_of_runs(inquiry: Inquiry) -> Result:
    belief, runs = inquiry.progress.belief, inquiry.request.limits.max_runs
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


def measured(inquiry: Inquiry, headline: str, *said: str) -> Result:
    return _result(inquiry, Status.MEASURED, headline, *said)


def interrupted(inquiry: Inquiry) -> Result:
    return _unfinished(inquiry, Status.INTERRUPTED, "The hunt is not finished.")


def cure(inquiry: Inquiry, failure: Failure | None, place: int) -> str:
    """What to try about a failure that has nothing to do with the release."""
    build = inquiry.log.builds.get(inquiry.recipe(place))
    if failure is None or build is None:
        return ""
    if failure.missing and distribution_of(failure.missing) != inquiry.name:
        return f"The script needs {failure.missing}: add --with {distribution_of(failure.missing)}."
    if failure.name == "SyntaxError" or failure.lacks_feature:
        return f"It ran on Python {build.python_series}; if the script needs another, give --python."
    return ""


def other_differences(inquiry: Inquiry, first: Recipe, second: Recipe) -> list[str]:
    """The packages, besides the one searched, in which two environments differ."""
    builds = [inquiry.log.builds.get(recipe) for recipe in (first, second)]
    if not all(build and not build.error for build in builds):
        return []
    old, new = ({package.name: package.version for package in build.others} for build in builds if build)
    return [
        f"{name} {old.get(name, '(absent)')} → {new.get(name, '(absent)')}"
        for name in sorted((old.keys() | new.keys()) - {inquiry.name})
        if old.get(name) != new.get(name)
    ]


def _unfinished(inquiry: Inquiry, status: Status, headline: str, *said: str) -> Result:
    belief = inquiry.progress.belief
    suspects = _suspects(inquiry, belief.suspects(inquiry.request.limits.confidence)) if belief else ()
    return replace(_result(inquiry, status, headline, *said), suspects=suspects)


def _suspects(inquiry: Inquiry, first_bad: range | list[int], *, short: bool = False) -> tuple[str, ...]:
    """In a search for a fix the list runs backwards, and the suspect is the good side of each step."""
    places = [place - 1 for place in reversed(first_bad)] if inquiry.listing.seeks_fix else first_bad
    is_hash = short and inquiry.listing.noun is Noun.COMMIT
    return tuple(map(inquiry.label if is_hash else inquiry.exact, places))


def _span(inquiry: Inquiry, gap: Gap) -> str:
    suspects = _suspects(inquiry, range(gap.good + 1, gap.bad + 1), short=True)
    return suspects[0] if len(suspects) == 1 else f"{suspects[0]} to {suspects[-1]}"


def why_untestable(inquiry: Inquiry, gap: Gap) -> str:
    place, tally = gap.good + 1, inquiry.progress.tally
    skipped = [inquiry.label(skip) for skip in range(place, gap.bad)]
    marked = inquiry.marks.get(place) is Verdict.SKIP
    reason = tally(place).reason if tally and not marked else inquiry.obstacle(place)
    which = f"{skipped[0]}: " * (len(skipped) > 1)
    return f"{wording.join(skipped)} cannot be tested ({which}{reason})."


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
    notes += [sentence for note, sentence in _GPU_NOTES.items() if note in log.notes]
    if log.passed_over:
        notes.append(f"The copy of {inquiry.name} in {log.passed_over} was not used.")
    if log.imported is False and status is not Status.INTERRUPTED:
        notes.append(f"No run imported {inquiry.name} from its environment.")
    sentences = dict.fromkeys(filter(None, [headline, *notes, *log.listing.notes]))
    return Result(
        status=status,
        message=" ".join(sentences),
        headline=headline,
        symptom=progress.symptom,
        other_symptoms=progress.other_symptoms,
        metric=progress.metric,
        probes=probe_summaries(inquiry),
        differences=inquiry.shared.differences,
        kernels=inquiry.shared.kernels,
    )
