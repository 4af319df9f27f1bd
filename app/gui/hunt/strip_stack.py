"""A hunt's own strip, the strip of a later search below it, and their legend."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from app.gui.hunt.strip import Strip
from app.gui.kit.widgets import column, label, show_text
from bisect_core.telling.notes import window_notes
from bisect_core.viewing.view import View

_STRIP_LEGEND = (
    "Solid: tested, with bad runs out of all.   Pale: inferred.   Hatched: neither good nor bad.   "
    "Bars: where the step is.   Click one for its log."
)


class Strips(QWidget):
    # It carries the label of a candidate.
    chosen = Signal(str)

    def __init__(self, actions: Sequence[QPushButton]) -> None:
        """`actions` are the buttons that act on the selected candidate. A context menu repeats them."""
        super().__init__()
        self._actions = actions
        self.main = Strip()
        self.branch = Strip()
        self._branch_title = label(role="caption")
        legend = label(_STRIP_LEGEND, "caption", wrap=True)
        self.setLayout(column(self.main, self._branch_title, self.branch, legend, spacing=0))
        self.branch.hide()
        self._branch_title.hide()
        for strip in (self.main, self.branch):
            strip.chosen.connect(self.chosen)
            strip.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            strip.customContextMenuRequested.connect(partial(self._show_menu, strip))

    def show_view(self, view: View) -> None:
        self.main.show_cells(view.cells)
        if view.branch:
            self.branch.show_cells(view.branch.cells)
            show_text(self._branch_title, window_notes.branch_title(view.branch.title))
        else:
            show_text(self._branch_title, "")
        self.branch.setVisible(view.branch is not None)

    def show_selected(self, candidate: str) -> None:
        self.main.show_selected(candidate)
        self.branch.show_selected(candidate)

    def show_busy(self, candidate: str | None) -> None:
        self.main.show_busy(candidate)
        self.branch.show_busy(candidate)

    def _show_menu(self, strip: Strip, point: QPoint) -> None:
        # The press that opens the menu has also selected a cell, if there is any.
        if not strip.cells:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for action in self._actions:
            item = menu.addAction(action.text(), action.click)
            item.setEnabled(action.isEnabled())
        menu.popup(strip.mapToGlobal(point))
