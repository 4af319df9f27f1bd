"""The buttons under an answer, which take it further."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from app.gui.hunt import step_dialogs
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import STRETCH, button, row
from app.gui.work import jobs
from bisect_core.model.cards import Card
from bisect_core.viewing import possible_steps
from bisect_core.viewing.view import View


class NextSteps(QWidget):
    # It carries the changes to the request.
    asked = Signal(dict)
    # It carries a Problem.
    failed = Signal(object)

    def __init__(self, hunt_id: str, tasks: Tasks) -> None:
        super().__init__()
        self._hunt_id = hunt_id
        self._tasks = tasks
        self._view: View | None = None
        self.cards: Sequence[Card] = ()
        self.why_button = button("Explain why", partial(self.asked.emit, {"why": True}))
        self.guess_button = button("Guess the commit…", self._ask_for_history)
        self.commit_button = button("Find the commit…", self._ask_for_repository)
        self.shrink_button = button("Shrink the script", self._shrink)
        self.grid_button = button("Try other conditions…", self._ask_for_conditions)
        self.pin_button = button("Pin in a file…", self._choose_file_to_pin)
        causes = self.why_button, self.guess_button, self.commit_button
        self.setLayout(row(*causes, self.shrink_button, self.grid_button, self.pin_button, STRETCH))
        self.hide()

    def show_view(self, view: View) -> None:
        self._view = view
        result = view.result
        if result is None or not result.has_step:
            self.hide()
            return
        self.why_button.setVisible(possible_steps.has_more_to_explain(view))
        self.guess_button.setVisible(possible_steps.has_commit_to_guess(view))
        self.commit_button.setVisible(possible_steps.has_commit_to_find(view))
        self.shrink_button.setText("Save the shrunk script…" if result.shrunk_script else "Shrink the script")
        self.shrink_button.setVisible(possible_steps.shrink_refusal(view) is None)
        self.grid_button.setVisible(possible_steps.grid_refusal(view) is None)
        self.pin_button.setVisible(bool(view.pins))
        self.show()

    def show_shrunk(self) -> None:
        shrunk = self._shrunk_script()
        if self._view and shrunk:
            step_dialogs.show_shrunk(self, self._view.request, shrunk)

    def _shrunk_script(self) -> str | None:
        if self._view is None or self._view.result is None:
            return None
        return self._view.result.shrunk_script

    def _shrink(self) -> None:
        if self._shrunk_script():
            self.show_shrunk()
        else:
            self.asked.emit({"shrink": True})

    def _ask_for_repository(self) -> None:
        assert self._view
        step_dialogs.ask_for_repository(self, self._view, self.asked.emit)

    def _ask_for_history(self) -> None:
        assert self._view
        step_dialogs.ask_for_history(self, self._view, self.asked.emit)

    def _ask_for_conditions(self) -> None:
        assert self._view
        step_dialogs.ask_for_conditions(self, self._view, self.cards, self.asked.emit)

    def _choose_file_to_pin(self) -> None:
        assert self._view
        folder = self._view.request.workload.folder
        kinds = "Requirements (*.txt *.in *.toml)"
        name, _ = QFileDialog.getOpenFileName(self, "The file to patch", folder, kinds)
        if name:
            plan = partial(jobs.plan_pin, self._hunt_id, Path(name))
            self._tasks.call(plan, partial(step_dialogs.offer_patch, self), self.failed.emit)
