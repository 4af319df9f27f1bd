"""The good and the bad output, side by side."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent
from PySide6.QtGui import (
    QColor,
    QTextCharFormat,
    QTextLength,
    QTextOption,
    QTextTableCell,
    QTextTableCellFormat,
    QTextTableFormat,
)
from PySide6.QtWidgets import QTextEdit, QWidget

from app.gui.kit import theme
from app.gui.kit.widgets import combo, label, row, tab_column
from bisect_core.viewing.side_by_side import Row
from bisect_core.viewing.view import Side

_NO_OUTPUT = Row("(no output)", "(no output)", False)


class Comparison(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._rows: list[Row] = []
        self._pages: list[list[Row]] = []
        # This takes the place of the bad side's caption where the script fails in two ways.
        self.choice = combo()
        self.choice.setAccessibleName("Bad side")
        self.choice.activated.connect(self._show_page)
        self.captions = (label(role="good"), label(role="bad"))
        self.text = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("Good and bad output")
        self.text.setFont(theme.code_font())
        self.text.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        captions = row(*self.captions, self.choice)
        for caption in (*self.captions, self.choice):
            # A long caption is cut off, and does not widen the window.
            caption.setMinimumWidth(1)
            captions.setStretchFactor(caption, 1)
        self.setLayout(tab_column(captions, self.text))

    def show_sides(self, good: Side, bad: Sequence[Side], rows: list[list[Row]], *, has_step: bool) -> None:
        """Show two outputs. Without a step between them, neither is presented as good or bad."""
        for caption, side, sign in zip(self.captions, (good, bad[0]), "✓✗", strict=True):
            if has_step:
                caption.setText(f"{sign} {side.caption}")
                caption.setStyleSheet("")
            else:
                caption.setText(side.caption)
                caption.setStyleSheet("color: palette(text)")
        self.choice.clear()
        self.choice.addItems([f"✗ {side.caption}" for side in bad])
        self.choice.setVisible(len(bad) > 1)
        self.captions[1].setVisible(len(bad) == 1)
        self._pages = rows
        self._show_page(0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._rows:
            self._draw()

    def _show_page(self, number: int) -> None:
        self._rows = self._pages[number] or [_NO_OUTPUT]
        self._draw()

    def _draw(self) -> None:
        """Lay out both sides as one table, so that they wrap and scroll together."""
        colours = theme.colours()
        self.text.clear()
        cursor = self.text.textCursor()
        cursor.beginEditBlock()
        table = cursor.insertTable(len(self._rows), 2, _two_halves())
        for line, (good, bad, differs) in enumerate(self._rows):
            _fill_cell(table.cellAt(line, 0), good, colours.good_pale if differs else None)
            _fill_cell(table.cellAt(line, 1), bad, colours.bad_pale if differs else None)
        cursor.endEditBlock()
        self.text.verticalScrollBar().setValue(0)


def _two_halves() -> QTextTableFormat:
    half = QTextLength(QTextLength.Type.PercentageLength, 50)
    shape = QTextTableFormat()
    shape.setBorder(0)
    shape.setCellSpacing(0)
    shape.setColumnWidthConstraints([half, half])
    return shape


def _fill_cell(cell: QTextTableCell, text: str | None, tint: str | None) -> None:
    """Write one side of a row. `text` is None where only the other side has a line."""
    look = QTextTableCellFormat()
    look.setPadding(2)
    look.setLeftPadding(10)
    look.setRightPadding(10)
    if tint and text is not None:
        look.setBackground(QColor(tint))
    cell.setFormat(look)
    cell.firstCursorPosition().insertText(text or "", QTextCharFormat())
