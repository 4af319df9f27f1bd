"""Channels to the workers of a Dask cluster. Each message is a task for one of them."""

import logging
import sys
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, TypeAlias

from app.events import Activity, Output
from app.workers import Lost, messages
from app.workers.server import Session
from bisect_core.model.errors import Cancelled
from bisect_core.model.secrets import redact
from bisect_core.telling.problems import machine_problems
from envs.system.stopping import Stop, in_background

logger = logging.getLogger(__name__)

# Dask is optional, and the methods of these two classes have no annotations.
_Client: TypeAlias = Any
_DaskFuture: TypeAlias = Any

_SCHEDULER_SECONDS = 8  # for the scheduler to answer
_SIGNAL_SECONDS = 2
_DASK_POLL_SECONDS = 0.5

# On a Dask worker, which calls the next three functions, these are the open sessions by their ids.
_sessions: dict[str, Session] = {}


def handle(session_id: str, message: bytes) -> list[bytes]:
    """Return the answers to a message. Those that are only for show go ahead, as events."""
    from distributed import get_worker

    worker = get_worker()
    answers = []

    def send(answer: messages.Answer) -> None:
        if isinstance(answer, Activity | Output):
            worker.log_event(session_id, messages.encode(answer))
        else:
            answers.append(messages.encode(answer))

    if session_id not in _sessions:
        _sessions[session_id] = Session()
    _sessions[session_id].handle(messages.decode_message(message), send)
    return answers


def keep_alive(session_id: str) -> None:
    if session := _sessions.get(session_id):
        session.keep_alive()


def end_session(session_id: str) -> None:
    # This is called on the worker's event loop, which must not wait.
    if session := _sessions.pop(session_id, None):
        in_background(session.close)


def _by_name(function: Callable[..., object]) -> Callable[..., object]:
    """Return a stand-in that imports the function when it is called.

    Dask pickles a local function by value, so the scheduler can pass it on without having firstbad.
    """
    module = function.__module__
    name = function.__name__

    def call(*arguments: object) -> object:
        import importlib

        return getattr(importlib.import_module(module), name)(*arguments)

    return call


class DaskChannel:
    """Sends each message as a task that only one worker of the cluster may take."""

    def __init__(self, client: _Client, address: str, name: str) -> None:
        self.name = name
        self._client = client
        self._address = address
        self._session_id = f"firstbad-{uuid.uuid4().hex}"
        self._on_answer: Callable[[bytes], bool] | None = None
        client.subscribe_topic(self._session_id, self._on_event)

    def call(self, message: bytes, stop: Stop, on_answer: Callable[[bytes], bool]) -> None:
        self._on_answer = on_answer
        try:
            future = self._client.submit(
                _by_name(handle), self._session_id, message, workers=[self._address], pure=False
            )
            answers = self._wait_for(future, stop)
        except (Cancelled, Lost):
            raise
        except Exception as error:  # Dask has many ways to say that a worker or the scheduler died
            raise Lost(machine_problems.worker_lost(self.name, type(error).__name__)) from None
        finally:
            self._on_answer = None
        for line in answers:
            on_answer(line)

    def ping(self) -> None:
        self._signal(keep_alive)

    def close(self) -> None:
        self._signal(end_session)

    def _on_event(self, event: tuple[float, bytes]) -> None:
        _, line = event
        if on_answer := self._on_answer:
            on_answer(line)

    def _wait_for(self, future: _DaskFuture, stop: Stop) -> list[bytes]:
        while True:
            try:
                return list(future.result(_DASK_POLL_SECONDS))
            except TimeoutError:
                # A task for a worker that is gone would wait for ever.
                if not self._is_in_cluster():
                    future.cancel()
                    raise Lost(machine_problems.worker_lost(self.name)) from None
            stop.check()

    def _is_in_cluster(self) -> bool:
        threads_by_worker = in_background(self._client.nthreads).result(_SCHEDULER_SECONDS)
        return self._address in threads_by_worker

    def _signal(self, function: Callable[[str], None]) -> None:
        """Call a function on the worker at once, even while a task keeps its threads busy."""

        def send() -> None:
            if self._is_in_cluster():
                self._client.run(_by_name(function), self._session_id, workers=[self._address])

        try:
            in_background(send).result(_SIGNAL_SECONDS)
        except Exception as error:
            logger.debug("%s did not reach %s: %r", function.__name__, self.name, error)


@contextmanager
def channels(address: str, stop: Stop) -> Iterator[list[DaskChannel]]:
    """Provide a channel to each worker of the scheduler at `address`."""
    client = _connect(address, stop)
    try:
        _check_versions(client, address)
        names = client.run(lambda dask_worker: str(dask_worker.name))
        yield [DaskChannel(client, worker, names[worker]) for worker in sorted(names, key=names.get)]
    finally:
        _disconnect(client)


def _connect(address: str, stop: Stop) -> _Client:
    try:
        import distributed
    except ImportError:
        raise machine_problems.no_dask() from None
    # Dask would print tracebacks for what we say in one line.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="distributed")

    logger.info("Connecting to the Dask scheduler at %s", redact(address))
    new_client: Callable[..., _Client] = distributed.Client
    attempt = in_background(lambda: new_client(address, timeout=_SCHEDULER_SECONDS, set_as_default=False))
    try:
        while not attempt.done():
            wait([attempt], _DASK_POLL_SECONDS)
            stop.check()
        return attempt.result()
    except Cancelled:
        attempt.add_done_callback(_disconnect_abandoned)
        raise
    except Exception as error:
        raise machine_problems.scheduler_unreachable(address, error) from None


def _disconnect_abandoned(attempt: Future[_Client]) -> None:
    if attempt.exception() is None:
        _disconnect(attempt.result())


def _disconnect(client: _Client) -> None:
    try:
        client.close(timeout=_SIGNAL_SECONDS)
    except Exception as error:
        logger.debug("The connection to the scheduler did not close cleanly: %r", error)


def _check_versions(client: _Client, scheduler: str) -> None:
    """Raise a Problem unless there are workers, and all have this Python, this Dask and this firstbad."""
    versions = client.get_versions()
    if not versions["workers"]:
        raise machine_problems.scheduler_has_no_worker(scheduler)

    our_dask = versions["client"]["packages"]["distributed"]
    our_series = f"{sys.version_info.major}.{sys.version_info.minor}."
    for worker, theirs in versions["workers"].items():
        packages = theirs["packages"]
        if packages["distributed"] != our_dask or not packages["python"].startswith(our_series):
            raise machine_problems.other_python_or_dask(worker)

    fingerprints = client.run(_by_name(messages.fingerprint), on_error="return")
    for worker, fingerprint in fingerprints.items():
        if fingerprint != messages.fingerprint():
            raise machine_problems.other_firstbad(worker, has_one=not isinstance(fingerprint, Exception))
