"""Which line allocates more?

Each side runs twice under tracemalloc: once to learn how high its peak is, and once to look at that peak.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bisect_core.followups.why.allowance import affords
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions
from bisect_core.model.why.allocating_lines import Allocation, HeldMemory, TracedPeak, UntracedGrowth
from bisect_core.stages.needs import together
from bisect_core.stages.numbers.by_number import ByNumber
from bisect_core.stages.story import Story

_Function = tuple[str, str]  # its file and its name

_FINDING_PEAKS = Purpose.of(Stage.WHY, "peaks")
_LOOKING_AT_PEAKS = Purpose.of(Stage.WHY, "allocations")
_COST_OF_TRACING = 40  # in plain runs
_SMALLEST_MEMORY_GROWTH = 50_000  # bytes; tracing itself moves a peak by some thousands
_AGREEMENT = 3  # the traced growth must be within this factor of the measured one
# A snapshot is taken this far below a peak, as a share of the growth. The first is a fallback.
_SLACKS = (0.25, 0.02)
_MOST_PEAKS = 20
_SMALL_PEAK = 0.1  # as a share of the growth


def find_allocation(story: Story) -> None:
    oracle = story.oracle
    if not (isinstance(oracle, ByNumber) and oracle.measurer.metric == "memory"):
        return
    if not (affords(story, _COST_OF_TRACING) and oracle.measurer.can_measure(story.sides)):
        return
    good, bad = story.sides
    measured = oracle.measurer.typical(bad) - oracle.measurer.typical(good)
    if measured < _SMALLEST_MEMORY_GROWTH:
        return

    tracer = _Tracer(story)
    peaks = tracer.trace(_FINDING_PEAKS, {good: [], bad: []})
    if peaks is None:
        return
    good_peak = sum(peak.size for peak in peaks[good])
    traced = sum(peak.size for peak in peaks[bad]) - good_peak
    if traced < measured / _AGREEMENT:
        untraced = UntracedGrowth(round(measured), max(traced, 0))
        story.why = replace(story.why_so_far, untraced_growth=untraced)
        return
    if traced > measured * _AGREEMENT:
        return  # pages that are never touched are traced, and take no memory

    levels = {side: _levels(peaks[side], traced) for side in story.sides}
    if peaks := tracer.trace(_LOOKING_AT_PEAKS, levels):
        before, after = ([site for peak in peaks[side] for site in peak.sites] for side in story.sides)
        # A small peak may be all the interpreter's own, and have no lines.
        if before or good_peak < _SMALL_PEAK * traced:
            story.why = replace(story.why_so_far, allocation=line_that_grew(before, after, measured))


class _Tracer:
    def __init__(self, story: Story) -> None:
        self._story = story
        self._log = story.search.log
        timings = [timing for run in self._log.runs(story.sides[1]) for timing in run.timings]
        if not timings:
            self._scope = "processes"
        elif any(timing.seconds for timing in timings):
            self._scope = "calls"
        else:
            self._scope = "children"  # each of asv's peakmem_* has a process of its own

    def trace(
        self, purpose: Purpose, levels: dict[Recipe, list[int]]
    ) -> dict[Recipe, Sequence[TracedPeak]] | None:
        """Return each side's peaks, if both have some."""
        together(partial(self._require, purpose, side, levels[side]) for side in levels)
        peaks = {side: self._peaks(purpose, side) for side in levels}
        return peaks if all(peaks.values()) else None

    def _require(self, purpose: Purpose, side: Recipe, levels: list[int]) -> None:
        orders = {"scope": self._scope, "levels": levels, "module": self._story.culprit.replace("-", "_")}
        variables = (("FIRSTBAD_ALLOCATIONS", json.dumps(orders)),)
        self._story.search.require(purpose, [side], 1, Conditions(variables=variables, watcher="allocations"))

    def _peaks(self, purpose: Purpose, side: Recipe) -> Sequence[TracedPeak]:
        (run, *_) = self._log.runs(side, purpose)
        if run.failure:
            return ()
        peaks = sorted(run.load().peaks, key=lambda peak: peak.size, reverse=True)
        # The kernels' peaks are added up. Of a script's processes, the largest stands for all.
        return peaks[:1] if self._scope == "processes" else peaks


def _levels(peaks: Sequence[TracedPeak], growth: int) -> list[int]:
    """Return the sizes at which to take a snapshot. A peak that is nothing beside the growth needs none."""
    levels = {
        round(peak.size - slack * growth / len(peaks)) for peak in peaks[:_MOST_PEAKS] for slack in _SLACKS
    }
    return sorted(level for level in levels if level > 0)


def line_that_grew(
    good: Sequence[HeldMemory], bad: Sequence[HeldMemory], measured: float
) -> Allocation | None:
    """Compare by function, since lines move between versions."""
    if not bad:
        return None
    good = _in_their_new_files(good, bad)
    before = _by_function(good)
    after = _by_function(bad)
    function = max(after, key=lambda one: after[one] - before[one])
    # What other functions no longer hold may have moved into this one, or the two peaks may come at
    # different moments. So only the rest is put down to it.
    growth = after[function] - before[function] - (before - after).total()
    if growth < measured / _AGREEMENT:
        return None

    site = _line_within(function, good, bad)
    return Allocation(
        file=site.file,
        line=site.line,
        function=site.function,
        code=site.code,
        script_place=site.script_place,
        good_bytes=before[function],
        bad_bytes=after[function],
        share=round(min(growth / measured, 1), 2),
    )


def _by_function(sites: Sequence[HeldMemory]) -> Counter[_Function]:
    sizes = Counter[_Function]()
    for site in sites:
        sizes[site.file, site.function] += site.size
    return sizes


def _in_their_new_files(good: Sequence[HeldMemory], bad: Sequence[HeldMemory]) -> list[HeldMemory]:
    """A function may move to another file, as from numpy/core to numpy/_core."""
    before = _by_function(good)
    after = _by_function(bad)
    new_files = {name: file for file, name in after if name and (file, name) not in before}
    return [
        site
        if (site.file, site.function) in after
        else replace(site, file=new_files.get(site.function, site.file))
        for site in good
    ]


def _line_within(function: _Function, good: Sequence[HeldMemory], bad: Sequence[HeldMemory]) -> HeldMemory:
    """Return the function's line that has grown most. A library's is known by its text."""
    growth = Counter[str | int]()
    for sign, sites in ((-1, good), (1, bad)):
        for site in sites:
            if (site.file, site.function) == function:
                growth[site.code or site.line] += sign * site.size
    lines = [site for site in bad if (site.file, site.function) == function]
    held_before = {(site.file, site.code, site.script_place): site.size for site in good}

    def rank(site: HeldMemory) -> tuple[int, int]:
        # Several lines of the script may lead to one of the library's.
        own_growth = site.size - held_before.get((site.file, site.code, site.script_place), 0)
        return growth[site.code or site.line], own_growth

    return max(lines, key=rank)
