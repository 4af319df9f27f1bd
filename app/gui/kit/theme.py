"""The light and the dark look. Good is teal and bad is vermilion, which colour-blind eyes tell apart."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from envs.system import files
from envs.system.home import data_folder

ASSETS = Path(__file__).parent
CHOICES = ("system", "light", "dark")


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
    code_style: str  # of Pygments


# fmt: off
LIGHT = Colours(
    window="#ffffff", sidebar="#f4f6f9", field="#fcfcfe", border="#d9dee7", border_strong="#b3bbca",
    text="#1b2030", muted="#5f6a80", accent="#2456d6", on_accent="#ffffff", selection="#dfe7fb",
    good="#0b7a72", good_text="#0b7a72", good_pale="#d3ece9",
    bad="#c9401a", bad_text="#bd3a15", bad_pale="#fbe3da", unknown="#e9ecf1", code_style="xcode",
)
DARK = Colours(
    window="#16191f", sidebar="#111318", field="#1c2028", border="#2f3542", border_strong="#525b6e",
    text="#e4e8f0", muted="#98a2b6", accent="#6b96ff", on_accent="#0d1220", selection="#26345a",
    good="#11857c", good_text="#4fd0c3", good_pale="#173837",
    bad="#cc4a24", bad_text="#ff9270", bad_pale="#43261e", unknown="#262b35", code_style="github-dark",
)
# fmt: on


def colours() -> Colours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def choice() -> str:
    saved = data_folder() / "theme"
    text = saved.read_text(errors="replace") if saved.is_file() else ""
    return text if text in CHOICES else CHOICES[0]


def choose(name: str) -> None:
    files.write_atomically(data_folder() / "theme", name.encode())
    apply()


def apply() -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = {"light": LIGHT, "dark": DARK}.get(choice(), DARK if system_is_dark else LIGHT)
    palette, role = QPalette(QColor(chosen.field), QColor(chosen.window)), QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText), chosen.text),
        ((role.Base,), chosen.field),
        ((role.PlaceholderText,), chosen.muted),
        ((role.Highlight,), chosen.selection),
        ((role.Link, role.Accent), chosen.accent),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    application.setPalette(palette)
    sheet = Template((ASSETS / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(chosen), chevron=(ASSETS / "chevron.svg").as_posix()))


def code_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setFamilies(
        ["JetBrains Mono", "Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono", font.family()]
    )
    font.setPixelSize(13)
    return font
