"""The versions of a benchmark: releases, their variants, wheel files and revisions."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from app.inputs.interpreters import Interpreters
from app.inputs.ranges import commit_range, release_range
from bisect_core.candidates import recipes
from bisect_core.candidates.releases import File, Release, find
from bisect_core.model.environments import Candidate, Listing, Noun
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request
from bisect_core.model.secrets import redact
from envs import projects
from envs.git.repository import Repository
from envs.indexes import pip_config, simple_api


def listing(request: Request, interpreters: Interpreters) -> tuple[Request, Listing]:
    versions = tuple(_absolute(text, request.workload.folder) for text in request.target.versions)
    request, known = (
        replace(request, target=replace(request.target, versions=versions)),
        cache(partial(release_range.of_request, request)),
    )
    found: dict[int, tuple[Release, dict[str, str]]] = {}
    revisions: dict[int, tuple[str, int]] = {}
    for place, text in enumerate(versions):
        try:
            found[place] = (
                _wheel(text)
                if _is_wheel(text)
                else _release(request, text, known() if request.target.package else [])
            )
        except Problem as problem:
            if not request.commits.repo or _is_wheel(text):
                raise Problem(str(problem), "versions") from None
            repository = Repository(request.commits.repo)
            revisions[place] = repository.dated(commit_range.revision(repository, request, text, "versions"))
    usable, made = interpreters.usable(), dict[int, Candidate]()
    if found:
        # Naming a good end makes every version count alike in the choice of one interpreter for all.
        listed = recipes.make_listing(
            [release for release, _ in found.values()],
            replace(request, target=replace(request.target, good="all")),
            usable,
        )
        for (place, (_, own)), one in zip(found.items(), listed.candidates, strict=True):
            made[place] = replace(
                one, recipe=replace(one.recipe, index=own.get("index", ""), wheel=own.get("wheel", ""))
            )
    for place, dated in revisions.items():
        shared = next((one.recipe.pythons[:1] for one in made.values()), ())
        pythons = shared or commit_range.pythons_for(
            Repository(request.commits.repo or ""), sorted(revisions.values(), key=lambda one: one[1]), usable
        )
        (made[place],) = commit_range.candidates([dated], request, pythons)
    titles = _titles([_title(text, made[place]) for place, text in enumerate(versions)])
    titled = (
        replace(made[place], recipe=replace(made[place].recipe, title=title))
        for place, title in enumerate(titles)
    )
    notes = ["The versions run on different interpreters, which may be what differs."]
    is_mixed = len({one.recipe.pythons[:1] for one in made.values()} - {()}) > 1
    return request, Listing(tuple(titled), notes=tuple(notes * is_mixed), noun=Noun.VERSION)


def _is_wheel(text: str) -> bool:
    return urlsplit(text).path.endswith(".whl")


def _absolute(text: str, folder: str) -> str:
    if not _is_wheel(text) or "://" in text:
        return text
    path = Path(folder, Path(text).expanduser()).resolve()
    if not path.is_file():
        raise Problem(f"there is no file {text}", "versions")
    return path.as_uri()


def _file_name(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


def _wheel(url: str) -> tuple[Release, dict[str, str]]:
    try:
        _, version, _, tags = parse_wheel_filename(_file_name(url))
    except InvalidWheelFilename:
        raise Problem(f"{_file_name(url)} is not named as a wheel is") from None
    path = pip_config.local_path(url)
    file = File(_file_name(url), tags, digest=str(path.stat().st_mtime_ns) if path else "")
    return Release(version, (file,)), {"wheel": redact(url)}


def _release(request: Request, text: str, known: list[Release]) -> tuple[Release, dict[str, str]]:
    variant, project = text.partition("+")[2], projects.known(request.name)
    if not known:
        raise Problem("name the package with --package")
    with suppress(Problem):
        return find(known, request.name, text, "versions"), {}
    if variant and project.variant_index:
        url = pip_config.as_url(project.index_of(variant))
        known = simple_api.list_releases(request.name, Indexes(url), pip_config.load()) or known
    return find(known, request.name, text, "versions"), {"index": variant}


def _title(text: str, candidate: Candidate) -> str:
    if candidate.recipe.wheel:
        return _file_name(text)
    return text if candidate.recipe.commit else candidate.label


def _titles(titles: list[str]) -> list[str]:
    """A version may be compared with itself, to see the noise."""
    return [
        f"{title} ({seen + 1})" if (seen := titles[:place].count(title)) else title
        for place, title in enumerate(titles)
    ]
