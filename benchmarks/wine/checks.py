"""What must hold on Windows. `python -m benchmarks.wine` runs these with pytest, on a Python for Windows."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from app.gui.application import dress
from app.gui.hunt.hunt_page import HuntPage
from app.gui.window import Window
from envs.system.inside.janitor import long_form
from testbed import ENTRY_POINT
from testbed.index import Index, wait_until

# Qt would ask for the desktop's accent colour, and abort, since Wine 8 lacks that service.
QApplication.setDesktopSettingsAware(False)

WORKS = "def spin():\n    return 0"
FAILS = "def spin():\n    raise ValueError('the widget cannot spin')"
CRASHES = "def spin():\n    import faulthandler\n    faulthandler._read_null()"
SPINS = "import widget\nprint(widget.spin())\n"
ENDS = ("--package", "widget", "--good", "1.0", "--quick")
HUNT = ("run", "repro.py", *ENDS)
# It has 171 characters, as has the longest in torch 2.13.
DEEP_FILE = "widget/" + "third_party/" * 13 + "NOTE.txt"

# Wine takes paths of any length. This refuses them, as Windows does unless it is told otherwise.
WITH_PATH_LIMIT = r"""
import os, runpy, sys
def refuse(event, arguments):
    if event in ("open", "os.scandir", "os.listdir", "os.remove", "os.rmdir"):
        path = str(arguments[0])
        if len(path) >= 260 and not path.startswith("\\\\?\\"):
            raise FileNotFoundError(2, "The system cannot find the path specified", path)
sys.addaudithook(refuse)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""

# Ctrl-C reaches all that share a console, so this runs in one of its own. It presses once a file is there.
PRESSING_CTRL_C = """
import ctypes, os, signal, subprocess, sys, time
ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
process = subprocess.Popen(sys.argv[2:], stdin=subprocess.DEVNULL, stdout=sys.stderr, stderr=sys.stderr)
signal.signal(signal.SIGINT, lambda *_: None)
while not os.path.exists(sys.argv[1]) and process.poll() is None:
    time.sleep(0.1)
time.sleep(1)
os.kill(0, signal.CTRL_C_EVENT)
print(process.wait(30))
"""

# It starts a process whose parent is gone at once, and then waits in silence, unless told not to.
LEAVES_AN_ORPHAN = f"""
import os, subprocess, sys, time
mark = os.environ["MARK"]
if not os.path.exists(mark):
    start = "import subprocess as s, sys; print(s.Popen(sys.argv[1:], stdout=s.DEVNULL).pid)"
    sleep = [sys._base_executable, "-c", "import time; time.sleep(300)"]
    orphan = int(subprocess.check_output([sys.executable, "-c", start, *sleep]))
    with open(mark, "w") as file:
        print(os.getpid(), orphan, file=file)
    time.sleep(300)
{SPINS}"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The user's folder, with an empty home for firstbad."""
    monkeypatch.setenv("FIRSTBAD_HOME", str(tmp_path / "firstbad høme"))
    monkeypatch.setenv("MARK", str(tmp_path / "mark"))
    work = tmp_path / "my prøject"
    work.mkdir()
    (work / "repro.py").write_text(SPINS)
    monkeypatch.chdir(work)
    return work


@pytest.fixture
def index(folder, monkeypatch):
    with closing(Index()) as served:
        served.history(WORKS, WORKS, FAILS, FAILS)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", served.url)
        yield served


def firstbad(*arguments, python=(sys.executable,)):
    command = [*python, ENTRY_POINT, *arguments]
    done = subprocess.run(command, input="", capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def first_bad(*arguments, **options):
    return json.loads(firstbad(*arguments, "--json", **options).stdout)["first_bad"]


def press_ctrl_c(mark, *arguments):
    """Return firstbad's exit status, and what it said."""
    command = [sys.executable, "-c", PRESSING_CTRL_C, mark, sys.executable, ENTRY_POINT, *arguments]
    done = subprocess.run(
        command, input="", capture_output=True, encoding="utf-8", creationflags=subprocess.CREATE_NO_WINDOW
    )
    assert done.stdout, done.stderr
    return int(done.stdout), done.stderr


def have_ended(mark):
    return not any(psutil.pid_exists(int(pid)) for pid in mark.read_text().split())


def test_the_demo_outside_a_virtual_environment(folder):
    assert sys.prefix == sys.base_prefix
    assert first_bad("demo") == "22.0"


def test_a_hunt_from_a_virtual_environment_and_its_report(index, tmp_path):
    venv = tmp_path / "venv"
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", venv], check=True
    )
    assert first_bad(*HUNT, python=[venv / "Scripts/python.exe"]) == "1.2"
    issue = firstbad("report", "last").stdout
    assert "the widget cannot spin" in issue
    assert "høme" not in issue


def test_a_shell_command_with_backslashes_that_crashes(index, folder):
    index.publish("six", "1.0", days_ago=300)
    index.history(WORKS, WORKS, CRASHES, CRASHES)
    (folder / "checks").mkdir()
    (folder / "checks/spin.py").write_text("import six\n" + SPINS)
    done = firstbad("run", "--command", r"python checks\spin.py", *ENDS)
    assert "widget 1.2 is the first bad" in done.stdout
    assert "SIGSEGV" in done.stdout


def test_runs_leave_the_users_files_alone_but_for_those_kept(index, folder):
    large = 200 * 2**20  # a file of this size is linked, and not copied
    with (folder / "large.bin").open("wb") as file:
        file.truncate(large)
    (folder / "data").mkdir()
    (folder / "data/small.txt").write_text("mine")
    (folder / "kept.txt").write_text("")
    (folder / "models").mkdir()
    (folder / "repro.py").write_text(
        "import os\n"
        f"assert os.path.getsize('large.bin') == {large}\n"
        "assert open('data/small.txt').read() == 'mine'\n"
        "for name in ('large.bin', 'data/small.txt', 'kept.txt'):\n"
        "    with open(name, 'w') as file: file.write(str(os.path.isdir('models')))\n"
        "open('new.txt', 'x').close()\n" + SPINS
    )
    done = firstbad(*HUNT, "--keep", "kept.txt", "--keep", "models")
    assert "widget 1.2 is the first bad" in done.stdout
    assert (folder / "large.bin").stat().st_size == large
    assert (folder / "data/small.txt").read_text() == "mine"
    sees_kept_folders = "Folders cannot be linked" not in done.stderr
    assert (folder / "kept.txt").read_text() == str(sees_kept_folders)
    assert not (folder / "new.txt").exists()


def test_ctrl_c_ends_a_silent_script_and_its_orphan_and_the_hunt_resumes(index, folder, tmp_path):
    (folder / "repro.py").write_text(LEAVES_AN_ORPHAN)
    status, said = press_ctrl_c(tmp_path / "mark", *HUNT)
    assert status == 130, said
    assert have_ended(tmp_path / "mark")
    assert first_bad("resume", "last") == "1.2"


def test_ctrl_c_ends_the_wait_for_a_silent_index(index, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_DEFAULT_TIMEOUT", "100")
    index.trouble = lambda path: (tmp_path / "mark").touch() or time.sleep(100)
    status, said = press_ctrl_c(tmp_path / "mark", *HUNT)
    assert status == 130, said


def test_nothing_outlives_a_killed_firstbad(index, folder, tmp_path):
    (folder / "repro.py").write_text(LEAVES_AN_ORPHAN)
    mark = tmp_path / "mark"
    with subprocess.Popen([sys.executable, ENTRY_POINT, *HUNT]) as process:
        wait_until(lambda: mark.exists() and mark.read_text(), 120)
        process.kill()
    assert wait_until(lambda: have_ended(mark))


def test_paths_of_over_260_characters_are_installed_and_cleared(index, tmp_path):
    index.history(WORKS, WORKS, FAILS, FAILS, files={DEEP_FILE: "text"})
    python = [sys.executable, "-c", WITH_PATH_LIMIT]
    environments = tmp_path / "firstbad høme/cache/envs"
    assert first_bad(*HUNT, python=python) == "1.2"
    deep = str(next(environments.iterdir()) / "venv/Lib/site-packages" / DEEP_FILE)
    assert len(deep) > 260
    assert os.path.exists(long_form(deep))  # noqa: PTH110
    firstbad("cache", "--clear", python=python)
    assert not list(environments.iterdir())


def test_the_window_hunts_and_edit_keeps_backslashes(index, qtbot, qapp, tmp_path):
    def wait(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    assert qapp.platformName() == "windows"
    dress(qapp)
    window = Window()
    qtbot.addWidget(window)
    window.show()
    form = window.setup.form
    QApplication.clipboard().setText(SPINS)
    wait(QApplication.focusWidget)
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    wait(form.good.count)
    form.good.setCurrentIndex(form.good.count() - 1)
    fields = form.options.plain
    fields.line("args").setText(r'C:\data\in.csv "\\server\my share\" ')
    fields.line("variables").setText(r"DATA=C:\data")
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)

    wait(lambda: isinstance(window.pages.currentWidget(), HuntPage))
    page = window.pages.currentWidget()
    wait(lambda: page.view and page.view.result and window.tasks.is_idle)
    window.grab().save(str(tmp_path / "window.png"))
    assert page.view.result.first_bad == "1.2"

    fields.line("args").clear()
    fields.line("variables").clear()
    qtbot.mouseClick(page.header.edit_button, Qt.MouseButton.LeftButton)
    wait(lambda: window.pages.currentWidget() is window.setup)
    assert fields.value("args") == ("C:\\data\\in.csv", "\\\\server\\my share\\")
    assert fields.value("variables") == {"DATA": "C:\\data"}
