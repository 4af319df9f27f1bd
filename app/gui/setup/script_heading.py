"""The line above the editor: the script's name, how it will be run, and which of its tests."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from app.gui.kit.fields import offer
from app.gui.kit.widgets import combo, label, row
from app.inputs import scripts
from bisect_core.model.request import Script, ScriptKind
from bisect_core.telling.notes import setup_notes

_TEST_WIDTH = 220


class ScriptHeading(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption = label("Script", "caption")
        self.test = combo(placeholder="All its tests")
        self.test.setAccessibleName("Test")
        self.test.setMinimumWidth(_TEST_WIDTH)
        self.test.hide()
        self.setLayout(row(self.caption, self.test))

    def with_chosen_test(self, script: Script) -> Script:
        return replace(script, test="" if self.test.isHidden() else self.test.currentText().strip())

    def describe(self, script: Script) -> None:
        """Follow the editor's text. A chosen test counts only while the text has tests."""
        self.caption.setText(setup_notes.script_caption(script))
        offer(self.test, scripts.tests_in(script))
        self.test.setVisible(script.kind is ScriptKind.TESTS)
