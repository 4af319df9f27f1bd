"""The parts of an explanation, in their order."""

from contextlib import suppress

from bisect_core.findings.signs import DoesNotInstall
from bisect_core.followups.why import (
    bundled_libraries,
    likely_commits,
    memory_growth,
    slow_operators,
    switch_trials,
)
from bisect_core.followups.why.allowance import is_used_up
from bisect_core.followups.why.profiles import hangs, lost_time
from bisect_core.followups.why.values import first_difference
from bisect_core.stages.needs import Finished, Pending
from bisect_core.stages.story import Story

_PARTS = (
    lost_time.locate,
    hangs.locate,
    slow_operators.compare_operators,
    memory_growth.find_allocation,
    first_difference.find_divergence,
    bundled_libraries.compare,
    likely_commits.guess,
    switch_trials.try_switches,
)


def explain(story: Story) -> None:
    """Unless the user has asked why, only the parts that are cheap run."""
    request = story.search.request
    is_wanted = request.followups.why or not request.followups.quick
    if not _has_two_sides_that_run(story):
        return
    if is_wanted:
        story.why = story.why_so_far
    # The likely commits speed up a search of commits, so a quick hunt has them too.
    for part in _PARTS if is_wanted else [likely_commits.guess]:
        try:
            with suppress(Finished):
                part(story)
        except Pending:
            if not is_used_up(story):
                raise


def _has_two_sides_that_run(story: Story) -> bool:
    search = story.search
    if search.request.criteria.by_hand or search.is_overruled(story.gap):
        return False
    return not isinstance(story.context.symptom, DoesNotInstall)
