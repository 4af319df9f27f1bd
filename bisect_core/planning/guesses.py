"""Where the user named no package and the script has several, the hunt moves on until it has the right one.

The traceback decides if it can. Otherwise the likeliest package's releases serve as a calendar, since all
the others are installed as of the same days, and the package to blame is found between two of those days.
"""

from dataclasses import replace
from typing import NoReturn

from bisect_core.findings.plan import Redirect, RedirectReason
from bisect_core.model.failures import Failure
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import Script
from bisect_core.stages.needs import Pending
from bisect_core.stages.other_causes.other_packages import not_cleared, raised_in
from bisect_core.stages.other_causes.ways_on import failure_of_the_newest
from bisect_core.stages.state import Search
from bisect_core.stages.story import Story


def follow_the_traceback(search: Search) -> None:
    target = search.request.target
    if not target.alternatives:
        return
    recipe = search.recipe(search.last)
    if target.bad is None:
        # The package may have had its last release years ago, while the user has today's of the others.
        recipe = replace(recipe, cutoff=None)
    search.require(Purpose(Stage.TRACEBACK), [recipe], 1)
    failure = next((run.failure for run in search.log.runs(recipe)), None)
    name = raised_in(failure, [search.name, *target.alternatives])
    if name and name != search.name:
        _go_on_with(search, name, RedirectReason.TRACEBACK, [search.name, *target.alternatives])


def try_the_next(search: Search) -> None:
    """The releases are all alike. Go on with a package that this has not cleared, if there is one."""
    target = search.request.target
    failure = failure_of_the_newest(search)
    if failure and _is_a_typo(failure, search.request.workload.script):
        return
    left = list(target.alternatives)
    if not (target.good or target.bad):
        left = not_cleared(search.log, left, all_fail=bool(failure))
    if left:
        _go_on_with(search, left[0], RedirectReason.ALIKE, left)


def follow_the_blame(story: Story) -> None:
    """Go on with the package that was blamed, if it is another of the script's own."""
    blame = story.blame
    alternatives = story.search.request.target.alternatives
    if blame and blame.package in alternatives and blame.last_good and blame.first_bad:
        raise Pending(Redirect(blame.package, RedirectReason.BLAME, blame.last_good, blame.first_bad))


def _is_a_typo(failure: Failure, script: Script | None) -> bool:
    """A name that the script lacks is no package's doing, unless one was to bring it with `import *`."""
    lacks_a_name = failure.name == "NameError" and not failure.in_library
    return lacks_a_name and script is not None and "import *" not in script.text


def _go_on_with(search: Search, name: str, reason: RedirectReason, among: list[str]) -> NoReturn:
    target = search.request.target
    others = tuple(other for other in among if other != name)
    raise Pending(Redirect(name, reason, target.good, target.bad, others))
