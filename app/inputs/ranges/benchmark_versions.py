"""The versions of a benchmark: releases, their variants, wheel files and revisions."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from app.inputs.interpreters import Interpreters
from app.inputs.ranges import commit_range, release_range
from app.inputs.ranges.commit_range import DatedCommit
from app.inputs.variants.build_choice import for_a_comparison, variant_of
from app.inputs.variants.catalogue import Catalogue
from app.inputs.variants.driver_fit import DriverFit, cuda_of_driver
from bisect_core.candidates import recipes
from bisect_core.candidates.baseline_choice import baseline_named
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import File, Release, find
from bisect_core.model.environments import Candidate, Listing, Noun
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request
from bisect_core.model.secrets import redact
from bisect_core.telling.notes import input_notes
from bisect_core.telling.problems import input_problems
from envs import projects
from envs.git.repository import Repository
from envs.indexes import pip_config, simple_api
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Published:
    """A version that needs no build, and where it is if the request's indexes do not have it."""

    release: Release
    variant: str = ""  # which has an index of its own
    wheel_url: str = ""


def listing(request: Request, interpreters: Interpreters) -> tuple[Request, Listing]:
    """Return the request with a URL for each wheel file, and a candidate for each version."""
    versions = tuple(_absolute(text, request.workload.folder) for text in request.target.versions)
    request = replace(request, target=replace(request.target, versions=versions))

    # Both are keyed by the version's place in the list, since a version may be given twice.
    published: dict[int, _Published] = {}
    commits: dict[int, DatedCommit] = {}
    finder = _Finder(request)
    for place, text in enumerate(versions):
        found = finder.find(text)
        if isinstance(found, _Published):
            published[place] = found
        else:
            commits[place] = found

    usable = interpreters.usable()
    notes: list[str] = []
    if not commits:
        published, notes = _for_the_driver(published, request, usable, interpreters.stop)
    by_place = _published_candidates(published, request, usable)
    by_place |= _commit_candidates(commits, request, usable, beside=list(by_place.values()))
    candidates = _with_titles(versions, [by_place[place] for place in range(len(versions))])

    series = {one.recipe.pythons[0] for one in candidates if one.recipe.pythons}
    if len(series) > 1:
        notes.append(input_notes.mixed_interpreters())
    listed = Listing(candidates, notes=tuple(notes), noun=Noun.VERSION)
    if request.target.baseline is not None:
        baseline = baseline_named(request.target.baseline, listed)
        request = replace(request, target=replace(request.target, baseline=baseline))
    return request, listed


class _Finder:
    """Finds what each of a benchmark's versions names. It asks an index only if one may be a release."""

    def __init__(self, request: Request) -> None:
        self._request = request

    def find(self, text: str) -> _Published | DatedCommit:
        if _is_wheel(text):
            return _wheel(text)
        try:
            return self._release(text)
        except Problem as problem:
            if not self._request.commits.repo:
                problem.field = "versions"
                raise
            logger.debug("Taking %s for a revision: %s", text, problem)
        repository = Repository(self._request.commits.repo)
        return repository.dated(commit_range.revision(repository, self._request, text, "versions"))

    @cached_property
    def _releases(self) -> list[Release]:
        if not self._request.name:
            raise input_problems.versions_need_a_package()
        return release_range.of_request(self._request)

    def _release(self, text: str) -> _Published:
        name = self._request.name
        releases = self._releases
        variant = text.partition("+")[2]
        project = projects.known(name)
        try:
            return _Published(find(releases, name, text, "versions"))
        except Problem:
            if not (variant and project.variant_index):
                raise
        url = pip_config.as_url(project.index_of(variant))
        builds = simple_api.list_releases(name, Indexes(url), pip_config.load())
        return _Published(find(builds or releases, name, text, "versions"), variant=variant)


def _for_the_driver(
    published: dict[int, _Published], request: Request, usable: Sequence[Python], stop: Stop
) -> tuple[dict[int, _Published], list[str]]:
    """Move usual builds to a variant that the driver can run, and say so. Those that were named stay."""
    catalogue = Catalogue(request)
    are_named = any(one.wheel_url or one.release.version.local for one in published.values())
    if are_named or not catalogue.has_variants or not (driver := cuda_of_driver(request)):
        return published, []
    releases = [one.release for one in published.values()]
    choice = for_a_comparison(request.name, releases, catalogue, DriverFit(request, driver, usable, stop))
    if choice is None:
        return published, []
    moved = [_Published(build, variant_of(build)) for build in choice.releases]
    return dict(zip(published, moved, strict=True)), choice.notes


def _published_candidates(
    published: Mapping[int, _Published], request: Request, usable: Sequence[Python]
) -> dict[int, Candidate]:
    if not published:
        return {}
    # With a good end, every version counts alike in the choice of one interpreter for all.
    as_a_range = replace(request, target=replace(request.target, good=request.target.versions[0]))
    listed = recipes.make_listing([one.release for one in published.values()], as_a_range, usable)

    candidates = {}
    for (place, one), candidate in zip(published.items(), listed.candidates, strict=True):
        recipe = replace(candidate.recipe, index=one.variant, wheel=one.wheel_url)
        candidates[place] = replace(candidate, recipe=recipe)
    return candidates


def _commit_candidates(
    commits: Mapping[int, DatedCommit],
    request: Request,
    usable: Sequence[Python],
    beside: Sequence[Candidate],
) -> dict[int, Candidate]:
    """Return the commits as candidates, on the same interpreter as the candidates `beside` them."""
    if not commits:
        return {}
    if beside and beside[0].recipe.pythons:
        pythons = beside[0].recipe.pythons[:1]
    else:
        by_time = sorted(commits.values(), key=lambda commit: commit[1])
        pythons = commit_range.pythons_for(Repository(request.commits.repo or ""), by_time, usable)
    listed = commit_range.candidates(list(commits.values()), request, pythons)
    return dict(zip(commits, listed, strict=True))


def _with_titles(versions: Sequence[str], candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    titled = []
    seen = Counter[str]()
    for text, candidate in zip(versions, candidates, strict=True):
        title = _title(text, candidate)
        seen[title] += 1
        # A version may be compared with itself, to see the noise.
        if seen[title] > 1:
            title = f"{title} ({seen[title]})"
        titled.append(replace(candidate, recipe=replace(candidate.recipe, title=title)))
    return tuple(titled)


def _title(text: str, candidate: Candidate) -> str:
    if candidate.recipe.wheel:
        return _file_name(text)
    if candidate.recipe.commit:
        return text
    return candidate.label


def _is_wheel(text: str) -> bool:
    return urlsplit(text).path.endswith(".whl")


def _absolute(text: str, folder: str) -> str:
    """Turn the path of a wheel into a URL, and leave any other version as it is."""
    if not _is_wheel(text) or "://" in text:
        return text
    path = Path(folder, Path(text).expanduser()).resolve()
    if not path.is_file():
        raise input_problems.no_such_wheel(text)
    return path.as_uri()


def _file_name(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


def _wheel(url: str) -> _Published:
    name = _file_name(url)
    try:
        _, version, _, tags = parse_wheel_filename(name)
    except InvalidWheelFilename:
        raise input_problems.misnamed_wheel(name) from None
    # A local wheel that was built again under the same name must not be served from the cache.
    path = pip_config.local_path(url)
    digest = str(path.stat().st_mtime_ns) if path else ""
    release = Release(version, (File(name, tags, digest=digest),))
    return _Published(release, wheel_url=redact(url))
