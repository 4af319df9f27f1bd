"""Starts Qt and opens the window."""

import signal
import sys

from PySide6.QtWidgets import QApplication

from app.gui.kit import theme
from app.gui.window import Window
from bisect_core.model.request import Script


def dress(application: QApplication) -> None:
    application.setApplicationName("firstbad")
    application.setStyle("Fusion")  # the one style that follows a style sheet alike on every system
    font = application.font()
    if sys.platform == "linux":
        font.setFamilies(["Inter", font.family()])
    font.setPixelSize(13)
    application.setFont(font)
    theme.apply()


def main(script: Script | None) -> int:
    application = QApplication(sys.argv[:1])
    dress(application)
    application.styleHints().colorSchemeChanged.connect(theme.apply)
    window = Window()
    if script:
        window.setup.show_script(script)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: application.closeAllWindows())
    window.show()
    return application.exec()
