"""The commits of a repository, as candidates."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from app.inputs.interpreters import Interpreters, Say
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import SHORT_HASH, Candidate, Listing, Noun, Recipe
from bisect_core.model.errors import Problem
from bisect_core.model.request import Request
from envs.git.repository import GitRefused, Repository, is_url
from envs.indexes.pip_config import local_path
from envs.system.stopping import Stop


def with_clone(request: Request, say: Say, stop: Stop) -> Request:
    source = request.commits.repo or ""
    if source.startswith("file:") or not is_url(source):
        source = str(local_path(source) or Path(request.workload.folder, Path(source).expanduser()).resolve())
    say("Fetching the repository…")
    repository = Repository(source)
    repository.open(stop, fetch=True)
    for revision in filter(None, (request.commits.good_commit, request.commits.bad_commit)):
        repository.resolve(revision)
    return replace(request, commits=replace(request.commits, repo=source))


def listing(request: Request, interpreters: Interpreters) -> Listing:
    repository = Repository(request.commits.repo or "")
    bad = revision(repository, request, request.target.bad or "HEAD", "bad")
    good = revision(repository, request, request.target.good, "good") if request.target.good else None
    if good == bad:
        raise Problem(f"both ends are commit {bad[:SHORT_HASH]}: there is nothing between", "good")
    seeks_fix = good is not None and repository.merge_base(good, bad) == bad
    old, new = (bad, good) if good and seeks_fix else (good, bad)
    dated = path_between(repository, old, new, request.commits.paths)[0]
    if len(dated) < 2:
        raise Problem(f"there is no commit before {bad[:SHORT_HASH]}", "bad")
    pythons = pythons_for(repository, [dated[0 if good else -1], dated[-1]], interpreters.usable())
    made = candidates(dated, request, pythons)
    return Listing(made[:: -1 if seeks_fix else 1], seeks_fix, noun=Noun.COMMIT)


def revision(repository: Repository, request: Request, text: str, field: str) -> str:
    """A version stands for its tag."""
    try:
        return repository.resolve(text, field)
    except Problem as unknown:
        try:
            return repository.tagged(request.project, text)
        except (Problem, ValueError):
            raise unknown from None


def path_between(
    repository: Repository, old: str | None, new: str, paths: Sequence[str]
) -> tuple[list[tuple[str, int]], str | None]:
    """`old`, the merge base if that is another commit, and the first parents up to `new`; and that base."""
    base = old and repository.merge_base(old, new)
    start = [repository.dated(sha) for sha in dict.fromkeys(filter(None, (old, base)))]
    return start + repository.first_parents(new, base, paths), None if base == old else base


def candidates(
    dated: Sequence[tuple[str, int]], request: Request, pythons: tuple[str, ...], *, built: bool = False
) -> tuple[Candidate, ...]:
    from_source, made = built or not request.commits.wheel_url, []
    for sha, time in dated:
        date = datetime.fromtimestamp(time, UTC)
        made.append(
            Candidate(
                Recipe("", pythons, date if request.setup.dated else None, from_source, commit=sha), date
            )
        )
    return tuple(made)


def pythons_for(
    repository: Repository, ends: Sequence[tuple[str, int]], usable: Sequence[Python]
) -> tuple[str, ...]:
    """One that both ends admit, of their time."""
    wanted = [_requires_python(repository, sha) for sha, _ in ends]
    admitted = [python for python in usable if all(recipes.admits(one, python.version) for one in wanted)]
    first, last = (datetime.fromtimestamp(time, UTC) for time in (ends[0][1], ends[-1][1]))
    return recipes.pythons_for_dates(first, last, admitted or usable)[:1]


def _requires_python(repository: Repository, sha: str) -> str:
    names = [repository.subfolder + name for name in ("pyproject.toml", "setup.cfg", "setup.py")]
    try:
        lines = repository("grep", "-h", "-E", "requires-python|python_requires", sha, "--", *names)
    except GitRefused:
        return ""
    found = re.search(r"=\s*['\"]?([<>=!~][^'\"#\n]*)", re.sub(r"[^=]*", "", lines, count=1))
    return found[1] if found else ""
