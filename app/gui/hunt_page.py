"""The page of one hunt, running or at rest."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QTabWidget, QWidget

from app import shell
from app.events import Activity, Event, Output, Tested
from app.gui import jobs
from app.gui.comparison import Comparison
from app.gui.hunt_header import HuntHeader
from app.gui.numbers_chart import NumbersChart
from app.gui.release_panel import ReleasePanel
from app.gui.strip import Strip
from app.gui.tasks import Post, Tasks
from app.gui.widgets import column, label, panel, shortcut, show_problem, text_view
from bisect_core.errors import Problem
from bisect_core.model import Verdict
from bisect_core.result import Status
from bisect_core.view import View
from envs.stopping import Stop

_LEGEND = (
    "Solid: tested, with bad runs out of all.   Pale: inferred.   Hatched: cannot be tested.   "
    "Bars: where the step is.   Click a release for its log."
)
_LOG_LINES = 3000


class HuntPage(QWidget):
    changed = Signal()  # it has started, or come to rest
    edit_asked = Signal(object)  # the Request

    def __init__(self, hunt_id: str, tasks: Tasks) -> None:
        super().__init__()
        self.id, self._tasks = hunt_id, tasks
        self.view: View | None = None
        self._stop: Stop | None = None
        self._marked_meanwhile = False

        self.header, self.strip, self.banner = HuntHeader(), Strip(), label(role="banner", wrap=True)
        self.comparison, self.chart, self.release = Comparison(), NumbersChart(), ReleasePanel()
        self.log, self.issue = text_view("Running log"), text_view("Issue")
        self.log.setMaximumBlockCount(_LOG_LINES)
        self._log_tab, self._issue_tab = (panel(column(text), 0, 12, 0, 0) for text in (self.log, self.issue))
        self.tabs = QTabWidget()
        pages = (self.comparison, self.chart, self.release, self._log_tab, self._issue_tab)
        for page, title in zip(pages, ("Good vs bad", "Numbers", "Release", "Log", "Issue"), strict=True):
            self.tabs.setTabVisible(self.tabs.addTab(page, title), False)
        legend = label(_LEGEND, "caption", wrap=True)
        self.setLayout(layout := column(self.header, self.banner, self.strip, legend, self.tabs, spacing=10))
        layout.setContentsMargins(28, 22, 28, 24)
        layout.setStretchFactor(self.tabs, 1)
        self.tabs.setMinimumHeight(200)
        self.banner.hide()
        self._connect()

    @property
    def is_running(self) -> bool:
        return self._stop is not None

    def load(self) -> None:
        self._tasks.call(partial(jobs.load, self.id), self._rest, self._complain)

    def resume(self, changes: Mapping[str, str | int] | None = None) -> None:
        self._start(partial(jobs.drive, self.id, changes or {}), self._rest)

    def stop(self) -> None:
        if self._stop:
            self._stop.set()

    def _connect(self) -> None:
        header, release = self.header, self.release
        header.stop_asked.connect(self.stop)
        header.resume_asked.connect(self.resume)
        header.copy_asked.connect(self._copy_issue)
        header.save_asked.connect(self._save_issue)
        header.edit_asked.connect(self._edit)
        release.marked.connect(self._mark)
        release.rerun_asked.connect(self._rerun)
        release.shell_asked.connect(self._open_shell)
        self.strip.chosen.connect(self._show_release)
        self.strip.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.strip.customContextMenuRequested.connect(self._show_menu)
        shortcut(self, "Ctrl+L", self.strip.setFocus)

    def _start(
        self, job: Callable[[Stop, Post], jobs.Standing], done: Callable[[jobs.Standing], None]
    ) -> None:
        if self.is_running:
            return
        self._complain(None)
        self._stop = self._tasks.start(job, partial(self._finished, done), self._failed, self._hear)
        self.header.show_running(self.view)
        self.release.rerun_button.setEnabled(False)
        self._show_tab(self._issue_tab, False)
        self._show_tab(
            self._log_tab, True, raised=self.tabs.currentWidget() is not self.release or not self.view
        )
        self.changed.emit()

    def _hear(self, event: Event) -> None:
        match event:
            case View():
                self._show_view(event)
                self.header.show_running(event)
            case Activity(label, doing):
                self.header.show_activity(event)
                self.strip.busy = label
                self.strip.update()
                self._append(f"── {doing} {label}\n", own_line=True)
            case Output(_, text):
                self._append(text[-8000:])
            case Tested(label, outcome, seconds):
                self._append(f"── {label}: {outcome} ({seconds:.2f} s)\n\n", own_line=True)

    def _append(self, text: str, *, own_line: bool = False) -> None:
        bar, cursor = self.log.verticalScrollBar(), QTextCursor(self.log.document())
        following = bar.value() >= bar.maximum() - 2
        cursor.movePosition(QTextCursor.MoveOperation.End)
        is_mid_line = cursor.positionInBlock() > (0 if own_line else 2000)
        cursor.insertText("\n" * is_mid_line + text)
        if following:
            bar.setValue(bar.maximum())

    def _finished(self, done: Callable[[jobs.Standing], None], standing: jobs.Standing) -> None:
        self._stop = self.strip.busy = None
        done(standing)
        if self._marked_meanwhile:
            self._marked_meanwhile = False
            self.resume()

    def _failed(self, problem: Problem) -> None:
        self._stop = self.strip.busy = None
        self._marked_meanwhile = False
        self._complain(problem)
        self.load()

    def _rest(self, standing: jobs.Standing, *, raise_answer: bool = True) -> None:
        view, result = standing.view, standing.view.result
        if self.is_running or result is None:
            return
        self._show_view(view)
        self.header.show_result(view, result)
        self.issue.setPlainText(standing.issue)
        self._show_tab(self._issue_tab, result.status is not Status.INTERRUPTED and not view.question)
        if view.sides:
            has_step = result.status in (Status.FOUND, Status.RANGE)
            self.comparison.show_sides(view.sides, standing.rows, has_step=has_step)
        self._show_tab(self.comparison, bool(view.sides), raised=raise_answer)
        self._show_tab(self.chart, any(cell.values for cell in view.cells), raised=raise_answer)
        if view.question or not (view.sides or self.strip.selected or self.log.toPlainText()):
            self.strip.select(
                view.question or next((c for c in view.cells if c.verdict), view.cells[0]).label
            )
        elif self.strip.selected:
            self._load_release(self.strip.selected)
        self.changed.emit()

    def _show_view(self, view: View) -> None:
        self.view = view
        self.strip.show_cells(view.cells)
        if any(cell.values for cell in view.cells):
            is_new = not self.tabs.isTabVisible(self.tabs.indexOf(self.chart))
            self._show_tab(self.chart, True, raised=is_new)
            self.chart.show_view(view)
        for cell in view.cells:
            if cell.label == self.strip.selected:
                self.release.show_cell(cell, running=self.is_running)

    def _show_tab(self, page: QWidget, shown: bool, *, raised: bool = False) -> None:
        self.tabs.setTabVisible(self.tabs.indexOf(page), shown)
        if shown and raised:
            self.tabs.setCurrentWidget(page)

    def _show_release(self, label: str) -> None:
        self.tabs.setTabText(self.tabs.indexOf(self.release), f"Release {label}")
        self._show_tab(self.release, True, raised=True)
        self.release.show_details(jobs.Details(label, "", ()))
        if self.view:
            self._show_view(self.view)
        self._load_release(label)

    def _load_release(self, label: str) -> None:
        def show(details: jobs.Details) -> None:
            if details.label == self.strip.selected:
                self.release.show_details(details)

        self._tasks.call(partial(jobs.details, self.id, label), show, self._complain)

    def _show_menu(self, point: QPoint) -> None:
        if self.strip.selected:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for one in self.release.buttons:
                menu.addAction(one.text(), one.click).setEnabled(one.isEnabled())
            menu.popup(self.strip.mapToGlobal(point))

    def _mark(self, verdict: Verdict | None) -> None:
        was_paused = self.view and self.view.result and self.view.result.status is Status.INTERRUPTED

        def go_on(standing: jobs.Standing) -> None:
            self._marked_meanwhile = self.is_running
            self._rest(standing, raise_answer=standing.view.request.by_hand)
            result = standing.view.result
            if result and result.status is Status.INTERRUPTED and not was_paused:
                self._start(partial(jobs.drive, self.id, {}), partial(self._rest, raise_answer=False))

        if self.strip.selected:
            mark = partial(jobs.mark, self.id, self.strip.selected, verdict and Verdict(verdict))
            self._tasks.call(mark, go_on, self._complain)

    def _edit(self) -> None:
        if self.view:
            self.edit_asked.emit(self.view.request)

    def _rerun(self) -> None:
        if self.strip.selected:
            self._start(
                partial(jobs.rerun, self.id, self.strip.selected), partial(self._rest, raise_answer=False)
            )

    def _open_shell(self) -> None:
        if self.strip.selected:
            self._tasks.call(
                partial(shell.open_in_terminal, self.id, self.strip.selected), self._complain, self._complain
            )

    def _copy_issue(self) -> None:
        QApplication.clipboard().setText(self.issue.toPlainText())
        copy = self.header.copy_button
        copy.setMinimumWidth(copy.width())
        copy.setText("Copied ✓")
        QTimer.singleShot(1500, copy, lambda: copy.setText("Copy issue"))

    def _save_issue(self) -> None:
        suggested = Path(self.view.request.folder if self.view else "", "issue.md")
        path, _ = QFileDialog.getSaveFileName(self, "Save the issue", str(suggested), "Markdown (*.md)")
        try:
            if path:
                Path(path).write_text(self.issue.toPlainText(), encoding="utf-8")
        except OSError as error:
            self._complain(Problem(f"cannot save {path}: {error.strerror}"))

    def _complain(self, problem: Problem | None) -> None:
        show_problem(self.banner, problem)
