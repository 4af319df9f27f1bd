"""The list of hunts, and the ways to the other pages."""

from collections.abc import Collection
from enum import Enum, auto

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from app.gui.kit import theme
from app.gui.kit.widgets import button, column, kept_scroll, label, row, shortcut, show_text, tooltip
from app.hunt.saved_hunts import Summary
from bisect_core.model.cards import Survey
from bisect_core.telling.notes import window_notes

# What an item of the list holds besides its title.
_ID_ROLE = Qt.ItemDataRole.UserRole
_OUTCOME_ROLE = Qt.ItemDataRole.UserRole + 1
_TONE_ROLE = Qt.ItemDataRole.UserRole + 2

_Index = QModelIndex | QPersistentModelIndex


class _Tone(Enum):
    """Decides the colour of a hunt's outcome, which is looked up late because the theme may change."""

    RUNNING = auto()
    FOUND = auto()
    PLAIN = auto()


class Sidebar(QFrame):
    hunt_chosen = Signal(str)
    new_asked = Signal()
    compare_asked = Signal()
    machine_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(232)
        self.hunts = QListWidget()
        self.hunts.setAccessibleName("Hunts")
        self.hunts.setItemDelegate(_HuntDelegate(self.hunts))
        self.hunts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hunts.itemSelectionChanged.connect(self._announce)
        self.new_button = button("+ Hunt", self.new_asked.emit, keys="Ctrl+N")
        self.compare_button = button("+ Compare", self.compare_asked.emit, keys="Ctrl+Shift+N")
        self.gpus = label(role="caption", wrap=True)
        self.gpus.setContentsMargins(5, 0, 0, 4)
        self.machine_button = button("This machine", self.machine_asked.emit, "quiet", "Ctrl+M")
        self.theme_button = button(f"Theme: {theme.choice()}", self._next_theme, "quiet")

        top = row(self.new_button, self.compare_button)
        bottom = column(self.gpus, self.machine_button, self.theme_button, spacing=0)
        layout = column(top, self.hunts, bottom, spacing=12)
        layout.setContentsMargins(12, 22, 12, 16)
        self.setLayout(layout)
        shortcut(self, "Ctrl+P", self.hunts.setFocus)

    def show_hunts(self, summaries: list[Summary], running: Collection[str]) -> None:
        with QSignalBlocker(self.hunts), kept_scroll(self.hunts):
            self.hunts.clear()
            for summary in summaries:
                self.hunts.addItem(_item(summary, is_running=summary.id in running))

    def show_gpus(self, survey: Survey) -> None:
        show_text(self.gpus, window_notes.gpu_list(survey))
        self.gpus.setToolTip(tooltip(window_notes.gpu_details(survey)))

    def select(self, hunt_id: str | None) -> None:
        """Highlight a hunt, or none, without announcing it as the user's choice."""
        with QSignalBlocker(self.hunts):
            self.hunts.clearSelection()
            for place in range(self.hunts.count()):
                if self.hunts.item(place).data(_ID_ROLE) == hunt_id:
                    self.hunts.setCurrentRow(place)

    def _announce(self) -> None:
        for item in self.hunts.selectedItems():
            self.hunt_chosen.emit(item.data(_ID_ROLE))

    def _next_theme(self) -> None:
        theme.choose(theme.choice().next())
        self.theme_button.setText(f"Theme: {theme.choice()}")


def _item(summary: Summary, *, is_running: bool) -> QListWidgetItem:
    request = summary.request
    # A damaged hunt has no request.
    item = QListWidgetItem(f"{request.project} · {request.subject}" if request else summary.id)
    if is_running:
        tone = _Tone.RUNNING
    elif summary.result and summary.result.has_step:
        tone = _Tone.FOUND
    else:
        tone = _Tone.PLAIN
    item.setData(_ID_ROLE, summary.id)
    item.setData(_OUTCOME_ROLE, "running…" if is_running else summary.outcome)
    item.setData(_TONE_ROLE, tone)
    return item


class _HuntDelegate(QStyledItemDelegate):
    """Paints a hunt as two lines: its title, and its outcome."""

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(100, 54)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        colours = theme.colours()
        tones = {_Tone.RUNNING: colours.accent, _Tone.FOUND: colours.bad_text, _Tone.PLAIN: colours.muted}
        is_focused = option.state & QStyle.StateFlag.State_HasFocus
        is_selected = option.state & QStyle.StateFlag.State_Selected
        area = option.rect.adjusted(1, 2, -1, -2)

        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colours.accent if is_focused else "transparent"))
        painter.setBrush(QColor(colours.selection if is_selected else "transparent"))
        painter.drawRoundedRect(area, 6, 6)

        painter.setFont(_sized(option.font, 13, QFont.Weight.DemiBold))
        _paint_line(painter, area.adjusted(10, 7, -8, 0), index.data(), colours.text)
        painter.setFont(_sized(option.font, 12, QFont.Weight.Normal))
        outcome_colour = tones[index.data(_TONE_ROLE)]
        _paint_line(painter, area.adjusted(10, 27, -8, 0), index.data(_OUTCOME_ROLE), outcome_colour)
        painter.restore()


def _sized(usual: QFont, pixels: int, weight: QFont.Weight) -> QFont:
    font = QFont(usual)
    font.setPixelSize(pixels)
    font.setWeight(weight)
    return font


def _paint_line(painter: QPainter, area: QRect, text: str, colour: str) -> None:
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.setPen(QColor(colour))
    painter.drawText(area, fitting)
