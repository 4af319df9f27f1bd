"""Lists a package's releases from simple-API indexes and find-links, on the network or on disk."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

from packaging.utils import canonicalize_name
from packaging.version import Version

from bisect_core.candidates.releases import File, Release
from bisect_core.model.errors import Unavailable
from bisect_core.model.request import Indexes
from bisect_core.model.secrets import redact
from bisect_core.telling.problems import install_problems
from envs.indexes.index_client import IndexPage, get_page
from envs.indexes.index_pages import ListedFile, files_in_folder, files_on_page, projects_on_page
from envs.indexes.pip_config import PipConfig, index_urls, local_path, public_index
from envs.system import files
from envs.system.stopping import in_background

logger = logging.getLogger(__name__)

_PARALLEL_LISTINGS = 8
_LONGEST_PROJECT_LIST = 1_000_000  # bytes; a longer one is not worth loading to correct a typo


def list_releases(name: str, indexes: Indexes, config: PipConfig) -> list[Release]:
    """Return the releases of a package on all the indexes together, from old to new."""
    listings = []
    for url in index_urls(indexes):
        listings.append(in_background(partial(_files_of_project, _project_url(url, name), config)))
    for url in indexes.find_links:
        listings.append(in_background(partial(_files_at_link, url, config)))

    if index_urls(indexes):
        import pypi_simple  # noqa: F401 - this takes about as long as the requests, so it overlaps them

    return _as_releases(name, (listed for listing in listings for listed in listing.result()))


def list_releases_of_each(
    names: Sequence[str], indexes: Indexes, config: PipConfig
) -> dict[str, list[Release]]:
    """Return the releases of many packages. A find-links holds them all, so it is read only once."""
    linked: dict[str, list[ListedFile]] = defaultdict(list)
    for url in indexes.find_links:
        for listed in _files_at_link(url, config):
            linked[listed.project].append(listed)

    def releases_of(name: str) -> list[Release]:
        pages = [_files_of_project(_project_url(url, name), config) for url in index_urls(indexes)]
        return _as_releases(name, chain(*pages, linked.get(name, ())))

    with ThreadPoolExecutor(_PARALLEL_LISTINGS) as pool:
        return dict(zip(names, pool.map(releases_of, names), strict=True))


def _as_releases(name: str, found: Iterable[ListedFile]) -> list[Release]:
    by_version: dict[Version, list[File]] = defaultdict(list)
    for listed in found:
        if listed.project == name:
            by_version[listed.version].append(listed.file)
    return [Release(version, tuple(its_files)) for version, its_files in sorted(by_version.items())]


def _project_url(index_url: str, name: str) -> str:
    return f"{index_url.rstrip('/')}/{canonicalize_name(name)}/"


def project_names(indexes: Indexes, config: PipConfig) -> set[str]:
    """Return the names on the user's own small indexes and folders, as far as they are to be had."""
    names: set[str] = set()
    for url in indexes.find_links:
        try:
            names.update(listed.project for listed in _files_at_link(url, config))
        except Unavailable as error:
            logger.debug("No names from a find-links: %s", error)
    for url in index_urls(indexes):
        try:
            names.update(_projects_on_index(url, config))
        except (Unavailable, ValueError) as error:
            logger.debug("No names from %s: %s", redact(url), redact(str(error)))
    return names


def _projects_on_index(url: str, config: PipConfig) -> set[str]:
    folder = local_path(url)
    if folder:
        return {entry.name for entry in folder.glob("*")}
    if urlsplit(url).hostname == urlsplit(public_index()).hostname:
        return set()
    page = get_page(url.rstrip("/") + "/", config, _LONGEST_PROJECT_LIST)
    if page is None:
        return set()
    return projects_on_page(page)


def _files_of_project(url: str, config: PipConfig) -> list[ListedFile]:
    """List a project's page. In an index on disk, a folder needs no index.html."""
    folder = local_path(url)
    if folder is None:
        return _files_on(get_page(url, config), url)
    page = _read_page(folder / "index.html")
    if page is None and folder.is_dir():
        return list(files_in_folder(folder))
    return _files_on(page, url)


def _files_at_link(url: str, config: PipConfig) -> list[ListedFile]:
    """List a find-links, which is a page on the network, a page on disk, or a folder."""
    path = local_path(url)
    if path is None:
        return _files_on(get_page(url, config), url)
    if path.is_dir():
        return list(files_in_folder(path))
    return _files_on(_read_page(path), url)


def _read_page(path: Path) -> IndexPage | None:
    if not path.is_file():
        return None
    return IndexPage(files.decode(files.read_bytes(path, "index")))


def _files_on(page: IndexPage | None, url: str) -> list[ListedFile]:
    if page is None:
        return []
    try:
        return list(files_on_page(page))
    except (ValueError, KeyError, TypeError):
        raise install_problems.index_sent_nonsense(url) from None
