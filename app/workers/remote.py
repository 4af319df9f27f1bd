"""A worker on another machine, whatever the way there."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Protocol

from packaging.tags import parse_tag

from app.events import Activity, Output
from app.workers import Emit, Lost, Task, messages
from app.workers.file_transfer import Parcel, needed_files
from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Build, Listing, Recipe
from bisect_core.model.errors import Cancelled, Problem, Unavailable
from bisect_core.model.request import Indexes, Request
from bisect_core.model.runs import Observation
from envs.git.repository import Repository
from envs.indexes import pip_config
from envs.system.stopping import Stop, in_background


class Channel(Protocol):
    name: str

    def call(self, message: bytes, stop: Stop, on_answer: Callable[[bytes], bool]) -> None:
        """Until `on_answer` says that it was the last. Raises Lost if the other side is gone."""

    def ping(self) -> None: ...

    def close(self) -> None: ...


class RemoteWorker:
    def __init__(self, channel: Channel, request: Request, stop: Stop) -> None:
        self.name, self._channel, self._closed = channel.name, channel, Stop()
        self._ready: set[Recipe] = set()
        in_background(self._keep_alive)
        (advert,) = self._ask(messages.Hello(request.setup.python), stop)
        assert isinstance(advert, messages.Advert)
        self.platform, self.gpus = advert.platform, advert.gpus
        self.pythons: Sequence[Python] = [
            Python(version, frozenset().union(*map(parse_tag, tags)))
            for version, tags in advert.pythons.items()
        ]

    @property
    def ready(self) -> Collection[Recipe]:
        return self._ready

    def begin(self, request: Request, listing: Listing, stop: Stop) -> None:
        """Send what the hunt needs, and the request as it reads on the other side."""
        moved = self._send_packages(request, listing, stop)

        def there(text: str) -> str:
            return re.sub(r"file:[^\s\[;]+", lambda url: moved.get(url[0], url[0]), text)

        indexes = request.indexes
        request = replace(
            self._send_work(request, stop),
            setup=replace(request.setup, requirements=tuple(map(there, request.setup.requirements))),
            indexes=replace(
                indexes,
                index_url=indexes.index_url and there(indexes.index_url),
                extra_index_urls=tuple(map(there, indexes.extra_index_urls)),
                find_links=tuple(map(there, indexes.find_links)),
            ),
            commits=replace(
                request.commits,
                repo=request.commits.repo and self._send(_clone_of(request.commits.repo), stop).path,
            ),
        )
        for answer in self._ask(messages.Begin(self.name, request, moved), stop):
            self._ready.update(answer.recipes if isinstance(answer, messages.Ready) else ())

    def carry_out(self, task: Task, stop: Stop, emit: Emit) -> None:
        self._ask(task, stop, emit)
        self._ready.update(recipe for recipe, _ in task.probe.turns)

    def close(self) -> None:
        self._closed.set()
        self._channel.close()

    def _ask(self, message: object, stop: Stop, emit: Emit = lambda _: None) -> list[object]:
        answers: list[object] = []

        def take(line: bytes) -> bool:
            answer = messages.decode(line)
            if isinstance(answer, Build | Observation | Activity | Output):
                emit(answer)
            else:
                answers.append(answer)
            return isinstance(answer, messages.Done)

        self._channel.call(messages.encode(message), stop, take)
        done = answers.pop()
        if isinstance(done, messages.Done) and done.problem:
            raise (Lost if done.is_passing else Problem)(f"on {self.name}, {done.problem}", "machines")
        return answers

    def _keep_alive(self) -> None:
        with suppress(Cancelled, Unavailable):
            while True:
                self._closed.check(messages.HEARTBEAT_SECONDS)
                self._channel.ping()

    def _send(
        self, parcel: Parcel, stop: Stop, *, twin: Path | None = None, is_scratch: bool = False
    ) -> messages.Placed:
        digest = parcel.digest
        answers = [] if is_scratch else self._ask(messages.Offer(digest, str(twin) if twin else None), stop)
        for data in () if answers else parcel.chunks():
            answers = self._ask(messages.Chunk(digest, data, is_scratch), stop)
        assert isinstance(answers[0], messages.Placed)
        return answers[0]

    def _send_packages(self, request: Request, listing: Listing, stop: Stop) -> dict[str, str]:
        """Local wheels, folders of them and indexes. Returns their URLs there, by their URLs here."""
        configured = pip_config.load().complete(Indexes())
        shared = [*pip_config.index_urls(configured), *configured.find_links]
        texts = [
            *pip_config.index_urls(request.indexes),
            *request.indexes.find_links,
            *request.setup.requirements,
            *request.followups.grid.get("index", ()),
            request.commits.nightly_index or "",
            *(candidate.recipe.wheel for candidate in listing.candidates),
        ]
        moved = {}
        for url in dict.fromkeys(re.findall(r"file:[^\s\[;]+", " ".join(texts))):
            if (path := pip_config.local_path(url)) and path.exists():
                moved[url] = self._send(Parcel.of(path), stop, twin=path if url in shared else None).url
        return moved

    def _send_work(self, request: Request, stop: Stop) -> Request:
        script, folder = request.workload.script, Path(request.workload.folder)
        files = needed_files(request)
        folders = [folder, *([Path(script.path).parent] if script and script.path else [])]
        root = Path(os.path.commonpath([*folders, *files]))
        parcel = Parcel(root, tuple(files), tuple(filter(Path.is_dir, folders)))
        placed = PurePosixPath(self._send(parcel, stop, is_scratch=True).path)
        if script and script.path:
            script = replace(script, path=str(placed / Path(script.path).relative_to(root).as_posix()))
        return replace(
            request,
            workload=replace(
                request.workload, script=script, folder=str(placed / folder.relative_to(root).as_posix())
            ),
        )


def _clone_of(source: str) -> Parcel:
    repository = Repository(source)
    repository.open(Stop())
    folders = tuple(filter(Path.is_dir, repository.clone.glob("refs/*")))
    files = (
        file
        for file in Parcel.of(repository.clone).files
        if "worktrees" not in file.relative_to(repository.clone).parts[:1]
    )
    return Parcel(repository.clone, tuple(files), folders, identity=repository("show-ref", "--head"))
