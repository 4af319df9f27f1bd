"""What to try next, where a hunt through releases has found nothing to search for."""

from msgspec import structs
from packaging.version import Version

from bisect_core.candidates.interpreter_lists import minor_of
from bisect_core.findings import remarks, stops
from bisect_core.findings.answers import EndsAlike, Outcome, Stopped
from bisect_core.findings.remarks import Remark
from bisect_core.findings.remedies import MOST_PACKAGES_OFFERED
from bisect_core.judging.same_failure import constant_failure
from bisect_core.model.environments import PYTHON, Noun
from bisect_core.model.failures import Failure
from bisect_core.model.lookups import ReleasesOf
from bisect_core.model.request import Criteria
from bisect_core.model.runs import Verdict
from bisect_core.stages.other_causes.other_packages import not_cleared, raised_in
from bisect_core.stages.state import Search


def found_no_step(outcome: Outcome) -> bool:
    """Return whether all the candidates that could be tested behave alike."""
    answer = outcome.answer
    if isinstance(answer, Stopped):
        return answer.cause is stops.DeadEnd.NO_GOOD_RELEASE or isinstance(answer.cause, stops.NoBetterNumber)
    return isinstance(answer, EndsAlike)


def failing_places(search: Search) -> dict[int, Failure]:
    """Return the candidates that fail in every run, from the oldest, and how each does."""
    found = {}
    for place in sorted(search.positions_of(search.log.builds)):
        failure = constant_failure(search.log.runs(search.recipe(place)))
        if failure and not failure.declines:
            found[place] = failure
    return found


def failure_of_the_newest(search: Search) -> Failure | None:
    """Return how the last candidate that ran fails, if it always does."""
    ran = [place for place in search.positions_of(search.log.builds) if search.log.runs(search.recipe(place))]
    return failing_places(search).get(max(ran, default=0))


def with_ways_on(search: Search, outcome: Outcome) -> Outcome:
    """Add remarks whose remedies lead on from a dead end, the most promising first."""
    answer = outcome.answer
    said: list[Remark] = []
    if found_no_step(outcome):
        said = _ways_on(search, outcome)
    elif isinstance(answer, Stopped) and _good_end_is_of_no_use(answer.cause) and _has_a_good_end(search):
        said = [remarks.MayLieOutside(search.name, is_older=True)]
    elif isinstance(answer, Stopped) and _bad_end_is_of_no_use(search, answer.cause):
        said = [remarks.MayLieOutside(search.name, is_older=False)]
    return structs.replace(outcome, remarks=(*outcome.remarks, *said))


def _ways_on(search: Search, outcome: Outcome) -> list[Remark]:
    failure = failure_of_the_newest(search)
    if any(isinstance(remark, remarks.NeedsModule | remarks.OwnModuleNotFound) for remark in outcome.remarks):
        return []

    said: list[Remark] = []
    others = [name for name in search.request.setup.imported if name != search.name]
    in_traceback = raised_in(failure, [search.name, *others])
    if in_traceback and in_traceback != search.name:
        said.append(remarks.RaisedElsewhere(in_traceback))
    if search.listing.noun is Noun.RELEASE and _has_releases_outside(search, only_older=bool(failure)):
        said.append(remarks.MayLieOutside(search.name, is_older=bool(failure)))
    target = search.request.target
    # A hunt that chose its package has been through the others, but for those that are left.
    unsearched = target.alternatives if target.is_guessed else others
    left = not_cleared(search.log, unsearched, all_fail=bool(failure))[:MOST_PACKAGES_OFFERED]
    if search.listing.noun is Noun.RELEASE and left and not in_traceback:
        said.append(remarks.NotSearched(tuple(left)))
    if _has_untried_pythons(search, older=bool(failure)):
        said.append(remarks.NotSearched((PYTHON,)))
    if failure:
        said.append(remarks.ScriptMayBeWrong(failure.place))
    elif isinstance(outcome.answer, EndsAlike) and search.request.criteria == Criteria():
        said.append(remarks.ScriptMayHideIt())
    return said


def _good_end_is_of_no_use(cause: stops.Cause) -> bool:
    if isinstance(cause, stops.EndUntestable):
        return cause.side is Verdict.GOOD
    return cause is stops.DeadEnd.NONE_JUDGED_GOOD


def _bad_end_is_of_no_use(search: Search, cause: stops.Cause) -> bool:
    is_untestable = isinstance(cause, stops.EndUntestable) and cause.side is Verdict.BAD
    is_chosen = search.listing.noun is Noun.RELEASE and search.request.target.bad is not None
    return is_untestable and is_chosen


def _has_a_good_end(search: Search) -> bool:
    is_forwards = not search.listing.seeks_fix
    return search.listing.noun is Noun.RELEASE and is_forwards and search.request.target.good is not None


def _has_releases_outside(search: Search, *, only_older: bool) -> bool:
    target = search.request.target
    if not (target.good or target.bad):
        return False
    releases = search.look_up(ReleasesOf(search.name)).listing.candidates
    versions = [Version(one.recipe.version) for one in releases if not one.yanked]
    finals = [version for version in versions if not version.is_prerelease]
    oldest, newest = sorted(Version(search.recipe(place).version) for place in (0, search.last))
    has_older = any(version < oldest for version in finals)
    has_newer = any(version > newest for version in finals)
    return has_older or (has_newer and not only_older)


def _has_untried_pythons(search: Search, *, older: bool) -> bool:
    """Return whether an older Python might be good or, for a script that passes, a newer one bad."""
    used = {minor_of(build.python_series) for build in search.log.builds.values() if build.python}
    if not used or search.listing.noun is not Noun.RELEASE:
        return False
    possible = [minor_of(one) for one in search.recipe(search.last).pythons]
    if older:
        return len(used) == 1 and min(possible) < min(used)
    return search.request.target.bad is None and max(possible) > max(used)
