"""Saves a hunt's written files in a folder that the user chooses."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import label, show_text
from app.gui.work import jobs
from bisect_core.telling import file_words


class FileSaver(QObject):
    # It carries a Problem.
    failed = Signal(object)

    def __init__(self, owner: QWidget, hunt_id: str, tasks: Tasks) -> None:
        super().__init__(owner)
        self._owner = owner
        self._hunt_id = hunt_id
        self._tasks = tasks
        self.note = label(role="muted", wrap=True)
        self.note.hide()

    def save(self, candidate: str | None = None) -> None:
        """Save the files of one candidate, or else those of both sides."""
        folder = QFileDialog.getExistingDirectory(self._owner, "A folder for the files")
        if not folder:
            return
        self.note.hide()
        work = partial(jobs.save_files, self._hunt_id, candidate, Path(folder))
        self._tasks.call(work, partial(self._show_saved, folder), self.failed.emit)

    def _show_saved(self, folder: str, count: int) -> None:
        show_text(self.note, file_words.files_saved(count, folder))
