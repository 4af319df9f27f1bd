"""The top of a hunt's page: the answer or the progress, and the buttons that fit the moment."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QProgressBar, QPushButton, QWidget

from app.events import Activity
from app.gui.kit.widgets import STRETCH, button, column, label, panel, row, show_text
from bisect_core.model.result import Result, Status
from bisect_core.telling import wording
from bisect_core.viewing.view import View

_LONGEST_DETAILS = 620  # characters; the Issue tab has all of it


class HuntHeader(QWidget):
    stop_asked = Signal()
    resume_asked = Signal(dict)  # with these changes to the request
    copy_asked = Signal()
    save_asked = Signal()
    edit_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._changes: dict[str, int] = {}
        self.headline, self.details = label("Opening…", "headline", wrap=True), label(role="muted", wrap=True)
        self.activity, self.status = label(), label(role="muted")
        self.stop_button = button("Stop", self.stop_asked.emit, keys="Esc")
        self.resume_button = button(
            "Resume", lambda: self.resume_asked.emit(self._changes), "primary", "Ctrl+R"
        )
        self.edit_button = button("Edit", self.edit_asked.emit, keys="Ctrl+E")
        self.save_button = button("Save issue…", self.save_asked.emit, keys="Ctrl+S")
        self.copy_button = button("Copy issue", self.copy_asked.emit, "primary", "Ctrl+Shift+C")
        self.others_button = QPushButton("Search for another difference…")
        self.others_button.setProperty("role", "link")
        self.others_button.setMenu(QMenu(self.others_button))
        bar = QProgressBar(maximum=0, textVisible=False)
        self._progress = panel(column(bar, row(self.activity, STRETCH, self.status), spacing=6), 0, 6, 0, 0)

        self._buttons = [
            self.edit_button,
            self.save_button,
            self.copy_button,
            self.resume_button,
            self.stop_button,
        ]
        top = row(self.headline, *self._buttons)
        top.setStretch(0, 1)
        for one in self._buttons:
            top.setAlignment(one, Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(top, self.details, row(self.others_button, STRETCH), self._progress, spacing=4))
        self._show_only()

    def show_running(self, view: View | None) -> None:
        self._show_only(self.stop_button, self._progress)
        if view:
            request, cells = view.request, view.cells
            verb = "Comparing" if request.target.versions else "Searching"
            searching = f"{verb} {request.project} {cells[0].label} to {cells[-1].label}"
            self.headline.setText(view.result.headline.removesuffix(".") if view.result else searching)
            show_text(
                self.details,
                "Going on with the later stages. Stopping keeps this answer." if view.result else view.doing,
            )
            self.status.setText(view.status)

    def show_activity(self, activity: Activity) -> None:
        size = f" ({wording.size(activity.download_size)})" if activity.download_size else ""
        self.activity.setText(
            f"{activity.doing.title()} {activity.label}{size}" + f" on {activity.slot}" * bool(activity.slot)
        )

    def show_result(self, view: View, result: Result) -> None:
        self.headline.setText(result.headline.removesuffix("."))
        if view.question:
            show_text(self.details, "Look at what it did, and mark it below.")
            self._show_only(self.edit_button)
        elif result.status is Status.INTERRUPTED:
            show_text(self.details, f"Nothing is lost. {view.status}.")
            self._changes = {}
            self._show_only(self.edit_button, self.resume_button)
        else:
            story = wording.without_tips(result.details).removesuffix(result.advice or "")
            told = wording.shorten(story, _LONGEST_DETAILS)
            confidence = f" Confidence {wording.percent(result.confidence)}." if result.confidence else ""
            show_text(self.details, told + confidence + f" {result.advice or ''}".rstrip())
            self._show_only(self.edit_button, self.save_button, self.copy_button)
            self._offer_more(view, result)
            if result.provisional:
                self._changes = {}
                self.resume_button.show()

    def _offer_more(self, view: View, result: Result) -> None:
        if result.status is Status.INCONCLUSIVE and view.runs >= view.request.limits.max_runs - 1:
            self._changes = {"max_runs": max(2 * view.request.limits.max_runs, 100)}
            self.resume_button.show()
        menu = self.others_button.menu()
        menu.clear()
        for other in result.other_symptoms:
            text = wording.capital(other.summary).replace("&", "&&")
            menu.addAction(text, partial(self.resume_asked.emit, {"symptom": other.key}))
        self.others_button.setVisible(bool(result.other_symptoms))

    def _show_only(self, *shown: QWidget) -> None:
        for widget in (*self._buttons, self.others_button, self._progress):
            widget.setVisible(widget in shown)
