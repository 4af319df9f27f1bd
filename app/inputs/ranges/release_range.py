"""The releases of a package, as candidates."""

import difflib
from collections.abc import Sequence
from dataclasses import replace

from app.inputs import freezes
from app.inputs.interpreters import Interpreters, Say
from app.inputs.ranges import freeze_contents
from app.inputs.variants import variant_listing
from app.inputs.variants.catalogue import Catalogue
from bisect_core.candidates.distributions import WELL_KNOWN, distribution_of
from bisect_core.candidates.releases import Release
from bisect_core.model.environments import Listing
from bisect_core.model.request import Indexes, Request
from bisect_core.telling.problems import input_problems
from envs.indexes import pip_config, simple_api
from envs.indexes.pip_config import PipConfig
from envs.install import pythons
from envs.system.stopping import in_background

_TYPO_SIMILARITY = 0.7


def listing(request: Request, interpreters: Interpreters, say: Say) -> tuple[Request, Listing]:
    """Return the request with a version for each end that was a file, and the releases between the ends."""
    good, bad = freezes.settled(request.target.good, request.target.bad, request.workload.folder)
    good = _as_version(request, good, "good")
    bad = _as_version(request, bad, "bad")
    request = replace(request, target=replace(request.target, good=good, bad=bad))

    # The search for interpreters is cached, so it can be done while the index answers.
    search = in_background(pythons.installed)
    releases = of_request(request)
    search.result()

    request, listed = variant_listing.listing(request, releases, interpreters, say)
    return request, replace(listed, notes=(*listed.notes, *interpreters.notes))


def of_request(request: Request) -> list[Release]:
    """Return all the releases of the request's package, or those of its variant if it names one."""
    releases = releases_of(request.name, request.indexes, pip_config.load())

    variant = request.target.variant
    if not variant:
        return releases
    builds = [release for release in releases if release.version.local == variant]
    if not builds:
        raise Catalogue(request, releases).no_such(variant)
    return builds


def releases_of(name: str, indexes: Indexes, config: PipConfig, hints: Sequence[str] = ()) -> list[Release]:
    """Return all the releases of a package. If it has none, the error suggests names, `hints` among them."""
    _check_local_indexes(indexes, config)
    if releases := simple_api.list_releases(name, indexes, config):
        return releases
    known = {*simple_api.project_names(indexes, config), *WELL_KNOWN, *hints}
    only_searched = indexes.find_links if indexes.no_index else None
    raise input_problems.no_such_package(name, _nearest_names(name, known), only_searched)


def _check_local_indexes(indexes: Indexes, config: PipConfig) -> None:
    """Report a folder that the user has mistyped. One in pip's configuration may be missing, as for pip."""
    configured = _locations(config.complete(Indexes()))
    for url in _locations(indexes):
        path = pip_config.local_path(url)
        if path and not path.exists() and url not in configured:
            raise input_problems.no_such_index(str(path))


def _locations(indexes: Indexes) -> list[str]:
    return [*pip_config.index_urls(indexes), *indexes.find_links]


def _nearest_names(name: str, known: set[str]) -> list[str]:
    similar = difflib.get_close_matches(name, known - {name}, cutoff=_TYPO_SIMILARITY)
    # The user may have given the name of the module, such as sklearn.
    guesses = dict.fromkeys([distribution_of(name), *similar])
    return [guess for guess in guesses if guess != name]


def _as_version(request: Request, end: str | None, side: str) -> str | None:
    """Replace an end that is a freeze file or an environment with its version of the package."""
    folder = request.workload.folder
    if end is None or not freezes.is_one(end, folder):
        return end
    return freeze_contents.version_in(end, request, side)
