"""The fixtures that the window's tests share."""

import pytest
from PySide6.QtWidgets import QDialog

from app.gui.application import dress
from tests.support.window import User


@pytest.fixture
def user(qtbot, qapp, folder):
    dress(qapp)
    person = User(qtbot)
    yield person
    assert not [
        dialog for dialog in qapp.topLevelWidgets() if isinstance(dialog, QDialog) and dialog.isVisible()
    ]
