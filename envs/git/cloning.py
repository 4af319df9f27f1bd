"""Makes and updates our bare clone of a repository.

git may be killed at any moment. So a clone is made in a scratch folder and moved into place when it is whole,
and an update first removes what a killed one left behind.
"""

import logging
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from bisect_core.model.secrets import without_logins
from bisect_core.telling.problems import git_problems
from bisect_core.telling.problems.git_problems import GitRefused
from envs.git.git_command import git, slow_git
from envs.system.scratch import scratch_folder
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

_REFSPECS = (
    "+HEAD:refs/firstbad/head",
    "+refs/heads/*:refs/heads/*",
    "+refs/tags/*:refs/tags/*",
    "+refs/remotes/*:refs/remotes/*",
)
_FETCH_OPTIONS = ("--quiet", "--force", "--update-head-ok", "--no-recurse-submodules")
_LEFT_BY_A_KILLED_GIT = ("*.lock", "refs/**/*.lock", "objects/pack/tmp_*")


@dataclass(frozen=True)
class _Source:
    location: str  # what git fetches from
    origin: str  # where the project is published, without a login
    subfolder: str = ""  # where the project is within the repository


def is_url(source: str) -> bool:
    """Return whether a repository is given as a URL or as user@host:path, and not as a folder."""
    return "://" in source or re.match(r"[\w.-]+@[\w.-]+:", source) is not None


def clone_or_update(clone: Path, location: str, stop: Stop) -> None:
    """Bring the clone up to date with a URL or a checkout. The caller holds the repository's lock."""
    source = _source_at(location)
    if clone.exists():
        _remove_leftovers(clone)
        _fetch(clone, source, stop)
        return

    with scratch_folder(in_cache=True) as scratch:
        draft = scratch / clone.name
        if not is_url(source.location):
            _link_objects(draft, source, stop)
        draft.mkdir(exist_ok=True)
        _fetch(draft, source, stop)
        clone.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, clone)


def _source_at(location: str) -> _Source:
    if is_url(location):
        return _Source(location, without_logins(location))

    checkout = Path(location)
    if not checkout.is_dir():
        raise git_problems.no_repository_at(str(checkout))
    try:
        facts = git(checkout, "rev-parse", "--is-shallow-repository", "--absolute-git-dir", "--show-prefix")
    except GitRefused as refused:
        raise git_problems.cannot_search(str(checkout), refused) from None
    is_shallow, git_folder, *prefix = facts.splitlines()  # the prefix is missing at the top of a checkout
    if is_shallow == "true":
        raise git_problems.shallow_clone(str(checkout))

    origin = git(checkout, "config", "--default", git_folder.removesuffix("/.git"), "remote.origin.url")
    # A clone that another machine sent has the subfolder in its configuration.
    subfolder = git(checkout, "config", "--default", "".join(prefix), "firstbad.subfolder")
    return _Source(git_folder, without_logins(origin), subfolder)


def _link_objects(clone: Path, source: _Source, stop: Stop) -> None:
    """Give the fetch a head start: a local clone links the objects, which a fetch would pack anew."""
    try:
        slow_git(
            clone.parent, "clone", "--quiet", "--bare", "--template=", "--", source.location, clone, stop=stop
        )
    except GitRefused as refused:
        logger.debug("Fetching without a head start: %s", refused)


def _fetch(clone: Path, source: _Source, stop: Stop) -> None:
    git(clone, "init", "--bare", "--template=")
    git(clone, "config", "remote.origin.url", source.origin)
    git(clone, "config", "firstbad.subfolder", source.subfolder)
    try:
        slow_git(clone, "fetch", *_FETCH_OPTIONS, "--", source.location, *_REFSPECS, stop=stop)
    except GitRefused as refused:
        raise git_problems.cannot_fetch(source.location, refused) from None
    git(clone, "update-ref", "--no-deref", "HEAD", "refs/firstbad/head")


def _remove_leftovers(clone: Path) -> None:
    for pattern in _LEFT_BY_A_KILLED_GIT:
        for path in clone.glob(pattern):
            logger.debug("Removing %s, which a stopped fetch left", path)
            path.unlink(missing_ok=True)
