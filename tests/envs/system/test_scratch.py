"""Scratch folders go with their owner, however it ends, and never before."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from envs.system.scratch import scratch_folder

OWNER = """
import sys
from envs.system.scratch import scratch_folder
with scratch_folder() as first, scratch_folder(in_cache=True) as second:
    (first / "file").write_text("data")
    print(first, second, sep="\\n", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def temporary(tmp_path, home):
    path = tmp_path / "tmp"
    path.mkdir()
    return path


@pytest.fixture
def start_owner(temporary):
    started = []

    def start():
        owner = subprocess.Popen(
            [sys.executable, "-c", OWNER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=Path(__file__).parents[3],
            env={**os.environ, "TMPDIR": str(temporary)},
        )
        started.append(owner)
        return owner, [Path(owner.stdout.readline().strip()) for _ in range(2)]

    yield start
    for owner in started:
        owner.kill()
        owner.wait()


def test_the_folders_go_when_their_owner_is_killed(start_owner, temporary, home):
    owner, folders = start_owner()
    assert all(folder.is_dir() for folder in folders)
    owner.kill()
    deadline = time.monotonic() + 20
    while left := [*temporary.iterdir(), *home.glob("cache/scratch/*")]:
        assert time.monotonic() < deadline, left
        time.sleep(0.05)


def test_the_next_start_sweeps_the_folders_of_the_dead_alone(start_owner):
    _, living = start_owner()
    owner, abandoned = start_owner()
    (janitor,) = psutil.Process(owner.pid).children()
    janitor.kill()
    owner.kill()
    owner.wait()
    assert all(folder.is_dir() for folder in abandoned)

    start_owner()
    assert not any(folder.exists() for folder in abandoned)
    assert all(folder.is_dir() for folder in living)


def test_a_folder_goes_with_its_block_even_if_it_is_read_only(home):
    with scratch_folder(in_cache=True) as folder:
        (folder / "locked").mkdir()
        (folder / "locked/file").touch()
        (folder / "locked").chmod(0o500)
    assert list(folder.parent.iterdir()) == []
