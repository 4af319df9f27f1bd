"""A button for each of a hunt's remedies. No kind of remedy is known here by name."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton

from app.gui.kit.flowing import Flow
from app.gui.kit.widgets import button, tooltip, without_mnemonics
from bisect_core.findings.remedies import Remedy, Restart
from bisect_core.telling.answer.remedy_words import tell_remedy
from bisect_core.telling.notes import window_notes

# Of more remedies of one kind than this, all but the first share a menu.
_MOST_ALIKE_BUTTONS = 3
# These are in pixels. Three of the widest buttons fit on a line of the window at its usual size.
_WIDEST_BUTTON_TEXT = 290
_WIDEST_MENU_TEXT = 640


class RemedyBar(Flow):
    # It carries a Remedy.
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self._remedies: Sequence[Remedy] = ()
        self.hide()

    def show_remedies(self, remedies: Sequence[Remedy]) -> None:
        # New buttons would lose the focus, and a click that is under way.
        if remedies == self._remedies:
            return
        self._remedies = remedies
        self.buttons = []
        for alike in _by_kind(remedies):
            self.buttons += self._buttons_for(alike)
        self.show_widgets(self.buttons)

    def _buttons_for(self, alike: Sequence[Remedy]) -> list[QPushButton]:
        if len(alike) <= _MOST_ALIKE_BUTTONS:
            return [self._button(remedy) for remedy in alike]
        first, *others = alike
        return [self._button(first), self._menu_button(others)]

    def _button(self, remedy: Remedy) -> QPushButton:
        # A text that shares its line with few others can have their room.
        sharers = min(len(self._remedies), _MOST_ALIKE_BUTTONS)
        width = min(_WIDEST_BUTTON_TEXT * _MOST_ALIKE_BUTTONS // sharers, _WIDEST_MENU_TEXT)
        made = button(self._caption(remedy, width), partial(self.chosen.emit, remedy), "remedy")
        made.setToolTip(_tip(remedy))
        made.setAccessibleName(tell_remedy(remedy))
        return made

    def _menu_button(self, remedies: Sequence[Remedy]) -> QPushButton:
        made = QPushButton(window_notes.more_alike(len(remedies)))
        made.setProperty("role", "remedy")
        menu = QMenu(made, toolTipsVisible=True)
        for remedy in remedies:
            item = menu.addAction(self._caption(remedy, _WIDEST_MENU_TEXT), partial(self.chosen.emit, remedy))
            item.setToolTip(_tip(remedy))
        made.setMenu(menu)
        return made

    def _caption(self, remedy: Remedy, width: int) -> str:
        one_line = " ".join(tell_remedy(remedy).split())
        return without_mnemonics(self.fontMetrics().elidedText(one_line, Qt.TextElideMode.ElideRight, width))


def _by_kind(remedies: Sequence[Remedy]) -> list[list[Remedy]]:
    """Group the remedies, and keep the most pressing first."""
    groups: dict[type, list[Remedy]] = {}
    for remedy in remedies:
        groups.setdefault(type(remedy), []).append(remedy)
    return list(groups.values())


def _tip(remedy: Remedy) -> str:
    text = tell_remedy(remedy)
    if isinstance(remedy, Restart):
        text = window_notes.starts_a_hunt(text)
    return tooltip(text)
