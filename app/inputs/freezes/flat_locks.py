"""Reads pylock.toml and Pipfile.lock, in which each package has its own marker."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec
from packaging import pylock
from packaging.utils import canonicalize_name

from app.inputs.freezes.end_files import EndFile
from app.inputs.freezes.pins import Freeze, Pin, Scope, checkout_url, pin_at, series_in, with_subfolder

_DEFAULT_CATEGORIES = ("default", "develop")
_WHEEL_FOR_ONE_PYTHON = re.compile(r"-cp3(\d+)-cp3")


class _StandardLock(Freeze):
    default_groups: frozenset[str] = frozenset()

    def select(self, scope: Scope) -> list[Pin]:
        return super().select(replace(scope, groups=scope.groups | self.default_groups))


class _PipenvSource(msgspec.Struct):
    url: str


class _PipenvMeta(msgspec.Struct):
    requires: dict[str, str] = {}
    sources: list[_PipenvSource] = []


class _PipenvEntry(msgspec.Struct):
    version: str = ""
    markers: str = ""
    path: str = ""
    file: str = ""
    git: str = ""
    ref: str = ""
    subdirectory: str = ""


def read_pylock(table: dict[str, Any], file: EndFile) -> Freeze:
    """Read a pylock.toml. Its own `select` is not used, since that fails as a whole for one package."""
    for entry in table.setdefault("packages", []):
        # Old releases have source archives such as .tar.bz2, which uv locks and the standard forbids.
        if "sdist" in entry and "version" in entry:
            entry["sdist"]["name"] = f"{entry['name']}-{entry['version']}.tar.gz"
    lock = pylock.Pylock.from_dict(table)

    freeze = _StandardLock(
        groups=[*(lock.extras or ()), *(lock.dependency_groups or ())],
        requires_python=str(lock.requires_python or ""),
        python=_python_of_wheels(lock),
    )
    freeze.default_groups = frozenset(lock.default_groups or ())
    for package in lock.packages:
        is_the_project = package.directory and file.url_of(package.directory.path) == file.url_of(".")
        if not is_the_project:
            freeze.pins.append(_pin_of_package(package, file))
        if package.index:
            freeze.index_urls.append(package.index)
        for wheel in package.wheels or ():
            url = file.url_of(wheel.url or wheel.path or "")
            if url.startswith("file:"):
                freeze.find_links.append(url.rpartition("/")[0])
    return freeze


def read_pipfile_lock(table: Mapping[str, object], file: EndFile) -> Freeze:
    meta = msgspec.convert(table["_meta"], _PipenvMeta)
    freeze = Freeze(
        index_urls=[os.path.expandvars(source.url) for source in meta.sources],
        python=series_in(" ".join(meta.requires.values())),
    )
    for category in sorted(table.keys() - {"_meta"}, key=lambda name: (name != "default", name)):
        is_optional = category not in _DEFAULT_CATEGORIES
        if is_optional:
            freeze.groups.append(canonicalize_name(category))
        for name, entry in msgspec.convert(table[category], dict[str, _PipenvEntry]).items():
            markers = [f"({entry.markers})"] if entry.markers else []
            if is_optional:
                markers.append(f"extra == {canonicalize_name(category)!r}")
            location = entry.path or entry.file
            is_the_project = location and file.url_of(location) == file.url_of(".")
            if not is_the_project:
                freeze.pins.append(_pin_of_pipenv(name, entry, " and ".join(markers), file))
    return freeze


def _python_of_wheels(lock: pylock.Pylock) -> str | None:
    """Return the one series that the compiled wheels are for, as in a lock that pip wrote."""
    names = [wheel.filename for package in lock.packages for wheel in package.wheels or ()]
    minors = set(_WHEEL_FOR_ONE_PYTHON.findall(" ".join(names)))
    if len(minors) != 1:
        return None
    return f"3.{minors.pop()}"


def _pin_of_package(package: pylock.Package, file: EndFile) -> Pin:
    version = str(package.version or "")
    marker = str(package.marker or "")
    if vcs := package.vcs:
        url = checkout_url(vcs.type, file.url_of(vcs.url or vcs.path or ""), vcs.commit_id, vcs.subdirectory)
    elif folder := package.directory:
        url = with_subfolder(file.url_of(folder.path), folder.subdirectory)
    elif archive := package.archive:
        url = with_subfolder(file.url_of(archive.url or archive.path or ""), archive.subdirectory)
    else:
        if not version and package.wheels:
            version = package.wheels[0].filename.split("-")[1]
        return Pin(package.name, version, marker=marker)
    return pin_at(url, package.name, version, marker)


def _pin_of_pipenv(name: str, entry: _PipenvEntry, marker: str, file: EndFile) -> Pin:
    version = entry.version.strip("=* ")
    if entry.git:
        url = checkout_url("git", os.path.expandvars(entry.git), entry.ref, entry.subdirectory)
    elif location := entry.path or entry.file:
        url = with_subfolder(file.url_of(location), entry.subdirectory)
    else:
        return Pin(canonicalize_name(name), version, marker=marker)
    return pin_at(url, name, version, marker)
