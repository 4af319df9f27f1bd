"""Real processes of the harness, in alternating slices."""

import socket
import time
from contextlib import closing

import psutil
import pytest

from envs.run import conductor
from testbed.side_by_side import loaded, seconds_by_kernel

# Each call moves the process's clock on by a set time, so that no load on the machine can matter.
OWN_CLOCK = """
import time
now = 0.0
time.perf_counter = lambda: now
def taking(seconds):
    def kernel():
        global now
        now += seconds
    return kernel
"""


def files_of(folder, *texts):
    files = [folder / f"version{number}.py" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(OWN_CLOCK + text)
    return files


def test_versions_may_have_other_kernels_in_another_order(tmp_path):
    first = "bench_a = taking(0.002)\nbench_b = taking(0.5)"
    second = "bench_new = taking(0.001)\nbench_b = taking(0.25)\nbench_a = taking(0.006)"
    assert seconds_by_kernel(files_of(tmp_path, first, second)) == [
        pytest.approx({"a": 0.002, "b": 0.5}),
        pytest.approx({"a": 0.006, "b": 0.25, "new": 0.001}),
    ]


def test_a_process_is_suspended_while_it_waits(tmp_path):
    with loaded(files_of(tmp_path, "bench_a = taking(1)")) as ((player,), _):
        deadline = time.monotonic() + 60
        while player.process.status() != psutil.STATUS_STOPPED:
            assert time.monotonic() < deadline
            time.sleep(0.01)


@pytest.mark.parametrize("ending", ["os._exit(1)", "1 / 0"])
def test_a_process_that_fails_between_slices_ends_the_group(tmp_path, ending):
    failing = f"import os\ndef bench_a():\n    taking(1)()\n    if now > 2:\n        {ending}"
    files = files_of(tmp_path, "bench_a = taking(1)", failing)
    with loaded(files) as (players, _), pytest.raises(conductor.Disbanded):
        conductor.time_kernels(players, lambda: None)


def test_a_connection_without_the_token_is_not_believed():
    with closing(conductor.Player(patience=60)) as player:
        port = int(player.address.split()[0])
        with socket.create_connection(("127.0.0.1", port)) as other:
            other.sendall(b'{"token": "wrong", "pid": 0}\n')
            with pytest.raises(conductor.Disbanded, match="wrong-token"):
                player.greet(lambda: False)
