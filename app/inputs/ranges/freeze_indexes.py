"""The indexes that two environments were installed from."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from app.inputs.freezes.pins import Freeze
from bisect_core.model.environments import is_variant
from bisect_core.model.errors import Unavailable
from bisect_core.model.request import Indexes
from bisect_core.model.secrets import without_logins
from envs import projects
from envs.indexes import pip_config, simple_api

logger = logging.getLogger(__name__)


def with_their_indexes(indexes: Indexes, ends: Sequence[Freeze]) -> Indexes:
    """Add the indexes that the files name, and those of variants such as torch 2.1.0+cu118."""
    urls = [url for freeze in ends for url in freeze.index_urls]
    links = [url for freeze in ends for url in freeze.find_links]
    if indexes.no_index:
        urls = []
        links = [url for url in links if pip_config.local_path(url)]
    else:
        versions = dict.fromkeys((pin.name, pin.version) for freeze in ends for pin in freeze.pins)
        urls += filter(None, (_index_of_variant(name, version) for name, version in versions))

    given = [*pip_config.index_urls(indexes), *indexes.find_links]
    return replace(
        indexes,
        extra_index_urls=(*indexes.extra_index_urls, *_new_places(urls, given)),
        find_links=(*indexes.find_links, *_new_places(links, given)),
    )


def _new_places(urls: Iterable[str], given: Iterable[str]) -> list[str]:
    """Leave out what the user gave, perhaps with a login, and the public index, which theirs stands for."""
    seen = set(map(_address, given))
    public_host = urlsplit(pip_config.public_index()).hostname
    new = []
    for url in dict.fromkeys(urls):
        path = pip_config.local_path(url)
        is_gone = path is not None and not path.exists()
        is_public = f"://{public_host}/" in f"{url}/".replace(".python.", ".")  # old files have its old name
        if not (is_gone or is_public or _address(url) in seen):
            seen.add(_address(url))
            new.append(url)
    return new


def _address(url: str) -> str:
    return without_logins(url).rstrip("/")


def _index_of_variant(name: str, version: str) -> str | None:
    """Return the project's own index for this version, if that index has the package."""
    variant = version.partition("+")[2]
    if not variant:
        return None
    project = projects.known(name)
    if project.variant_index is None or not (is_variant(variant) or variant in project.variants):
        return None
    url = pip_config.as_url(project.index_of(variant))
    try:
        releases = simple_api.list_releases(name, Indexes(url), pip_config.load())
    except Unavailable as problem:
        logger.info("Doing without the index of %s %s: %s", name, version, problem)
        return None
    return url if releases else None
