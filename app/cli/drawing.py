"""A hunt on a terminal, drawn with rich."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import median

from rich import box
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from app.cli.printing import SHOWN_LINES, harmless
from app.events import Activity, Event, Listener, Machine, Notice, Output
from bisect_core.model.runs import Verdict
from bisect_core.telling import amounts, tables, wording
from bisect_core.viewing import side_by_side
from bisect_core.viewing.view import Cell, Strip, View

_COLOURS = {Verdict.GOOD: "green", Verdict.BAD: "red", Verdict.SKIP: "yellow", None: "bright_black"}
_SIGNS = {Verdict.GOOD: "✓", Verdict.BAD: "✗", Verdict.SKIP: "?", None: "·"}
_LEVELS = " ▁▂▃▄▅▆▇█"
_BAR_WIDTH = 24
_LIVE_ROWS = 12


class _LiveProgress:
    def __init__(self, console: Console) -> None:
        self._console, self._width = console, console.width
        self._machines: dict[str, str] = {}
        self._view: View | None = None
        self._spinner = Spinner("dots")
        self._lines: deque[str] = deque(maxlen=3)

    def __call__(self, event: Event) -> None:
        match event:
            case View():
                self._view = event
            case Activity(label, doing, size):
                self._spinner.update(
                    text=Text(f"{doing} {label}" + (f" ({wording.size(size)})" if size else ""))
                )
                self._lines.clear()
            case Notice(text):
                self._console.print(Text(harmless(text)))
            case Machine(name, _, doing):
                self._machines[name] = doing
            case Output(_, text):
                self._lines.extend(harmless(text).strip().splitlines()[-3:])

    def __rich__(self) -> RenderableType:
        view = self._view
        if view is None:
            return self._spinner
        machines = " · ".join(f"{name}: {doing}" for name, doing in list(self._machines.items()))
        return Group(
            Text(
                harmless(view.result.headline if view.result else view.doing),
                "bold",
                no_wrap=True,
                overflow="ellipsis",
            ),
            *(
                [_rows(tables.kernels(view.kernels))]
                if view.request.target.versions
                else _strips(view, self._width)
            ),
            *([_rows(tables.differences(view.differences))] if view.differences and not view.result else []),
            *(
                []
                if view.request.target.versions
                else [_tested(view, (view.branch or view.strip).cells, _LIVE_ROWS)]
            ),
            *([Text(machines, "dim")] if machines else []),
            Text(view.status, "dim"),
            self._spinner,
            *(Text(line, "dim", no_wrap=True, overflow="ellipsis") for line in list(self._lines)),
        )


@contextmanager
def live_progress() -> Iterator[Listener]:
    console = Console(stderr=True)
    progress = _LiveProgress(console)
    with Live(progress, console=console, transient=True, refresh_per_second=8, redirect_stdout=False):
        yield progress


def draw_result(view: View) -> None:
    assert view.result
    console = Console(highlight=False)
    console.print(Text(harmless(view.result.headline), "bold"), Text(harmless(view.result.details)), sep="\n")
    console.print(Group(*_strips(view, console.width), _tested(view, view.cells, len(view.cells))))
    if view.sides:
        outputs = Table(box=box.ROUNDED, expand=True, border_style="dim")
        for side, colour in zip(view.sides, ("green", "red"), strict=True):
            outputs.add_column(Text(side.caption, colour), ratio=1, overflow="fold")
        rows = side_by_side.rows(*view.sides)
        end = max((place for place, row in enumerate(rows, 2) if row.differs), default=len(rows))
        for good, bad, differs in rows[:end][-SHOWN_LINES:]:
            styles = ("green", "red") if differs else ("dim", "dim")
            outputs.add_row(Text(harmless(good or ""), styles[0]), Text(harmless(bad or ""), styles[1]))
        console.print(outputs)


def _strips(view: View, width: int) -> list[Text]:
    branch = [Text(view.branch.title, "dim"), _strip(view.branch, width)] if view.branch else []
    return [_strip(view.strip, width), *branch]


def _rows(rows: list[list[str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    for place, row in enumerate(rows[: _LIVE_ROWS + 1]):
        table.add_row(*(Text(harmless(cell), no_wrap=True) for cell in row), style="" if place else "dim")
    return table


def _strip(view: Strip, width: int) -> Text:
    """The releases in a row, under the belief about each. Where they are too many, one sign holds several."""
    per_sign = -(-len(view.cells) // (width - 2))
    groups = [view.cells[start : start + per_sign] for start in range(0, len(view.cells), per_sign)]
    room = min(max((width - 2) // len(groups), 1), 3)
    chances = [sum(cell.chance for cell in group) for group in groups]
    strip = Text(no_wrap=True)
    for chance in chances:
        strip.append(_LEVELS[round(8 * chance / (max(chances) or 1))].ljust(room), "blue")
    strip.append("\n")
    for group in groups:
        cell = next((cell for cell in group if cell.verdict), group[0])
        strip.append(_SIGNS[cell.verdict].ljust(room), _COLOURS[cell.verdict or cell.inferred])
    first, last = view.cells[0].label, view.cells[-1].label
    return strip.append(f"\n{first} {last.rjust((len(groups) - 1) * room - len(first))}\n", "dim")


def _tested(view: View, listed: Sequence[Cell], most: int) -> Table:
    cells = [cell for cell in listed if cell.verdict]
    centre = max(range(len(cells)), key=lambda place: cells[place].chance, default=0)
    largest = max((abs(median(cell.values)) for cell in cells if cell.values), default=0)
    table = Table.grid(padding=(0, 2))
    for cell in cells[max(min(centre - most // 2, len(cells) - most), 0) :][:most]:
        colour, tested = _COLOURS[cell.verdict], cell.tested
        table.add_row(
            Text(cell.label + " (yanked)" * cell.yanked),
            Text(f"{_SIGNS[cell.verdict]} {cell.verdict}" + " (marked)" * bool(cell.marked), colour),
            Text(
                f"{tested.failures} of {tested.runs} bad"
                if tested and not view.request.criteria.metric
                else "",
                "dim",
            ),
            _bar(view, cell, largest)
            if cell.values
            else Text(harmless((tested and tested.reason) or ""), "dim"),
        )
    return table


def _bar(view: View, cell: Cell, largest: float) -> Text:
    value = median(cell.values)
    bar = "█" * max(round(_BAR_WIDTH * abs(value) / (largest or 1)), 1)
    amount = amounts.show(view.request.criteria.metric or "", value)
    label = f" {amount} ({wording.count(len(cell.values), 'run')})"
    return Text.assemble((bar, _COLOURS[cell.verdict]), label)
