"""The real window, used as a person would."""

import ctypes
import os
import shutil
import subprocess
import sys
import time

import pynvml
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLabel, QLineEdit

from app.gui.application import dress
from app.gui.hunt.hunt_page import HuntPage
from app.gui.kit import theme
from app.gui.setup.form import Mode
from app.gui.window import Window
from app.hunt import saved_hunts
from tests.conftest import BAD, GOOD, SCRIPT, WRONG
from tests.index import wait_until

CONTROL = Qt.KeyboardModifier.ControlModifier


class User:
    def __init__(self, qtbot):
        self.bot, self.window = qtbot, Window()
        qtbot.addWidget(self.window)
        with qtbot.waitActive(self.window):
            self.window.show()
        self.setup, self.form = self.window.setup, self.window.setup.form

    @property
    def page(self):
        return self.window.pages.currentWidget()

    def wait(self, condition):
        try:
            self.bot.waitUntil(lambda: bool(condition()), timeout=40_000)
        except self.bot.TimeoutError:
            pytest.fail(
                f"the window says {[one.text() for one in self.page.findChildren(QLabel) if one.isVisible()]}"
            )

    def click(self, button):
        assert button.isVisible()
        self.bot.mouseClick(button, Qt.MouseButton.LeftButton)

    def press(self, key, modifiers=Qt.KeyboardModifier.NoModifier):
        self.bot.keyClick(QApplication.focusWidget() or self.window, key, modifiers)

    def paste(self, script):
        QApplication.clipboard().setText(script)
        self.press(Qt.Key.Key_V, CONTROL)
        self.wait(lambda: self.form.good.count())

    def start(self, script=SCRIPT, meaning=0):
        self.paste(script)
        self.form.good.setCurrentIndex(self.form.good.count() - 1)
        self.form.meaning.setCurrentIndex(meaning)
        self.press(Qt.Key.Key_Return, CONTROL)
        self.wait(lambda: isinstance(self.page, HuntPage))

    def see(self, headline):
        self.wait(lambda: isinstance(self.page, HuntPage) and self.page.header.headline.text() == headline)
        self.wait(lambda: self.window.tasks.is_idle)

    def choose(self, label):
        strip = self.page.strip
        place = [cell.label for cell in strip.cells].index(label)
        self.bot.mouseClick(strip, Qt.MouseButton.LeftButton, pos=strip.area_of(place).center().toPoint())


@pytest.fixture
def user(qtbot, qapp, folder):
    dress(qapp)
    person = User(qtbot)
    yield person
    assert not [
        dialog for dialog in qapp.topLevelWidgets() if isinstance(dialog, QDialog) and dialog.isVisible()
    ]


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


def test_an_empty_window_offers_the_demo(index, user):
    for version, parse in [("20.0", "str"), ("22.0", "float"), ("24.0", "float")]:
        index.publish("packaging", version, files={"packaging/version.py": f"parse = {parse}"})
    user.click(user.setup.demo_button)
    user.see("packaging 22.0 is the first bad release")


def test_a_dropped_file_is_opened(index, user, folder):
    index.history(GOOD, BAD)
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(folder / "repro.py"))])
    buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons))
    assert (user.setup.editor.code, user.form.package.currentText()) == (SCRIPT, "widget")


def test_errors_appear_beside_their_fields(index, user):
    index.history(GOOD, BAD)
    user.click(user.setup.start_button)
    assert "script" in user.setup.script_error.text()
    user.paste(SCRIPT)
    for edit, text, part, words in [
        (user.form.good.lineEdit(), "0.7", "good", "no release 0.7"),
        (user.form.options.timeout, "soon", "timeout", "not a number"),
        (user.form.package.lineEdit(), "widgte", "package", "did you mean widget"),
    ]:
        edit.setText(text)
        user.click(user.setup.start_button)
        user.wait(lambda part=part, words=words: words in user.form.errors[part].text())
        assert user.form.errors[part].isVisible()
        edit.clear()
    user.setup.editor.setPlainText("import widget\nprint(")
    user.form.package.setEditText("widget")
    user.click(user.setup.start_button)
    user.wait(lambda: "line 2" in user.setup.script_error.text())


def test_a_release_can_be_inspected_rerun_and_overruled_with_undo(index, user):
    index.history(
        GOOD, GOOD, "def spin():\n    raise ValueError('<b>bold</b>')", "raise ValueError('<b>bold</b>')"
    )
    user.start()
    user.see("widget 1.2 is the first bad release")
    assert "<b>bold</b>" in user.page.header.details.text()
    assert all(one.textFormat() == Qt.TextFormat.PlainText for one in user.page.findChildren(QLabel))

    user.choose("1.1")
    user.press(Qt.Key.Key_Right)
    release = user.page.tabs.release
    user.wait(lambda: "ValueError" in release.log.toPlainText())
    assert release.packages.topLevelItem(0).text(1) == "1.2"
    runs = user.page.strip.cells[2].tested.runs
    user.click(release.rerun_button)
    user.wait(lambda: user.page.strip.cells[2].tested.runs == runs + 1 and user.window.tasks.is_idle)

    user.press(Qt.Key.Key_G, CONTROL)
    user.see("widget 1.3 is the first bad release")
    user.press(Qt.Key.Key_Z, CONTROL)
    user.see("widget 1.2 is the first bad release")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have a terminal of their own")
def test_a_shell_opens_in_the_users_terminal(index, user, folder, monkeypatch):
    index.history(GOOD, BAD)
    terminal = folder / "terminal"
    terminal.write_text('#!/bin/sh\nshift\necho "python repro.py > seen" | SHELL=/bin/sh "$@"')
    terminal.chmod(0o755)
    monkeypatch.setenv("TERMINAL", str(terminal))
    user.start()
    user.see("widget 1.1 is the first bad release")
    user.choose("1.0")
    user.click(user.page.tabs.release.shell_button)
    user.wait(lambda: (folder / "seen").exists() and (folder / "seen").read_text() == "0\n")


def test_a_hunt_is_stopped_and_then_resumed_in_another_window(index, user, folder, qtbot):
    index.history(GOOD, GOOD, BAD)
    (folder / "stall").touch()
    user.start("import os, time\nprint('under way')\nwhile os.path.exists('stall'): time.sleep(1)\n" + SCRIPT)
    user.wait(lambda: "under way" in user.page.tabs.log.toPlainText())
    assert user.page.header.activity.text() == "Running 1.0"
    user.press(Qt.Key.Key_Escape)
    user.see("The hunt is not finished")
    user.click(user.page.header.resume_button)
    user.wait(lambda: user.page.tabs.log.toPlainText().count("under way") == 2)
    user.window.close()

    (folder / "stall").unlink()
    later = User(qtbot)
    later.wait(later.window.sidebar.hunts.count)
    later.press(Qt.Key.Key_P, CONTROL)
    later.press(Qt.Key.Key_Space)
    later.see("The hunt is not finished")
    later.press(Qt.Key.Key_R, CONTROL)
    later.see("widget 1.2 is the first bad release")


def test_a_hunt_judged_by_hand(index, user):
    index.history(GOOD, GOOD, GOOD)
    user.start(meaning=user.form.meaning.findText("I will judge each release myself"))
    for label, key in [("1.2", Qt.Key.Key_B), ("1.0", Qt.Key.Key_G), ("1.1", Qt.Key.Key_B)]:
        user.see(f"Is widget {label} good or bad?")
        user.press(key, CONTROL)
    user.see("widget 1.1 is the first bad release")


def test_another_difference_can_be_picked_and_the_hunt_edited(index, user):
    warning = "\nimport warnings\nwarnings.warn('old')"
    index.history(GOOD, GOOD + warning, WRONG + warning)
    user.start()
    user.see("widget 1.2 is the first bad release")
    user.page.header.others_button.menu().actions()[0].trigger()
    user.see("widget 1.1 is the first bad release")
    user.form.good.setEditText("")
    user.click(user.page.header.edit_button)
    assert (user.page, user.form.good.currentText().split()[0]) == (user.setup, "1.0")


def test_numbers_are_charted_in_both_themes(index, user):
    index.history(GOOD, GOOD, f"{GOOD}\n#{'x' * 9000}")
    user.start(meaning=user.form.meaning.findText("The install is larger"))
    user.see("widget 1.2 is the first bad release")
    assert user.page.tabs.currentWidget() is user.page.tabs.chart
    for name, colours in [("dark", theme.DARK), ("light", theme.LIGHT)]:
        user.click(user.window.sidebar.theme_button)
        assert theme.choice() == name

        def is_drawn(colours=colours):
            image = user.page.tabs.chart.grab().toImage()
            seen = {
                image.pixelColor(x, y).name()
                for x in range(0, image.width(), 3)
                for y in range(0, image.height(), 3)
            }
            return {colours.window, colours.good_text, colours.bad_text} <= seen

        user.wait(is_drawn)


def test_the_machine_page_checks_and_clears(index, user):
    index.history(GOOD, BAD)
    user.start()
    user.see("widget 1.1 is the first bad release")
    user.press(Qt.Key.Key_M, CONTROL)
    machine = user.page
    user.wait(
        lambda: machine.environments.topLevelItemCount() == 2 and machine.checks.topLevelItemCount() > 3
    )
    user.click(machine.clear_button)
    user.wait(lambda: machine.environments.topLevelItemCount() == 0)


@pytest.mark.skipif(
    not all(map(shutil.which, ["Xvfb", "xdotool", "xclip"])), reason="needs Xvfb, xdotool and xclip"
)
def test_a_real_window_from_the_keyboard_alone(index, firstbad, monkeypatch):
    def output(*command):
        return subprocess.run(command, capture_output=True, text=True, timeout=30).stdout

    def copied():
        output("xdotool", "key", "ctrl+shift+c")
        time.sleep(0.2)
        return output("xclip", "-o", "-selection", "clipboard")

    index.history(GOOD, GOOD, BAD)
    reader, writer = os.pipe()
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x800x24"], pass_fds=[writer]
    )
    try:
        monkeypatch.setenv("DISPLAY", ":" + os.read(reader, 20).decode().strip())
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        program = firstbad.start()
        window = wait_until(
            lambda: output("xdotool", "search", "--onlyvisible", "--name", "^firstbad$")
        ).split()[0]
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


def dialog(user):
    user.wait(lambda: QApplication.activeModalWidget())
    return QApplication.activeModalWidget()


def rows(table):
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [[item.text(column) for column in range(table.columnCount())] for item in items]


def test_from_an_answer_to_the_commit_a_grid_a_short_script_and_a_pin(index, user, folder, repo, monkeypatch):
    index.history(GOOD, BAD, GOOD)
    repo.commit(GOOD, tag="v1.0")
    repo.commit(BAD, "Spin faster (#42)")
    repo.commit(tag="v1.1")
    user.form.bad.setEditText("1.1")
    user.start("unused = 1\n" + SCRIPT)
    user.see("widget 1.1 is the first bad release; fixed in 1.2")
    steps, tabs = user.page.next_steps, user.page.tabs
    assert [cell.verdict for cell in user.page.strip.cells] == ["good", "bad", "good"]

    def go(button, text=None, field=0):
        user.click(button)
        if text:
            dialog(user).findChildren(QLineEdit)[field].setText(text)
            user.click(dialog(user).button)
        user.wait(lambda: user.window.tasks.is_idle)

    go(steps.commit_button, str(repo.path))
    assert (tabs.currentWidget(), tabs.commit.subject.text()) == (tabs.commit, "Spin faster (#42)")
    assert "+    raise ValueError" in tabs.commit.diff.toPlainText()

    user.click(steps.grid_button)
    python, *_, variables = dialog(user).findChildren(QLineEdit)
    python.clear()
    variables.setText("MODE=a,b")
    user.click(dialog(user).button)
    user.wait(lambda: user.window.tasks.is_idle)
    assert [row[1:3] for row in rows(tabs.grid.table)] == [["good", "bad"]] * 2
    tabs.grid.table.setCurrentItem(tabs.grid.table.topLevelItem(1), 2)
    user.wait(lambda: "grid env:MODE=b" in tabs.grid.log.toPlainText())
    assert "cannot spin" in tabs.grid.log.toPlainText()

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(folder / "small.py"), ""))
    go(steps.shrink_button)
    user.click(dialog(user).button)
    assert (folder / "small.py").read_text() == SCRIPT

    (folder / "requirements.txt").write_text("widget\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(folder / "requirements.txt"), ""))
    go(steps.pin_button)
    user.click(dialog(user).button)
    assert (folder / "requirements.txt").read_text().endswith("widget!=1.1\n")


def test_the_issue_is_edited_saved_and_opened_on_github(index, user, folder, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(folder / "bundle"), ""))
    index.history(GOOD, BAD, links=["Source, https://github.com/example/gadget"])
    user.start()
    user.see("widget 1.1 is the first bad release")
    user.press(Qt.Key.Key_I, CONTROL)
    issue = user.page.tabs.issue
    user.wait(lambda: user.window.tasks.is_idle)
    issue.text.appendPlainText("**Seen in production.**")
    user.wait(lambda: issue.preview.toPlainText().endswith("Seen in production."))
    for button in (issue.search_button, issue.open_button, issue.bundle_button):
        user.click(button)
    assert opened[0].startswith("https://github.com/example/gadget/issues?q=")
    assert "Seen in production" in opened[1]
    user.wait(lambda: user.window.tasks.is_idle)
    assert (folder / "bundle/issue.md").read_text(encoding="utf-8").endswith("**Seen in production.**")
    issue.text.appendPlainText("x" * 9000)
    user.click(issue.open_button)
    assert (len(opened[2]) < 8192, QApplication.clipboard().text().endswith("x" * 9000)) == (True, True)


def test_two_environments_as_a_way_to_start(index, user, folder):
    index.history(GOOD, BAD)
    index.history("", "", name="gear")
    user.form.mode = Mode.ENVIRONMENTS
    user.setup.editor.setPlainText(SCRIPT)
    for box, version in ((user.form.good, "1.0"), (user.form.bad, "1.1")):
        (folder / f"my {version}.txt").write_text(f"gear=={version}\nwidget=={version}")
        box.setEditText(f"my {version}.txt")
    user.click(user.setup.start_button)
    user.see("widget 1.1 is the first bad release")
    assert rows(user.page.tabs.differences) == [
        ["widget", "1.0", "1.1", "culprit"],
        ["gear", "1.0", "1.1", "cleared"],
    ]


def test_a_slow_cell_of_a_comparison_leads_into_a_hunt(index, user):
    index.history(
        *(f"import time\nspin = lambda: time.sleep({seconds})" for seconds in (0.002, 0.002, 0.008))
    )
    user.click(user.window.sidebar.compare_button)
    user.paste("import widget\ndef bench_spin():\n    widget.spin()")
    for place in (4, 2):
        user.form.add_version.setCurrentIndex(place)
        user.form.add_version.activated.emit(place)
    user.click(user.setup.start_button)
    user.wait(
        lambda: (
            isinstance(user.page, HuntPage)
            and user.page.header.headline.text().startswith("In widget 1.2, spin is")
        )
    )
    kernels = user.page.tabs.kernels
    user.wait(
        lambda: user.window.tasks.is_idle and kernels.spots and kernels.spots[-1].result.verdict == "slower"
    )
    canvas, spot = kernels.chart.canvas, kernels.spots[-1]
    canvas.draw()
    x, y = spot.axes.transData.transform((spot.x, spot.y))
    user.bot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=QPointF(x, canvas.height() - y).toPoint())
    user.see("widget 1.2 is the first bad release")


def test_the_cards_are_listed_live_and_a_variant_is_suggested(
    index, simulated_driver, folder, monkeypatch, qtbot, qapp
):
    monkeypatch.setattr(pynvml, "nvmlLib", ctypes.CDLL(str(simulated_driver), os.RTLD_LOCAL))
    monkeypatch.setattr(pynvml, "_nvmlGetFunctionPointer_cache", {})
    monkeypatch.setenv("GPU_SIM_PROCESSES", str(folder / "on-gpus"))
    index.history(GOOD, GOOD, name="torch")
    user = User(qtbot)
    user.wait(lambda: "GPU 1  Simulated RTX A6000" in user.window.sidebar.gpus.text())
    (folder / "on-gpus").write_text("1 1 2048")
    user.wait(lambda: "2048 of 49140 MiB, load 90%" in user.window.sidebar.gpus.text())
    user.paste("import torch")
    assert user.form.options.variant.itemText(0) == "cu124  (suggested)"
    user.window.close()
