"""Claims on the machine."""

import threading

from envs.system.file_locks import Claims
from envs.system.stopping import Stop


def test_a_timed_run_has_the_machine_to_itself(tmp_path):
    machine, order = Claims(tmp_path), []

    def timed():
        with machine.alone(Stop()):
            order.append("timed")

    with machine.claim("install", Stop()):
        (thread := threading.Thread(target=timed)).start()
        thread.join(0.2)
        order.append("installed")
    thread.join()
    assert order == ["installed", "timed"]
