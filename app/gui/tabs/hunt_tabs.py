"""The tabs of a hunt's page. Each is there once it has something to show."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget, QWidget

from app.events import Activity, Event, InstallFailed, Machine, Notice, Output, Tested
from app.gui.kit.chart import Chart
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import fill_table, panel, tab_column, table, without_mnemonics
from app.gui.tabs import running_log
from app.gui.tabs.commit_panel import CommitPanel
from app.gui.tabs.comparison import Comparison
from app.gui.tabs.files_panel import FilesPanel
from app.gui.tabs.grid_panel import GridPanel
from app.gui.tabs.issue_panel import IssuePanel
from app.gui.tabs.kernel_panel import KernelPanel
from app.gui.tabs.release_panel import ReleasePanel
from app.gui.tabs.why_panel import WhyPanel
from app.gui.work.jobs import Details, Standing
from bisect_core.telling import run_words, tables
from bisect_core.telling.notes import window_notes
from bisect_core.viewing import possible_steps
from bisect_core.viewing.view import View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kernels_bench.charts import Look


class HuntTabs(QTabWidget):
    def __init__(self, hunt_id: str, tasks: Tasks) -> None:
        super().__init__()
        self.setMinimumHeight(160)
        self._machines: dict[str, Machine] = {}
        self.comparison = Comparison()
        self.files = FilesPanel(hunt_id, tasks)
        self.chart = Chart()
        self.kernels = KernelPanel()
        self.why = WhyPanel()
        self.commit = CommitPanel()
        self.differences = table()
        self.grid = GridPanel()
        self.release = ReleasePanel(hunt_id, tasks)
        self.machines = table()
        self.log = running_log.log_view()
        self.issue = IssuePanel(hunt_id, tasks)

        self._places: dict[QWidget, int] = {}
        self._add(self.comparison, "Good vs bad")
        self._add(self.files, "Files")
        self._add(self.chart, "Numbers")
        self._add(self.kernels, "Kernels")
        self._add(self.why, "Why")
        self._add(self.commit, "Commit")
        self._add(self.differences, "Packages", needs_margin=True)
        self._add(self.grid, "Conditions")
        self._add(self.release, "Release")
        self._add(self.machines, "Machines", needs_margin=True)
        self._add(self.log, "Log", needs_margin=True)
        self._add(self.issue, "Issue")

    def hasHeightForWidth(self) -> bool:
        """Let the tabs give way when room is short. To Qt, a height for a width is a minimum."""
        return False

    @property
    def is_issue_current(self) -> bool:
        return self.currentWidget() is self.issue

    def raise_issue(self) -> None:
        if self._is_offered(self.issue):
            self._raise(self.issue)

    def raise_why(self) -> None:
        if self._is_offered(self.why):
            self._raise(self.why)

    def show_running(self) -> None:
        """Turn to the log, unless the user is looking at something that fills in as the hunt goes."""
        is_watching = any(self._is_watched(page) for page in (self.release, self.kernels))
        self._offer(self.log)
        if not is_watching:
            self._raise(self.log)
        self._offer(self.issue, is_shown=False)
        self.release.rerun_button.setEnabled(False)

    def show_event(self, event: Event) -> None:
        match event:
            case Activity(label, doing):
                running_log.add_heading(self.log, f"{doing} {label}")
            case Output(_, text):
                running_log.add_output(self.log, text)
            case Tested(run, metric, value):
                running_log.add_heading(self.log, f"{run_words.run_ended(run, metric, value)}\n")
            case InstallFailed(build):
                running_log.add_heading(self.log, f"{run_words.install_failed(build)}\n")
            case Notice(text):
                running_log.add_heading(self.log, text)
            case Machine():
                self._show_machine(event)

    def show_view(self, view: View) -> None:
        """Update the tabs that fill in while the hunt runs. Each is raised when it first appears."""
        result = view.result
        if _has_numbers(view):
            is_final = result is not None and not result.provisional
            self.chart.show_drawing(partial(_draw_numbers, view), at_once=is_final)
            self._introduce(self.chart)
        if view.kernels:
            self.kernels.show_view(view)
            self._introduce(self.kernels)
        if view.differences:
            fill_table(self.differences, tables.differences(view.differences))
            if view.request.target.package:
                # In a hunt through releases, the other packages are a side question.
                self._offer(self.differences)
            else:
                self._introduce(self.differences)
        is_explained = view.request.followups.why and not view.is_paused
        is_guessing = bool(view.guesses) and view.is_paused
        if is_guessing:
            self._introduce(self.why)
        self._offer(self.why, is_shown=bool(view.why_sections) or is_explained)
        if self._is_offered(self.why):
            self.why.show_view(view)
        if result and result.grid:
            self.grid.show_grid(result.grid)
            self._introduce(self.grid)

    def show_standing(self, standing: Standing, *, raise_answer: bool) -> None:
        """Update the tabs that only a hunt at rest has."""
        view = standing.view
        result = standing.result
        self.issue.show_standing(standing)
        self.commit.show_result(result, standing.diffs)
        if view.sides:
            self.comparison.show_sides(view.sides[0], view.bad_sides, standing.rows, has_step=result.has_step)
            self.files.show_differences(standing.files, (view.sides[0].label, view.sides[1].label))
        # The last of these that has something to show is the answer.
        answers: dict[QWidget, bool] = {
            self.comparison: bool(view.sides),
            self.files: any(file.is_symptom for file in standing.files),
            self.chart: _has_numbers(view),
            self.kernels: bool(view.kernels),
            self.commit: bool(result.commit or result.commit_range or view.guesses),
        }
        for page, is_shown in answers.items():
            self._offer(page, is_shown=is_shown)
            if is_shown and raise_answer:
                self._raise(page)
        self._offer(self.files, is_shown=bool(standing.files))
        # This comes last, since Qt raises a tab that appears alone, and raising this one starts work.
        self._offer(self.issue, is_shown=possible_steps.has_issue(view))

    def open_release(self, label: str) -> None:
        """Turn to the tab of a release, which stays empty until its details have been read."""
        self.setTabText(self._places[self.release], without_mnemonics(label))
        self._offer(self.release)
        self._raise(self.release)
        self.release.show_details(Details(label))

    def _show_machine(self, news: Machine) -> None:
        self._machines[news.name] = news
        rows = [["Machine", "Doing", "GPUs"]]
        for machine in self._machines.values():
            rows.append([machine.name, machine.doing, window_notes.gpu_names(machine.gpus)])
        fill_table(self.machines, rows)
        self._offer(self.machines)

    def _add(self, page: QWidget, title: str, *, needs_margin: bool = False) -> None:
        framed = panel(tab_column(page)) if needs_margin else page
        self._places[page] = self.addTab(framed, title)
        self._offer(page, is_shown=False)

    def _is_offered(self, page: QWidget) -> bool:
        return self.isTabVisible(self._places[page])

    def _is_watched(self, page: QWidget) -> bool:
        return self._is_offered(page) and self.currentIndex() == self._places[page]

    def _offer(self, page: QWidget, *, is_shown: bool = True) -> None:
        self.setTabVisible(self._places[page], is_shown)

    def _raise(self, page: QWidget) -> None:
        self.setCurrentIndex(self._places[page])

    def _introduce(self, page: QWidget) -> None:
        if not self._is_offered(page):
            self._offer(page)
            self._raise(page)


def _has_numbers(view: View) -> bool:
    return any(cell.values for cell in view.cells)


def _draw_numbers(view: View, figure: "Figure", look: "Look") -> None:
    from kernels_bench.charts import draw_numbers

    draw_numbers(figure, view, look)
