"""Which further steps apply to a hunt. The window offers those that do, and a command refuses the others."""

from bisect_core.findings.signs import DoesNotInstall
from bisect_core.model.environments import PYTHON
from bisect_core.model.errors import Problem
from bisect_core.model.request import HuntKind
from bisect_core.model.result import Result, Status
from bisect_core.telling.problems import hunt_problems
from bisect_core.telling.why import why_problems
from bisect_core.viewing.view import View


def has_issue(view: View) -> bool:
    """Tell whether there is an answer to report. A provisional one will do."""
    if view.result is None or view.question:
        return False
    return view.result.provisional or not view.is_paused


def grid_refusal(view: View) -> Problem | None:
    """Return why the two sides cannot be run under other conditions, or None if they can."""
    result = _result_of(view)
    if not result.has_step:
        return hunt_problems.no_step(result.id)
    if view.request.criteria.by_hand:
        return hunt_problems.judged_by_hand(result.id)
    if isinstance(view.sign, DoesNotInstall):
        return hunt_problems.never_ran(result.id)
    return None


def shrink_refusal(view: View) -> Problem | None:
    """Return why the script cannot be shrunk, or None if it can. That too takes runs of both sides."""
    if refusal := grid_refusal(view):
        return refusal
    if view.request.workload.script is None:
        return hunt_problems.no_script_to_shrink(_result_of(view).id)
    return None


def why_refusal(view: View) -> Problem | None:
    """Return why the step cannot be explained, or None if it can."""
    if view.is_benchmark:
        return why_problems.is_a_comparison(_result_of(view).id)
    return grid_refusal(view)


def has_more_to_explain(view: View) -> bool:
    return why_refusal(view) is None and (not view.request.followups.why or could_not_profile(view))


def could_not_profile(view: View) -> bool:
    return view.profile is not None and view.profile.refusal is not None


def repository_refusal(view: View) -> Problem | None:
    """Return why the hunt cannot be given a repository, or None if it can, even before it has an answer."""
    if view.request.kind not in (HuntKind.RELEASES, HuntKind.ENVIRONMENTS):
        return hunt_problems.not_of_releases()
    return None


def has_commit_to_find(view: View) -> bool:
    """Tell whether the answer so far leads on to a commit of the package to blame."""
    result = _result_of(view)
    if repository_refusal(view) or result.status is not Status.FOUND:
        return False
    return view.culprit != PYTHON and result.commit is None


def has_commit_to_guess(view: View) -> bool:
    """It is the rest of an explanation, so it is offered once that has been asked for."""
    is_open = view.request.followups.why and not (view.request.commits.repo or view.guesses)
    return is_open and has_commit_to_find(view) and why_refusal(view) is None


def _result_of(view: View) -> Result:
    assert view.result, "only a hunt at rest has further steps"
    return view.result
