"""Why it happens: a card for each part of the explanation."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLineEdit, QScrollArea, QWidget

from app.gui.kit import theme
from app.gui.kit.widgets import STRETCH, button, column, label, panel, row, tab_column
from bisect_core.telling.why.section import SideLabels, WhySection
from bisect_core.telling.why.why_words import NOTHING_EXPLAINED
from bisect_core.viewing.view import View


class WhyPanel(QWidget):
    # It carries the changes to the request.
    asked = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self._shown: Sequence[WhySection] | None = None
        self._switches: tuple[str, ...] = ()
        self.cards = QScrollArea(widgetResizable=True)
        self.cards.setAccessibleName("Why it happens")
        self.switch = QLineEdit(placeholderText="A switch of your own: NAME=VALUE, or a line of Python")
        self.switch.setAccessibleName("A switch to try")
        self.switch.returnPressed.connect(self._try_switch)
        self.try_button = button("Try it", self._try_switch)
        self._trial = panel(row(self.switch, self.try_button))
        self.setLayout(tab_column(self.cards, self._trial))

    def show_view(self, view: View) -> None:
        self._switches = view.request.followups.switches
        self._trial.setEnabled(not view.is_paused)
        sections = view.why_sections
        # Making the cards again would lose the user's place.
        if sections == self._shown:
            return
        self._shown = sections
        cards = [_card(section, view.side_labels) for section in sections] or [
            label(NOTHING_EXPLAINED, "muted")
        ]
        content = panel(column(*cards, STRETCH, spacing=10))
        content.setObjectName("scrolled")
        self.cards.setWidget(content)

    def _try_switch(self) -> None:
        if switch := self.switch.text().strip():
            self.asked.emit({"why": True, "switches": (*self._switches, switch)})


def _card(section: WhySection, labels: SideLabels | None) -> QWidget:
    layout = column(label(section.title, "heading"), label(section.text, wrap=True), spacing=6)
    layout.setContentsMargins(16, 12, 16, 14)
    if section.code:
        code = _selectable(section.code)
        code.setFont(theme.code_font())
        layout.addWidget(code)
    if section.flames and labels:
        # This imports matplotlib, which is slow.
        from app.gui.kit.flame_view import FlameView

        layout.addWidget(FlameView(section.flames, labels))
    if section.rows:
        layout.addLayout(row(_grid(section.rows), STRETCH))
    card = QFrame()
    card.setObjectName("card")
    card.setLayout(layout)
    return card


def _grid(rows: Sequence[Sequence[str]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(28)
    grid.setVerticalSpacing(4)
    for place, heading in enumerate(rows[0]):
        grid.addWidget(label(heading, "caption"), 0, place)
    for number, cells in enumerate(rows[1:], 1):
        for place, cell in enumerate(cells):
            grid.addWidget(_selectable(cell), number, place)
    return grid


def _selectable(text: str) -> QLabel:
    made = label(text)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made
