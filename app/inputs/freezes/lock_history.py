"""Finds the earlier versions of the user's lock file, which are offered where they have given no good end."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from app.inputs.freezes import end_files
from bisect_core.model.environments import SHORT_HASH, PastLock
from bisect_core.model.errors import Problem, Unavailable
from bisect_core.model.request import HuntKind, Request, Workload
from bisect_core.model.secrets import redact
from bisect_core.telling.problems import freeze_problems
from envs.git.file_history import Checkout, Revision

logger = logging.getLogger(__name__)

_MOST_PAST_LOCKS = 20
_MOST_FALLBACKS = 3
# Where a folder has several, the first is the most exact.
_NAMES_OF_LOCKS = (
    "uv.lock",
    "poetry.lock",
    "pylock.toml",
    "Pipfile.lock",
    "pylock.*.toml",
    "requirements.lock",
    "environment.yml",
    "environment.yaml",
    "requirements.txt",
)


def to_offer(request: Request) -> list[PastLock]:
    """Return the past of the bad end's file or, with no ends at all, that of the project's lock file."""
    target = request.target
    if target.good or request.kind in (HuntKind.COMMITS, HuntKind.BENCHMARK):
        return []
    if not target.bad:
        return of_project(request.workload)
    folder = request.workload.folder
    return _past_of(end_files.path_of(target.bad, folder), folder)


def to_fall_back_on(request: Request) -> list[PastLock]:
    """Return what to try if the hunt finds nothing. A good end from the past may not be far enough back."""
    good = request.target.good
    folder = request.workload.folder
    if not (good and request.kind is HuntKind.ENVIRONMENTS and end_files.in_history(good, folder)):
        return to_offer(request)[:_MOST_FALLBACKS]
    file = end_files.locate(good, folder, "good")
    assert file.checkout
    assert file.revision
    revisions = file.checkout.changes(file.path, _MOST_FALLBACKS + 1, until=file.revision.sha)
    return _as_locks(revisions[1:], file.path, folder)


def of_project(workload: Workload) -> list[PastLock]:
    """Return the past of the nearest lock file that has one, the latest version first."""
    for path in _locks_around(workload):
        if past := _past_of(path, workload.folder):
            return past
    return []


@contextmanager
def as_the_way_out(past: Sequence[PastLock]) -> Iterator[None]:
    """Add the offer to a problem that two lock files would not have, such as the lack of a package."""
    try:
        yield
    except Problem as problem:
        if not past or isinstance(problem, Unavailable):
            raise
        raise freeze_problems.or_compare_locks(problem, past) from None


def _locks_around(workload: Workload) -> Iterator[Path]:
    script = workload.script
    start = Path(script.path).parent if script and script.path else Path(workload.folder)
    for place in dict.fromkeys([start.resolve(), Path(workload.folder).resolve()]):
        checkout = Checkout.around(place)
        for folder in (place, *place.parents):
            if checkout and folder.is_relative_to(checkout.top):
                yield from (path for name in _NAMES_OF_LOCKS for path in sorted(folder.glob(name)))


def _past_of(path: Path, folder: str) -> list[PastLock]:
    checkout = Checkout.around(path) if os.path.isfile(path) else None  # noqa: PTH113 - Path's may raise
    if checkout is None:
        return []
    try:
        revisions = checkout.changes(path, _MOST_PAST_LOCKS + 1)
        if revisions and not checkout.is_edited(path):
            del revisions[0]  # it is the file as it is now
    except Problem as problem:
        logger.debug("Offering no past of %s: %s", path, problem)
        return []
    return _as_locks(revisions[:_MOST_PAST_LOCKS], path, folder)


def _as_locks(revisions: Sequence[Revision], path: Path, folder: str) -> list[PastLock]:
    name = Path(os.path.relpath(path, Path(folder).resolve())).as_posix()
    return [PastLock(name, one.sha[:SHORT_HASH], one.date, redact(one.subject)) for one in revisions]
