"""What a hunt installs and runs, as it happens."""

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from app.gui.kit.widgets import text_view

# These keep the window quick under a script that prints without end.
_KEPT_LINES = 3000
_KEPT_OF_ONE_PIECE = 8000
_BREAK_LINE_AFTER = 2000


def log_view() -> QPlainTextEdit:
    view = text_view("Running log")
    view.setMaximumBlockCount(_KEPT_LINES)
    return view


def add_heading(view: QPlainTextEdit, text: str) -> None:
    """Add a line of firstbad's own, which stands out from the script's output."""
    _append(view, f"── {text}\n", break_after=0)


def add_output(view: QPlainTextEdit, text: str) -> None:
    _append(view, text[-_KEPT_OF_ONE_PIECE:], break_after=_BREAK_LINE_AFTER)


def _append(view: QPlainTextEdit, text: str, break_after: int) -> None:
    """Add text, on a new line if the last has more than `break_after` characters."""
    bar = view.verticalScrollBar()
    # A user who has scrolled up is reading, and is left there.
    is_following = bar.value() >= bar.maximum() - 2
    cursor = QTextCursor(view.document())
    cursor.movePosition(QTextCursor.MoveOperation.End)
    if cursor.positionInBlock() > break_after:
        cursor.insertText("\n")
    cursor.insertText(text)
    if is_following:
        bar.setValue(bar.maximum())
