"""Reads the files and the projects that a page of the simple API lists, in JSON or in HTML.

pypi-simple would do it, but importing that takes a sixth of a small hunt.
"""

import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec
from packaging.tags import Tag
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from bisect_core.candidates.releases import File
from envs.indexes.index_client import IndexPage

logger = logging.getLogger(__name__)

_Entry = dict[str, Any]  # of a file or a project, as the JSON form has it


class ListedFile(NamedTuple):
    project: str
    version: Version
    file: File


def files_on_page(page: IndexPage) -> Iterator[ListedFile]:
    """Yield the wheels and source archives. Raise ValueError, KeyError or TypeError for no such page."""
    for entry in _entries(page, "files"):
        try:
            listed = _listed_file(entry)
        except (ValueError, KeyError, TypeError, AttributeError):
            logger.debug("Skipping an invalid entry")  # a flaw in one costs no other release
            continue
        if listed:
            yield listed


def files_in_folder(folder: Path) -> Iterator[ListedFile]:
    """Yield the wheels and source archives. The time of a file's last change stands in for its hash."""
    for path in folder.iterdir():
        listed = _parse_filename(path.name)
        if listed and path.is_file():
            status = path.stat()
            file = replace(listed.file, size=status.st_size, digest=str(status.st_mtime_ns))
            yield listed._replace(file=file)


def projects_on_page(page: IndexPage) -> set[str]:
    """Return the names on the root page of an index. Raise ValueError if it is no such page."""
    try:
        names = [entry["name"] for entry in _entries(page, "projects")]
        return {canonicalize_name(name.strip("/ \n")) for name in names}
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(error) from None


def _entries(page: IndexPage, key: str) -> list[_Entry]:
    if page.is_json:
        return list(json.loads(page.text)[key])
    anchors = _Anchors()
    anchors.feed(page.text)
    anchors.close()
    return anchors.entries


class _Anchors(HTMLParser):
    """Turns the links of a page into entries."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[_Entry] = []
        self._is_in_link = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag == "a" and "href" in attributes:
            self.entries.append(_entry_of_link(attributes))
            self._is_in_link = True
        is_version = tag == "meta" and attributes.get("name") == "pypi:repository-version"
        if is_version and attributes.get("content", "1").partition(".")[0] != "1":
            raise ValueError(attributes["content"])  # a later version of the API

    def handle_endtag(self, tag: str) -> None:
        if tag == "a":
            self._is_in_link = False

    def handle_data(self, data: str) -> None:
        if self._is_in_link:
            self.entries[-1]["name"] += data


def _entry_of_link(attributes: dict[str, str]) -> _Entry:
    location, _, fragment = attributes["href"].partition("#")
    algorithm, _, digest = fragment.partition("=")
    return {
        "name": "",
        # A web server's listing of a folder shortens the texts of its links.
        "filename": unquote(location.partition("?")[0]).rpartition("/")[2],
        "hashes": {algorithm: digest},
        "requires-python": attributes.get("data-requires-python"),
        # Some indexes put upload times in their HTML too, and uv goes by them.
        "upload-time": attributes.get("data-upload-time"),
        "yanked": "data-yanked" in attributes,
    }


def _listed_file(entry: _Entry) -> ListedFile | None:
    listed = _parse_filename(entry["filename"])
    if listed is None:
        return None
    uploaded = entry.get("upload-time")
    size = entry.get("size")
    file = replace(
        listed.file,
        requires_python=msgspec.convert(entry.get("requires-python"), str | None),
        uploaded=_in_utc(datetime.fromisoformat(uploaded)) if uploaded else None,
        size=None if size is None else int(size),
        yanked=entry.get("yanked") not in (None, False),  # it may be the reason, even an empty one
        digest="".join((entry.get("hashes") or {}).values()),
    )
    return listed._replace(file=file)


def _parse_filename(filename: str) -> ListedFile | None:
    """Return what a file's name says, or None for eggs, installers and versions from before PEP 440."""
    tags: frozenset[Tag] = frozenset()
    try:
        if filename.endswith(".whl"):
            project, version, _, tags = parse_wheel_filename(filename)
        else:
            project, version = parse_sdist_filename(filename)
    except ValueError:
        return None
    return ListedFile(project, version, File(filename, tags))


def _in_utc(moment: datetime) -> datetime:
    if moment.tzinfo is None:
        return moment.replace(tzinfo=UTC)
    return moment.astimezone(UTC)
