"""The script editor: highlighted, with line numbers."""

from pygments.lexers.python import PythonLexer
from pygments.styles import get_style_by_name
from PySide6.QtCore import QEvent, QMimeData, QRect, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextDocument,
)
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.gui.kit import theme

_GUTTER = 46
_LONGEST_HIGHLIGHTED = 60_000  # characters; lexing more would make typing lag


class Highlighter(QSyntaxHighlighter):
    """Lexes the whole text once typing pauses, since a string can span any number of lines."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._spans: dict[int, list[tuple[int, int, QTextCharFormat]]] = {}
        self._lexed: tuple[str, str] | None = None
        self._pause = QTimer(self, singleShot=True, interval=80)
        self._pause.timeout.connect(self.refresh)
        document.contentsChanged.connect(self._pause.start)

    def refresh(self) -> None:
        text, style_name = self.document().toPlainText()[:_LONGEST_HIGHLIGHTED], theme.colours().code_style
        if self._lexed == (text, style_name):
            return
        self._lexed, self._spans, line, start = (text, style_name), {}, 0, 0
        style = get_style_by_name(style_name)
        for _, kind, value in PythonLexer().get_tokens_unprocessed(text):
            look = QTextCharFormat()
            if colour := style.style_for_token(kind)["color"]:
                look.setForeground(QColor(f"#{colour}"))
            for number, piece in enumerate(value.split("\n")):
                line, start = (line + 1, 0) if number else (line, start)
                length = len(piece.encode("utf-16-le", "surrogatepass")) // 2  # as Qt counts
                self._spans.setdefault(line, []).append((start, length, look))
                start += length
        self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        for span in self._spans.get(self.currentBlock().blockNumber(), ()):
            self.setFormat(*span)


class Editor(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setAccessibleName("Script")
        self.setFont(theme.code_font())
        self.document().setDocumentMargin(10)
        self.setViewportMargins(_GUTTER, 0, 0, 0)
        self._highlighter = Highlighter(self.document())
        self._gutter = _Gutter(self)
        self.updateRequest.connect(lambda *_: self._gutter.update())

    @property
    def code(self) -> str:
        """Unlike toPlainText, this leaves a non-breaking space in a string as it is."""
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return not source.hasUrls() and super().canInsertFromMimeData(
            source
        )  # the window opens a dropped file

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not event.modifiers():
            line = self.textCursor().block().text()[: self.textCursor().positionInBlock()]
            indent = line[: len(line) - len(line.lstrip())]
            self.insertPlainText("\n" + indent + "    " * line.rstrip().endswith(":"))
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._gutter.setGeometry(
            QRect(self.contentsRect().topLeft(), self.contentsRect().bottomLeft()).adjusted(0, 0, _GUTTER, 0)
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_highlighter"):
            self._highlighter.refresh()


class _Gutter(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        editor, block = self._editor, self._editor.firstVisibleBlock()
        with QPainter(self) as painter:
            painter.setFont(editor.font())
            painter.setPen(QColor(theme.colours().border_strong))
            while block.isValid() and not editor.document().isEmpty():
                top = round(editor.blockBoundingGeometry(block).translated(editor.contentOffset()).top())
                if top > self.height():
                    break
                area = QRect(0, top, _GUTTER - 6, editor.fontMetrics().height())
                painter.drawText(area, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
                block = block.next()
