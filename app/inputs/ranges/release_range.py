"""The releases of a package, as candidates."""

import difflib
from collections.abc import Sequence
from dataclasses import replace

from app.inputs import freezes, scripts
from app.inputs.interpreters import Interpreters
from bisect_core.candidates import recipes
from bisect_core.candidates.distributions import WELL_KNOWN, distribution_of
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release, span
from bisect_core.model.environments import Listing
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request
from bisect_core.model.secrets import redact
from bisect_core.telling import wording
from envs.indexes import pip_config, simple_api
from envs.indexes.pip_config import PipConfig
from envs.install import pythons
from envs.system.stopping import in_background


def listing(request: Request, interpreters: Interpreters) -> tuple[Request, Listing]:
    request = replace(
        request,
        target=replace(
            request.target,
            good=_version(request, request.target.good, "good"),
            bad=_version(request, request.target.bad, "bad"),
        ),
    )
    warming = in_background(pythons.installed)
    releases = span(of_request(request), request)
    warming.result()

    def check(installed: list[Python], fetchable: list[Python]) -> None:
        recipes.check_pythons(releases, request, installed, fetchable)

    made = recipes.make_listing(releases, request, interpreters.usable(check))
    return request, replace(made, notes=(*made.notes, *interpreters.notes))


def of_request(request: Request) -> list[Release]:
    hints = scripts.imported_packages(request.workload.script) if request.workload.script else []
    releases = releases_of(request.name, request.indexes, pip_config.load(), hints)
    if request.target.variant and not (
        releases := [one for one in releases if one.version.local == request.target.variant]
    ):
        raise Problem(f"{request.name} has no build for {request.target.variant}", "variant")
    return releases


def releases_of(name: str, indexes: Indexes, config: PipConfig, hints: Sequence[str] = ()) -> list[Release]:
    """All the releases of a package, or a Problem that names the nearest real ones."""
    for url in [*pip_config.index_urls(indexes), *indexes.find_links]:
        path = pip_config.local_path(url)
        if path and not path.exists() and url not in _configured(config):
            raise Problem(f"there is no index or folder at {path}", "index")
    if releases := simple_api.list_releases(name, indexes, config):
        return releases
    names = simple_api.project_names(indexes, config) | {*WELL_KNOWN, *hints}
    nearest = [distribution_of(name), *difflib.get_close_matches(name, names - {name}, cutoff=0.7)]
    nearest = [near for near in dict.fromkeys(nearest) if near != name]
    suggestion = f"; did you mean {wording.join(nearest, last='or')}?" if nearest else ""
    place = "the index" if not indexes.no_index else wording.join([redact(url) for url in indexes.find_links])
    raise Problem(
        f"no package called {name} was found in {place or 'any index or folder'}{suggestion}", "package"
    )


def _configured(config: PipConfig) -> list[str]:
    indexes = config.complete(Indexes())
    return [*pip_config.index_urls(indexes), *indexes.find_links]


def _version(request: Request, end: str | None, side: str) -> str | None:
    """A freeze file or an environment stands for the version that it has."""
    if end is None or not freezes.is_one(end, request.workload.folder):
        return end
    for pin in freezes.read(end, request.workload.folder, side).pins:
        if pin.name == request.name and pin.version:
            return pin.version
    raise Problem(f"{end} has no version of {request.name}", side)
