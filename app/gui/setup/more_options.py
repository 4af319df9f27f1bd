"""The part of the form that is folded away at first."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QLayout, QLineEdit, QWidget

from app.gui.kit.fields import FIELD_SPACING, Fields, offer, text_in, with_remark
from app.gui.kit.widgets import button, column, combo, label
from app.gui.setup.option_fields import OptionFields
from bisect_core.model.cards import Card
from bisect_core.model.options import Section, options_of, with_values
from bisect_core.model.request import Followups, Indexes, Request
from bisect_core.telling.problems import request_problems
from envs import projects
from envs.gpus.selection import suggested_variant

# The sections in the form's order. One with no heading follows on from what is above it.
_FORM_HEADINGS = {
    Section.ENVIRONMENTS: "",
    Section.SEARCH: "",
    Section.CRITERIA: "",
    Section.RUN: "The run",
    Section.LIMITS: "",
    Section.INDEXES: "Indexes",
    Section.MACHINES: "Other machines",
    Section.COMMITS: "Commits",
}
_USUAL_FOLLOW_UPS = "Is it fixed, meant, a dependency's? Up to 5 GB"
_NO_FOLLOW_UPS = "Stop at the first answer"
_ALL_FOLLOW_UPS = "All of them, whatever they download"


class CommitOptions(OptionFields):
    """The fields about commits alone, for the dialog that goes on from a result to its commit."""

    def __init__(self, fields: Fields) -> None:
        super().__init__(fields, [Section.COMMITS])
        self.layout = column(*self.rows(Section.COMMITS).values(), spacing=FIELD_SPACING)


class Options(QWidget):
    """Every plain field, and the two that stand for no single option: `-r`, and the follow-ups."""

    def __init__(self, fields: Fields) -> None:
        super().__init__()
        self._cards: tuple[Card, ...] = ()
        self.plain = OptionFields(fields, Section)
        self.folder = self.plain.line("folder")
        self.folder.setText(str(Path.cwd()))
        self.requirements_file = QLineEdit(placeholderText="requirements.txt")
        self.follow_ups = combo([_USUAL_FOLLOW_UPS, _NO_FOLLOW_UPS, _ALL_FOLLOW_UPS])
        self.setLayout(self._lay_out(fields))

    @property
    def requirement_files(self) -> list[Path]:
        name = text_in(self.requirements_file)
        if name is None:
            return []
        return [Path(self.folder.text()).expanduser() / Path(name).expanduser()]

    def values(self) -> dict[str, Any]:
        """Return the value of each option by its name, or raise a Problem if one cannot be read."""
        folder = Path(self.folder.text()).expanduser().resolve()
        if not folder.is_dir():
            raise request_problems.no_such_folder()
        return self.plain.values() | {
            "folder": str(folder),
            "quick": self.follow_ups.currentText() == _NO_FOLLOW_UPS,
            "thorough": self.follow_ups.currentText() == _ALL_FOLLOW_UPS,
        }

    def indexes(self) -> Indexes:
        """Return the indexes alone, so that the releases can be listed while other fields are half typed."""
        names = [one.name for one in options_of(Request()) if one.group == "indexes"]
        return with_values(Request(), {name: self.plain.value(name) for name in names}).indexes

    def fill(self, request: Request) -> None:
        self.plain.fill(request)
        self.requirements_file.clear()  # its lines are among the request's requirements
        self.show_follow_ups(request.followups)

    def show_follow_ups(self, followups: Followups) -> None:
        if followups.quick:
            self.follow_ups.setCurrentText(_NO_FOLLOW_UPS)
        elif followups.thorough:
            self.follow_ups.setCurrentText(_ALL_FOLLOW_UPS)
        else:
            self.follow_ups.setCurrentText(_USUAL_FOLLOW_UPS)

    def offer_cards(self, cards: tuple[Card, ...]) -> None:
        """List each card, and the cards of the first one's model together."""
        is_unchanged = [card.uuid for card in cards] == [card.uuid for card in self._cards]
        if is_unchanged:
            return
        self._cards = cards
        items = [with_remark(card.label, card.name) for card in cards]
        alike = [card.label for card in cards if card.name == cards[0].name]
        if len(alike) > 1:
            items.append(with_remark(" ".join(alike), "side by side"))
        offer(self.plain.box("gpus"), items)

    def offer_variants(self, package: str) -> str | None:
        """List the package's builds, and return the one that suits this machine best."""
        variants = projects.known(package).variants
        best = suggested_variant(variants, self._cards)
        items = [variant for variant in variants if variant != best]
        if best:
            items.insert(0, with_remark(best, "suggested"))
        offer(self.plain.box("variant"), items)
        return best

    def _lay_out(self, fields: Fields) -> QLayout:
        choose = button("Choose…", self._choose_requirements)
        # Each of these goes below the row of the option that it is listed under.
        below = {
            "requirements": fields.field(
                "Requirements file (-r)", None, self.requirements_file, beside=choose
            ),
            "constraints": fields.field("After the first answer", None, self.follow_ups),
        }
        layout = column(spacing=FIELD_SPACING)
        for section, heading in _FORM_HEADINGS.items():
            if heading:
                layout.addWidget(label(heading, "heading"))
            for name, fields_row in self.plain.rows(section).items():
                layout.addLayout(fields_row)
                if name in below:
                    layout.addLayout(below[name])
        return layout

    def _choose_requirements(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Requirements file", self.folder.text())
        if path:
            self.requirements_file.setText(path)
