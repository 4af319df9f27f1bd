"""The workers that a request asks for."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from app.workers import Worker
from app.workers.local import local_workers
from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Listing
from bisect_core.model.errors import Problem
from bisect_core.model.request import Request
from envs.system.stopping import Stop, in_background

if TYPE_CHECKING:
    from app.workers.remote import RemoteWorker

Say = Callable[[str], None]


@contextmanager
def workers(request: Request, listing: Listing, stop: Stop, say: Say) -> Iterator[Sequence[Worker]]:
    if not (request.machines.ssh or request.machines.cluster):
        with local_workers(request) as local:
            yield local
        return
    with connected(request, stop, say) as remote:
        # The candidates are the wheels of one platform.
        alike = {
            worker: gpus for worker, gpus in remote.items() if worker.platform == next(iter(remote)).platform
        }
        for worker in remote.keys() - alike.keys():
            say(f"{worker.name} is left out, being another platform ({worker.platform}).")
        begun = [
            in_background(
                partial(
                    worker.begin,
                    replace(request, machines=replace(request.machines, gpus=gpus)),
                    listing,
                    stop,
                )
            )
            for worker, gpus in alike.items()
        ]
        wait(begun)
        for future in begun:
            future.result()
        yield list(alike)


def remote_pythons(request: Request, say: Say) -> Sequence[Python]:
    with connected(request, Stop(), say) as remote:
        return next(iter(remote)).pythons


@contextmanager
def connected(request: Request, stop: Stop, say: Say) -> Iterator[dict["RemoteWorker", tuple[str, ...]]]:
    """Each with the cards that it is to use."""
    from app.workers import cluster
    from app.workers.remote import Channel, RemoteWorker
    from app.workers.ssh import SshChannel

    with ExitStack() as stack:
        slots = [
            (host, gpu)
            for host in dict.fromkeys(request.machines.ssh)
            for gpu in request.machines.gpus or [""]
        ]
        names = [f"{host} GPU {gpu}" if len(request.machines.gpus) > 1 else host for host, gpu in slots]
        opening = [
            in_background(partial(SshChannel, host, name, say))
            for (host, _), name in zip(slots, names, strict=True)
        ]
        wait(opening)
        channels: dict[Channel, tuple[str, ...]] = {}
        for future, (_, gpu) in zip(opening, slots, strict=True):
            if problem := future.exception():
                # The hunt goes on with the machines that do answer.
                if not (isinstance(problem, Problem) and any(not other.exception() for other in opening)):
                    raise problem
                say(f"Left out: {problem}.")
            else:
                channels[stack.enter_context(closing(future.result()))] = (gpu,) if gpu else ()
        if request.machines.cluster:
            channels |= dict.fromkeys(
                stack.enter_context(cluster.channels(request.machines.cluster)), request.machines.gpus[:1]
            )
        yield {
            stack.enter_context(closing(RemoteWorker(channel, request, stop))): gpus
            for channel, gpus in channels.items()
        }
