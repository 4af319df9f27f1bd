"""Offers the earlier versions of the project's lock file as ends."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox

from app.gui.kit.fields import choice_in, offer, with_remark
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import without_mnemonics
from app.gui.setup.form import Form, Mode
from app.inputs.freezes import lock_history
from bisect_core.model.environments import PastLock
from bisect_core.model.request import Script, Workload
from bisect_core.telling import lock_words


class LockOffer(QObject):
    """Fills the lists of two environments, and shows a link to them while there is no good end."""

    def __init__(self, form: Form, tasks: Tasks, current_script: Callable[[], Script]) -> None:
        super().__init__(form)
        self._form = form
        self._tasks = tasks
        self._current_script = current_script
        self._asked: Workload | None = None
        self._past: Sequence[PastLock] = ()

        form.past_locks_button.clicked.connect(self._compare)
        form.good.editTextChanged.connect(self._show_link)
        for box in (form.good, form.bad):
            box.currentIndexChanged.connect(partial(_show_start, box))
        form.mode_changed.connect(self._follow_mode)
        form.options.folder.editingFinished.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        folder = os.path.expanduser(self._form.options.folder.text())  # noqa: PTH111 - Path raises for ~x
        script = self._current_script()
        workload = Workload(folder=folder, script=Script(script.name, "", script.path))
        if workload != self._asked:
            self._asked = workload
            take = partial(self._take, workload)
            self._tasks.call(partial(lock_history.of_project, workload), take, lambda _: take(()))

    def _follow_mode(self) -> None:
        self._asked = None  # the user may have committed meanwhile
        self.refresh()
        self._show()

    def _take(self, workload: Workload, past: Sequence[PastLock]) -> None:
        if workload == self._asked:
            self._past = past
            self._show()

    def _show(self) -> None:
        self._show_link()
        form = self._form
        if form.mode is Mode.ENVIRONMENTS:
            titles = [with_remark(lock.end, lock_words.day_and_subject(lock)) for lock in self._past]
            today = [with_remark(lock.file, lock_words.as_it_is_now()) for lock in self._past[:1]]
            offer(form.good, titles)
            offer(form.bad, [*today, *titles])
            form.widen_lists()

    def _show_link(self) -> None:
        form = self._form
        lacks_an_end = form.mode in (Mode.RELEASES, Mode.ENVIRONMENTS) and not choice_in(form.good)
        is_offered = bool(self._past) and lacks_an_end
        form.past_locks_button.setVisible(is_offered)
        if is_offered:
            text = lock_words.compare_with_its_past(Path(self._past[0].file).name)
            form.past_locks_button.setText(without_mnemonics(text))

    def _compare(self) -> None:
        self._form.mode = Mode.ENVIRONMENTS
        self._form.good.setCurrentIndex(0)
        self._form.bad.setCurrentIndex(0)
        self._form.good.setFocus()


def _show_start(box: QComboBox, _place: int) -> None:
    if edit := box.lineEdit():
        edit.setCursorPosition(0)
