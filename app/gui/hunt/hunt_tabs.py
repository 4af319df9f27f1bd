"""The tabs of a hunt's page. Each is there once it has something to show."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QTabWidget, QWidget

from app.events import Machine
from app.gui.hunt.comparison import Comparison
from app.gui.hunt.issue_panel import IssuePanel
from app.gui.hunt.jobs import Standing
from app.gui.hunt.kernel_panel import KernelPanel
from app.gui.hunt.release_panel import ReleasePanel
from app.gui.hunt.story_panels import CommitPanel, GridPanel
from app.gui.kit.chart import Chart
from app.gui.kit.widgets import column, fill_table, panel, table, text_view
from bisect_core.model.result import Status
from bisect_core.telling import tables
from bisect_core.viewing.view import View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kernels_bench.charts import Look

_LOG_LINES = 3000


class HuntTabs(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self._machines: dict[str, Machine] = {}
        self.comparison, self.chart, self.kernels = Comparison(), Chart(), KernelPanel()
        self.commit, self.grid, self.release, self.issue = (
            CommitPanel(),
            GridPanel(),
            ReleasePanel(),
            IssuePanel(),
        )
        self.log, self.differences, self.machines = text_view("Running log"), table(), table()
        self.log.setMaximumBlockCount(_LOG_LINES)
        self._frames: dict[QWidget, QWidget] = {
            one: panel(column(one), 0, 12, 0, 0) for one in (self.log, self.differences, self.machines)
        }
        titles: dict[QWidget, str] = {
            self.comparison: "Good vs bad",
            self.chart: "Numbers",
            self.kernels: "Kernels",
            self.commit: "Commit",
            self.differences: "Packages",
            self.grid: "Conditions",
            self.release: "Release",
            self.machines: "Machines",
            self.log: "Log",
            self.issue: "Issue",
        }
        for page, title in titles.items():
            self.setTabVisible(self.addTab(self._frames.get(page, page), title), False)
        self.setMinimumHeight(200)

    def offer(self, page: QWidget, shown: bool = True, *, raised: bool = False) -> bool:
        """Returns whether it has just appeared."""
        place = self.indexOf(self._frames.get(page, page))
        is_new = shown and not self.isTabVisible(place)
        self.setTabVisible(place, shown)
        if shown and raised:
            self.setCurrentIndex(place)
        return is_new

    def show_view(self, view: View) -> None:
        """What fills in while the hunt runs."""
        result, live = view.result, list[QWidget]()
        if any(cell.values for cell in view.cells):
            self.chart.show_drawing(
                partial(_draw_numbers, view), at_once=bool(result and not result.provisional)
            )
            live.append(self.chart)
        if view.kernels:
            self.kernels.show_view(view)
            live.append(self.kernels)
        if view.differences:
            fill_table(self.differences, tables.differences(view.differences))
            live.append(self.differences)
        if result and result.grid:
            self.grid.show_grid(result.grid)
            live.append(self.grid)
        for page in live:
            if self.offer(page) and not (page is self.differences and view.request.target.package):
                self.offer(page, raised=True)

    def show_standing(self, standing: Standing, *, raise_answer: bool) -> None:
        view, result = standing.view, standing.view.result
        assert result
        self.issue.folder = view.request.workload.folder
        self.issue.show_issue(standing.issue, has_shrunk=result.shrunk_script is not None)
        if view.sides:
            self.comparison.show_sides(
                view.sides, standing.rows, has_step=result.status in (Status.FOUND, Status.RANGE)
            )
        self.commit.show_result(result, standing.diff)
        # The last of these that has something to show is the answer.
        for page, is_shown in (
            (self.comparison, view.sides),
            (self.chart, any(cell.values for cell in view.cells)),
            (self.kernels, view.kernels),
            (self.commit, result.commit or result.commit_range),
        ):
            self.offer(page, bool(is_shown), raised=raise_answer)
        # Last, since a tab that appears alone is raised, and raising this one starts work.
        self.offer(self.issue, result.status is not Status.INTERRUPTED and not view.question)

    def show_machine(self, machine: Machine) -> None:
        self._machines[machine.name] = machine
        rows = [
            [one.name, one.doing, "; ".join(card.title for card in one.gpus.cards) or one.gpus.absence]
            for one in self._machines.values()
        ]
        fill_table(self.machines, [["Machine", "Doing", "GPUs"], *rows])
        self.offer(self.machines)

    def append(self, text: str, *, own_line: bool = False) -> None:
        bar, cursor = self.log.verticalScrollBar(), QTextCursor(self.log.document())
        following = bar.value() >= bar.maximum() - 2
        cursor.movePosition(QTextCursor.MoveOperation.End)
        is_mid_line = cursor.positionInBlock() > (0 if own_line else 2000)
        cursor.insertText("\n" * is_mid_line + text)
        if following:
            bar.setValue(bar.maximum())


def _draw_numbers(view: View, figure: "Figure", look: "Look") -> None:
    from kernels_bench.charts import draw_numbers

    draw_numbers(figure, view, look)
