"""Where is the bad side stuck?"""

import math
from dataclasses import replace
from statistics import median

from bisect_core.followups.why.allowance import affords, seconds_per_run
from bisect_core.followups.why.profiles.growth import Growth, is_named_and_own
from bisect_core.followups.why.profiles.sampled_runs import (
    SPARE_SECONDS,
    conditions_for,
    profile_of,
    purpose_of,
    refusal_in,
)
from bisect_core.model.runs import Probe
from bisect_core.model.why.hotspots import Look, Profiled, Showing
from bisect_core.stages.needs import Pending
from bisect_core.stages.story import Story

_TRIES_TO_HANG = 5  # since it may hang only now and then
_SHORTEST_WAIT = 3  # seconds
_GOOD_RUNS_TO_WAIT = 6  # the later half of the samples counts, and by then a good run is long over


def locate(story: Story) -> None:
    log = story.search.log
    good, bad = story.sides
    usual = [run.seconds for run in log.usual_runs(good) if not run.timed_out]
    hangs = any(run.timed_out for run in log.usual_runs(bad))
    if not (usual and hangs) or story.why_so_far.profile:
        return
    duration = math.ceil(max(_SHORTEST_WAIT, _GOOD_RUNS_TO_WAIT * median(usual)))
    if not affords(story, duration / seconds_per_run(story)):
        return

    purpose = purpose_of(story, Look.MAIN)
    runs = log.runs(bad, purpose)
    profiles = [profile_of(story, run) for run in runs]
    if None in profiles:
        return
    stuck = next((profile for profile in profiles if profile and profile.was_ended), None)
    hotspot = None
    if stuck:
        growth = Growth([], [stuck])
        hotspot = growth.hotspot(is_named_and_own) or growth.hotspot(lambda _: True)
        shows = Showing.STUCK if hotspot else Showing.NO_HANG
        profiled = Profiled(shows, 1, growth.samples)
    elif refusal := refusal_in(story, runs):
        profiled = Profiled(Showing.REFUSED, refusal=refusal)
    elif len(runs) >= (_TRIES_TO_HANG if log.request.followups.why else 1):
        profiled = Profiled(Showing.NO_HANG, len(runs))
    else:
        conditions = conditions_for(story, Look.MAIN, duration, duration)
        raise Pending(Probe(purpose, bad, 2 * duration + SPARE_SECONDS, conditions=conditions))
    story.why = replace(story.why_so_far, hotspot=hotspot, profile=profiled)
