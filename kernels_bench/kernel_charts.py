"""The charts of a benchmark. Blue is faster and vermilion slower, which colour-blind eyes tell apart.

Each chart draws on a figure, and returns the spots that the window makes tooltips of. Names come from
the user's file, so they are drawn with `parse_math=False`: a dollar sign would otherwise start a formula.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from bisect_core.model.result import Kernel, KernelResult, common_baseline
from bisect_core.search.samples import estimate
from bisect_core.telling import amounts, tables, wording
from bisect_core.telling.notes import chart_notes
from kernels_bench.charts import Look, dress

# The colours are Okabe and Ito's.
_FASTER_BLUE = "#0072b2"
_SLOWER_VERMILION = "#d55e00"
_SERIES_COLOURS = (_FASTER_BLUE, _SLOWER_VERMILION, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999999")
_SERIES_MARKERS = "osD^vPX"
_SERIES_LINES = ("-", "--", ":")
_CHANGE_STYLES = {"slower": (_SLOWER_VERMILION, "^"), "faster": (_FASTER_BLUE, "v")}
_CELL_SIGNS = {"slower": "▲ ", "faster": "▼ ", "unsure": "? "}

_LONGEST_TITLE = 64
_MOST_PANELS = 12
_MOST_WIDE_PANELS = 4
_VERSIONS_IN_NARROW_PANEL = 8

# These are in points.
_TALLEST_CELL = 44
_ROOM_FOR_INTERVAL = 150
_ROOM_FOR_STEP = 110
_ROOM_FOR_RATIO = 60
_LETTER_WIDTH = 6


@dataclass(frozen=True)
class Spot:
    """A place in a chart that has something to say when it is pointed at."""

    axes: Axes
    x: float
    y: float
    kernel: Kernel
    result: KernelResult

    @property
    def text(self) -> str:
        result = self.result
        verdict = tables.in_its_terms(result, tables.verdict(result))
        facts = [tables.ratio(result), verdict, tables.rate(result), *tables.notes(result)]
        if result.step and result.step.ratio and result.step.against != result.against:
            facts.append(chart_notes.step_from(result.step.against, tables.step(result)))
        if result.figure:
            facts.insert(0, tables.figure(result))
        details = " · ".join(fact for fact in facts if fact)
        return f"{chart_notes.kernel_in(self.kernel.key, result.candidate)}\n{details}"


@dataclass
class Choice:
    """What the user has chosen to see."""

    kernel: str | None = None  # None for as many as fit
    versions: tuple[int, int] = (0, -1)  # the two whose distributions are compared
    look: Look = field(default_factory=Look)


def heat_map(figure: Figure, kernels: Sequence[Kernel], choice: Choice) -> list[Spot]:
    """Draw a row for each kernel and a column for each version, with the ratio in each cell."""
    look = choice.look
    axes = figure.add_subplot()
    labels = [result.candidate for result in kernels[0].results]
    strengths = _strengths(kernels)
    shades = LinearSegmentedColormap.from_list("change", [_FASTER_BLUE, look.grid, _SLOWER_VERMILION])
    edges = (np.arange(len(labels) + 1) - 0.5, np.arange(len(kernels) + 1) - 0.5)
    axes.pcolormesh(*edges, strengths, cmap=shades, vmin=-1, vmax=1, edgecolors=look.paper, linewidth=1.5)

    figure_width, figure_height = _size_in_points(figure)
    titles = [_title(kernel.key, kernel) for kernel in kernels]
    titles_width = min(max(map(len, titles)) * _LETTER_WIDTH, 0.7 * figure_width)
    cell_width = (figure_width - max(titles_width, 0.2 * figure_width)) / len(labels)
    cell_height = 0.85 * figure_height / len(kernels)
    size = min(10, cell_height * 0.75, cell_width / 4.2)
    spots = []
    for row, kernel in enumerate(kernels):
        for column, result in enumerate(kernel.results):
            text = _cell_text(result, cell_width)
            is_dark = abs(strengths[row, column]) > 0.7
            ink = "#ffffff" if is_dark else look.ink
            axes.text(column, row, text, ha="center", va="center", size=size, color=ink, parse_math=False)
            spots.append(Spot(axes, column, row, kernel, result))

    axes.set_yticks(range(len(kernels)), titles, parse_math=False)
    _label_versions(axes, labels, cell_width)
    # A few kernels leave room below them, where they would otherwise be stretched.
    rows = max(len(kernels), len(kernels) * cell_height / _TALLEST_CELL)
    axes.set_ylim(rows - 0.5, -0.5)
    axes.xaxis.tick_top()
    dress(axes, look, grid=False)
    axes.tick_params(axis="y", labelsize=min(9, cell_height * 0.8))
    has_peaks = any(kernel.metric == "memory" for kernel in kernels)
    legend = chart_notes.ratio_legend(common_baseline(kernels), has_peaks=has_peaks)
    figure.supxlabel(legend, color=look.ink, size=9, parse_math=False)
    return spots


def _strengths(kernels: Sequence[Kernel]) -> Any:
    """Shade each cell from -1 (fastest) to 1 (slowest). Only a change that is proven gets a colour."""
    changes = np.zeros((len(kernels), len(kernels[0].results)))
    for row, kernel in enumerate(kernels):
        for column, result in enumerate(kernel.results):
            if result.verdict in _CHANGE_STYLES:
                changes[row, column] = math.log2(result.ratio or 1)
    largest = max(np.abs(changes).max(), 1)
    # Even the smallest change is coloured enough to be seen.
    return np.sign(changes) * (0.3 + 0.7 * np.abs(changes) / largest)


def _cell_text(result: KernelResult, width: float) -> str:
    if result.verdict in ("failed", "skipped"):
        return result.verdict
    if not result.figure:
        return "…"

    sign = _CELL_SIGNS.get(result.verdict, "")
    if result.verdict == "baseline" or not result.ratio:
        text = tables.figure(result)
    elif result.is_slower and result.verdict != "slower" and result.step:
        # The baseline hides this slowdown, so it would be the one cell that matters and has no mark.
        text = (
            f"{result.ratio:.2f}× · step ▲{result.step.ratio:.1f}×" if width >= _ROOM_FOR_STEP else "step ▲"
        )
    elif result.within and width >= _ROOM_FOR_RATIO:
        text = tables.verdict(result)
    elif width >= _ROOM_FOR_INTERVAL:
        text = sign + tables.ratio(result)
    elif width >= _ROOM_FOR_RATIO:
        text = f"{sign}{result.ratio:.2f}×"
    else:
        text = f"{sign.strip()}{result.ratio:.1f}"
    if result.warnings:
        text += " !"
    return text


def by_version(figure: Figure, kernels: Sequence[Kernel], choice: Choice) -> list[Spot]:
    """Draw a panel for each kernel, with its time in each version."""
    chosen = _chosen(kernels, choice)
    panels = _panels(figure, [_title(kernel.key, kernel) for kernel in chosen], choice.look)
    figure_width, _ = _size_in_points(figure)
    spots = []
    for axes, kernel in zip(panels, chosen, strict=True):
        _show_units(axes, kernel)
        spots += _draw_versions(axes, kernel, choice.look)
        labels = [result.candidate for result in kernel.results]
        _label_versions(axes, labels, axes.get_position().width * figure_width / len(labels))
    return spots


def _draw_versions(axes: Axes, kernel: Kernel, look: Look) -> list[Spot]:
    spots = []
    for place, result in enumerate(kernel.results):
        if result.figure:
            spots.append(Spot(axes, place, result.figure, kernel, result))
    places = [spot.x for spot in spots]
    times = [spot.y for spot in spots]
    axes.plot(places, times, color=look.ink, linewidth=1, alpha=0.4)
    for spot in spots:
        colour, marker = _CHANGE_STYLES.get(spot.result.verdict, (look.ink, "o"))
        axes.vlines(spot.x, *_interval(spot.result), color=colour, linewidth=1.5)
        axes.plot(spot.x, spot.y, marker=marker, color=colour, markersize=6)
    axes.set_xlim(-0.5, len(kernel.results) - 0.5)
    axes.set_ylim(0, 1.25 * max(times) if times else 1)
    return spots


def _interval(result: KernelResult) -> tuple[float, float]:
    """Return the 99% interval of a time. With too few samples for one, it is a point."""
    if len(result.samples) < 3:
        figure = result.figure or 0
        return figure, figure
    spread = estimate([math.log(sample) for sample in result.samples], 0.99)
    return math.exp(spread.low), math.exp(spread.high)


def by_size(figure: Figure, kernels: Sequence[Kernel], choice: Choice) -> list[Spot]:
    """Draw a panel for each kernel that sweeps sizes, with a line for each version."""
    sweeps = _chosen_sweeps(kernels, choice)
    if not sweeps:
        figure.text(0.5, 0.5, chart_notes.NO_SWEEPS, ha="center", color=choice.look.ink)
        return []
    panels = _panels(figure, [_title(sweep[0].name, *sweep) for sweep in sweeps], choice.look)
    spots = []
    for axes, sweep in zip(panels, sweeps, strict=True):
        spots += _draw_sweep(axes, sweep)
    lines, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(
        lines, labels, loc="outside right upper", frameon=False, labelcolor=choice.look.ink, fontsize=8
    )
    return spots


def _chosen_sweeps(kernels: Sequence[Kernel], choice: Choice) -> list[list[Kernel]]:
    """Group the sizes of each kernel, and keep the chosen kernel's or else as many as fit."""
    by_name: dict[str, list[Kernel]] = {}
    for kernel in kernels:
        by_name.setdefault(kernel.name, []).append(kernel)
    sweeps = [sweep for sweep in by_name.values() if sweep[0].size is not None]
    for sweep in sweeps:
        if any(kernel.key == choice.kernel for kernel in sweep):
            return [sweep]
    return sweeps[:_MOST_PANELS]


def _draw_sweep(axes: Axes, sweep: Sequence[Kernel]) -> list[Spot]:
    spots = []
    for version, first in enumerate(sweep[0].results):
        times = []
        for place, kernel in enumerate(sweep):
            result = kernel.results[version]
            times.append(result.figure or math.nan)  # NaN leaves a gap in the line
            if result.figure:
                spots.append(Spot(axes, place, result.figure, kernel, result))
        # When the colours run out, they come round again with another kind of line.
        lap, series = divmod(version, len(_SERIES_COLOURS))
        axes.plot(
            range(len(sweep)),
            times,
            label=first.candidate,
            color=_SERIES_COLOURS[series],
            marker=_SERIES_MARKERS[series],
            linestyle=_SERIES_LINES[lap % len(_SERIES_LINES)],
        )
    axes.set_xticks(range(len(sweep)), [str(kernel.size) for kernel in sweep], parse_math=False)
    if spots:
        axes.set_yscale("log")
        _show_units(axes, sweep[0])
    return spots


def distributions(figure: Figure, kernels: Sequence[Kernel], choice: Choice) -> list[Spot]:
    """Draw a panel for each kernel, with the time of every process in two versions."""
    chosen = _chosen(kernels, choice)
    panels = _panels(figure, [_title(kernel.key, kernel) for kernel in chosen], choice.look)
    spots = []
    for axes, kernel in zip(panels, chosen, strict=True):
        _show_units(axes, kernel)
        results = [kernel.results[version] for version in choice.versions]
        for place, result in enumerate(results):
            if result.figure and result.samples:
                _draw_samples(axes, place, result.samples)
                axes.hlines(result.figure, place - 0.3, place + 0.3, color=choice.look.ink, linewidth=1.5)
                spots.append(Spot(axes, place, result.figure, kernel, result))
        axes.set_xticks((0, 1), [result.candidate for result in results], parse_math=False)
        axes.set_xlim(-0.6, 1.6)
    figure.supxlabel(chart_notes.DOTS_ARE_PROCESSES, color=choice.look.ink, size=9)
    return spots


def _draw_samples(axes: Axes, place: int, samples: Sequence[float]) -> None:
    spread = place + np.linspace(-0.2, 0.2, len(samples))
    colour = _SERIES_COLOURS[place]
    marker = _SERIES_MARKERS[place]
    axes.scatter(spread, samples, s=14, color=colour, marker=marker, alpha=0.7, linewidths=0)


CHARTS: dict[str, Callable[[Figure, Sequence[Kernel], Choice], list[Spot]]] = {
    "ratios": heat_map,
    "versions": by_version,
    "sizes": by_size,
    "distributions": distributions,
}


def _chosen(kernels: Sequence[Kernel], choice: Choice) -> list[Kernel]:
    """Return the kernel that the user chose, or else as many as fit of those that moved most."""
    named = [kernel for kernel in kernels if kernel.key == choice.kernel]
    if named:
        return named
    are_narrow = len(kernels[0].results) <= _VERSIONS_IN_NARROW_PANEL
    most = _MOST_PANELS if are_narrow else _MOST_WIDE_PANELS
    fitting = sorted(kernels, key=_movement)[-most:]
    return [kernel for kernel in kernels if kernel in fitting]


def _title(name: str, *kernels: Kernel) -> str:
    if len(name) > _LONGEST_TITLE:
        # The last of its parameters is what tells a kernel from its neighbours.
        name = f"{name[: _LONGEST_TITLE // 2]}…{name[-_LONGEST_TITLE // 2 :]}"
    is_warm = any(result.is_warm for kernel in kernels for result in kernel.results)
    return chart_notes.timed_as(name, is_warm=is_warm)


def _movement(kernel: Kernel) -> float:
    compared = [*kernel.results, *(result.step for result in kernel.results)]
    return max(abs(math.log(one.ratio or 1)) for one in compared if one)


def _panels(figure: Figure, titles: Sequence[str], look: Look) -> list[Axes]:
    """Lay out a panel for each title: a few in one row, and more in a square."""
    count = len(titles)
    columns = count if count < 4 else math.ceil(math.sqrt(count))
    panels = []
    for place, title in enumerate(titles, 1):
        axes = figure.add_subplot(math.ceil(count / columns), columns, place)
        axes.set_title(title, color=look.ink, size=10, loc="left", parse_math=False)
        dress(axes, look)
        panels.append(axes)
    return panels


def _size_in_points(figure: Figure) -> tuple[float, float]:
    """Return the width and the height. Pixels are asked for, as a part of a figure has no inches."""
    return figure.bbox.width * 72 / figure.dpi, figure.bbox.height * 72 / figure.dpi


def _show_units(axes: Axes, kernel: Kernel) -> None:
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: amounts.show(kernel.metric, value)))
    axes.yaxis.set_minor_formatter(NullFormatter())


def _label_versions(axes: Axes, labels: Sequence[str], width: float) -> None:
    """Label the columns, upright where `width` points are too few for the longest."""
    longest = max(len(label) for label in labels)
    is_tight = longest * _LETTER_WIDTH > width
    shortened = [wording.shorten(label, 24) for label in labels]
    axes.set_xticks(range(len(labels)), shortened, rotation=90 if is_tight else 0, parse_math=False)
