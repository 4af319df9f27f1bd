"""Paints a strip: a bar for the belief in each candidate, its cell, and its label below."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from app.gui.kit import theme
from bisect_core.model.runs import Verdict
from bisect_core.telling import wording
from bisect_core.telling.notes import window_notes
from bisect_core.viewing.strips import Cell

# All sizes are in pixels.
_BELIEF_HEIGHT = 34
_CELL_HEIGHT = 40
_LABEL_HEIGHT = 17
_LABELS_TOP = _BELIEF_HEIGHT + _CELL_HEIGHT + 8
STRIP_HEIGHT = _LABELS_TOP + 2 * _LABEL_HEIGHT

_SIDE_MARGIN = 3
_WIDEST_GAP = 6
_NARROWEST_TESTED = 5
_WIDTH_FOR_SIGN = 12
_WIDTH_FOR_CHANCE = 38
_WORD_MARGIN = 8
_HEIGHT_FOR_CHANCE = 14
_LOWEST_BAR = 0.7

_MOST_LABELS = 200
_VERDICT_SIGNS = {Verdict.GOOD: "✓", Verdict.BAD: "✗", Verdict.SKIP: "–"}
_CENTRED = Qt.AlignmentFlag.AlignCenter


def cell_area(cells: Sequence[Cell], place: int, strip_width: int) -> QRectF:
    """Return where a cell is. One with a verdict stays visible however long the strip is."""
    share = (strip_width - 2 * _SIDE_MARGIN) / len(cells)
    width = share - min(share * 0.12, _WIDEST_GAP)
    if cells[place].verdict:
        width = max(width, _NARROWEST_TESTED)
    centre = _SIDE_MARGIN + (place + 0.5) * share
    return QRectF(centre - width / 2, _BELIEF_HEIGHT + 4, width, _CELL_HEIGHT)


@dataclass(kw_only=True)
class StripPainting:
    painter: QPainter
    cells: Sequence[Cell]
    width: int
    selected: str | None
    busy: str | None
    has_focus: bool
    colours: theme.Colours = field(default_factory=theme.colours)

    def paint(self) -> None:
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        highest_chance = max((cell.chance for cell in self.cells), default=0)
        # Tested cells come last, since in a long strip they are wider than their share.
        places = sorted(range(len(self.cells)), key=lambda place: self.cells[place].verdict is not None)
        for place in places:
            area = cell_area(self.cells, place, self.width)
            self._paint_belief(self.cells[place].chance, highest_chance, area)
            self._paint_cell(self.cells[place], area)
        self._paint_labels()

    def _paint_belief(self, chance: float, highest_chance: float, area: QRectF) -> None:
        if not highest_chance:
            return
        # The tallest bar grows as the belief narrows, and is never too low to be seen.
        tallest = (_BELIEF_HEIGHT - 4) * (0.3 + 0.7 * math.sqrt(highest_chance))
        height = tallest * chance / highest_chance
        if height < _LOWEST_BAR:
            return
        bar = QRectF(area.left(), _BELIEF_HEIGHT - height, area.width(), height)
        colour = QColor(self.colours.accent)
        colour.setAlpha(70)
        self._fill(bar, QBrush(colour), radius=3)
        if height > _HEIGHT_FOR_CHANCE and area.width() > _WIDTH_FOR_CHANCE:
            # Plain rounding would show a near certainty as 100%.
            text = wording.percent(chance) if chance > 0.99 else f"{chance:.0%}"
            self._use_font(11, self.colours.text)
            self.painter.drawText(bar, _CENTRED, text)

    def _paint_cell(self, cell: Cell, area: QRectF) -> None:
        radius = min(6, area.width() / 3)
        self._fill(area, QBrush(QColor(self._colour_of(cell))), radius)
        if cell.verdict is Verdict.SKIP:
            hatching = QBrush(QColor(self.colours.border_strong), Qt.BrushStyle.BDiagPattern)
            self._fill(area, hatching, radius)
        if cell.verdict and area.width() > _WIDTH_FOR_SIGN:
            self._paint_verdict(cell, cell.verdict, area)
        if cell.label == self.busy:
            self._outline(area, radius, self.colours.accent, Qt.PenStyle.DotLine)
        elif cell.label == self.selected:
            colour = self.colours.accent if self.has_focus else self.colours.text
            self._outline(area, radius, colour, Qt.PenStyle.SolidLine)

    def _colour_of(self, cell: Cell) -> str:
        match cell.verdict, cell.inferred:
            case Verdict.GOOD, _:
                return self.colours.good
            case Verdict.BAD, _:
                return self.colours.bad
            case None, Verdict.GOOD:
                return self.colours.good_pale
            case None, Verdict.BAD:
                return self.colours.bad_pale
        return self.colours.unknown

    def _paint_verdict(self, cell: Cell, verdict: Verdict, area: QRectF) -> None:
        self._use_font(13, self.colours.muted if verdict is Verdict.SKIP else "#ffffff", bold=True)
        sign = _VERDICT_SIGNS[verdict]
        word = window_notes.NO_VERDICT if verdict is Verdict.SKIP else verdict
        if cell.is_like_neither_end and not cell.marked:
            sign = "≠"
            word = window_notes.LIKE_NEITHER_END
        star = "*" if cell.marked else ""
        text = f"{sign} {word}{star}"
        if self.painter.fontMetrics().horizontalAdvance(text) + 2 * _WORD_MARGIN > area.width():
            text = sign + star
        self.painter.drawText(area, _CENTRED, text)

    def _paint_labels(self) -> None:
        """Paint as many labels as fit, the most telling first."""
        taken: list[QRectF] = []
        places = sorted(range(len(self.cells)), key=self._importance, reverse=True)
        for place in places[:_MOST_LABELS]:
            cell = self.cells[place]
            second_line = _second_line(cell)
            colour = self.colours.text if cell.verdict else self.colours.muted
            self._use_font(12, colour, bold=_is_likely(cell))
            area = self._label_area(place, [cell.caption, second_line])
            if any(area.intersects(other) for other in taken):
                continue
            taken.append(area)
            self.painter.drawText(area, _CENTRED, cell.caption)
            self._use_font(11, self.colours.muted)
            self.painter.drawText(area.translated(0, _LABEL_HEIGHT - 1), _CENTRED, second_line)

    def _importance(self, place: int) -> tuple[bool, ...]:
        cell = self.cells[place]
        is_end = place in (0, len(self.cells) - 1)
        return (
            cell.label == self.selected,
            _is_likely(cell),
            cell.label == self.busy,
            is_end,
            cell.verdict is not None,
        )

    def _label_area(self, place: int, lines: list[str]) -> QRectF:
        """Return the room for a label: centred below its cell, but within the strip."""
        metrics = self.painter.fontMetrics()
        width = max(metrics.horizontalAdvance(line) for line in lines) + 8
        centre = cell_area(self.cells, place, self.width).center().x()
        left = min(max(centre - width / 2, 0), self.width - width)
        return QRectF(left, _LABELS_TOP, width, _LABEL_HEIGHT)

    def _fill(self, area: QRectF, brush: QBrush, radius: float) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(brush)
        self.painter.drawRoundedRect(area, radius, radius)

    def _outline(self, area: QRectF, radius: float, colour: str, style: Qt.PenStyle) -> None:
        self.painter.setPen(QPen(QColor(colour), 2, style))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRoundedRect(area.adjusted(-1.5, -1.5, 1.5, 1.5), radius + 1, radius + 1)

    def _use_font(self, pixels: int, colour: str, *, bold: bool = False) -> None:
        font = self.painter.font()
        font.setPixelSize(pixels)
        font.setBold(bold)
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour))


def _is_likely(cell: Cell) -> bool:
    return cell.chance > 0.5


def _second_line(cell: Cell) -> str:
    """Return the bad runs out of all, where the runs were judged one by one and not measured."""
    tested = cell.tested
    if tested and tested.runs and tested.verdict is not Verdict.SKIP and not cell.values:
        return f"{tested.failures}/{tested.runs}"
    return "yanked" if cell.yanked else ""
