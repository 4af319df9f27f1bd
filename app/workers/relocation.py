"""Sends what a request's options name to another machine, and rewrites the request for that machine.

No option is listed here: the `Travel` in each one's declaration says what it needs.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Protocol

from app.workers.file_transfer import Upload, files_in, needed_files
from app.workers.messages import Stored
from bisect_core.model.options import Travel, map_texts, options_of, texts_in, with_values
from bisect_core.model.request import Indexes, Request, Script
from envs.git.repository import Repository
from envs.indexes import pip_config
from envs.own_project.source_tree import SourceTree
from envs.system.stopping import Stop

_FILE_URL = re.compile(r"file:[^\s\[;]+")  # in a requirement, extras or a marker may follow it


class Uploader(Protocol):
    def upload(self, upload: Upload, stop: Stop, *, may_be_shared: bool = False) -> Stored:
        """Send files that stay for later hunts, unless they are there already."""

    def upload_scratch(self, upload: Upload, stop: Stop) -> Stored:
        """Send files that the script may change, and that go when the hunt ends."""


def relocate(request: Request, uploader: Uploader, stop: Stop) -> tuple[Request, dict[str, str]]:
    """Return the request as it reads on the other machine, and the URL there for each file: URL here."""
    # With --no-index, a local mirror would be sent for nothing.
    if request.indexes.no_index:
        request = replace(request, indexes=replace(request.indexes, index_url=None, extra_index_urls=()))

    with_files = _values(request, Travel.WITH_ITS_FILES)
    moved = _send_files(with_files.values(), uploader, stop)
    work = _WorkFolder(request, uploader, stop)

    def with_moved_urls(text: str) -> str:
        return _FILE_URL.sub(lambda url: moved.get(url[0], url[0]), text)

    def send_clone(source: str) -> str:
        return uploader.upload(_clone_of(source, stop), stop).path

    changed = {}
    for name, value in with_files.items():
        changed[name] = map_texts(value, with_moved_urls)
    for name, value in _values(request, Travel.WITH_THE_WORK).items():
        changed[name] = work.relocated(value)
    for name, value in _values(request, Travel.FROM_THE_FOLDER_OR_HOME).items():
        changed[name] = map_texts(value, lambda path: _portable(path, request.workload.folder))
    for name, value in _values(request, Travel.AS_A_CLONE).items():
        changed[name] = map_texts(value, send_clone)
    return with_values(request, changed), moved


def _values(request: Request, travel: Travel) -> dict[str, object]:
    """Return, by name, the values of the options that travel in this way and are set."""
    values = {one.name: one.value_in(request) for one in options_of(request) if one.option.travel is travel}
    return {name: value for name, value in values.items() if value}


def _portable(path: str, folder: str) -> str:
    """Return a path from the folder or from `~`, where it lies in one of them."""
    for start, name in ((Path(folder), "."), (Path.home(), "~")):
        if Path(path).is_relative_to(start):
            return Path(name, Path(path).relative_to(start)).as_posix()
    return path


def _send_files(values: Iterable[object], uploader: Uploader, stop: Stop) -> dict[str, str]:
    """Send the wheels, folders and indexes that the values name. Return their new URLs, by their old ones."""
    urls = []
    for value in values:
        for text in texts_in(value):
            urls += _FILE_URL.findall(text)

    # What pip is configured with is often a whole mirror, on a drive that both machines have.
    configured = pip_config.load().complete(Indexes())
    shared = [*pip_config.index_urls(configured), *configured.find_links]
    moved = {}
    for url in dict.fromkeys(urls):
        path = pip_config.local_path(url)
        if path and path.exists():
            moved[url] = uploader.upload(Upload.of(path), stop, may_be_shared=url in shared).url
    return moved


class _WorkFolder:
    """The copy of the user's own files. They go in one upload, so that relative paths between them hold."""

    def __init__(self, request: Request, uploader: Uploader, stop: Stop) -> None:
        folders = []
        for value in _values(request, Travel.WITH_THE_WORK).values():
            folders += _folders_in(value)
        projects = [SourceTree(Path(folder)) for folder in request.workload.projects.values()]
        files = sorted({*needed_files(request), *(file for project in projects for file in project.files)})

        self._root = Path(os.path.commonpath([*folders, *files]))
        existing = tuple(folder for folder in folders if folder.is_dir())
        stored = uploader.upload_scratch(Upload(self._root, tuple(files), existing), stop)
        self._root_there = PurePosixPath(stored.path)

    def relocated(self, value: object) -> object:
        """Return an option's value with its paths leading into the copy."""
        if isinstance(value, Script) and value.path:
            return replace(value, path=self._path_there(value.path))
        return map_texts(value, self._path_there)

    def _path_there(self, path: str) -> str:
        return str(self._root_there / Path(path).relative_to(self._root).as_posix())


def _folders_in(value: object) -> list[Path]:
    # A script's text is in the request, so only its folder must exist there.
    if isinstance(value, Script) and value.path:
        return [Path(value.path).parent]
    return [Path(text) for text in texts_in(value)]


def _clone_of(source: str, stop: Stop) -> Upload:
    repository = Repository(source)
    repository.open(stop)
    clone = repository.clone
    # These records are of build trees on this machine.
    worktrees = clone / "worktrees"
    return Upload(
        root=clone,
        files=tuple(file for file in files_in(clone) if not file.is_relative_to(worktrees)),
        # Git does not take a folder for a repository unless it has `refs`, even if that is empty.
        folders=tuple(path for path in clone.glob("refs/*") if path.is_dir()),
        identity=repository("show-ref", "--head"),
    )
