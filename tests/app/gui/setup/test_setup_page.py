"""The page on which a hunt is set up."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from app.gui.setup.form import Mode
from tests.support.users_environment import install_for_user
from tests.support.widget import BAD, GOOD, SCRIPT
from tests.support.window import rows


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
    assert user.setup.editor.code == SCRIPT
    user.wait(lambda: user.form.package.currentText() == "widget")


def test_errors_appear_beside_their_fields(index, user, folder):
    install_for_user(folder / ".venv", "widget", "1.1")
    index.history(GOOD, BAD)
    user.click(user.setup.start_button)
    assert "script" in user.setup.script_error.text()
    user.paste(SCRIPT)
    for edit, text, part, words in [
        (user.form.good.lineEdit(), "0.7", "good", "no release 0.7"),
        (user.form.options.plain.line("timeout"), "soon", "timeout", "not a number"),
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
