"""Runs several processes of the timing harness under the conductor, in the current interpreter."""

import os
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager

from envs.run import conductor
from kernels_bench import HARNESS


@contextmanager
def loaded(files):
    """Provide a player for each file of kernels, and its process, whose output can be read."""
    with ExitStack() as stack:
        players = [stack.enter_context(closing(conductor.Player(patience=120))) for _ in files]
        processes = []
        for player, file in zip(players, files, strict=True):
            variables = os.environ | {conductor.ADDRESS_VARIABLE: player.address}
            command = [sys.executable, HARNESS, file]
            process = subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        for player, process in zip(players, processes, strict=True):
            player.greet(lambda process=process: process.poll() is not None)
        conductor.load(players, lambda: None, at_once=True)
        yield players, processes


def seconds_by_kernel(files):
    """Play one round, and return what the process of each file has printed."""
    with loaded(files) as (players, processes):
        conductor.time_kernels(players, lambda: None)
        for player in players:
            player.tell(None)
        printed = [[line.split() for line in process.stdout] for process in processes]
    return [{key.rstrip(":"): float(seconds) for key, seconds, *_ in lines} for lines in printed]
