"""The exact files of an environment."""

import hashlib
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Package


@dataclass(frozen=True)
class Lock:
    """The exact files of an environment, as a pylock.toml, and the Python series that they are for."""

    series: str
    text: str
    notes: tuple[str, ...] = ()
    lasting: bool = False  # resolving again on another day would give the same

    @cached_property
    def _entries(self) -> list[dict[str, Any]]:
        return list(tomllib.loads(self.text).get("packages", []))

    @property
    def packages(self) -> tuple[Package, ...]:
        return tuple(
            Package(entry["name"], entry.get("version", ""), _origin(entry)) for entry in self._entries
        )

    @property
    def names(self) -> set[str]:
        return {package.name for package in self.packages}

    @property
    def built(self) -> list[str]:
        """The packages that have no wheel."""
        return [entry["name"] for entry in self._entries if "sdist" in entry and not entry.get("wheels")]

    @property
    def has_folders(self) -> bool:
        """Whether anything comes from a folder of sources, which can change under the same name."""
        return any("directory" in entry for entry in self._entries)

    def download_size(self, present: Collection[str]) -> int:
        """Of the packages that are not among these `name-version`s."""
        new = (entry for entry in self._entries if f"{entry['name']}-{entry.get('version')}" not in present)
        return sum((entry.get("wheels") or [entry.get("sdist") or {}])[0].get("size", 0) for entry in new)

    def key(self, python: Python) -> str:
        files = [
            [file.get("hashes") or file for file in entry.get("wheels") or [entry.get("sdist") or entry]]
            for entry in self._entries
        ]
        return hashlib.sha256(repr((python.path, python.version, self.packages, files)).encode()).hexdigest()[
            :20
        ]


def _origin(entry: dict[str, Any]) -> str:
    if vcs := entry.get("vcs"):
        return f"{vcs['type']}+{vcs['url']}@{vcs['commit-id']}"
    place = entry.get("archive") or entry.get("directory") or {}
    return Path(place["path"]).resolve().as_uri() if "path" in place else place.get("url", "")
