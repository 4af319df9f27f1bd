"""The strip of releases, in which the user picks one with the mouse or the arrow keys."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from app.gui.hunt.strip_painting import STRIP_HEIGHT, StripPainting, cell_area
from app.gui.kit.widgets import tooltip
from app.gui.tabs.release_panel import describe
from bisect_core.viewing.strips import Cell


class Strip(QWidget):
    # It carries the label of a candidate.
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.cells: Sequence[Cell] = ()
        self._selected: str | None = None
        self._busy: str | None = None
        self.setFixedHeight(STRIP_HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Candidates")

    def show_cells(self, cells: Sequence[Cell]) -> None:
        self.cells = cells
        self.update()

    def show_selected(self, label: str) -> None:
        self._selected = label
        self.update()

    def show_busy(self, label: str | None) -> None:
        """Outline the candidate that is being installed or run."""
        self._busy = label
        self.update()

    def area_of(self, place: int) -> QRectF:
        return cell_area(self.cells, place, self.width())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.cells:
            self._choose(self._cell_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place = self._place_after(event.key())
        if place is None or not self.cells:
            super().keyPressEvent(event)
        else:
            self._choose(self.cells[place])

    def event(self, event: QEvent) -> bool:
        wants_tooltip = event.type() == QEvent.Type.ToolTip
        if wants_tooltip and isinstance(event, QHelpEvent) and self.cells:
            cell = self._cell_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(describe(cell)), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painting = StripPainting(
                painter=painter,
                cells=self.cells,
                width=self.width(),
                selected=self._selected,
                busy=self._busy,
                has_focus=self.hasFocus(),
            )
            painting.paint()

    def _choose(self, cell: Cell) -> None:
        self.show_selected(cell.label)
        self.setAccessibleDescription(describe(cell))
        self.chosen.emit(cell.label)

    def _place_after(self, key: int) -> int | None:
        """Return the place to which a key moves the selection, or None for any other key."""
        labels = [cell.label for cell in self.cells]
        place = labels.index(self._selected) if self._selected in labels else -1
        last = len(labels) - 1
        moves: dict[int, int] = {
            Qt.Key.Key_Left: max(place - 1, 0),
            Qt.Key.Key_Right: min(place + 1, last),
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: last,
        }
        return moves.get(key)

    def _cell_at(self, point: QPointF) -> Cell:
        """Return the nearest cell. In a long strip tested cells cover their neighbours, so they win."""

        def remoteness(place: int) -> tuple[bool, float]:
            area = self.area_of(place)
            is_tested = self.cells[place].verdict is not None
            is_hit = is_tested and area.left() <= point.x() <= area.right()
            return not is_hit, abs(area.center().x() - point.x())

        return self.cells[min(range(len(self.cells)), key=remoteness)]
