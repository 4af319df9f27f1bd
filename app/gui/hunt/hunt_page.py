"""The page of one hunt, running or at rest."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from app.actions import shell
from app.events import Activity, Event, Machine, Notice, Output, Tested
from app.gui.hunt import jobs
from app.gui.hunt.hunt_header import HuntHeader
from app.gui.hunt.hunt_tabs import HuntTabs
from app.gui.hunt.next_steps import NextSteps
from app.gui.hunt.strip import Strip
from app.gui.kit.tasks import Post, Tasks
from app.gui.kit.widgets import column, label, panel, shortcut, show_problem, show_text
from bisect_core.model.errors import Problem
from bisect_core.model.result import Status
from bisect_core.model.runs import Verdict
from bisect_core.report.issue import Issue
from bisect_core.telling import wording
from bisect_core.viewing.view import View
from envs.system.stopping import Stop

_LEGEND = (
    "Solid: tested, with bad runs out of all.   Pale: inferred.   Hatched: cannot be tested.   "
    "Bars: where the step is.   Click one for its log."
)


class HuntPage(QWidget):
    changed = Signal()  # it has started, or come to rest
    edit_asked = Signal(object)  # the Request
    created = Signal(str)  # the ID of a hunt that follows from this one

    def __init__(self, hunt_id: str, tasks: Tasks) -> None:
        super().__init__()
        self.id, self._tasks = hunt_id, tasks
        self.view: View | None = None
        self.selected: str | None = None
        self._stop: Stop | None = None
        self._marked_meanwhile = False
        self.header, self.banner = HuntHeader(), label(role="banner", wrap=True)
        self.strip, self.branch, self._branch_title = Strip(), Strip(), label(role="caption")
        self.tabs, self.next_steps = HuntTabs(), NextSteps(hunt_id, tasks)
        self._strips = panel(
            column(
                self.strip, self._branch_title, self.branch, label(_LEGEND, "caption", wrap=True), spacing=0
            )
        )
        self.setLayout(
            layout := column(self.header, self.banner, self._strips, self.tabs, self.next_steps, spacing=10)
        )
        layout.setContentsMargins(28, 22, 28, 20)
        layout.setStretchFactor(self.tabs, 1)
        for hidden in (self.banner, self.branch, self._branch_title):
            hidden.hide()
        self._connect()

    @property
    def is_running(self) -> bool:
        return self._stop is not None

    def load(self) -> None:
        self._tasks.call(partial(jobs.load, self.id), self._rest, self._complain)

    def resume(self, changes: Mapping[str, Any] | None = None) -> None:
        asked = changes or {}

        def done(standing: jobs.Standing) -> None:
            self._rest(standing, raise_answer="grid" not in asked)
            if "shrink" in asked and self.isVisible():
                self.next_steps.show_shrunk()

        self._start(partial(jobs.drive, self.id, asked), done)

    def stop(self) -> None:
        if self._stop:
            self._stop.set()

    def _connect(self) -> None:
        header, tabs = self.header, self.tabs
        header.stop_asked.connect(self.stop)
        header.resume_asked.connect(self.resume)
        header.copy_asked.connect(lambda: tabs.issue.copy(header.copy_button))
        header.save_asked.connect(self._save_issue)
        header.edit_asked.connect(self._edit)
        tabs.release.marked.connect(self._mark)
        tabs.release.rerun_asked.connect(self._rerun)
        tabs.release.shell_asked.connect(self._open_shell)
        tabs.issue.rewrite_asked.connect(self._write_issue)
        tabs.issue.bundle_asked.connect(self._save_bundle)
        tabs.grid.cell_chosen.connect(self._show_cell)
        tabs.kernels.bisect_asked.connect(self._hunt_for_kernel)
        tabs.kernels.failed.connect(self._complain)
        tabs.currentChanged.connect(self._follow_tab)
        self.next_steps.asked.connect(self.resume)
        self.next_steps.failed.connect(self._complain)
        for strip in (self.strip, self.branch):
            strip.chosen.connect(self._show_release)
            strip.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            strip.customContextMenuRequested.connect(partial(self._show_menu, strip))
        shortcut(self, "Ctrl+L", self.strip.setFocus)
        shortcut(
            self,
            "Ctrl+I",
            lambda: tabs.setCurrentWidget(tabs.issue) if header.copy_button.isVisible() else None,
        )

    def _start(
        self, job: Callable[[Stop, Post], jobs.Standing], done: Callable[[jobs.Standing], None]
    ) -> None:
        if self.is_running:
            return
        tabs = self.tabs
        self._complain(None)
        self._stop = self._tasks.start(job, partial(self._finished, done), self._failed, self._hear)
        self.header.show_running(self.view)
        self.next_steps.hide()
        tabs.release.rerun_button.setEnabled(False)
        tabs.offer(tabs.log, raised=tabs.currentWidget() not in (tabs.release, tabs.kernels) or not self.view)
        tabs.offer(tabs.issue, False)
        self.changed.emit()

    def _hear(self, event: Event) -> None:
        match event:
            case View():
                self._show_view(event)
                self.header.show_running(event)
            case Activity(label, doing):
                self.header.show_activity(event)
                self._show_busy(label)
                self.tabs.append(f"── {doing} {label}\n", own_line=True)
            case Output(_, text):
                self.tabs.append(text[-8000:])
            case Tested(label, outcome, seconds):
                self.tabs.append(f"── {label}: {outcome} ({seconds:.2f} s)\n\n", own_line=True)
            case Notice(text):
                self.header.activity.setText(wording.shorten(text, 100))
                self.tabs.append(f"── {text}\n", own_line=True)
            case Machine():
                self.tabs.show_machine(event)

    def _show_busy(self, label: str | None) -> None:
        for strip in (self.strip, self.branch):
            strip.busy = label
            strip.update()

    def _finished(self, done: Callable[[jobs.Standing], None], standing: jobs.Standing) -> None:
        self._stop = None
        self._show_busy(None)
        done(standing)
        if self._marked_meanwhile:
            self._marked_meanwhile = False
            self._follow_mark()

    def _follow_mark(self) -> None:
        self._start(partial(jobs.drive, self.id, {}), partial(self._rest, raise_answer=False))

    def _failed(self, problem: Problem) -> None:
        self._stop, self._marked_meanwhile = None, False
        self._show_busy(None)
        self._complain(problem)
        self.load()

    def _rest(self, standing: jobs.Standing, *, raise_answer: bool = True) -> None:
        view, result = standing.view, standing.view.result
        if self.is_running or result is None:
            return
        self._show_view(view)
        self.header.show_result(view, result)
        self.tabs.show_standing(standing, raise_answer=raise_answer)
        self.next_steps.show_view(view)
        self._write_issue(collect=False)
        if view.question or not (view.sides or view.kernels or self.selected or self.tabs.log.toPlainText()):
            self._show_release(
                view.question or next((one for one in view.cells if one.verdict), view.cells[0]).label
            )
        elif self.selected:
            self._load_release(self.selected)
        self.changed.emit()

    def _show_view(self, view: View) -> None:
        self.view = view
        self.strip.show_cells(view.cells)
        self.branch.show_cells(view.branch.cells if view.branch else ())
        self.branch.setVisible(view.branch is not None)
        show_text(self._branch_title, f"Then {view.branch.title}:" if view.branch else "")
        self.tabs.show_view(view)
        self._fit_strips()
        if cell := view.cell(self.selected):
            self.tabs.release.show_cell(cell, running=self.is_running)

    def _fit_strips(self) -> None:
        """A benchmark has no step to show, and the issue needs the room."""
        is_issue = self.tabs.currentWidget() is self.tabs.issue
        self._strips.setVisible(not is_issue and not (self.view and self.view.kernels))

    def _follow_tab(self) -> None:
        self._fit_strips()
        if self.tabs.currentWidget() is self.tabs.issue and not self.is_running:
            self._write_issue()

    def _show_release(self, label: str) -> None:
        tabs = self.tabs
        self.selected = self.strip.selected = self.branch.selected = label
        tabs.setTabText(tabs.indexOf(tabs.release), label.replace("&", "&&"))
        tabs.offer(tabs.release, raised=True)
        tabs.release.show_details(jobs.Details(label, "", ()))
        if self.view:
            self._show_view(self.view)
        self._load_release(label)

    def _load_release(self, label: str) -> None:
        def show(details: jobs.Details) -> None:
            if details.label == self.selected:
                self.tabs.release.show_details(details)

        self._tasks.call(partial(jobs.details, self.id, label), show, self._complain)

    def _show_cell(self, label: str, stage: str) -> None:
        details = partial(jobs.details, self.id, label, stage)
        self._tasks.call(details, lambda found: self.tabs.grid.log.setPlainText(found.log), self._complain)

    def _show_menu(self, strip: Strip, point: QPoint) -> None:
        if self.selected:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for one in self.tabs.release.buttons:
                menu.addAction(one.text(), one.click).setEnabled(one.isEnabled())
            menu.popup(strip.mapToGlobal(point))

    def _mark(self, verdict: Verdict | None) -> None:
        def is_paused(view: View | None) -> bool:
            return bool(
                view
                and view.result
                and (view.result.status is Status.INTERRUPTED or view.result.provisional)
                and not view.question
            )

        def go_on(standing: jobs.Standing) -> None:
            self._marked_meanwhile = self.is_running
            self._rest(standing, raise_answer=standing.view.request.criteria.by_hand)
            if is_paused(standing.view) and not was_paused:
                self._follow_mark()

        was_paused = is_paused(self.view)
        if self.selected:
            self._tasks.call(
                partial(jobs.mark, self.id, self.selected, verdict and Verdict(verdict)),
                go_on,
                self._complain,
            )

    def _edit(self) -> None:
        if self.view:
            self.edit_asked.emit(self.view.request)

    def _rerun(self) -> None:
        if self.selected:
            self._start(partial(jobs.rerun, self.id, self.selected), partial(self._rest, raise_answer=False))

    def _open_shell(self) -> None:
        if self.selected:
            self._tasks.call(
                partial(shell.open_in_terminal, self.id, self.selected), self._complain, self._complain
            )

    def _hunt_for_kernel(self, kernel: str, good: str, bad: str) -> None:
        self._tasks.call(
            partial(jobs.hunt_for_kernel, self.id, kernel, good, bad), self.created.emit, self._complain
        )

    def _write_issue(self, *, collect: bool = True) -> None:
        issue, view = self.tabs.issue, self.view
        write = partial(jobs.issue, self.id, issue.template, shrunk=issue.shrunk.isChecked(), collect=collect)
        has_shrunk = bool(view and view.result and view.result.shrunk_script)

        def show(written: Issue) -> None:
            if self.view is view:
                issue.show_issue(written, has_shrunk=has_shrunk)

        self._tasks.call(write, show, self._complain)

    def _save_bundle(self, folder: Path) -> None:
        issue = self.tabs.issue
        save = partial(
            jobs.save_bundle, self.id, folder, issue.text.toPlainText(), shrunk=issue.shrunk.isChecked()
        )
        self._tasks.call(save, lambda _: show_text(issue.note, f"The bundle is in {folder}."), self._complain)

    def _save_issue(self) -> None:
        suggested = Path(self.view.request.workload.folder if self.view else "", "issue.md")
        path, _ = QFileDialog.getSaveFileName(self, "Save the issue", str(suggested), "Markdown (*.md)")
        try:
            if path:
                Path(path).write_text(self.tabs.issue.text.toPlainText(), encoding="utf-8")
        except OSError as error:
            self._complain(Problem(f"cannot save {path}: {error.strerror}"))

    def _complain(self, problem: Problem | None) -> None:
        show_problem(self.banner, problem)
