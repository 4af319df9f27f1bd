"""Remembers what recipes resolved to, where that cannot change, so that a later hunt need not ask again."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

import msgspec

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Recipe
from bisect_core.model.request import Request
from bisect_core.model.secrets import redact
from envs.indexes.pip_config import local_path
from envs.install.pylock import Lock
from envs.system import files
from envs.system.home import cache_folder


class Resolutions:
    def __init__(self, request: Request, pythons: Mapping[str, Python]) -> None:
        # No cut-off applies to find-links, so whatever is put in such a folder may change any resolution.
        folders = [local_path(url) for url in request.indexes.find_links]
        links = [
            (path, path.stat().st_mtime_ns)
            for folder in folders
            if folder
            for path in sorted(folder.glob("*.*"))
        ]
        interpreters = [(python.path, python.version) for python in pythons.values()]
        shared = (
            request.target.package,
            request.setup.requirements,
            request.setup.constraints,
            request.indexes,
            interpreters,
            links,
        )
        self._folder = cache_folder() / "resolutions" / _digest(shared)
        self._enabled = all(folders)
        self.known: dict[Recipe, Lock] = {}
        for path in self._folder.glob("*.json"):
            with suppress(OSError, msgspec.DecodeError):
                recipe, lock = msgspec.json.decode(path.read_bytes(), type=tuple[Recipe, Lock])
                self.known[recipe] = lock

    def remember(self, recipe: Recipe, lock: Lock) -> None:
        self.known[recipe] = lock
        if self._enabled and lock.lasting and redact(lock.text) == lock.text:
            files.write_atomically(
                self._folder / f"{_digest(recipe)}.json", msgspec.json.encode((recipe, lock))
            )


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]
