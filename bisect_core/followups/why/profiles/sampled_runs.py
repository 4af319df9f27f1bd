"""What the stages for a slowdown and for a hang share: asking for runs under py-spy, and reading them."""

from collections.abc import Sequence
from dataclasses import replace

from bisect_core.evidence.log import Run
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions
from bisect_core.model.why.hotspots import Hindrance, Look, Profile, Refusal, Sampling
from bisect_core.stages.story import Story

SPARE_SECONDS = 30  # on top of a limit, for py-spy to begin and to write its file
_SAMPLES_OF_A_RUN = 2000
_SLOWEST_RATE = 10
_FASTEST_RATE = 250
_FASTEST_NATIVE_RATE = 50  # each such sample stops the script for far longer
_TRIES_OF_PY_SPY = 3  # on a busy machine, it may give up on an interpreter that is still starting


def purpose_of(story: Story, look: Look) -> Purpose:
    return Purpose.of(Stage.WHY, "profile", look, story.search.request.followups.profile_attempt)


def conditions_for(story: Story, look: Look, seconds: float, duration: int | None = None) -> Conditions:
    """Return the conditions of a run that takes about this many seconds."""
    fastest = _FASTEST_NATIVE_RATE if look is Look.NATIVE else _FASTEST_RATE
    rate = min(max(round(_SAMPLES_OF_A_RUN / max(seconds, 1)), _SLOWEST_RATE), fastest)
    return Conditions(sampling=Sampling(look, story.culprit, rate, duration))


def profile_of(story: Story, run: Run) -> Profile | None:
    return story.search.shared.remember(("profile", run), lambda: run.load().profile)


def refusal_in(story: Story, runs: Sequence[Run]) -> Refusal | None:
    """Return why py-spy cannot run, once more runs would not help."""
    refusals = [
        replace(profile.refusal, machine=run.slot)
        for run in runs
        if (profile := profile_of(story, run)) and profile.refusal
    ]
    if not refusals:
        return None
    is_certain = refusals[-1].hindrance in (Hindrance.NOT_INSTALLED, Hindrance.NEEDS_ROOT)
    # Half of the runs fail where it cannot read one side's Python.
    keeps_failing = len(refusals) >= max(_TRIES_OF_PY_SPY, len(runs) / 2)
    return refusals[-1] if is_certain or keeps_failing else None
