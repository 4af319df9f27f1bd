"""A clone or a fetch that is stopped ends at once, and leaves nothing in the way of the next."""

import os
import shutil

import psutil
import pytest

from bisect_core.model.errors import Cancelled
from envs.git.repository import Repository as Clone
from envs.system.stopping import Stop, in_background
from testbed.index import wait_until
from tests.support.widget import BAD, GOOD

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the slow server is a shell script")


@pytest.fixture
def stop_midway(tmp_path, monkeypatch):
    """Opens a clone from a server that stalls in the middle of its pack, and stops it there."""
    stalled = tmp_path / "stalled"
    server = tmp_path / "slow-pack"
    server.write_text(f'#!/bin/sh\n"$@" | head -c 100\necho $$ > "{stalled}"\nexec sleep 60\n')
    server.chmod(0o755)
    settings = tmp_path / "gitconfig"
    settings.write_text(f"[uploadpack]\npackObjectsHook = {server}\n")

    def stop_midway(clone):
        stop = Stop()
        with monkeypatch.context() as patch:
            patch.setenv("GIT_CONFIG_GLOBAL", str(settings))
            opening = in_background(lambda: clone.open(stop, fetch=True))
            pid = int(wait_until(lambda: stalled.exists() and stalled.read_text()))
        stop.set()
        assert isinstance(opening.exception(timeout=5), Cancelled)
        wait_until(lambda: not psutil.pid_exists(pid), seconds=5)

    return stop_midway


def test_a_stopped_clone_leaves_nothing(repo, home, stop_midway):
    sha = repo.commit(GOOD)
    clone = Clone(repo.path.as_uri())
    stop_midway(clone)
    assert not clone.clone.exists()
    assert list(home.glob("cache/scratch/*")) == []
    clone.open(Stop())
    assert clone.resolve("HEAD") == sha


def test_a_stopped_fetch_does_not_hinder_the_next(repo, stop_midway):
    repo.commit(GOOD)
    clone = Clone(repo.path.as_uri())
    clone.open(Stop())
    sha = repo.commit(BAD)
    stop_midway(clone)
    # git leaves this if it is killed while it moves the ref.
    shutil.copy(clone.clone / "refs/firstbad/head", clone.clone / "refs/firstbad/head.lock")
    clone.open(Stop(), fetch=True)
    assert clone.resolve("HEAD") == sha
