"""Provides the workers that a request asks for."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from app.workers import Worker
from app.workers.local import local_workers
from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Listing
from bisect_core.model.errors import Problem
from bisect_core.model.request import Machines, Request
from bisect_core.telling.answer import sharing_words
from bisect_core.telling.notes import machine_notes
from envs.run.mirror.private_view import can_link_folders
from envs.system.home import cache_folder
from envs.system.stopping import Stop, in_background

# The modules for other machines are imported where they are used, so that a local hunt starts sooner.
if TYPE_CHECKING:
    from app.workers.remote import Channel, RemoteWorker

logger = logging.getLogger(__name__)

Say = Callable[[str], None]
_Gpus: TypeAlias = tuple[str, ...]  # one worker's share of --gpu


@contextmanager
def workers(request: Request, listing: Listing, stop: Stop, say: Say) -> Iterator[Sequence[Worker]]:
    """Provide the workers of a hunt, ready for its tasks."""
    if not request.machines.are_remote:
        if not request.workload.in_place and not can_link_folders():
            say(sharing_words.folders_cannot_be_linked(str(cache_folder())))
        with local_workers(request) as local:
            yield local
        return
    with connected(request, stop, say) as remote:
        alike = _of_one_platform(remote, say)
        logger.info("%d workers share %d candidates", len(alike), len(listing.candidates))
        _begin_on_all(alike, request, stop)
        yield list(alike)


def remote_pythons(request: Request, say: Say, stop: Stop) -> Sequence[Python]:
    """Return the interpreters of the first machine that answers, for which the candidates are chosen."""
    with connected(request, stop, say) as remote:
        first = next(iter(remote))
        return first.pythons


@contextmanager
def connected(request: Request, stop: Stop, say: Say) -> Iterator[dict["RemoteWorker", _Gpus]]:
    """Provide the workers on other machines, each with the cards that it is to use."""
    from app.workers import cluster
    from app.workers.remote import RemoteWorker

    machines = request.machines
    with ExitStack() as stack:
        channels = _open_ssh_channels(machines, stack, stop, say)
        if machines.cluster:
            for dask_channel in stack.enter_context(cluster.channels(machines.cluster, stop)):
                channels[dask_channel] = machines.gpus[:1]

        remote = {}
        for channel, gpus in channels.items():
            worker = stack.enter_context(closing(RemoteWorker(channel, request, stop)))
            remote[worker] = gpus
        yield remote


def _open_ssh_channels(machines: Machines, stack: ExitStack, stop: Stop, say: Say) -> dict["Channel", _Gpus]:
    """Connect to all hosts at once, with a channel for each card. `stack` will close the channels."""
    from app.workers.ssh import SshChannel

    attempts = {}
    for host in dict.fromkeys(machines.ssh):
        for name, gpus in _slots_on(host, machines.gpus):
            attempts[in_background(partial(SshChannel, host, name, say, stop))] = gpus

    channels: dict[Channel, _Gpus] = {}
    errors = []
    for attempt, gpus in attempts.items():
        if error := attempt.exception():
            errors.append(error)
        else:
            channels[stack.enter_context(closing(attempt.result()))] = gpus

    for error in errors:
        # The hunt goes on with the machines that do answer.
        if not (channels and isinstance(error, Problem)):
            raise error
        say(machine_notes.machine_left_out(error))
    return channels


def _slots_on(host: str, gpus: _Gpus) -> list[tuple[str, _Gpus]]:
    """Return the name and the cards of each worker on a host."""
    if len(gpus) <= 1:
        return [(host, gpus)]
    return [(f"{host} GPU {gpu}", (gpu,)) for gpu in gpus]


def _of_one_platform(remote: dict["RemoteWorker", _Gpus], say: Say) -> dict["RemoteWorker", _Gpus]:
    """Keep the workers that are like the first, since the candidates are the wheels of one platform."""
    first = next(iter(remote))
    alike = {}
    for worker, gpus in remote.items():
        if worker.platform == first.platform:
            alike[worker] = gpus
        else:
            say(machine_notes.other_platform(worker.name, worker.platform))
    return alike


def _begin_on_all(remote: dict["RemoteWorker", _Gpus], request: Request, stop: Stop) -> None:
    transfers = []
    for worker, gpus in remote.items():
        own_request = replace(request, machines=replace(request.machines, gpus=gpus))
        transfers.append(in_background(partial(worker.begin, own_request, stop)))
    # An error is raised only once all have ended, so that no channel is closed while it is in use.
    wait(transfers)
    for transfer in transfers:
        transfer.result()
