"""A view of a unified diff, in colour."""

from PySide6.QtGui import QColor, QSyntaxHighlighter
from PySide6.QtWidgets import QPlainTextEdit

from app.gui.kit import theme
from app.gui.kit.widgets import text_view


class _DiffHighlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        colours = theme.colours()
        tints = {"+": colours.good_text, "-": colours.bad_text, "@": colours.accent}
        tint = tints.get(text[:1])
        if tint:
            self.setFormat(0, self.currentBlock().length(), QColor(tint))


def diff_view() -> QPlainTextEdit:
    view = text_view("Diff")
    view.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    # The document owns its highlighter.
    _DiffHighlighter(view.document())
    return view
