"""The workers of a Dask cluster. Each message is a task for one of them."""

import logging
import sys
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from app.events import Activity, Output
from app.workers import Lost, messages
from app.workers.server import Station
from bisect_core.model.errors import Cancelled, Problem
from bisect_core.model.secrets import redact
from envs.system.stopping import Stop, in_background

_PATIENCE = 8  # seconds for the scheduler to answer
_POLL_SECONDS = 0.5

_stations: dict[str, Station] = {}  # on a worker, by session


def handle(session: str, message: bytes) -> list[bytes]:
    """Runs on a worker. What is only for show goes ahead as events."""
    from distributed import get_worker

    worker, answers = get_worker(), []

    def send(answer: object) -> None:
        if isinstance(answer, Activity | Output):
            worker.log_event(session, messages.encode(answer))
        else:
            answers.append(messages.encode(answer))

    if session not in _stations:
        _stations[session] = Station()
    _stations[session].handle(messages.decode(message), send)
    return answers


def signal(session: str, is_last: bool) -> None:
    """Runs on a worker's event loop, so it must not wait."""
    if station := _stations.pop(session, None) if is_last else _stations.get(session):
        station.hear()
        if is_last:
            in_background(station.close)


def _on_the_worker(name: str) -> Callable[..., Any]:
    """A function that is sent by value, so that the scheduler need not have firstbad."""

    def call(*arguments: object) -> Any:
        import importlib

        module, _, function = name.rpartition(".")
        return getattr(importlib.import_module(module), function)(*arguments)

    return call


class DaskChannel:
    def __init__(self, client: Any, address: str, name: str) -> None:
        self.name, self._client, self._address = name, client, address
        self._session = f"firstbad-{uuid.uuid4().hex}"
        self._listener: Callable[[bytes], bool] = lambda _: False
        client.subscribe_topic(self._session, lambda event: self._listener(event[1]))

    def call(self, message: bytes, stop: Stop, on_answer: Callable[[bytes], bool]) -> None:
        self._listener = on_answer
        try:
            task = _on_the_worker(f"{__name__}.handle")
            future = self._client.submit(task, self._session, message, workers=[self._address], pure=False)
            while (answers := self._result(future)) is None:
                stop.check()
        except (Cancelled, Lost):
            raise
        except Exception as error:  # Dask has many ways to say that a worker or the scheduler died
            raise Lost(f"{self.name} was lost ({type(error).__name__})", "machines") from None
        finally:
            self._listener = lambda _: False
        for line in answers:
            on_answer(line)

    def ping(self) -> None:
        self._signal(is_last=False)

    def close(self) -> None:
        self._signal(is_last=True)

    def _result(self, future: Any) -> list[bytes] | None:
        try:
            return list(future.result(_POLL_SECONDS))
        except TimeoutError:
            # A task for a worker that is gone would wait for ever.
            if self._address not in in_background(self._client.nthreads).result(_PATIENCE):
                future.cancel()
                raise Lost(f"{self.name} was lost", "machines") from None
            return None

    def _signal(self, *, is_last: bool) -> None:
        def send() -> None:
            if self._address in self._client.nthreads():
                self._client.run(
                    _on_the_worker(f"{__name__}.signal"), self._session, is_last, workers=[self._address]
                )

        with suppress(Exception):
            in_background(send).result(2)


@contextmanager
def channels(address: str) -> Iterator[list[DaskChannel]]:
    try:
        import distributed
    except ImportError:
        raise Problem("--cluster needs Dask: install firstbad with the extra `cluster`", "machines") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we say what went wrong, in one line
    warnings.filterwarnings("ignore", module="distributed")
    library: Any = distributed
    try:
        client = library.Client(address, timeout=_PATIENCE, set_as_default=False)
    except Exception as error:
        reason = "it does not answer" if isinstance(error, OSError) else str(error)
        raise Problem(f"cannot reach the Dask scheduler at {redact(address)}: {reason}", "machines") from None
    try:
        workers = _checked_workers(client, address)
        yield [DaskChannel(client, worker, name) for name, worker in sorted(workers.items())]
    finally:
        with suppress(Exception):
            client.close(timeout=2)


def _checked_workers(client: Any, scheduler: str) -> dict[str, str]:
    """Addresses by name."""
    versions = client.get_versions()
    if not versions["workers"]:
        raise Problem(f"the Dask scheduler at {scheduler} has no worker", "machines")
    ours = (sys.version_info[:2], versions["client"]["packages"]["distributed"])
    for address, theirs in versions["workers"].items():
        python = tuple(map(int, theirs["packages"]["python"].split(".")[:2]))
        if (python, theirs["packages"]["distributed"]) != ours:
            raise Problem(
                f"version mismatch: the worker {address} has another Python or Dask than this machine",
                "machines",
            )
    for address, theirs in client.run(
        _on_the_worker(f"{messages.__name__}.fingerprint"), on_error="return"
    ).items():
        if theirs != messages.fingerprint():
            has = "no firstbad" if isinstance(theirs, Exception) else "another version of firstbad"
            raise Problem(
                f"version mismatch: the worker {address} has {has}; install this one there", "machines"
            )
    names = client.run(lambda dask_worker: str(dask_worker.name))
    return {name: address for address, name in names.items()}
