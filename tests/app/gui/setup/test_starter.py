"""A hunt that is still getting ready can be stopped."""

import select
import socket
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from app.gui.setup.form import Mode
from app.hunt import saved_hunts
from envs.install import pythons
from tests.support.widget import BAD, GOOD, SCRIPT
from tests.support.window import dialog


@pytest.fixture
def silent_server():
    """A server that accepts connections, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


def is_readable(connection):
    readable, _, _ = select.select([connection], [], [], 0)
    return bool(readable)


def has_hung_up(connection):
    try:
        return is_readable(connection) and not connection.recv(65536)
    except ConnectionResetError:
        return True


def test_a_clone_that_stalls_is_stopped_and_another_hunt_starts(index, user, silent_server):
    index.history(GOOD, BAD)
    page = user.setup
    assert not page.stop_button.isVisible()
    user.form.mode = Mode.COMMITS
    page.editor.setPlainText(SCRIPT)
    user.form.repo.setText(f"http://127.0.0.1:{silent_server.getsockname()[1]}/widget.git")
    user.click(page.start_button)
    user.wait(lambda: is_readable(silent_server))
    assert page.start_button.text() == "Getting ready…"

    git, _ = silent_server.accept()
    with git:
        user.click(page.stop_button)
        assert page.start_button.isEnabled()
        assert not page.stop_button.isVisible()
        user.wait(lambda: has_hung_up(git))
    user.wait(lambda: user.window.tasks.is_idle)
    assert not page.error.isVisible()
    assert saved_hunts.summaries() == []

    user.form.repo.clear()
    user.form.mode = Mode.RELEASES
    user.form.good.setEditText("1.0")
    user.click(page.start_button)
    user.see("widget 1.1 is the first bad release")


def test_escape_stops_it_and_no_hunt_is_saved_once_the_index_answers(index, user):
    index.history(GOOD, BAD)
    user.paste(SCRIPT)
    gate = threading.Event()
    index.trouble = lambda path: None if gate.wait(60) else 500
    user.click(user.setup.start_button)
    user.press(Qt.Key.Key_Escape)
    assert user.setup.start_button.isEnabled()

    gate.set()
    user.wait(lambda: user.window.tasks.is_idle)
    assert user.page is user.setup
    assert saved_hunts.summaries() == []


def test_a_download_is_asked_about_once_and_may_be_declined(index, user):
    installed = {python.series for python in pythons.installed()}
    missing = [python.series for python in pythons.fetchable() if python.series not in installed]
    if not missing:
        pytest.skip("every Python that could be downloaded is installed")
    index.history(GOOD, BAD)
    user.paste(SCRIPT)
    user.form.good.setEditText("1.0")
    user.form.options.plain.box("python").setEditText(missing[0])
    user.click(user.setup.start_button)

    question = dialog(user)
    assert f"Download Python {missing[0]}?" in question.text()
    user.click(question.button(QMessageBox.StandardButton.No))
    user.wait(user.form.errors["python"].isVisible)
    assert user.setup.start_button.isEnabled()
