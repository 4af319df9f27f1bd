"""Reads the files and the projects that a page of the simple API lists, in JSON or in HTML.

pypi-simple is slow to import, so that waits until there is a page to read.
"""

import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urlsplit

from packaging.tags import Tag
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from bisect_core.candidates.releases import File
from envs.indexes.index_client import IndexPage

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage

logger = logging.getLogger(__name__)

_ENTRY_KEYS_IN_USE = ("filename", "url", "hashes", "requires-python", "size", "upload-time", "yanked")


class ListedFile(NamedTuple):
    project: str
    version: Version
    file: File


def files_on_page(page: IndexPage) -> Iterator[ListedFile]:
    """Yield the wheels and source archives. Raise ValueError, KeyError or TypeError for no such page."""
    links = _json_links(page.text) if page.is_json else _html_links(page.text)
    for link in links:
        listed = _parse_filename(link.filename)
        if listed:
            file = replace(
                listed.file,
                requires_python=link.requires_python,
                uploaded=_with_time_zone(link.upload_time),
                size=link.size,
                yanked=link.is_yanked,
                digest="".join(link.digests.values()),
            )
            yield listed._replace(file=file)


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
    import pypi_simple

    try:
        if page.is_json:
            index = pypi_simple.IndexPage.from_json_data(json.loads(page.text))
        else:
            index = pypi_simple.IndexPage.from_html(page.text)
    except pypi_simple.UnsupportedRepoVersionError as error:
        raise ValueError(error) from None
    return {canonicalize_name(name.strip("/ \n")) for name in index.projects}


def _json_links(text: str) -> "Iterator[DistributionPackage]":
    """Read each entry alone and in part, so that a flaw in what we do not use costs no release."""
    from pypi_simple import DistributionPackage

    for entry in json.loads(text)["files"]:
        in_use = {key: entry[key] for key in _ENTRY_KEYS_IN_USE if key in entry and entry[key] is not None}
        try:
            yield DistributionPackage.from_json_data({"hashes": {}, **in_use})
        except ValueError:
            logger.debug("Skipping the invalid entry of %s", in_use.get("filename"))


def _html_links(text: str) -> "Iterator[DistributionPackage]":
    from pypi_simple import DistributionPackage, RepositoryPage, UnsupportedRepoVersionError

    try:
        anchors = RepositoryPage.from_html(text).links
    except UnsupportedRepoVersionError as error:
        raise ValueError(error) from None
    for anchor in anchors:
        try:
            link = DistributionPackage.from_link(anchor)
            # A web server's listing of a folder shortens the texts of its links.
            link.filename = unquote(urlsplit(anchor.url).path).rpartition("/")[2]
            # Some indexes put upload times in their HTML too, and uv goes by them.
            uploaded = anchor.get_str_attrib("data-upload-time")
            if uploaded:
                link.upload_time = datetime.fromisoformat(uploaded)
        except ValueError:
            logger.debug("Skipping the invalid link to %s", anchor.text)
            continue
        yield link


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


def _with_time_zone(moment: datetime | None) -> datetime | None:
    if moment is None:
        return None
    if moment.tzinfo is None:
        return moment.replace(tzinfo=UTC)
    # A recipe is keyed by its repr, which must not depend on the parser's own class for time zones.
    return moment.astimezone(UTC)
