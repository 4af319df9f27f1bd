"""Remembers what recipes resolved to, where that cannot change, so that a later hunt need not ask again."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Recipe
from bisect_core.model.options import Keys, cache_key
from bisect_core.model.request import Request
from bisect_core.model.secrets import redact
from envs.indexes.pip_config import local_path
from envs.install.pylock import Lock
from envs.system import files
from envs.system.home import cache_folder

logger = logging.getLogger(__name__)


class Resolutions:
    """The locks of one request's recipes. All are kept for this hunt, and the lasting ones on disk."""

    def __init__(self, request: Request, pythons: Mapping[str, Python]) -> None:
        # No cut-off applies to find-links, so whatever is put there may change any resolution.
        # That can be seen in a folder, but not on a page.
        link_folders = [local_path(url) for url in request.indexes.find_links]
        self._can_save = all(link_folders)
        links = _listing(folder for folder in link_folders if folder)
        interpreters = [(python.path, python.version) for python in pythons.values()]
        name = files.name_for((cache_key(request, Keys.RESOLUTION), interpreters, links))
        self._folder = cache_folder() / "resolutions" / name
        self.known = self._load()

    def remember(self, recipe: Recipe, lock: Lock) -> None:
        self.known[recipe] = lock
        has_credentials = redact(lock.text) != lock.text
        if self._can_save and lock.lasting and not has_credentials:
            files.write_atomically(self._path(recipe), msgspec.json.encode((recipe, lock)))

    def forget(self, recipe: Recipe) -> None:
        self.known.pop(recipe, None)
        self._path(recipe).unlink(missing_ok=True)

    def _load(self) -> dict[Recipe, Lock]:
        known = {}
        for path in self._folder.glob("*.json"):
            try:
                recipe, lock = msgspec.json.decode(path.read_bytes(), type=tuple[Recipe, Lock])
            except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
                logger.debug("Ignoring %s: %s", path, error)
                continue
            known[recipe] = lock
        return known

    def _path(self, recipe: Recipe) -> Path:
        return self._folder / f"{files.name_for(recipe)}.json"


def _listing(folders: Iterable[Path]) -> list[tuple[Path, int]]:
    """Return the files in these folders, each with the time of its last change."""
    listing = []
    for folder in folders:
        listing += [(path, path.stat().st_mtime_ns) for path in sorted(folder.glob("*.*"))]
    return listing
