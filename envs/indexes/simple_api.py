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
from bisect_core.model.errors import LoginRefused, Unavailable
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

_Answer = list[ListedFile] | LoginRefused

# A page that each index has served. Asking for it again tells a lapsed login from a package that it lacks.
_served_pages: dict[str, str] = {}


def list_releases(name: str, indexes: Indexes, config: PipConfig) -> list[Release]:
    """Return the releases of a package on all the indexes together, from old to new."""
    pages = {url: in_background(partial(_ask, url, name, config)) for url in index_urls(indexes)}
    links = [in_background(partial(_files_at_link, url, config)) for url in indexes.find_links]

    answers = {url: page.result() for url, page in pages.items()}
    linked = [listed for link in links for listed in link.result() if listed.project == name]
    return _releases_in(name, answers, linked, config)


def list_releases_of_each(
    names: Sequence[str], indexes: Indexes, config: PipConfig
) -> dict[str, list[Release]]:
    """Return the releases of many packages. A find-links holds them all, so it is read only once."""
    linked: dict[str, list[ListedFile]] = defaultdict(list)
    for url in indexes.find_links:
        for listed in _files_at_link(url, config):
            linked[listed.project].append(listed)

    def ask_all(name: str) -> dict[str, _Answer]:
        return {url: _ask(url, name, config) for url in index_urls(indexes)}

    def releases_of(name: str, answers: dict[str, _Answer]) -> list[Release]:
        return _releases_in(name, answers, linked.get(name, []), config)

    with ThreadPoolExecutor(_PARALLEL_LISTINGS) as pool:
        # A refusal is judged only once every page that the index will serve has been seen.
        answers = list(pool.map(ask_all, names))
        return dict(zip(names, pool.map(releases_of, names, answers), strict=True))


def _ask(index_url: str, name: str, config: PipConfig) -> _Answer:
    url = _project_url(index_url, name)
    try:
        found = _files_of_project(url, config)
    except LoginRefused as refusal:
        return refusal
    if found:
        _served_pages[index_url] = url
    return found


def _releases_in(
    name: str, answers: dict[str, _Answer], linked: list[ListedFile], config: PipConfig
) -> list[Release]:
    """Join what the indexes have said. A feed may refuse what it lacks, as Azure's do."""
    pages = [answer for answer in answers.values() if isinstance(answer, list)]
    for url, answer in answers.items():
        if not isinstance(answer, LoginRefused):
            continue
        if not _lets_us_in(url, config):
            raise answer
        if not (pages or linked):
            raise install_problems.index_withholds(url, name)
    return _as_releases(name, chain(*pages, linked))


def _lets_us_in(index_url: str, config: PipConfig) -> bool:
    url = _served_pages.get(index_url)
    try:
        if url:
            return get_page(url, config) is not None
        return bool(_projects_on_index(index_url, config))
    except (Unavailable, ValueError):
        return False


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
