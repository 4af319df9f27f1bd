"""The top of a hunt's page: the answer or the progress, and the buttons that fit the moment."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from app.events import Activity
from app.gui.hunt.remedy_bar import RemedyBar
from app.gui.kit.flowing import Paragraph
from app.gui.kit.widgets import STRETCH, button, column, label, panel, row, set_role, show_text
from bisect_core.findings.remedies import Resume
from bisect_core.model.result import Result
from bisect_core.telling import wording
from bisect_core.telling.notes import window_notes
from bisect_core.viewing import possible_steps
from bisect_core.viewing.view import View

_LONGEST_NOTICE = 100
_MOST_LINES_OF_DETAILS = 7


class HuntHeader(QWidget):
    stop_asked = Signal()
    resume_asked = Signal()
    copy_asked = Signal()
    save_asked = Signal()
    edit_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.headline = label("Opening…", "headline", wrap=True)
        self.details = label(role="muted", wrap=True)
        self._paragraph = Paragraph(self.details, _MOST_LINES_OF_DETAILS)
        self.advice = label(wrap=True)
        self.remedies = RemedyBar()
        self.activity = label()
        self.warning = label(role="banner", wrap=True)
        self.status = label(role="muted")
        self.edit_button = button("Edit", self.edit_asked.emit, keys="Ctrl+E")
        self.save_button = button("Save issue…", self.save_asked.emit, keys="Ctrl+S")
        self.copy_button = button("Copy issue", self.copy_asked.emit, "primary", "Ctrl+Shift+C")
        self.resume_button = button("Resume", self.resume_asked.emit, "primary", "Ctrl+R")
        self.stop_button = button("Stop", self._stop, keys="Esc")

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
        progress = column(self.warning, endless_bar, row(self.activity, STRETCH, self.status), spacing=6)
        self._progress = panel(progress, 0, 6, 0, 0)
        self.setLayout(column(top, self._paragraph, self.advice, self.remedies, self._progress, spacing=4))
        self._show_details("")
        self._show_only()

    def show_started(self) -> None:
        """Offer only to stop. The headline stays until the work has something to say."""
        self.activity.clear()
        self.status.clear()
        self.remedies.show_remedies(())
        self._show_only(self.stop_button, self._progress)

    def show_progress(self, view: View) -> None:
        if view.result:
            self.headline.setText(window_notes.headline(view.result))
            self._show_details(window_notes.GOING_ON)
        else:
            first = view.cells[0].label
            last = view.cells[-1].label
            self.headline.setText(window_notes.searching(view.request, first, last))
            self._show_details(view.doing)
        self.status.setText(view.status)

    def show_activity(self, activity: Activity) -> None:
        text = window_notes.activity(activity.doing, activity.label, activity.download_size, activity.slot)
        self.activity.setText(text)

    def show_notice(self, text: str) -> None:
        self.activity.setText(wording.shorten(text, _LONGEST_NOTICE))

    def show_warning(self, text: str) -> None:
        show_text(self.warning, text)

    def show_collecting(self, is_collecting: bool) -> None:
        """Show or hide the collector's progress, and leave the answer and its buttons as they are."""
        self.activity.setText(window_notes.COLLECTING)
        self.status.clear()
        self._progress.setVisible(is_collecting)
        self.stop_button.setVisible(is_collecting)

    def show_result(self, view: View, result: Result) -> None:
        self.headline.setText(window_notes.headline(result))
        if view.question:
            self._show_details(window_notes.AWAITING_MARK)
        else:
            self._show_details(view.account.window_details, window_notes.closing_words(result, view.status))
        self._show_only(self.edit_button)
        has_issue = possible_steps.has_issue(view)
        self.save_button.setVisible(has_issue)
        self.copy_button.setVisible(has_issue)
        # At a dead end the eye should go to the remedy, and not to the issue.
        is_dead_end = view.is_paused or (bool(view.remedies) and not result.has_step)
        set_role(self.copy_button, "" if is_dead_end else "primary")
        # Resume stands in the top row, where Stop was, and has a key of its own.
        self.resume_button.setVisible(view.is_paused)
        self.remedies.show_remedies(tuple(remedy for remedy in view.remedies if remedy != Resume()))

    def _show_details(self, details: str, advice: str = "") -> None:
        self._paragraph.show_text(details)
        show_text(self.advice, advice)

    def _stop(self) -> None:
        self.activity.setText(window_notes.STOPPING)
        self.stop_asked.emit()

    def _show_only(self, *shown: QWidget) -> None:
        self.warning.hide()
        for widget in (*self._buttons, self._progress):
            widget.setVisible(widget in shown)
