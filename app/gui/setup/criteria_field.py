"""The field "Bad means": a menu over the criteria, of which a request has one at most."""

from dataclasses import dataclass

from PySide6.QtWidgets import QLineEdit

from app.gui.kit.fields import Fields, text_in
from app.gui.kit.widgets import combo
from bisect_core.model.request import Criteria
from bisect_core.telling.notes import window_notes
from bisect_core.telling.problems import request_problems


@dataclass(frozen=True)
class _Meaning:
    """An entry of the menu. It sets one option, to a fixed value or else to what the user types."""

    title: str
    option: str = ""
    value: object = None
    hint: str = ""  # for what is to be typed

    def matches(self, criteria: Criteria) -> bool:
        if not self.option:
            return False
        value = getattr(criteria, self.option)
        return bool(value) if self.hint else bool(value == self.value)


# A fixed metric comes before the typed one, which would match it too.
_MEANINGS = (
    _Meaning("Whatever differs between the two"),
    _Meaning("The output matches a pattern", "bad_if", hint="A regular expression, such as nan|inf"),
    _Meaning(
        "The output no longer matches a pattern", "good_if", hint="A regular expression that good runs print"
    ),
    _Meaning("It takes longer", "metric", "time"),
    _Meaning("It uses more memory", "metric", "memory"),
    _Meaning("It uses more GPU memory", "metric", "gpu-memory"),
    _Meaning("The install is larger", "metric", "size"),
    _Meaning("A number that it prints has moved", "metric", hint=window_notes.NUMBER_HINT),
    _Meaning("One of several differences", "symptom", hint="failure, stdout, stdout:2, file:PATH, gpu…"),
    _Meaning("I will judge each release myself", "by_hand", True),
)


class CriteriaField:
    def __init__(self, fields: Fields) -> None:
        self.menu = combo([meaning.title for meaning in _MEANINGS])
        self.detail = QLineEdit()
        self.detail.setAccessibleName("Pattern or name")
        self.detail.hide()
        blamed = " ".join(meaning.option for meaning in _MEANINGS)
        self.layout = fields.field("Bad means", blamed, self.menu, self.detail)
        self.menu.currentIndexChanged.connect(self._ask_for_detail)

    @property
    def is_automatic(self) -> bool:
        return not self._meaning.option

    def values(self) -> dict[str, object]:
        """Return the option that is chosen, if any, by its name."""
        meaning = self._meaning
        if self.is_automatic:
            return {}
        if not meaning.hint:
            return {meaning.option: meaning.value}
        detail = text_in(self.detail)
        if detail is None:
            raise request_problems.detail_missing()
        return {meaning.option: detail}

    def fill(self, criteria: Criteria) -> None:
        meaning = next((meaning for meaning in _MEANINGS if meaning.matches(criteria)), _MEANINGS[0])
        self.menu.setCurrentText(meaning.title)
        self.detail.clear()
        if meaning.hint:
            self.detail.setText(getattr(criteria, meaning.option))

    @property
    def _meaning(self) -> _Meaning:
        return _MEANINGS[self.menu.currentIndex()]

    def _ask_for_detail(self) -> None:
        self.detail.setPlaceholderText(self._meaning.hint)
        self.detail.setVisible(bool(self._meaning.hint))
