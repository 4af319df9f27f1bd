"""The real window from start to finish, used as a person would."""

import os
import shutil
import subprocess
import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from app.hunt import saved_hunts
from testbed.index import wait_until
from tests.support.users_environment import install_for_user
from tests.support.widget import BAD, GOOD, WRONG
from tests.support.window import CONTROL


@pytest.mark.smoke
def test_from_an_empty_window_to_a_copied_issue(index, user, folder, monkeypatch):
    index.history(GOOD, GOOD, WRONG, WRONG)
    index.publish("widget", "1.2.1", WRONG, yanked=True)
    user.paste("import widget\nprint(widget.__version__)\nprint(widget.spin())")
    assert user.form.package.currentText() == "widget"
    assert user.form.good.itemText(1).endswith(", yanked)")
    user.form.good.setCurrentIndex(4)
    assert user.setup.estimate.text().startswith("5 releases")
    user.click(user.setup.start_button)
    user.see("widget 1.2 is the first bad release")
    assert not user.setup.demo_button.isVisible()
    assert user.page.tabs.comparison.text.toPlainText().split() == ["1.1", "1.2", "0", "2"]

    user.click(user.page.header.copy_button)
    assert QApplication.clipboard().text().startswith("# Regression in widget 1.2: prints 2 instead of 0")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(folder / "issue.md"), ""))
    user.press(Qt.Key.Key_S, CONTROL)
    assert (folder / "issue.md").read_text(encoding="utf-8") == QApplication.clipboard().text()


@pytest.mark.skipif(
    not all(map(shutil.which, ["Xvfb", "xdotool", "xclip"])), reason="needs Xvfb, xdotool and xclip"
)
def test_a_real_window_from_the_keyboard_alone(index, firstbad, folder, monkeypatch):
    def output(*command):
        return subprocess.run(command, capture_output=True, text=True, timeout=30).stdout

    def windows_of(program):
        assert program.poll() is None, program.stderr.read()
        return output("xdotool", "search", "--onlyvisible", "--name", "^firstbad$")

    def copied():
        output("xdotool", "key", "ctrl+shift+c")
        time.sleep(0.2)
        return output("xclip", "-o", "-selection", "clipboard")

    index.history(GOOD, GOOD, BAD)
    install_for_user(folder / ".venv", "widget", "1.2")
    reader, writer = os.pipe()
    # Without -noreset it restarts after each xdotool, even while the window is connecting.
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(writer), "-noreset", "-screen", "0", "1280x800x24"], pass_fds=[writer]
    )
    try:
        monkeypatch.setenv("DISPLAY", ":" + os.read(reader, 20).decode().strip())
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        program = firstbad.start()
        window = wait_until(lambda: windows_of(program)).split()[0]
        output("xdotool", "windowfocus", "--sync", window)
        output("xdotool", "type", "import widget; widget.spin()")
        output("xdotool", "key", "ctrl+Return")
        wait_until(lambda: any(summary.result for summary in saved_hunts.summaries()))
        assert wait_until(copied).startswith("# Regression in widget 1.2")
        output("xdotool", "key", "ctrl+q")
        assert program.wait(30) == 0
    finally:
        server.terminate()
        server.wait()
