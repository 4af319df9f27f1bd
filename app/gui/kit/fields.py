"""Fields with a title and a place for their error, and the reading of what is typed in them."""

import shlex
import sys
from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtWidgets import QComboBox, QLabel, QLayout, QLineEdit, QWidget

from app.gui.kit.widgets import column, label, row
from bisect_core.model.errors import Problem
from bisect_core.model.secrets import HIDDEN

N = TypeVar("N", int, float)


class Fields:
    def __init__(self) -> None:
        self.errors: dict[str, QLabel] = {}  # by the part of the request

    def field(
        self, title: str, parts: str | None, first: QWidget, *rest: QWidget, beside: QWidget | None = None
    ) -> QLayout:
        first.setAccessibleName(title)
        error = [self.error(*parts.split())] if parts else []
        line = row(first, beside) if beside else row(first)
        line.setStretch(0, 1)
        return column(label(title, "caption"), line, *rest, *error, spacing=5)

    def error(self, *parts: str) -> QLabel:
        error = label(role="error", wrap=True)
        error.hide()
        self.errors |= dict.fromkeys(parts, error)
        return error


def offer(box: QComboBox, items: Sequence[str]) -> None:
    """Replace a box's list, and keep what is typed in it."""
    text = box.currentText()
    box.clear()
    box.addItems(items)
    box.setCurrentIndex(
        next((place for place, item in enumerate(items) if item.split()[:1] == text.split()[:1]), -1)
    )
    if box.currentIndex() < 0:
        box.setEditText(text)


def choice_in(box: QComboBox) -> str | None:
    """Without the remark in brackets that the list adds."""
    return box.currentText().partition("  (")[0].strip() or None


def text_in(edit: QLineEdit) -> str | None:
    return edit.text().strip() or None


def joined(words: Sequence[str]) -> str:
    return shlex.join(word for word in words if HIDDEN not in word)


def words_in(edit: QLineEdit, part: str) -> tuple[str, ...]:
    text = edit.text().replace("\\", "\\\\") if sys.platform == "win32" else edit.text()
    try:
        return tuple(shlex.split(text))
    except ValueError:
        raise Problem("a quotation mark is not closed", part) from None


def number_in(edit: QLineEdit, kind: type[N], part: str) -> N | None:
    text = edit.text().strip()
    try:
        number = kind(text.replace(",", ".") if kind is float else text) if text else None
    except ValueError:
        number = kind(0)
    if number == 0:
        raise Problem(f"{text!r} is not a number above 0", part)
    return number
