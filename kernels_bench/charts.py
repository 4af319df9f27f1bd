"""The look of all charts, and the chart of a hunt for a number."""

from dataclasses import dataclass
from statistics import median

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from bisect_core.model.runs import Verdict
from bisect_core.telling import amounts
from bisect_core.viewing.view import View

_MARKERS = {Verdict.GOOD: "o", Verdict.BAD: "X"}  # so that colour is not the only sign
_WIDE_RANGE = 8


@dataclass(frozen=True)
class Look:
    paper: str = "#ffffff"
    ink: str = "#1b2030"
    grid: str = "#e9ecf1"
    good: str = "#0b7a72"
    bad: str = "#bd3a15"


def dress(axes: Axes, look: Look, *, grid: bool = True) -> None:
    axes.set_facecolor("none")
    if grid:
        axes.grid(axis="y", color=look.grid)
    axes.set_axisbelow(True)
    axes.tick_params(colors=look.ink, length=0, which="both", labelsize=9)
    for spine in axes.spines.values():
        spine.set_visible(False)


def draw_numbers(figure: Figure, view: View, look: Look) -> None:
    """Each measured release's runs, and a line through their medians."""
    name, ink = view.request.criteria.metric or "", look.ink
    colours: dict[Verdict | None, str] = {Verdict.GOOD: look.good, Verdict.BAD: look.bad}
    cells = [cell for cell in view.cells if cell.values]
    medians = [median(cell.values) for cell in cells]
    axes = figure.add_subplot()
    axes.plot(medians, color=ink, linewidth=1, alpha=0.5, zorder=1)
    for place, (cell, middle) in enumerate(zip(cells, medians, strict=True)):
        colour, count = colours.get(cell.verdict, ink), len(cell.values)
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
        label = amounts.show(name, middle)
        axes.annotate(
            label, (place, middle), (0, 11), textcoords="offset points", ha="center", color=ink, size=9
        )

    if medians and min(min(cell.values) for cell in cells) > 0 and max(medians) > _WIDE_RANGE * min(medians):
        axes.set_yscale("log")
    axes.set_xticks(range(len(cells)), [cell.label for cell in cells], rotation=30 * (len(cells) > 10))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: amounts.show(name, value)))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set_ylabel(f"{name}, one dot for each run", color=ink, size=9, parse_math=False)
    axes.margins(x=0.08, y=0.18)
    dress(axes, look)
