"""The top of a hunt's page: the answer or the progress, and the buttons that fit the moment."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QProgressBar, QPushButton, QWidget

from app.events import Activity
from app.gui.kit.widgets import STRETCH, button, column, label, panel, row, show_text, without_mnemonics
from bisect_core.model.result import Result, Status
from bisect_core.telling import wording
from bisect_core.telling.notes import window_notes
from bisect_core.viewing.view import View

_LONGEST_NOTICE = 100


class HuntHeader(QWidget):
    stop_asked = Signal()
    # It carries the changes to the request.
    resume_asked = Signal(dict)
    copy_asked = Signal()
    save_asked = Signal()
    edit_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._changes: dict[str, int] = {}
        self.headline = label("Opening…", "headline", wrap=True)
        self.details = label(role="muted", wrap=True)
        self.activity = label()
        self.status = label(role="muted")
        self.edit_button = button("Edit", self.edit_asked.emit, keys="Ctrl+E")
        self.save_button = button("Save issue…", self.save_asked.emit, keys="Ctrl+S")
        self.copy_button = button("Copy issue", self.copy_asked.emit, "primary", "Ctrl+Shift+C")
        self.resume_button = button("Resume", self._resume, "primary", "Ctrl+R")
        self.stop_button = button("Stop", self._stop, keys="Esc")
        self.others_button = QPushButton("Search for another difference…")
        self.others_button.setProperty("role", "link")
        self.others_button.setMenu(QMenu(self.others_button))

        # Stop is leftmost, so that no other button moves under the pointer when the collector ends.
        self._buttons = [
            self.stop_button,
            self.edit_button,
            self.save_button,
            self.copy_button,
            self.resume_button,
        ]
        top = row(self.headline, *self._buttons)
        top.setStretchFactor(self.headline, 1)
        for one in self._buttons:
            top.setAlignment(one, Qt.AlignmentFlag.AlignTop)
        endless_bar = QProgressBar(maximum=0, textVisible=False)
        progress = column(endless_bar, row(self.activity, STRETCH, self.status), spacing=6)
        self._progress = panel(progress, 0, 6, 0, 0)
        self.setLayout(column(top, self.details, row(self.others_button, STRETCH), self._progress, spacing=4))
        self._show_only()

    def show_started(self) -> None:
        """Offer only to stop. The headline stays until the work has something to say."""
        self.activity.clear()
        self.status.clear()
        self._show_only(self.stop_button, self._progress)

    def show_progress(self, view: View) -> None:
        if view.result:
            self.headline.setText(window_notes.headline(view.result))
            show_text(self.details, window_notes.GOING_ON)
        else:
            first = view.cells[0].label
            last = view.cells[-1].label
            self.headline.setText(window_notes.searching(view.request, first, last))
            show_text(self.details, view.doing)
        self.status.setText(view.status)

    def show_activity(self, activity: Activity) -> None:
        text = window_notes.activity(activity.doing, activity.label, activity.download_size, activity.slot)
        self.activity.setText(text)

    def show_notice(self, text: str) -> None:
        self.activity.setText(wording.shorten(text, _LONGEST_NOTICE))

    def show_collecting(self, is_collecting: bool) -> None:
        """Show or hide the collector's progress, and leave the answer and its buttons as they are."""
        self.activity.setText(window_notes.COLLECTING)
        self.status.clear()
        self._progress.setVisible(is_collecting)
        self.stop_button.setVisible(is_collecting)

    def show_result(self, view: View, result: Result) -> None:
        self.headline.setText(window_notes.headline(result))
        self._changes = {}
        if view.question:
            show_text(self.details, window_notes.AWAITING_MARK)
            self._show_only(self.edit_button)
        elif result.status is Status.INTERRUPTED:
            show_text(self.details, window_notes.interrupted(view.status))
            self._show_only(self.edit_button, self.resume_button)
        else:
            show_text(self.details, window_notes.story(result, view.account.window_details))
            self._show_only(self.edit_button, self.save_button, self.copy_button)
            self.resume_button.setVisible(result.provisional)
            self._offer_more(view, result)

    def _offer_more(self, view: View, result: Result) -> None:
        if result.status is Status.INCONCLUSIVE and view.runs >= view.request.limits.max_runs - 1:
            self._changes = {"max_runs": max(2 * view.request.limits.max_runs, 100)}
            self.resume_button.show()
        menu = self.others_button.menu()
        menu.clear()
        for other in result.other_symptoms:
            text = without_mnemonics(wording.capital(other.summary))
            menu.addAction(text, partial(self.resume_asked.emit, {"symptom": other.key}))
        self.others_button.setVisible(bool(result.other_symptoms))

    def _resume(self) -> None:
        self.resume_asked.emit(self._changes)

    def _stop(self) -> None:
        self.activity.setText(window_notes.STOPPING)
        self.stop_asked.emit()

    def _show_only(self, *shown: QWidget) -> None:
        for widget in (*self._buttons, self.others_button, self._progress):
            widget.setVisible(widget in shown)
