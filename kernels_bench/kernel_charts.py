"""The charts of a benchmark. Blue is faster and vermilion slower, which colour-blind eyes tell apart."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from bisect_core.model.result import Kernel, KernelResult
from bisect_core.search.samples import estimate
from bisect_core.telling import tables, wording
from kernels_bench.charts import Look, dress

T = TypeVar("T")

_SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999999")  # Okabe and Ito's
_MARKERS = "osD^vPX"
_VERDICTS = {"slower": (_SERIES[1], "^"), "faster": (_SERIES[0], "v")}
_SIGNS = {"slower": "▲ ", "faster": "▼ ", "unsure": "? "}
_MOST_PANELS = 12
_TALLEST_CELL = 44  # points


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
        facts = [
            result.seconds and wording.seconds(result.seconds),
            tables.ratio(result),
            result.verdict,
            tables.rate(result),
        ]
        return f"{self.kernel.key} in {result.candidate}\n" + " · ".join(
            map(str, filter(None, [*facts, *result.notes, result.reason]))
        )


@dataclass
class Choice:
    kernel: str | None = None  # None for as many as fit
    versions: tuple[int, int] = (0, -1)
    look: Look = field(default_factory=Look)


def heat_map(figure: Figure, kernels: Sequence[Kernel], choice: Choice) -> list[Spot]:
    look, axes = choice.look, figure.add_subplot()
    labels = [result.candidate for result in kernels[0].results]
    # Only what is shown gets a colour.
    changes = [
        [math.log2(one.ratio or 1) * (one.verdict in _VERDICTS) for one in kernel.results]
        for kernel in kernels
    ]
    reach = max(np.abs(changes).max(), 1)
    shades = LinearSegmentedColormap.from_list("change", [_SERIES[0], look.grid, _SERIES[1]])
    strength = np.sign(changes) * (0.3 + 0.7 * np.abs(changes) / reach)
    edges = (np.arange(len(labels) + 1) - 0.5, np.arange(len(kernels) + 1) - 0.5)
    axes.pcolormesh(*edges, strength, cmap=shades, vmin=-1, vmax=1, edgecolors=look.paper, linewidth=1.5)
    width, height = 0.8 * _points(figure)[0] / len(labels), 0.85 * _points(figure)[1] / len(kernels)
    size, spots = min(10, height * 0.75, width / 4.2), []
    for row, kernel in enumerate(kernels):
        for column, result in enumerate(kernel.results):
            text = _cell_text(result, width)
            ink = "#ffffff" if abs(strength[row, column]) > 0.7 else look.ink
            axes.text(column, row, text, ha="center", va="center", size=size, color=ink, parse_math=False)
            spots.append(Spot(axes, column, row, kernel, result))
    axes.set_yticks(range(len(kernels)), [kernel.key for kernel in kernels], parse_math=False)
    _label_versions(axes, labels, width)
    axes.set_ylim(max(len(kernels), len(kernels) * height / _TALLEST_CELL) - 0.5, -0.5)
    axes.xaxis.tick_top()
    dress(axes, look, grid=False)
    axes.tick_params(axis="y", labelsize=min(9, height * 0.8))
    axes.set_xlabel(
        f"Time over that of {labels[0]}.   ▲ slower   ▼ faster   ? unsure   ! see its notes",
        color=look.ink,
        size=9,
        parse_math=False,
    )
    return spots


def by_version(figure: Figure, kernels: Sequence[Kernel], choice: Choice) -> list[Spot]:
    spots = []
    for axes, kernel in _panels(figure, _chosen(kernels, choice), choice.look, lambda kernel: kernel.key):
        timed = [(place, result) for place, result in enumerate(kernel.results) if result.seconds]
        axes.plot(
            [place for place, _ in timed],
            [one.seconds or 0 for _, one in timed],
            color=choice.look.ink,
            linewidth=1,
            alpha=0.4,
        )
        for place, result in timed:
            colour, marker = _VERDICTS.get(result.verdict, (choice.look.ink, "o"))
            seconds = result.seconds or 0
            axes.vlines(place, *_interval(result), color=colour, linewidth=1.5)
            axes.plot(place, seconds, marker=marker, color=colour, markersize=6)
            spots.append(Spot(axes, place, seconds, kernel, result))
        axes.set_xlim(-0.5, len(kernel.results) - 0.5)
        axes.set_ylim(0, 1.25 * max((one.seconds or 0 for one in kernel.results), default=0) or 1)
        labels = [result.candidate for result in kernel.results]
        _label_versions(axes, labels, axes.get_position().width * _points(figure)[0] / len(labels))
    return spots


def by_size(figure: Figure, kernels: Sequence[Kernel], choice: Choice) -> list[Spot]:
    swept: dict[str, list[Kernel]] = {}
    for kernel in kernels:
        swept.setdefault(kernel.name, []).append(kernel)
    named = [sizes for sizes in swept.values() if sizes[0].size is not None]
    named = [sizes for sizes in named if choice.kernel in [one.key for one in sizes]] or named[:_MOST_PANELS]
    if not named:
        figure.text(0.5, 0.5, "No kernel sweeps sizes.", ha="center", color=choice.look.ink)
    spots = []
    for axes, sizes in _panels(figure, named, choice.look, lambda sizes: sizes[0].name):
        for version, first in enumerate(sizes[0].results):
            points = [
                Spot(axes, place, one.results[version].seconds or math.nan, one, one.results[version])
                for place, one in enumerate(sizes)
            ]
            style = {
                "color": _SERIES[version % 7],
                "marker": _MARKERS[version % 7],
                "linestyle": ("-", "--", ":")[version // 7 % 3],
            }
            axes.plot([one.x for one in points], [one.y for one in points], label=first.candidate, **style)  # type: ignore[arg-type]
            spots += [one for one in points if one.result.seconds]
        axes.set_xticks(range(len(sizes)), [str(one.size) for one in sizes], parse_math=False)
        if any(result.seconds for one in sizes for result in one.results):
            axes.set_yscale("log")
            _show_seconds(axes)
    if named:
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(),
            loc="outside right upper",
            frameon=False,
            labelcolor=choice.look.ink,
            fontsize=8,
        )
    return spots


def distributions(figure: Figure, kernels: Sequence[Kernel], choice: Choice) -> list[Spot]:
    spots = []
    for axes, kernel in _panels(figure, _chosen(kernels, choice), choice.look, lambda kernel: kernel.key):
        results = [kernel.results[version] for version in choice.versions]
        for place, result in enumerate(results):
            if result.seconds and result.samples:
                spread = place + np.linspace(-0.2, 0.2, len(result.samples))
                axes.scatter(
                    spread,
                    result.samples,
                    s=14,
                    color=_SERIES[place],
                    marker=_MARKERS[place],
                    alpha=0.7,
                    linewidths=0,
                )
                axes.hlines(result.seconds, place - 0.3, place + 0.3, color=choice.look.ink, linewidth=1.5)
                spots.append(Spot(axes, place, result.seconds, kernel, result))
        axes.set_xticks((0, 1), [result.candidate for result in results], parse_math=False)
        axes.set_xlim(-0.6, 1.6)
    figure.supxlabel("One dot for each process, and their median", color=choice.look.ink, size=9)
    return spots


CHARTS: dict[str, Callable[[Figure, Sequence[Kernel], Choice], list[Spot]]] = {
    "ratios": heat_map,
    "versions": by_version,
    "sizes": by_size,
    "distributions": distributions,
}


def _chosen(kernels: Sequence[Kernel], choice: Choice) -> list[Kernel]:
    """Where not all fit, those that moved most."""

    def movement(kernel: Kernel) -> float:
        return max(abs(math.log(one.ratio or 1)) for one in kernel.results)

    most = _MOST_PANELS if len(kernels[0].results) <= 8 else 4
    fitting = sorted(kernels, key=movement)[-most:]
    return [kernel for kernel in kernels if kernel.key == choice.kernel] or [
        kernel for kernel in kernels if kernel in fitting
    ]


def _panels(
    figure: Figure, items: Sequence[T], look: Look, title: Callable[[T], str]
) -> list[tuple[Axes, T]]:
    columns = len(items) if len(items) < 4 else math.ceil(math.sqrt(len(items)))
    made = []
    for place, item in enumerate(items, 1):
        axes = figure.add_subplot(math.ceil(len(items) / columns), columns, place)
        axes.set_title(title(item), color=look.ink, size=10, loc="left", parse_math=False)
        dress(axes, look)
        _show_seconds(axes)
        made.append((axes, item))
    return made


def _points(figure: Figure) -> tuple[float, float]:
    """Its width and height. It may be a part of another figure."""
    return figure.bbox.width * 72 / figure.dpi, figure.bbox.height * 72 / figure.dpi


def _show_seconds(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: wording.seconds(value)))
    axes.yaxis.set_minor_formatter(NullFormatter())


def _label_versions(axes: Axes, labels: Sequence[str], width: float) -> None:
    is_tight = max(map(len, labels)) * 6 > width
    axes.set_xticks(
        range(len(labels)),
        [wording.shorten(one, 24) for one in labels],
        rotation=90 * is_tight,
        parse_math=False,
    )


def _interval(result: KernelResult) -> tuple[float, float]:
    if len(result.samples) < 3:
        return (result.seconds or 0,) * 2
    spread = estimate([math.log(sample) for sample in result.samples], 0.99)
    return math.exp(spread.low), math.exp(spread.high)


def _cell_text(result: KernelResult, width: float) -> str:
    if result.verdict == "failed" or not result.seconds:
        return "failed" if result.verdict == "failed" else "…"
    if result.verdict == "baseline" or not result.ratio:
        return wording.seconds(result.seconds) + " !" * bool(result.notes)
    sign = _SIGNS.get(result.verdict, "")
    texts = {
        150: sign + tables.ratio(result),
        60: f"{sign}{result.ratio:.2f}×",
        0: f"{sign.strip()}{result.ratio:.1f}",
    }
    return next(text for room, text in texts.items() if width >= room) + " !" * bool(result.notes)
