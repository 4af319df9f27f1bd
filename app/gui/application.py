"""Starts Qt and opens the window."""

import signal
import sys

from PySide6.QtWidgets import QApplication

from app.gui.kit import theme
from app.gui.window import Window
from bisect_core.model.request import Script


def dress(application: QApplication) -> None:
    """Give the application its name, font and theme."""
    application.setApplicationName("firstbad")
    # This is the one style that follows a style sheet alike on every system.
    application.setStyle("Fusion")
    font = application.font()
    if sys.platform == "linux":
        font.setFamilies(["Inter", font.family()])
    font.setPixelSize(13)
    application.setFont(font)
    theme.apply()


def main(script: Script | None) -> int:
    """Show the window, with this script in its editor, until it is closed. Return the exit status."""
    application = QApplication(sys.argv[:1])
    dress(application)
    application.styleHints().colorSchemeChanged.connect(theme.apply)
    window = Window()
    if script:
        window.setup.show_script(script)
    # Closing the window is what stops the hunts that are running.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: application.closeAllWindows())
    window.show()
    return application.exec()
