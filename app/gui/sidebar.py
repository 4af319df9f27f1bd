"""The list of hunts, and the ways to the other pages."""

from collections.abc import Collection

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt, Signal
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
from app.gui.kit.widgets import button, column, label, row, shortcut, show_text, tooltip
from app.hunt.saved_hunts import Summary
from bisect_core.model.cards import Survey
from bisect_core.model.result import Status

_ID, _STATE, _TONE = (Qt.ItemDataRole.UserRole + offset for offset in range(3))
_MOST_CARDS = 4  # the rest are in the tooltip, and on the machine's page
_Index = QModelIndex | QPersistentModelIndex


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
        self.setLayout(
            layout := column(
                row(self.new_button, self.compare_button),
                self.hunts,
                column(self.gpus, self.machine_button, self.theme_button, spacing=0),
                spacing=12,
            )
        )
        layout.setContentsMargins(12, 22, 12, 16)
        shortcut(self, "Ctrl+P", self.hunts.setFocus)

    def show_hunts(self, summaries: list[Summary], running: Collection[str]) -> None:
        with QSignalBlocker(self.hunts):
            scrolled = self.hunts.verticalScrollBar().value()
            self.hunts.clear()
            for summary in summaries:
                request = summary.request
                item = QListWidgetItem(f"{request.project} · {request.subject}" if request else summary.id)
                item.setData(_ID, summary.id)
                item.setData(_STATE, "running…" if summary.id in running else summary.outcome)
                found = summary.status in (Status.FOUND, Status.RANGE)
                item.setData(_TONE, "accent" if summary.id in running else "bad_text" if found else "muted")
                self.hunts.addItem(item)
            self.hunts.verticalScrollBar().setValue(scrolled)

    def show_gpus(self, survey: Survey) -> None:
        lines = [f"GPU {card.index}  {card.name}\n    {card.state}" for card in survey.cards[:_MOST_CARDS]]
        lines += [
            f"Driver {card.driver}" + f", CUDA {card.cuda}" * bool(card.cuda)
            for card in survey.cards[:1]
            if card.driver
        ]
        show_text(
            self.gpus, "\n".join(lines) or ("The GPU driver has a fault" if survey.is_faulty else "No GPU")
        )
        self.gpus.setToolTip(
            tooltip("\n".join(f"{card.title}; {card.state}" for card in survey.cards) or survey.absence)
        )

    def select(self, hunt_id: str | None) -> None:
        with QSignalBlocker(self.hunts):
            self.hunts.clearSelection()
            for place in range(self.hunts.count()):
                if self.hunts.item(place).data(_ID) == hunt_id:
                    self.hunts.setCurrentRow(place)

    def _announce(self) -> None:
        for item in self.hunts.selectedItems():
            self.hunt_chosen.emit(item.data(_ID))

    def _next_theme(self) -> None:
        theme.choose(theme.CHOICES[theme.CHOICES.index(theme.choice()) - 1])
        self.theme_button.setText(f"Theme: {theme.choice()}")


class _HuntDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(100, 54)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        colours, area, font = theme.colours(), option.rect.adjusted(1, 2, -1, -2), QFont(option.font)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        focused, selected = (
            option.state & flag for flag in (QStyle.StateFlag.State_HasFocus, QStyle.StateFlag.State_Selected)
        )
        painter.setPen(QColor(colours.accent if focused else "transparent"))
        painter.setBrush(QColor(colours.selection if selected else "transparent"))
        painter.drawRoundedRect(area, 6, 6)
        for text, colour, size, weight, top in (
            (index.data(), colours.text, 13, QFont.Weight.DemiBold, 7),
            (index.data(_STATE), getattr(colours, index.data(_TONE)), 12, QFont.Weight.Normal, 27),
        ):
            font.setPixelSize(size)
            font.setWeight(weight)
            painter.setFont(font)
            painter.setPen(QColor(colour))
            line = area.adjusted(10, top, -8, 0)
            painter.drawText(
                line, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            )
        painter.restore()
