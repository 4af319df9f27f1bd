"""Small makers of widgets and layouts. Every label is plain text, so a user's words never become markup."""

import html
import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPlainTextEdit,
    QPushButton,
    QStyledItemDelegate,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from app.gui.kit import theme
from bisect_core.model.errors import Problem
from bisect_core.telling import wording

STRETCH = None
Item = QWidget | QLayout | None


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if wrap:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def show_text(target: QLabel, text: str) -> None:
    """A label with nothing to say takes no room."""
    target.setText(text)
    target.setVisible(bool(text))


def show_problem(target: QLabel, problem: Problem | None) -> None:
    text = str(problem or "")
    # A message may start with the name of a file or a package, which keeps its spelling.
    starts_with_name = re.match(r"\S*[./\\]\w|\S+ (has|had) ", text) and not text.startswith(("it ", "this "))
    show_text(target, text and wording.sentence(text if starts_with_name else wording.capital(text)))


def tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def button(text: str, action: Callable[[], object], role: str = "", keys: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=True)  # so that Enter presses it
    made.setProperty("role", role)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: action())
    if keys:
        shortcut(made, keys, made.click)
        made.setToolTip(QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText))
    return made


def shortcut(owner: QWidget, keys: str, action: Callable[[], object]) -> None:
    """It works anywhere in the window, while its owner is visible and enabled."""
    QShortcut(QKeySequence(keys), owner).activated.connect(action)


def combo(items: Sequence[str] = (), *, placeholder: str | None = None) -> QComboBox:
    """With a placeholder, it can be typed in."""
    made = QComboBox(editable=placeholder is not None, maxVisibleItems=16, minimumContentsLength=8)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    made.setItemDelegate(QStyledItemDelegate(made))  # the default one ignores the style sheet
    made.addItems(items)
    if edit := made.lineEdit():
        edit.setPlaceholderText(placeholder or "")
        made.setCompleter(None)  # type: ignore[arg-type]  # it would turn 1.2 into 1.26.4
    return made


def text_view(name: str) -> QPlainTextEdit:
    made = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    made.setTextInteractionFlags(
        made.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard
    )
    made.setFont(theme.code_font())
    made.setAccessibleName(name)
    made.document().setDocumentMargin(10)
    return made


def table(*headings: str) -> QTreeWidget:
    made = QTreeWidget()
    made.setRootIsDecorated(False)
    made.setHeaderLabels(headings)
    made.header().setSectionResizeMode(made.header().ResizeMode.ResizeToContents)
    return made


def fill_table(target: QTreeWidget, rows: Sequence[Sequence[str]]) -> None:
    """The first row holds the headings. Words that are verdicts get their colour."""
    colours, scrolled = theme.colours(), target.verticalScrollBar().value()
    tints = dict.fromkeys(("bad", "slower", "culprit", "failed", "lost"), colours.bad_text)
    tints |= {"good": colours.good_text, "faster": colours.good_text, "cleared": colours.muted}
    target.clear()
    target.setHeaderLabels(rows[0])
    for cells in rows[1:]:
        item = QTreeWidgetItem(target, cells)
        for place, cell in enumerate(cells):
            if cell in tints:
                item.setForeground(place, QColor(tints[cell]))
    target.verticalScrollBar().setValue(scrolled)


def row(*items: Item, spacing: int = 8) -> QBoxLayout:
    return _fill(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = 8) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, spacing)


def panel(layout: QLayout, *margins: int) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    if margins:
        layout.setContentsMargins(*margins)
    return made


def _fill(layout: QBoxLayout, items: Sequence[Item], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
