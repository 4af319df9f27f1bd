"""Takes a saved request back to what the user gave, so that it can be edited or printed as a command."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bisect_core.candidates.releases import is_day
from bisect_core.model.options import Secret, map_texts, options_of, with_values
from bisect_core.model.request import Commits, Indexes, Request
from bisect_core.model.secrets import HIDDEN, redact, without_logins
from envs import projects
from envs.indexes import pip_config
from envs.own_project import own_requirements


def for_new_hunt(request: Request) -> Request:
    """Return the request with which a hunt starts anew. A grid or a shrinking belongs to the old answer."""
    request = replace(request, followups=replace(request.followups, grid={}, shrink=False))
    if request.target.ends_are_environments and is_day(request.target.good or ""):
        request = replace(request, commits=Commits())  # beside a repository, two days would mean its commits
    request = without_implied_indexes(without_implied_in_place(own_requirements.as_given(request)))
    return with_whole_python_path(request, Path(request.workload.folder))


def without_implied_in_place(request: Request) -> Request:
    """Return the request with private views, if it lacks them only because its hunt is older than they."""
    if not request.workload.predates_mirrors:
        return request
    return replace(request, workload=replace(request.workload, in_place=False, predates_mirrors=False))


def without_implied_indexes(request: Request) -> Request:
    """Return the request without the indexes that pip's configuration or its variant would add again.

    A variant that the user did not name goes too, since another range or driver may need another.
    """
    configured = pip_config.load().complete(Indexes())
    saved = request.indexes

    index_url = saved.index_url
    if redact(index_url or "") == redact(configured.index_url or ""):
        index_url = None
    implied_extras = [*configured.extra_index_urls, *_variant_indexes(request)]
    own = Indexes(
        index_url=index_url,
        extra_index_urls=_without(saved.extra_index_urls, implied_extras),
        find_links=_without(saved.find_links, configured.find_links),
        no_index=saved.no_index and not configured.no_index,
    )
    target = request.target
    if target.is_variant_ours:
        target = replace(target, variant=None, is_variant_ours=False)
    return replace(request, target=target, indexes=own)


def without_url_logins(request: Request) -> Request:
    """Return the request with bare addresses where logins were hidden. ~/.netrc may still have those."""
    values = {}
    for one in options_of(request):
        if one.option.secret is Secret.IN_URL:
            values[one.name] = map_texts(one.value_in(request), _without_hidden_login)
    return with_values(request, values)


def with_whole_python_path(request: Request, folder: Path) -> Request:
    """Return the request with a path to its interpreter that holds outside the folder where it was typed."""
    python = request.setup.python
    if not python or request.machines.are_remote:
        return request
    is_version_or_name = Path(python).name == python
    if is_version_or_name:
        return request
    path = folder / Path(python).expanduser()
    return replace(request, setup=replace(request.setup, python=str(path)))


def _without_hidden_login(url: str) -> str:
    return without_logins(url) if HIDDEN in url else url


def _variant_indexes(request: Request) -> list[str]:
    if not request.target.variant:
        return []
    project = projects.known(request.name)
    if project.variant_index is None:
        return []
    return [pip_config.as_url(project.index_of(request.target.variant))]


def _without(urls: Iterable[str], implied: Iterable[str]) -> tuple[str, ...]:
    # A saved URL has lost its login, so both sides are compared without theirs.
    redacted = {redact(url) for url in implied}
    return tuple(url for url in urls if redact(url) not in redacted)
