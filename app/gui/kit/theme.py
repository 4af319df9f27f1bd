"""The light and the dark look. Good is teal and bad is vermilion, which colour-blind eyes tell apart."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from envs.system import files
from envs.system.home import data_folder

ASSETS = Path(__file__).parent


class Choice(StrEnum):
    """What the user can ask for, in the order in which the sidebar's button offers it."""

    SYSTEM = "system"
    DARK = "dark"
    LIGHT = "light"

    def next(self) -> "Choice":
        choices = list(Choice)
        return choices[(choices.index(self) + 1) % len(choices)]


@dataclass(frozen=True)
class Colours:
    window: str
    sidebar: str
    field: str
    border: str
    border_strong: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    good: str
    good_text: str
    good_pale: str
    bad: str
    bad_text: str
    bad_pale: str
    unknown: str
    # The name of a style in Pygments.
    code_style: str


LIGHT = Colours(
    window="#ffffff",
    sidebar="#f4f6f9",
    field="#fcfcfe",
    border="#d9dee7",
    border_strong="#b3bbca",
    text="#1b2030",
    muted="#5f6a80",
    accent="#2456d6",
    on_accent="#ffffff",
    selection="#dfe7fb",
    good="#0b7a72",
    good_text="#0b7a72",
    good_pale="#d3ece9",
    bad="#c9401a",
    bad_text="#bd3a15",
    bad_pale="#fbe3da",
    unknown="#e9ecf1",
    code_style="xcode",
)
DARK = Colours(
    window="#16191f",
    sidebar="#111318",
    field="#1c2028",
    border="#2f3542",
    border_strong="#525b6e",
    text="#e4e8f0",
    muted="#98a2b6",
    accent="#6b96ff",
    on_accent="#0d1220",
    selection="#26345a",
    good="#11857c",
    good_text="#4fd0c3",
    good_pale="#173837",
    bad="#cc4a24",
    bad_text="#ff9270",
    bad_pale="#43261e",
    unknown="#262b35",
    code_style="github-dark",
)


def colours() -> Colours:
    """Return the colours that are in use."""
    is_dark = QApplication.palette().window().color().lightness() < 128
    return DARK if is_dark else LIGHT


def choice() -> Choice:
    """Return what the user has chosen, which outlasts the window."""
    saved = _saved_choice()
    text = saved.read_text(errors="replace") if saved.is_file() else ""
    return Choice(text) if text in list(Choice) else Choice.SYSTEM


def choose(chosen: Choice) -> None:
    files.write_atomically(_saved_choice(), chosen.encode())
    apply()


def apply() -> None:
    """Give the whole application the chosen look."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    chosen = _chosen_colours(application)
    application.setPalette(_palette(chosen))
    sheet = Template((ASSETS / "style.qss").read_text(encoding="utf-8"))
    chevron = (ASSETS / "chevron.svg").as_posix()
    application.setStyleSheet(sheet.substitute(asdict(chosen), chevron=chevron))


def code_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    preferred = ["JetBrains Mono", "Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono"]
    font.setFamilies([*preferred, font.family()])
    font.setPixelSize(13)
    return font


def _saved_choice() -> Path:
    return data_folder() / "theme"


def _chosen_colours(application: QApplication) -> Colours:
    chosen = choice()
    if chosen is Choice.SYSTEM:
        is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    else:
        is_dark = chosen is Choice.DARK
    return DARK if is_dark else LIGHT


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    by_role = {
        role.WindowText: chosen.text,
        role.Text: chosen.text,
        role.ButtonText: chosen.text,
        role.HighlightedText: chosen.text,
        role.Base: chosen.field,
        role.PlaceholderText: chosen.muted,
        role.Highlight: chosen.selection,
        role.Link: chosen.accent,
        role.Accent: chosen.accent,
    }
    palette = QPalette(QColor(chosen.field), QColor(chosen.window))
    for colour_role, colour in by_role.items():
        palette.setColor(colour_role, QColor(colour))
    return palette
