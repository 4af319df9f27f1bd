"""Charts, drawn on a matplotlib Figure."""

from collections.abc import Mapping
from statistics import median

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from bisect_core import metrics
from bisect_core.model import Verdict
from bisect_core.view import View

_MARKERS = {Verdict.GOOD: "o", Verdict.BAD: "X"}  # so that colour is not the only sign
_WIDE_RANGE = 8


def draw_numbers(
    figure: Figure, view: View, colours: Mapping[Verdict | None, str], ink: str, grid: str
) -> None:
    """Each measured release's runs, and a line through their medians."""
    name = view.request.metric or ""
    cells = [cell for cell in view.cells if cell.values]
    medians = [median(cell.values) for cell in cells]
    figure.clear()
    axes = figure.add_subplot(facecolor="none")
    axes.plot(medians, color=ink, linewidth=1, alpha=0.5, zorder=1)
    for place, (cell, middle) in enumerate(zip(cells, medians, strict=True)):
        colour, count = colours[cell.verdict], len(cell.values)
        spread = [place + 0.3 * ((run + 0.5) / count - 0.5) for run in range(count)]
        axes.scatter(spread, cell.values, s=12, color=colour, alpha=0.35, linewidths=0)
        axes.scatter(
            place,
            middle,
            s=70,
            color=colour,
            marker=_MARKERS.get(cell.verdict or Verdict.SKIP, "s"),
            zorder=3,
        )
        label = metrics.show(name, middle)
        axes.annotate(
            label, (place, middle), (0, 11), textcoords="offset points", ha="center", color=ink, size=9
        )

    if medians and min(min(cell.values) for cell in cells) > 0 and max(medians) > _WIDE_RANGE * min(medians):
        axes.set_yscale("log")
    axes.set_xticks(range(len(cells)), [cell.label for cell in cells], rotation=30 * (len(cells) > 10))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: metrics.show(name, value)))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set_ylabel(f"{name}, one dot for each run", color=ink, size=9, parse_math=False)
    axes.margins(x=0.08, y=0.18)
    axes.grid(axis="y", color=grid)
    axes.set_axisbelow(True)
    axes.tick_params(colors=ink, length=0, which="both", labelsize=9)
    for spine in axes.spines.values():
        spine.set_visible(False)
