"""The good and the bad output, side by side."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import (
    QColor,
    QTextCharFormat,
    QTextLength,
    QTextOption,
    QTextTableCellFormat,
    QTextTableFormat,
)
from PySide6.QtWidgets import QTextEdit, QWidget

from app.gui.kit import theme
from app.gui.kit.widgets import column, label, row
from bisect_core.viewing.side_by_side import Row
from bisect_core.viewing.view import Side


class Comparison(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._rows: list[Row] = []
        self.captions = label(role="good"), label(role="bad")
        self.text = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("Good and bad output")
        self.text.setFont(theme.code_font())
        self.text.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setLayout(layout := column(captions := row(*self.captions), self.text))
        layout.setContentsMargins(0, 12, 0, 0)
        for place, caption in enumerate(self.captions):
            caption.setMinimumWidth(1)
            captions.setStretch(place, 1)

    def show_sides(self, sides: tuple[Side, Side], rows: list[Row], *, has_step: bool) -> None:
        for caption, side, sign in zip(self.captions, sides, ("✓ ", "✗ "), strict=True):
            caption.setText(sign * has_step + side.caption)
            caption.setStyleSheet("" if has_step else "color: palette(text)")
        self._rows = rows or [Row("(no output)", "(no output)", False)]
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._rows:
            self._draw()

    def _draw(self) -> None:
        """One table, so that the two sides wrap and scroll together."""
        colours, shape = theme.colours(), QTextTableFormat()
        shape.setBorder(0)
        shape.setCellSpacing(0)
        shape.setColumnWidthConstraints([QTextLength(QTextLength.Type.PercentageLength, 50)] * 2)
        self.text.clear()
        cursor = self.text.textCursor()
        cursor.beginEditBlock()
        table = cursor.insertTable(len(self._rows), 2, shape)
        for line, (good, bad, differs) in enumerate(self._rows):
            for side, (text, tint) in enumerate(((good, colours.good_pale), (bad, colours.bad_pale))):
                look, cell = QTextTableCellFormat(), table.cellAt(line, side)
                look.setPadding(2)
                look.setLeftPadding(10)
                look.setRightPadding(10)
                if differs and text is not None:
                    look.setBackground(QColor(tint))
                cell.setFormat(look)
                cell.firstCursorPosition().insertText(text or "", QTextCharFormat())
        cursor.endEditBlock()
        self.text.verticalScrollBar().setValue(0)
