"""Which function took the time that the bad side has lost?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from bisect_core.evidence.log import Run
from bisect_core.evidence.metrics import IN_BYTES
from bisect_core.evidence.number_templates import SECONDS_IN, parse_template
from bisect_core.followups.why.allowance import affords, seconds_per_run
from bisect_core.followups.why.profiles.growth import Calls, Growth, is_named_and_own
from bisect_core.followups.why.profiles.sampled_runs import (
    SPARE_SECONDS,
    conditions_for,
    profile_of,
    purpose_of,
    refusal_in,
)
from bisect_core.model.runs import Probe
from bisect_core.model.why.hotspots import Hotspot, Look, Profile, Profiled, Showing
from bisect_core.stages.needs import Pending
from bisect_core.stages.numbers.by_number import ByNumber
from bisect_core.stages.numbers.measuring import goes_first
from bisect_core.stages.story import Story

_FEWEST_PAIRS = 3
_MOST_PAIRS = 20
_MOST_PAIRS_UNASKED = 5
_MOST_SECONDS = 300  # for one look, after its first pairs
_LARGEST_SAMPLING_ERROR = 0.1  # of the growth; with more, a share may fall on the wrong side of its limit
_LEAST_SHOWN = 0.5  # of the change that the hunt measured
_LEAST_LONGER_RUN = 1.2  # of the whole run, where the number's name does not say that it is a time
_OVERHEAD = 3  # times the usual limit

_NAME_OF_A_TIME = re.compile(r"time|sec|elapsed|took|duration|latency|(?<![a-z])[mnu]?s\b", re.IGNORECASE)
_FILE_THAT_WAITS = re.compile(r"(?:threading|subprocess|selectors|queue)\.py|(?:multiprocessing|concurrent)/")


class _Found(NamedTuple):
    profiled: Profiled
    hotspot: Hotspot | None = None
    growth: Growth | None = None  # given where it is clear
    has_helpers: bool = False


def locate(story: Story) -> None:
    oracle = story.oracle
    slowdown = _slowdown_of(story, oracle) if isinstance(oracle, ByNumber) else None
    if slowdown is None or not affords(story, 2 * _MOST_PAIRS_UNASKED):
        return
    found = slowdown.look(Look.MAIN)
    if found is None:
        return
    for look in slowdown.further_looks(found):
        closer = slowdown.look(look)
        if closer and closer.hotspot and (look is Look.BUSY or _goes_deeper(closer.hotspot, found.hotspot)):
            found = closer
            break
    if found.growth and not found.hotspot:
        found = _without_the_package(found, found.growth)
    story.why = replace(story.why_so_far, hotspot=found.hotspot, profile=found.profiled)


def _goes_deeper(hotspot: Hotspot, earlier: Hotspot | None) -> bool:
    return earlier is None or earlier.function in hotspot.chain[:-1]


def _without_the_package(found: _Found, growth: Growth) -> _Found:
    """The time may have gone to an import, or to another library that the script calls."""
    hotspot = growth.hotspot(lambda function: function.is_own)
    spreads_in_the_package = growth.of(lambda calls: any(call.is_own for call in calls)) > growth.total / 2
    if not (hotspot or spreads_in_the_package):
        hotspot = growth.hotspot(lambda function: not function.bare_name.startswith("<"))
    if hotspot is None:
        return found
    return _Found(replace(found.profiled, shows=Showing.HOTSPOT), hotspot)


@dataclass(frozen=True)
class _Slowdown:
    story: Story
    oracle: ByNumber
    seconds: float | None  # by which the hunt's number grew, where its unit is known

    @property
    def _is_of_kernels(self) -> bool:
        return self.story.search.request.workload.kernel is not None

    @property
    def _is_printed(self) -> bool:
        return self.oracle.measurer.metric != "time"

    def further_looks(self, found: _Found) -> list[Look]:
        growth = found.growth
        if growth is None or not self.story.search.request.followups.why:
            return []
        looks = []
        waits = growth.of(_is_waiting) > growth.total / 2
        # Nothing says whether another thread's sample belongs to a timed call.
        if found.has_helpers and (waits or not found.hotspot) and not self._is_of_kernels:
            looks.append(Look.BUSY)
        if not waits and (not found.hotspot or self._may_go_on_natively(found.hotspot, growth)):
            looks.append(Look.NATIVE)
        return looks

    def _may_go_on_natively(self, hotspot: Hotspot, growth: Growth) -> bool:
        """Python's last frame may be no more than a wrapper, as many of numpy's are."""
        _, build = self.story.builds(purpose_of(self.story, Look.NATIVE))
        in_itself = growth.of(lambda calls: calls[-1].bare_name == hotspot.function)
        return build.has_compiled_wheel(self.story.culprit) and in_itself > growth.total / 2

    def look(self, look: Look) -> _Found | None:
        """Sample both sides in turns, until the growth is known well enough or the runs are used up."""
        story = self.story
        good, bad = story.sides
        purpose = purpose_of(story, look)
        pairs = story.search.log.pairs(bad, purpose)
        runs = [run for pair in pairs for run in pair]
        if not all(profile_of(story, run) for run in runs):
            return None
        if refusal := refusal_in(story, runs):
            return _Found(Profiled(Showing.REFUSED, refusal=refusal))

        if len(pairs) >= _FEWEST_PAIRS:
            found = story.search.shared.remember(("growth", *runs), lambda: self._compare(look, pairs))
            most = _MOST_PAIRS if story.search.request.followups.why else _MOST_PAIRS_UNASKED
            is_spent = len(pairs) >= most or sum(run.seconds for run in runs) > _MOST_SECONDS
            growth = found.growth
            if is_spent or (growth and growth.sampling_error <= _LARGEST_SAMPLING_ERROR * growth.total):
                return found
        limit = _OVERHEAD * story.search.time_limit() + SPARE_SECONDS
        # A kernel is sampled for a fixed time, however long its file takes to load.
        conditions = conditions_for(story, look, 1 if self._is_of_kernels else seconds_per_run(story))
        raise Pending(Probe(purpose, bad, limit, good, goes_first(len(pairs)), conditions))

    def _compare(self, look: Look, pairs: Sequence[tuple[Run, Run]]) -> _Found:
        usable = [pair for pair in pairs if all(map(self._is_usable, pair))]
        noise = _Found(Profiled(Showing.NOISE, len(pairs)))
        if len(usable) < _FEWEST_PAIRS or not self._number_has_moved(usable):
            return noise
        good, bad = ([self._profile(pair[side]) for pair in usable] for side in (0, 1))
        # A script that times itself seldom times its imports, which are noisy and change with each release.
        growth = Growth(good, bad, imports=not self._is_printed)
        if self._is_printed and self.seconds and not self._is_shown_by(growth):
            growth = Growth(good, bad)
            is_another_slowdown = growth.total > self.seconds / _LEAST_SHOWN**2
            if is_another_slowdown:
                return noise
        if not (self._is_shown_by(growth) and growth.is_clear()):
            return noise
        hotspot = growth.hotspot(is_named_and_own)
        shows = Showing.HOTSPOT if hotspot else Showing.SPREAD
        profiled = Profiled(shows, len(usable), growth.samples, look, self._is_of_kernels, growth.flames())
        return _Found(profiled, hotspot, growth, any(profile.has_helpers for profile in bad))

    def _profile(self, run: Run) -> Profile:
        return profile_of(self.story, run) or Profile()

    def _is_usable(self, run: Run) -> bool:
        """py-spy hides the script's exit status, but our hooks report its exception."""
        return not (self._profile(run).refusal or run.timed_out or run.load().raised)

    def _is_shown_by(self, growth: Growth) -> bool:
        return growth.total > _LEAST_SHOWN * (self.seconds or 0)

    def _number_has_moved(self, pairs: Sequence[tuple[Run, Run]]) -> bool:
        """A printed number has to move under py-spy as it did without."""
        if not self._is_printed:
            return True
        measurer = self.oracle.measurer
        if any(measurer.value(run) is None for pair in pairs for run in pair):
            return False
        moved = median(measurer.difference(*pair) for pair in pairs)
        return moved / self.oracle.change.value > _LEAST_SHOWN


def _slowdown_of(story: Story, oracle: ByNumber) -> _Slowdown | None:
    """Return None where the hunt's number is no time, or has moved for the better."""
    log = story.search.log
    metric = oracle.measurer.metric
    sides = [list(filter(oracle.measurer.has_number, log.usual_runs(side))) for side in story.sides]
    if metric in IN_BYTES or not all(sides):
        return None
    before, after = (median(log.value(run, metric) or 0 for run in runs) for runs in sides)
    if _NAME_OF_A_TIME.search(metric) and after > before:
        unit = _unit_of(metric)
        return _Slowdown(story, oracle, unit * (after - before) if unit else None)
    good_run, bad_run = (median(run.seconds for run in runs) for runs in sides)
    if metric != "time" and bad_run > _LEAST_LONGER_RUN * good_run:
        return _Slowdown(story, oracle, None)
    return None


def _unit_of(metric: str) -> float | None:
    if metric == "time":
        return 1
    template = parse_template(metric)
    return SECONDS_IN.get(template.unit if template else metric.rpartition("_")[2])


def _is_waiting(calls: Calls) -> bool:
    return _FILE_THAT_WAITS.match(calls[-1].file) is not None
