"""The commits of a repository, as candidates."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeAlias

from app.inputs.interpreters import Interpreters, Say
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Candidate, Listing, Noun, Recipe
from bisect_core.model.errors import Problem
from bisect_core.model.request import Request
from bisect_core.telling.notes import input_notes
from bisect_core.telling.problems import input_problems
from envs.git.repository import GitRefused, Repository, is_url
from envs.indexes.pip_config import local_path
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

DatedCommit: TypeAlias = tuple[str, int]  # a hash, and the time of that commit as a Unix timestamp

_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_ASSIGNED_SPECIFIER = re.compile(r"=\s*['\"]?(?P<specifier>[<>=!~][^'\"#\n]*)")


def with_clone(request: Request, say: Say, stop: Stop) -> Request:
    """Bring our clone up to date, and return the request with the repository's full path or URL."""
    source = cloned(request.commits.repo or "", request, say, stop)
    return replace(request, commits=replace(request.commits, repo=source))


def cloned(location: str, request: Request, say: Say, stop: Stop) -> str:
    source = _absolute(location, request.workload.folder)
    say(input_notes.fetching_repository())
    repository = Repository(source)
    repository.open(stop, fetch=True)

    # A mistyped revision is reported now, and not after the search of the releases.
    for end in (request.commits.good_commit, request.commits.bad_commit):
        if end:
            repository.resolve(end)
    return source


def listing(request: Request, interpreters: Interpreters) -> Listing:
    """Return the commits from the good end to the bad end. With no good end, start at the very first."""
    repository = Repository(request.commits.repo or "")
    bad = revision(repository, request, request.target.bad or "HEAD", "bad")
    good = None
    if request.target.good:
        good = revision(repository, request, request.target.good, "good")
    if good == bad:
        raise input_problems.ends_are_one_commit(bad)

    seeks_fix = good is not None and repository.merge_base(good, bad) == bad
    if good and seeks_fix:
        commits, _ = path_between(repository, bad, good, request.commits.paths)
    else:
        commits, _ = path_between(repository, good, bad, request.commits.paths)
    if len(commits) < 2:
        raise input_problems.no_earlier_commit(bad)

    # A search that looks back seldom goes far, so the project's first commit has no say in the interpreter.
    ends = [commits[0], commits[-1]] if good else [commits[-1]]
    listed = candidates(commits, request, pythons_for(repository, ends, interpreters.usable()))
    if seeks_fix:
        listed = listed[::-1]
    return Listing(listed, seeks_fix, noun=Noun.COMMIT)


def revision(repository: Repository, request: Request, text: str, field: str) -> str:
    """Return the hash that a revision, a date or a version's tag names. `field` is the option to blame."""
    try:
        return repository.resolve(text, field)
    except Problem as no_such_revision:
        logger.debug("%s is no revision, so looking for its tag", text)
        try:
            return repository.tagged(request.project, text)
        except (Problem, ValueError):
            raise no_such_revision from None


def path_between(
    repository: Repository, old: str | None, new: str, paths: Sequence[str]
) -> tuple[list[DatedCommit], str | None]:
    """Return the commits from `old` to `new`, along first parents.

    If `old` is on a side branch, the path goes through the merge base, which is then the second result.
    """
    if not old:
        return repository.first_parents(new, None, paths), None
    base = repository.merge_base(old, new)
    later = repository.first_parents(new, base, paths)
    if base == old:
        return [repository.dated(old), *later], None
    return [repository.dated(old), repository.dated(base), *later], base


def candidates(
    dated: Sequence[DatedCommit], request: Request, pythons: tuple[str, ...], *, built: bool = False
) -> tuple[Candidate, ...]:
    """Return a candidate for each commit. With `built`, it is built even if it has a wheel to download."""
    from_source = built or not request.commits.wheel_url
    listed = []
    for commit in dated:
        sha, _ = commit
        date = _date_of(commit)
        cutoff = date if request.setup.dated else None
        recipe = Recipe(version="", pythons=pythons, cutoff=cutoff, from_source=from_source, commit=sha)
        listed.append(Candidate(recipe, date))
    return tuple(listed)


def pythons_for(
    repository: Repository, ends: Sequence[DatedCommit], usable: Sequence[Python]
) -> tuple[str, ...]:
    """Return the one series to use for these commits: of their time, and admitted by all if possible."""
    admitted = usable
    for sha, _ in ends:
        wanted = _requires_python(repository, sha)
        admitted = [python for python in admitted if recipes.admits(wanted, python.version)]
    preferred = recipes.pythons_for_dates(_date_of(ends[0]), _date_of(ends[-1]), admitted or usable)
    return preferred[:1]


def _absolute(source: str, folder: str) -> str:
    if path := local_path(source):
        return str(path)
    if is_url(source):
        return source
    return str(Path(folder, Path(source).expanduser()).resolve())


def _date_of(commit: DatedCommit) -> datetime:
    _, timestamp = commit
    return datetime.fromtimestamp(timestamp, UTC)


def _requires_python(repository: Repository, sha: str) -> str:
    """Return the specifier that a commit declares for Python, or "" if it has none."""
    paths = [repository.subfolder + name for name in _PROJECT_FILES]
    try:
        lines = repository("grep", "-h", "-E", "requires-python|python_requires", sha, "--", *paths)
    except GitRefused:
        logger.debug("Commit %s does not say which Pythons it supports", sha)
        return ""
    found = _ASSIGNED_SPECIFIER.search(lines)
    return found["specifier"] if found else ""
