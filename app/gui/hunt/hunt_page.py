"""The page of one hunt, running or at rest."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.actions import amendments, shell
from app.actions.amendments import Changes
from app.events import Activity, Event, Notice
from app.gui.hunt.hunt_header import HuntHeader
from app.gui.hunt.next_steps import NextSteps
from app.gui.hunt.strip_stack import Strips
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import column, label, shortcut, show_problem
from app.gui.tabs.hunt_tabs import HuntTabs
from app.gui.work import jobs
from app.gui.work.collector import Collector
from app.gui.work.job_slot import JobSlot
from app.gui.work.jobs import Details, Standing
from bisect_core.findings.remedies import Amendment, Remedy, SetMark
from bisect_core.model.errors import Problem
from bisect_core.model.purposes import Purpose
from bisect_core.model.runs import Verdict
from bisect_core.viewing.view import View


class HuntPage(QWidget):
    # The hunt has started, or has come to rest.
    changed = Signal()
    # It carries the hunt's Request.
    edit_asked = Signal(object)
    # It carries the ID of a new hunt that follows from this one.
    created = Signal(str)

    def __init__(self, hunt_id: str, tasks: Tasks) -> None:
        super().__init__()
        self.id = hunt_id
        self.view: View | None = None
        self.selected: str | None = None
        self._tasks = tasks
        self._collector = Collector(self, hunt_id, tasks)
        self._job = JobSlot(self, tasks, self._collector)
        self._was_marked_meanwhile = False
        self._baseline: str | None = None  # of a comparison, once the user has chosen one here

        self.header = HuntHeader()
        self.banner = label(role="banner", wrap=True)
        self.tabs = HuntTabs(hunt_id, tasks)
        self.strips = Strips(self.tabs.release.buttons)
        self.strip = self.strips.main
        self.next_steps = NextSteps(hunt_id, tasks)
        layout = column(self.header, self.banner, self.strips, self.tabs, self.next_steps, spacing=10)
        layout.setContentsMargins(28, 22, 28, 20)
        layout.setStretchFactor(self.tabs, 1)
        self.setLayout(layout)
        self.banner.hide()
        self._connect_widgets()
        self._connect_work()

    @property
    def is_running(self) -> bool:
        return self._job.is_busy

    def load(self) -> None:
        """Show the hunt as it was saved, without running anything."""
        self._tasks.call(partial(jobs.load, self.id), self._show_standing, self._complain)

    def resume(self, changes: Changes | None = None) -> None:
        changes = changes or {}
        self._job.start(partial(jobs.drive, self.id, changes), partial(self._show_resumed, changes))

    def stop(self) -> None:
        self._job.stop()
        self._collector.stop()

    def _connect_widgets(self) -> None:
        header = self.header
        header.stop_asked.connect(self.stop)
        header.resume_asked.connect(self.resume)
        header.remedies.chosen.connect(self._apply)
        header.copy_asked.connect(lambda: self.tabs.issue.copy(header.copy_button))
        header.save_asked.connect(self.tabs.issue.save)
        header.edit_asked.connect(self._edit)

        tabs = self.tabs
        tabs.release.marked.connect(self._mark_selected)
        tabs.release.rerun_asked.connect(self._rerun)
        tabs.release.shell_asked.connect(self._open_shell)
        tabs.release.saver.failed.connect(self._complain)
        tabs.files.saver.failed.connect(self._complain)
        tabs.issue.failed.connect(self._complain)
        tabs.grid.cell_chosen.connect(self._load_grid_cell)
        tabs.kernels.remedy_chosen.connect(self._apply)
        tabs.kernels.baseline_chosen.connect(self._choose_baseline)
        tabs.kernels.failed.connect(self._complain)
        tabs.currentChanged.connect(self._follow_tab)

        self.strips.chosen.connect(self._select)
        self.next_steps.asked.connect(self.resume)
        tabs.why.asked.connect(self.resume)
        self.next_steps.failed.connect(self._complain)
        shortcut(self, "Ctrl+L", self.strip.setFocus)
        shortcut(self, "Ctrl+I", tabs.raise_issue)

    def _connect_work(self) -> None:
        self._job.began.connect(self._show_running)
        self._job.heard.connect(self._show_event)
        self._job.ended.connect(lambda: self.strips.show_busy(None))
        self._job.failed.connect(self._show_failure)
        self._collector.changed.connect(self._show_collector)
        self._collector.collected.connect(self.tabs.issue.rewrite)

    # While a job runs

    def _show_running(self) -> None:
        self._complain(None)
        self.header.show_started()
        self.next_steps.hide()
        self.tabs.show_running()
        self.changed.emit()

    def _show_event(self, event: Event) -> None:
        self.tabs.show_event(event)
        match event:
            case View():
                self._show_view(event)
                self.header.show_progress(event)
            case Activity():
                self.header.show_activity(event)
                self.strips.show_busy(event.label)
            case Notice(is_lasting=True):
                self.header.show_warning(event.text)
            case Notice():
                self.header.show_notice(event.text)

    def _show_view(self, view: View) -> None:
        if self._baseline:
            view = view.against(self._baseline)
        self.view = view
        self.strips.show_view(view)
        self.tabs.show_view(view)
        self._fit_strips()
        self._describe_selected()

    # When a job has ended

    def _show_resumed(self, changes: Changes, standing: Standing) -> None:
        # A grid has raised its own tab.
        self._come_to_rest(standing, raise_answer="grid" not in changes)
        # The likely commits are raised with their diffs.
        if "why" in changes and not ("why_repo" in changes and standing.view.guesses):
            self.tabs.raise_why()
        if "shrink" in changes and self.isVisible():
            self.next_steps.show_shrunk()

    def _come_to_rest(self, standing: Standing, *, raise_answer: bool = False) -> None:
        self._show_standing(standing, raise_answer=raise_answer)
        if self._was_marked_meanwhile:
            self._was_marked_meanwhile = False
            self._follow_mark()
        elif standing.is_finished:
            self._collector.start()

    def _show_failure(self, problem: Problem) -> None:
        self._was_marked_meanwhile = False
        self._complain(problem)
        self.load()

    def _show_standing(self, standing: Standing, *, raise_answer: bool = True) -> None:
        # A job that has started since knows better.
        if self.is_running:
            return
        view = standing.view
        self._show_view(view)
        self._show_answer()
        self.tabs.show_standing(standing, raise_answer=raise_answer)
        self.next_steps.show_view(view)
        self._show_collector()
        has_other_tabs = view.sides or view.kernels or self.tabs.log.toPlainText()
        if view.question:
            self._select(view.question)
        elif self.selected:
            self._load_release(self.selected)
        elif not has_other_tabs:
            judged = [cell for cell in view.cells if cell.verdict]
            self._select((judged or view.cells)[0].label)
        self.changed.emit()

    def _show_answer(self) -> None:
        if self.view and self.view.result and not self.is_running:
            self.header.show_result(self.view, self.view.result)

    def _show_collector(self) -> None:
        if not self.is_running:
            self.header.show_collecting(self._collector.is_collecting)

    def _follow_tab(self) -> None:
        self._fit_strips()
        if self.tabs.is_issue_current and not self.is_running:
            self._collector.start()

    def _fit_strips(self) -> None:
        """Hide the strips for a benchmark, which has no step, and for the issue, which needs the room."""
        is_benchmark = self.view is not None and bool(self.view.kernels)
        self.strips.setVisible(not is_benchmark and not self.tabs.is_issue_current)

    # The selected candidate

    def _select(self, candidate: str) -> None:
        self.selected = candidate
        self.strips.show_selected(candidate)
        self.tabs.open_release(candidate)
        self._describe_selected()
        self._load_release(candidate)

    def _describe_selected(self) -> None:
        cell = self.view.cell(self.selected) if self.view else None
        if cell:
            self.tabs.release.show_cell(cell, running=self.is_running)

    def _load_release(self, candidate: str) -> None:
        self._tasks.call(partial(jobs.details, self.id, candidate), self._show_release, self._complain)

    def _show_release(self, details: Details) -> None:
        # The user may have moved on while these were read.
        if details.label == self.selected:
            self.tabs.release.show_details(details)

    def _mark_selected(self, verdict: Verdict | None) -> None:
        if self.selected:
            self._mark(self.selected, verdict)

    def _mark(self, candidate: str, verdict: Verdict | None) -> None:
        mark = partial(jobs.mark, self.id, candidate, verdict)
        was_paused = self.view is not None and self.view.is_paused and not self.is_running
        show = partial(self._show_marked, was_paused=was_paused)
        self._collector.give_way(partial(self._tasks.call, mark, show, self._complain))

    def _show_marked(self, standing: Standing, *, was_paused: bool) -> None:
        # A job that is just ending may not have seen the mark.
        self._was_marked_meanwhile = self.is_running
        self._show_standing(standing, raise_answer=standing.view.request.criteria.by_hand)
        # A mark that reopens the search starts it. A hunt that the user has stopped stays stopped.
        if standing.view.is_paused and not was_paused:
            self._follow_mark()

    def _follow_mark(self) -> None:
        self._job.start(partial(jobs.drive, self.id, {}), self._come_to_rest)

    def _rerun(self) -> None:
        if self.selected:
            self._job.start(partial(jobs.rerun, self.id, self.selected), self._come_to_rest)

    def _open_shell(self) -> None:
        if self.selected:
            open_shell = partial(shell.open_in_terminal, self.id, self.selected)
            self._tasks.call(open_shell, self._complain, self._complain)

    # Everything else that the user can ask

    def _load_grid_cell(self, side: str, purpose: Purpose) -> None:
        def show(details: Details) -> None:
            self.tabs.grid.log.setPlainText(details.log)

        self._tasks.call(partial(jobs.details, self.id, side, purpose), show, self._complain)

    def _choose_baseline(self, baseline: str) -> None:
        assert self.view
        self._baseline = baseline
        self._show_view(self.view)
        self._show_answer()
        self._show_collector()

    def _edit(self) -> None:
        if self.view:
            self.edit_asked.emit(self.view.request)

    def _apply(self, remedy: Remedy) -> None:
        assert self.view
        if isinstance(remedy, SetMark):
            self._mark(remedy.label, remedy.verdict)
        elif isinstance(remedy, Amendment):
            self.resume(amendments.changes_of(remedy, self.view.request))
        else:
            self._job.start(partial(jobs.restart, self.id, remedy), self._announce_hunt)

    def _announce_hunt(self, hunt_id: str) -> None:
        self.load()
        self.created.emit(hunt_id)

    def _complain(self, problem: Problem | None) -> None:
        show_problem(self.banner, problem)
