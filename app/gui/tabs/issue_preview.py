"""Shows an issue's Markdown roughly as GitHub will."""

import re

from PySide6.QtGui import QColor, QTextBlock, QTextCursor, QTextDocument, QTextFormat
from PySide6.QtWidgets import QTextBrowser

from app.gui.kit import theme
from app.gui.kit.widgets import kept_scroll

_AS_ON_GITHUB = (
    QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML
)
_FOLD_TAGS = re.compile(r"(?m)^<details><summary>(.*)</summary>$|^</details>$")
_ROOM_ABOVE_HEADING = 16
_ROOM_ABOVE_PARAGRAPH = 6


class IssuePreview(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Preview of the issue")
        self.document().setDocumentMargin(12)

    def show_markdown(self, text: str) -> None:
        # Qt cannot fold, and sets a first-level heading far larger than GitHub sets a title.
        text = _FOLD_TAGS.sub(r"\1", text)
        text = re.sub(r"\A# ", "### ", text)
        with kept_scroll(self):
            self.document().setMarkdown(text, _AS_ON_GITHUB)
            _space_out(self.document())
            self.moveCursor(QTextCursor.MoveOperation.Start)


def _space_out(document: QTextDocument) -> None:
    """Put room between the parts of a document, and shade its code. Qt does neither for Markdown."""
    block = document.begin()
    while block.isValid():
        look = block.blockFormat()
        if _is_code(block):
            look.setBackground(QColor(theme.colours().unknown))
            look.setNonBreakableLines(False)
        look.setTopMargin(_room_above(block))
        QTextCursor(block).setBlockFormat(look)
        block = block.next()


def _is_code(block: QTextBlock) -> bool:
    return block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)


def _room_above(block: QTextBlock) -> int:
    is_first = block.blockNumber() == 0
    if is_first or QTextCursor(block).currentTable():
        return 0
    # Each line of a listing is a block of its own.
    if _is_code(block) and _is_code(block.previous()):
        return 0
    if block.blockFormat().headingLevel():
        return _ROOM_ABOVE_HEADING
    return _ROOM_ABOVE_PARAGRAPH
