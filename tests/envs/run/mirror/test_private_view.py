"""Each run finds the user's files as they are, and leaves them so."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from envs.install import pythons
from envs.run.mirror.outside_files import OutsideFiles
from envs.system.inside.janitor import remove_folder
from tests.support.hooked import hooked_environment
from tests.support.mirrors import TOO_LARGE_TO_COPY, make_sparse, state_of, write
from tests.support.platforms import posix

pytestmark = posix

FILES = {"data/a.txt": "a", "data/deep/b.txt": "b", "top.txt": "top"}
SHOW = """
import os, pathlib, shutil, sqlite3, subprocess
for folder, _, names in sorted(os.walk('.')):
    for name in sorted(names):
        path = os.path.join(folder, name)
        print(path, open(path).read(), oct(os.stat(path).st_mode), os.stat(path).st_mtime_ns)
"""
PYTHON_CHANGES = [
    "open('data/a.txt', 'w').write('new')",
    "open('data/deep/b.txt', 'a').write('more'); assert open('data/deep/b.txt').read() == 'bmore'",
    "open('data/a.txt', 'r+').write('z')",
    "open('data/deep/new.txt', 'x').write('new')",
    "os.mkdir('data/deep/out')",
    "os.remove('data/deep/b.txt')",
    "os.rename('data/a.txt', 'moved'); open('moved', 'a').write('more')",
    "os.rename('data', 'moved'); open('moved/deep/b.txt', 'a').write('more')",
    "os.replace('top.txt', 'data/a.txt')",
    "shutil.rmtree('data'); os.mkdir('data'); assert not os.listdir('data')",
    "shutil.rmtree('data/deep')",
    "shutil.copy('top.txt', 'data/deep')",
    "os.chmod('data/a.txt', 0o400); os.chmod('data/deep', 0)",
    "os.truncate('data/a.txt', 0); pathlib.Path('data/deep/b.txt').touch()",
    "os.link('data/a.txt', 'second'); open('second', 'a').write('more')",
    "os.chdir('data/deep'); open('../a.txt', 'w'); open('b.txt', 'w')",
    "subprocess.run('echo > new', shell=True, cwd='data')",
    "sqlite3.connect('data/deep/db').execute('create table t (x)')",
]


def unread_show(slot):
    """List the files without walking, which would itself replace the linked folders."""
    return slot.run("find -L . -type f -exec cksum {} + | sort").output


@pytest.fixture
def linked(work, tmp_path):
    """Files that the mirror only links to: the folder has a link of the user's own to a distant place."""
    write(tmp_path / "far", FILES)
    write(work, {"top.txt": "top"})
    (work / "data").symlink_to(tmp_path / "far/data")
    return tmp_path / "far"


@pytest.mark.slow
@pytest.mark.parametrize("change", PYTHON_CHANGES)
@pytest.mark.parametrize("is_copied", [True, False], ids=["copied", "linked"])
def test_what_python_changes_reaches_neither_the_user_nor_the_next_run(
    new_slot, work, users_home, change, is_copied
):
    write(work, FILES)
    if not is_copied:
        write(work, {"data/pyvenv.cfg": ""})  # an environment is never copied
    before = state_of(users_home)
    slot = new_slot()
    at_first = unread_show(slot)
    assert slot.run("test -L data && echo linked || true").output == ("" if is_copied else "linked")
    for _ in range(2):
        slot.python(f"import os, pathlib, shutil, sqlite3, subprocess\n{change}")
        assert state_of(users_home) == before
        assert unread_show(slot) == at_first
    in_place = subprocess.run([slot.environment.python, "-c", SHOW], cwd=work, capture_output=True, text=True)
    assert slot.python(SHOW).output == in_place.stdout.strip()


@pytest.mark.parametrize(
    "command",
    [
        "echo more >> data/deep/b.txt; echo new > data/new; echo > ~/.rc; mkdir -p ~/.cache/lib/x",
        "rm -r data top.txt; ln -s $OUTSIDE data; ln -s $OUTSIDE/precious top.txt",
        "mv data/deep other; mv top.txt data/deep; chmod 0 other data",
        "echo > ../sibling/c.txt",
        "cd ..; rm -rf work; ln -s $OUTSIDE work",
    ],
)
def test_what_a_shell_changes_is_undone_without_following_a_link(
    new_slot, work, users_home, tmp_path, monkeypatch, command
):
    outside = tmp_path / "outside"
    write(outside, {"precious": "mine", "a.txt": "mine", "deep/b.txt": "mine", "top.txt": "mine"})
    monkeypatch.setenv("OUTSIDE", str(outside))
    write(work, FILES | {"../sibling/c.txt": "c", "../../.rc": "rc", "../../.cache/lib/old": ""})
    before = (state_of(users_home), state_of(outside))
    slot = new_slot(command=command)
    at_first = unread_show(slot)
    for _ in range(2):
        slot.run(f"set -e; {command}")
        assert unread_show(slot) == at_first
    remove_folder(str(tmp_path / "scrätch 0"))
    assert not (tmp_path / "scrätch 0").exists()
    assert (state_of(users_home), state_of(outside)) == before


@pytest.mark.parametrize("python", pythons.installed(), ids=lambda python: python.series)
@pytest.mark.slow
def test_the_hook_on_each_interpreter(new_slot, linked, tmp_path, python):
    slot = new_slot(environment=hooked_environment(tmp_path / "environment", python.path))
    before = state_of(linked)
    assert slot.python("print(open('data/a.txt').read())").output == "a"
    if python.minor < 8:
        return
    found = slot.python("import pathlib; print(sorted(p.name for p in pathlib.Path('data').rglob('*.txt')))")
    assert found.output == "['a.txt', 'b.txt']"
    for change in PYTHON_CHANGES:
        if "rmtree('data')" not in change:  # shutil refuses the user's own link, as it would in place
            slot.python(f"import os, pathlib, shutil, sqlite3, subprocess\n{change}")
            assert state_of(linked) == before, change


def test_processes_that_write_into_one_linked_folder_lose_nothing(new_slot, linked):
    append = "open('data/deep/b.txt', 'a').write('.')"
    ran = new_slot().run(f'for i in 1 2 3 4 5 6; do python -c "{append}" & done; wait; cat data/deep/b.txt')
    assert ran.output == "b......"
    assert (linked / "data/deep/b.txt").read_text() == "b"


@pytest.mark.slow
def test_written_files_are_named_from_the_folder_or_the_home(new_slot, work):
    write(work, {"same.txt": "same", "read.txt": "", "helper.py": "", "../pyproject.toml": ""})
    make_sparse(work / "mapped.bin")
    ran = new_slot().python(
        "import os, helper\n"
        "os.makedirs('out/deep'); os.chmod('read.txt', 0o600); open('mapped.bin', 'r+b').read(1)\n"
        "for path in ('out/deep/a.txt', '../up.txt', os.path.expanduser('~/b.txt'), 'same.txt'):\n"
        "    open(path, 'w').write('same' if path == 'same.txt' else os.getcwd())"
    )
    assert set(ran.files) == {"out/deep/a.txt", "../up.txt", "~/b.txt", "same.txt"}
    assert ran.files["~/b.txt"].strip() == str(work)
    assert ran.footprint.linked == ("mapped.bin",)
    assert (work / "mapped.bin").stat().st_size == TOO_LARGE_TO_COPY


def test_paths_read_as_if_the_run_had_been_in_place(new_slot, work):
    code = "import json, os, pathlib; p = os.getcwd(); print(p, json.dumps(p), os.fsencode(p), pathlib.Path.home().as_uri())"
    slot = new_slot()
    in_place = subprocess.run([slot.environment.python, "-c", code], cwd=work, capture_output=True, text=True)
    assert slot.python(code).output == in_place.stdout.strip()


def test_absolute_arguments_lead_into_the_mirror(new_slot, work, users_home):
    mirror = new_slot().mirror
    assert mirror.with_paths_inside(f"--out={work}/a") == f"--out={mirror.inside(str(work))}/a"
    for untouched in (f"{users_home}-other/a", f"host:{work}", f"/backup{work}"):
        assert mirror.with_paths_inside(untouched) == untouched


def test_the_folder_may_be_the_home(new_slot, users_home):
    ran = new_slot(users_home).run("echo one > a.txt; cat ~/a.txt")
    assert (ran.output, list(ran.files)) == ("one", ["a.txt"])
    assert not (users_home / "a.txt").exists()


def test_odd_files_are_there_as_they_are(new_slot, work, users_home, monkeypatch):
    write(work, {"a.txt": "a", "locked/b.txt": "b", "secret": "s"})
    for name, target in {"loop": "loop", "up": "..", "whole": work / "a.txt", "gone": "nowhere"}.items():
        (work / name).symlink_to(target)
    (work / "null").symlink_to(os.devnull)
    os.mkfifo(work / "fifo")
    monkeypatch.chdir(work)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
    (work / "secret").chmod(0)
    (work / "locked").chmod(0o555)
    before = state_of(users_home)
    slot = new_slot()
    for _ in range(2):
        ran = slot.run(
            "set -e; test -p fifo; test -S socket; test -L loop; test -L gone; test -e secret\n"
            "python -c \"open('null', 'w').write('x')\"; test -c null\n"
            "printf + >> whole; printf + >> up/work/a.txt; printf + >> locked/b.txt; cat a.txt locked/b.txt"
        )
        assert ran.output == "a++b+"
    assert state_of(users_home) == before


def test_the_users_edits_show_in_the_next_run(new_slot, work):
    write(work, FILES)
    slot = new_slot()
    slot.run("true")
    shutil.rmtree(work / "data")
    write(work, {"top.txt": "edited", "added/c.txt": "c"})
    assert slot.run("test ! -e data && cat top.txt added/c.txt && echo > added/c.txt").output == "editedc"
    write(work, FILES)
    assert slot.run("cat data/deep/b.txt added/c.txt && echo > data/deep/b.txt").output == "bc"
    assert (work / "data/deep/b.txt").read_text() == "b"


def test_modules_on_pythonpath_leave_no_bytecode(new_slot, tmp_path, monkeypatch):
    write(tmp_path / "modules", {"mine.py": "open(__file__ + '.log', 'x'); print(__file__)"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "modules"))
    slot = new_slot()
    for _ in range(2):
        assert slot.python("import mine").output == str(tmp_path / "modules/mine.py")
    assert [path.name for path in (tmp_path / "modules").iterdir()] == ["mine.py"]


def test_git_works_on_a_repository_of_its_own(new_slot, work, users_home):
    write(work, FILES)
    commit = "git -c user.name=a -c user.email=a@example.invalid commit -qam change"
    subprocess.run(f"git init -q .. && git add . && {commit}", shell=True, cwd=work, check=True)
    before = state_of(users_home)
    slot = new_slot()
    for _ in range(2):
        ran = slot.run(f"git status --short; echo > top.txt; {commit}; git rev-list --count HEAD")
        assert ran.output == "2"
    assert state_of(users_home) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variables", "keep", "cache"),
    [
        ({}, (), "~/.cache/huggingface/hub"),
        ({}, (), "~/scikit_learn_data"),
        ({"XDG_CACHE_HOME": "elsewhere"}, (), "$XDG_CACHE_HOME/torch/hub"),
        ({"HF_HOME": "elsewhere"}, (), "$HF_HOME"),
        ({}, ("downloads/raw",), "downloads/raw"),
    ],
)
def test_downloads_are_shared_also_where_their_folder_is_new(
    new_slot, users_home, monkeypatch, variables, keep, cache
):
    for name, value in variables.items():
        monkeypatch.setenv(name, str(users_home / value))
    code = (
        f"import os; cache = os.path.expandvars(os.path.expanduser({cache!r}))\n"
        "os.makedirs(cache, exist_ok=True); open(cache + '/count', 'a').write('.'); print(open(cache + '/count').read())"
    )
    slot = new_slot(keep=keep)
    runs = [slot.python(code), slot.python(code), new_slot(keep=keep).python(code)]
    assert [ran.output for ran in runs] == [".", "..", "..."]
    assert not any(ran.files or ran.footprint.inherited for ran in runs)
    for _ in range(2):
        slot.run("mkdir -p ~/.cache && mkdir ~/.cache/private")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "is_named"),
    [
        ("os.path.exists(path) or open(path, 'w')", True),
        ("pathlib.Path(path).exists() or open(path, 'w')", True),
        ("open(path, 'a').write('.'); open(path).read()", True),
        ("open(path, 'a').write('.')", False),
        ("open(path, 'w').write('.'); open(path).read()", False),
        ("os.path.exists(path); open(path, 'w'); os.remove(path)", False),
    ],
)
def test_a_file_elsewhere_that_passes_between_runs_is_named(new_slot, tmp_path, code, is_named):
    path = str(tmp_path / "elsewhere.txt")
    outside = OutsideFiles()
    code = f"import os, pathlib; path = {path!r}\n{code}"
    assert new_slot(outside=outside).python(code).footprint.inherited == ()
    assert new_slot(outside=outside).python(code).footprint.inherited == ((path,) if is_named else ())


@pytest.mark.slow
def test_a_crowded_working_folder_is_put_back(new_slot, work, users_home):
    write(work, {f"{number:04}": "" for number in range(3100)})
    before = state_of(users_home)
    slot = new_slot()
    at_first = slot.run("ls -F").output
    for command in ("echo > new", "mv 3000 new", "rm 3000; mkdir 3000", "rm 0001 3001; ln -s x 0001", "true"):
        slot.run(command)
        assert slot.run("ls -F").output == at_first
    assert list(slot.python("open('3050', 'a').write('x')").files) == ["3050"]
    assert state_of(users_home) == before


def test_a_crowded_folder_is_one_link(new_slot, work):
    write(work, {f"images/{number}": "" for number in range(3100)})
    slot = new_slot()
    assert slot.run("test -L images").footprint.linked == ("images",)
    assert slot.python("import os; print(sum(len(names) for *_, names in os.walk('.')))").output == "3100"
    assert Path(slot.mirror.inside(str(work / "images/7"))).is_symlink()
