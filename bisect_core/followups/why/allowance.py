"""How much an explanation may cost when the user has not asked for one."""

from statistics import median

from bisect_core.model.purposes import Stage
from bisect_core.stages.story import Story

_CHEAP_SECONDS = 60  # for each part
_MOST_RUNS_UNASKED = 60  # for all of them


def affords(story: Story, runs: float) -> bool:
    """Return whether a part may begin, if it takes about as long as this many runs of the slower side."""
    return story.search.request.followups.why or runs * seconds_per_run(story) <= _CHEAP_SECONDS


def seconds_per_run(story: Story) -> float:
    log = story.search.log
    sides = [log.usual_runs(side) or log.script_runs(side) for side in story.sides]
    return max((median(run.seconds for run in runs) for runs in sides if runs), default=0)


def is_used_up(story: Story) -> bool:
    """Return whether the parts that still need runs are to be left out, without a word."""
    log = story.search.log
    if log.request.followups.why:
        return False
    runs = [run for side in story.sides for run in log.every_run(side) if run.purpose.stage is Stage.WHY]
    # What is left of a low limit is kept for the commits.
    return len(runs) >= _MOST_RUNS_UNASKED or log.spent + _MOST_RUNS_UNASKED > log.request.limits.max_runs
