"""What the preparation of a hunt waits for can be stopped, and says why it failed."""

import os
import socket
import time

import pytest

from app.inputs.ranges.preparation import prepare
from bisect_core.model.errors import Cancelled, Problem
from bisect_core.model.options import with_values
from bisect_core.model.request import Request, Target, Workload
from envs.install import pythons
from envs.system.stopping import Stop, in_background
from testbed.machines import SSHD, free_port, ssh_hosts
from tests.support.widget import BAD, GOOD

PROMPT = 5  # seconds, which is less than any of the time limits that would end the wait anyway


@pytest.fixture
def silent(index):
    """A server that takes connections and never answers."""
    index.history(GOOD, BAD)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        yield server


def address(server):
    return f"127.0.0.1:{server.getsockname()[1]}"


def series_to_download():
    installed = {python.series for python in pythons.installed()}
    for python in pythons.fetchable():
        if python.series not in installed:
            return python.series
    pytest.skip("every Python is installed")


def seconds_to_stop(server, folder, **values):
    """Prepare a hunt, stop it once it has connected to the server, and return how long that took."""
    request = Request(Target(package="widget", good="1.0"), Workload(folder=str(folder), command="true"))
    stop = Stop()
    preparing = in_background(lambda: prepare(with_values(request, values), stop=stop))
    connection, _ = server.accept()
    with connection:
        began = time.monotonic()
        stop.set()
        with pytest.raises(Cancelled):
            preparing.result(60)
        return time.monotonic() - began


def test_stopping_a_clone(silent, folder):
    assert seconds_to_stop(silent, folder, repo=f"git://{address(silent)}/widget") < PROMPT


def test_stopping_a_download_of_python(silent, folder, monkeypatch):
    monkeypatch.setenv("UV_PYTHON_INSTALL_MIRROR", f"http://{address(silent)}")
    assert seconds_to_stop(silent, folder, python=series_to_download(), fetch_python=True) < PROMPT


@pytest.mark.skipif(not SSHD, reason="needs sshd")
def test_stopping_a_connection_over_ssh(silent, folder, tmp_path, monkeypatch):
    with ssh_hosts(tmp_path / "ssh", []) as programs:
        monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
        assert seconds_to_stop(silent, folder, ssh=(f"ssh://{address(silent)}",)) < PROMPT


def test_stopping_a_connection_to_a_scheduler(silent, folder):
    assert seconds_to_stop(silent, folder, cluster=address(silent)) < PROMPT


def test_a_failed_download_of_python_does_not_blame_the_index(index, folder, monkeypatch):
    index.history(GOOD, BAD)
    monkeypatch.setenv("UV_PYTHON_INSTALL_MIRROR", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    values = {"package": "widget", "command": "true", "python": series_to_download(), "fetch_python": True}
    with pytest.raises(Problem, match="could not be downloaded: Failed to install"):
        prepare(with_values(Request(), values))
