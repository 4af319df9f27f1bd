"""The exact files of an environment."""

import json
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from packaging import pylock

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Package
from bisect_core.model.secrets import without_logins
from envs.system import files

_HEADING = "[[packages]]\n"
_LockedFile = pylock.PackageWheel | pylock.PackageSdist


@dataclass(frozen=True)
class Lock:
    """A pylock.toml, and the Python series that it is for."""

    series: str
    text: str
    notes: tuple[str, ...] = ()
    lasting: bool = False  # resolving again on another day would give the same

    @cached_property
    def _entries(self) -> list[pylock.Package]:
        table = tomllib.loads(self.text)
        for entry in table.setdefault("packages", []):
            # Old releases have source archives such as .tar.bz2, which uv locks and the standard forbids.
            if "sdist" in entry:
                entry["sdist"]["name"] = f"{entry['name']}-{entry['version']}.tar.gz"
        return list(pylock.Pylock.from_dict(table).packages)

    @property
    def packages(self) -> tuple[Package, ...]:
        return tuple(map(_package, self._entries))

    @property
    def names(self) -> set[str]:
        return {entry.name for entry in self._entries}

    @property
    def built(self) -> list[Package]:
        """The packages that have no wheel."""
        return [_package(entry) for entry in self._entries if entry.sdist and not entry.wheels]

    @property
    def is_pure_python(self) -> bool:
        """Whether all is in wheels that suit any platform."""
        return all(
            entry.wheels and all(wheel.filename.endswith("-any.whl") for wheel in entry.wheels)
            for entry in self._entries
        )

    @property
    def has_folders(self) -> bool:
        """Whether anything comes from a folder of sources, which can change under the same name."""
        return any(entry.directory for entry in self._entries)

    @property
    def has_urls(self) -> bool:
        """Whether anything comes from elsewhere than an index."""
        return any(entry.is_direct for entry in self._entries)

    @property
    def downloads(self) -> list[tuple[str, str, str]]:
        """The package, the name and a hash of each file that is on an index's server."""
        return [
            (
                entry.name,
                urlsplit(file.url).path.rpartition("/")[2],
                files.name_for(sorted(file.hashes.items())),
            )
            for entry in self._entries
            for file in _files_of(entry)
            if file.url and _is_remote(file.url)
        ]

    def filed_by_content(self, sources: Sequence[str]) -> tuple[str, list[str]]:
        """Return the text with a made-up index for each download, and these indexes. uv asks none of them.

        uv files a download under its index and its name. With the hashes in the index, it can keep a file
        for ever, and never takes it for another of the same name.
        """
        text = self.text
        indexes = []
        for entry in self._entries:
            urls = [file.url for file in _files_of(entry) if file.url and _is_remote(file.url)]
            if entry.index or not urls:
                continue
            if _may_lack_hashes(entry) and len(sources) == 1:
                index = without_logins(sources[0])  # the resolver may have unpacked it there
            else:
                index = urljoin(urls[0], f"/{files.name_for(_contents(entry))}")
                indexes.append(index)
            heading = f'{_HEADING}name = "{entry.name}"\n'
            text = text.replace(heading, f"{heading}index = {json.dumps(index, ensure_ascii=False)}\n")
        return text, indexes

    def costly_tables(self) -> dict[str, str]:
        """Return the tables whose files uv may have downloaded just to hash them, by `name==version`."""
        _, *tables = self.text.split(_HEADING)
        return {
            f"{entry.name}=={entry.version}": table
            for entry, table in zip(self._entries, tables, strict=True)
            if _may_lack_hashes(entry)
        }

    def with_tables(self, more: Collection[str]) -> "Lock":
        """Add packages from another lock, each in its place."""
        if not more:
            return self
        header, *tables = self.text.split(_HEADING)
        ordered = sorted(f"{_HEADING}{table.strip()}\n" for table in [*tables, *more])
        return replace(self, text="\n".join([header.replace("packages = []", "").rstrip() + "\n", *ordered]))

    def key(self, python: Python) -> str:
        """Return a name that two locks share only if they make the same environment."""
        contents = [_contents(entry) for entry in self._entries]
        return files.name_for((python.path, python.version, self.packages, contents))


def _package(entry: pylock.Package) -> Package:
    return Package(entry.name, str(entry.version or ""), _origin(entry))


def _origin(entry: pylock.Package) -> str:
    """Return the URL of a package that is on no index, and else an empty string."""
    if entry.vcs:
        return f"{entry.vcs.type}+{entry.vcs.url}@{entry.vcs.commit_id}"
    if entry.directory:
        return Path(entry.directory.path).resolve().as_uri()
    if entry.archive and entry.archive.path:
        return Path(entry.archive.path).resolve().as_uri()
    if entry.archive:
        return entry.archive.url or ""
    return ""


def _files_of(entry: pylock.Package) -> list[_LockedFile]:
    """Return the files of an index from which uv may install a package."""
    if entry.wheels:
        return list(entry.wheels)
    if entry.sdist:
        return [entry.sdist]
    return []


def _is_remote(url: str) -> bool:
    return url.startswith(("http:", "https:"))


def _may_lack_hashes(entry: pylock.Package) -> bool:
    """Return whether it may be from a bare page of links. A server that dates its files also hashes them."""
    return any(_is_remote(file.url or "") and file.upload_time is None for file in _files_of(entry))


def _contents(entry: pylock.Package) -> list[object]:
    """Return what identifies the content of a package, whichever mirror it comes from."""
    if entry.is_direct:
        return [entry.vcs, entry.directory, entry.archive]
    return [file.hashes for file in _files_of(entry)]
