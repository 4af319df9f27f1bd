"""The strip of releases, under the belief about each."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from app.gui.kit import theme
from app.gui.kit.widgets import tooltip
from bisect_core.model.runs import Verdict
from bisect_core.telling import wording
from bisect_core.viewing.view import Cell

_BELIEF, _CELL, _LINE = 34, 40, 17  # heights
_NARROWEST_TESTED = 5
_SIGNS = {Verdict.GOOD: "✓", Verdict.BAD: "✗", Verdict.SKIP: "–"}
_CENTRED = Qt.AlignmentFlag.AlignCenter


class Strip(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.cells: Sequence[Cell] = ()
        self.selected: str | None = None
        self.busy: str | None = None
        self.setFixedHeight(_BELIEF + _CELL + 2 * _LINE + 8)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Candidates")

    def show_cells(self, cells: Sequence[Cell]) -> None:
        self.cells = cells
        self.update()

    def select(self, label: str) -> None:
        self.selected = label
        self.setAccessibleDescription(next(describe(cell) for cell in self.cells if cell.label == label))
        self.update()
        self.chosen.emit(label)

    def area_of(self, place: int) -> QRectF:
        width = (self.width() - 6) / len(self.cells)
        gap = min(width * 0.12, 6)
        shown = max(width - gap, _NARROWEST_TESTED if self.cells[place].verdict else 0)
        return QRectF(3 + (place + 0.5) * width - shown / 2, _BELIEF + 4, shown, _CELL)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.cells:
            self.select(self._cell_at(event.position()).label)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        labels = [cell.label for cell in self.cells]
        place = labels.index(self.selected) if self.selected in labels else -1
        key = Qt.Key
        moves = {
            key.Key_Left: place - 1,
            key.Key_Right: place + 1,
            key.Key_Home: 0,
            key.Key_End: len(labels) - 1,
        }
        if labels and event.key() in moves:
            self.select(labels[min(max(moves[key(event.key())], 0), len(labels) - 1)])
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and self.cells:
            QToolTip.showText(event.globalPos(), tooltip(describe(self._cell_at(QPointF(event.pos())))), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            likeliest = max((cell.chance for cell in self.cells), default=0)
            # Tested cells last, since in a long strip they are wider than their share.
            for place in sorted(
                range(len(self.cells)), key=lambda place: self.cells[place].verdict is not None
            ):
                self._paint_belief(painter, place, likeliest)
                self._paint_cell(painter, place)
            self._paint_labels(painter)

    def _cell_at(self, point: QPointF) -> Cell:
        def distance(place: int) -> tuple[bool, float]:
            area = self.area_of(place)
            hit = self.cells[place].verdict is not None and area.left() <= point.x() <= area.right()
            return not hit, abs(area.center().x() - point.x())

        return self.cells[min(range(len(self.cells)), key=distance)]

    def _paint_belief(self, painter: QPainter, place: int, likeliest: float) -> None:
        area, chance = self.area_of(place), self.cells[place].chance
        # Taller as the belief narrows, and never too low to be seen.
        height = (_BELIEF - 4) * chance / likeliest * (0.3 + 0.7 * likeliest**0.5) if likeliest else 0
        if height < 0.7:
            return
        bar, colour = (
            QRectF(area.left(), _BELIEF - height, area.width(), height),
            QColor(theme.colours().accent),
        )
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour.red(), colour.green(), colour.blue(), 70))
        painter.drawRoundedRect(bar, 3, 3)
        if height > 14 and area.width() > 38:
            self._use_font(painter, 11, theme.colours().text)
            painter.drawText(bar, _CENTRED, wording.percent(chance) if chance > 0.99 else f"{chance:.0%}")

    def _paint_cell(self, painter: QPainter, place: int) -> None:
        cell, area, colours = self.cells[place], self.area_of(place), theme.colours()
        solid = {Verdict.GOOD: colours.good, Verdict.BAD: colours.bad}
        pale = {Verdict.GOOD: colours.good_pale, Verdict.BAD: colours.bad_pale}
        fill = solid.get(cell.verdict) if cell.verdict else pale.get(cell.inferred) if cell.inferred else None
        radius = min(6, area.width() / 3)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(fill or colours.unknown))
        painter.drawRoundedRect(area, radius, radius)
        if cell.verdict is Verdict.SKIP:
            painter.setBrush(QBrush(QColor(colours.border_strong), Qt.BrushStyle.BDiagPattern))
            painter.drawRoundedRect(area, radius, radius)
        if cell.verdict and area.width() > 12:
            word = f" {cell.verdict}" if area.width() > 66 else ""
            self._use_font(painter, 13, "#ffffff" if fill else colours.muted, bold=True)
            painter.drawText(area, _CENTRED, _SIGNS[cell.verdict] + word + "*" * bool(cell.marked))
        if cell.label in (self.busy, self.selected):
            is_busy = cell.label == self.busy
            pen = QPen(QColor(colours.accent if is_busy or self.hasFocus() else colours.text), 2)
            pen.setStyle(Qt.PenStyle.DotLine if is_busy else Qt.PenStyle.SolidLine)
            painter.setPen(pen)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(area.adjusted(-1.5, -1.5, 1.5, 1.5), radius + 1, radius + 1)

    def _paint_labels(self, painter: QPainter) -> None:
        """As many as fit, the most telling first."""
        cells, colours, taken = self.cells, theme.colours(), list[QRectF]()

        def weight(place: int) -> tuple[bool, ...]:
            cell = cells[place]
            return (
                cell.label == self.selected,
                cell.chance > 0.5,
                cell.label == self.busy,
                place in (0, len(cells) - 1),
                bool(cell.verdict),
            )

        for place in sorted(range(len(cells)), key=weight, reverse=True)[:200]:
            cell, counts = cells[place], _counts(cells[place])
            self._use_font(
                painter, 12, colours.text if cell.verdict else colours.muted, bold=cell.chance > 0.5
            )
            width = max(map(painter.fontMetrics().horizontalAdvance, (cell.caption, counts))) + 8
            left = min(max(self.area_of(place).center().x() - width / 2, 0), self.width() - width)
            area = QRectF(left, _BELIEF + _CELL + 8, width, _LINE)
            if not any(map(area.intersects, taken)):
                taken.append(area)
                painter.drawText(area, _CENTRED, cell.caption)
                self._use_font(painter, 11, colours.muted)
                painter.drawText(area.translated(0, _LINE - 1), _CENTRED, counts)

    def _use_font(self, painter: QPainter, size: int, colour: str, *, bold: bool = False) -> None:
        font = self.font()
        font.setPixelSize(size)
        font.setBold(bold)
        painter.setFont(font)
        painter.setPen(QColor(colour))


def describe(cell: Cell) -> str:
    facts = [
        cell.label,
        *([f"released {cell.released:%Y-%m-%d}"] if cell.released else []),
        *["yanked"] * cell.yanked,
    ]
    if cell.marked:
        facts.append(f"marked {cell.marked} by you")
    elif cell.tested and cell.tested.reason:
        facts.append(cell.tested.reason)
    elif cell.tested:
        runs = wording.count(cell.tested.runs, "run")
        facts.append(f"{cell.tested.verdict}: it shows the symptom in {cell.tested.failures} of {runs}")
    else:
        facts.append(f"not tested, inferred to be {cell.inferred}" if cell.inferred else "no verdict")
    return " · ".join(facts)


def _counts(cell: Cell) -> str:
    if cell.tested and cell.tested.verdict is not Verdict.SKIP and not cell.values:
        return f"{cell.tested.failures}/{cell.tested.runs}"
    return "yanked" if cell.yanked else ""
