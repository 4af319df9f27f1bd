"""Lock files in the window: their past commits, and those that are dropped on it."""

import os

from app.gui.setup.form import Mode
from tests.support.lock_files import commit, poetry_lock
from tests.support.widget import BAD, GOOD, SCRIPT


def test_from_a_script_to_the_update_that_broke_it(index, user, folder):
    index.history(GOOD, BAD)
    project = folder / "my project"
    old = commit(project, {"poetry.lock": poetry_lock({"widget": "1.0"})}, "<b>Lock</b>", date="2024-05-01")
    commit(project, {"poetry.lock": poetry_lock({"widget": "1.1"}), "repro.py": SCRIPT})
    link = user.form.past_locks_button
    assert not link.isVisible()

    user.setup.open_script(project / "repro.py")
    user.wait(link.isVisible)
    assert link.text() == "Compare poetry.lock with an earlier version"
    user.click(link)
    assert user.form.mode is Mode.ENVIRONMENTS
    assert user.form.good.currentText() == f"{old}:poetry.lock  (2024-05-01, <b>Lock</b>)"
    assert user.form.bad.currentText() == "poetry.lock  (as it is now)"
    assert not link.isVisible()

    user.click(user.setup.start_button)
    user.see("widget 1.1 is the first bad release")


def test_dropped_files_become_the_ends_and_the_script(user, folder):
    texts = {
        "new.txt": "gear==2",
        "poetry.lock": poetry_lock({"gear": "1"}),
        "paste.txt": ">>> print(1)\n1\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    os.utime(folder / "poetry.lock", (0, 0))
    user.setup.open_files([folder / name for name in texts])
    assert user.form.mode is Mode.ENVIRONMENTS
    assert user.form.good.currentText() == str(folder / "poetry.lock")
    assert user.form.bad.currentText() == str(folder / "new.txt")
    assert "print(1)" in user.setup.editor.code
