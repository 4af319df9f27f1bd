"""The look of all charts, and the chart of a hunt for a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from bisect_core.model.runs import Verdict
from bisect_core.telling import amounts
from bisect_core.telling.notes import chart_notes
from bisect_core.viewing.strips import Cell
from bisect_core.viewing.view import View

_LOG_SCALE_RATIO = 8
_MOST_LEVEL_LABELS = 10  # more are slanted


@dataclass(frozen=True)
class Look:
    """The colours of a chart. The window gives those of its theme."""

    paper: str = "#ffffff"
    ink: str = "#1b2030"
    grid: str = "#e9ecf1"
    good: str = "#0b7a72"
    bad: str = "#bd3a15"


def dress(axes: Axes, look: Look, *, grid: bool = True) -> None:
    """Take away the frame and the ticks, and colour what is left."""
    axes.set_facecolor("none")
    if grid:
        axes.grid(axis="y", color=look.grid)
    axes.set_axisbelow(True)
    axes.tick_params(colors=look.ink, length=0, which="both", labelsize=9)
    for spine in axes.spines.values():
        spine.set_visible(False)


def draw_numbers(figure: Figure, view: View, look: Look) -> None:
    """Draw a dot for each run of each measured release, and a line through their medians."""
    metric = view.metric or ""
    cells = [cell for cell in view.cells if cell.values]
    axes = figure.add_subplot()
    axes.plot([median(cell.values) for cell in cells], color=look.ink, linewidth=1, alpha=0.5, zorder=1)
    for place, cell in enumerate(cells):
        _draw_release(axes, place, cell, metric, look)

    if _needs_log_scale(cells):
        axes.set_yscale("log")
    is_crowded = len(cells) > _MOST_LEVEL_LABELS
    axes.set_xticks(range(len(cells)), [cell.label for cell in cells], rotation=30 if is_crowded else 0)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: amounts.show(metric, value)))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set_ylabel(chart_notes.dots_are_runs(amounts.name(metric)), color=look.ink, size=9, parse_math=False)
    axes.margins(x=0.08, y=0.18)
    dress(axes, look)


def _draw_release(axes: Axes, place: int, cell: Cell, metric: str, look: Look) -> None:
    colour, marker = _style(cell.verdict, look)
    # The runs stand side by side, so that equal ones do not hide each other.
    count = len(cell.values)
    spread = [place + 0.3 * ((run + 0.5) / count - 0.5) for run in range(count)]
    axes.scatter(spread, cell.values, s=12, color=colour, alpha=0.35, linewidths=0)

    middle = median(cell.values)
    axes.scatter(place, middle, s=70, color=colour, marker=marker, zorder=3)
    label = amounts.show(metric, middle)
    axes.annotate(
        label, (place, middle), (0, 11), textcoords="offset points", ha="center", color=look.ink, size=9
    )


def _style(verdict: Verdict | None, look: Look) -> tuple[str, str]:
    """Return a colour and a marker, so that colour is not the only sign."""
    if verdict is Verdict.GOOD:
        return look.good, "o"
    if verdict is Verdict.BAD:
        return look.bad, "X"
    return look.ink, "s"


def _needs_log_scale(cells: Sequence[Cell]) -> bool:
    if not cells:
        return False
    are_positive = all(min(cell.values) > 0 for cell in cells)
    medians = [median(cell.values) for cell in cells]
    return are_positive and max(medians) > _LOG_SCALE_RATIO * min(medians)
