"""Reads a file's past from the user's own checkout, which is left as it is."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from bisect_core.candidates.releases import is_day
from bisect_core.telling.problems.git_problems import GitRefused
from envs.git.git_command import git, git_bytes

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Revision:
    """One commit of the checkout."""

    sha: str
    date: datetime
    subject: str


@dataclass(frozen=True)
class Blob:
    """A file's content in one commit."""

    sha: str
    size: int


@dataclass(frozen=True)
class Checkout:
    """A working tree. The paths that its methods take are absolute, and lie inside it."""

    top: Path

    @classmethod
    def around(cls, path: Path) -> "Checkout | None":
        """Return the checkout that holds a path, which need not exist any more."""
        for folder in (path, *path.parents):
            if (folder / ".git").exists():
                return cls(folder)
        return None

    def is_shallow(self) -> bool:
        return git(self.top, "rev-parse", "--is-shallow-repository") == "true"

    def revision(self, name: str) -> Revision | None:
        """Return the commit that git knows by this name, or the last one of a day such as 2024-06-01."""
        if name.startswith("-"):
            return None  # git would take it for an option
        if is_day(name):
            found = self._log("-1", f"--before={name}T23:59:59", "HEAD", "--")
        else:
            found = self._log("-1", f"{name}^{{commit}}", "--")
        return found[0] if len(found) == 1 else None

    def changes(self, path: Path, most: int, until: str = "HEAD") -> list[Revision]:
        """Return the latest commits, up to one, that changed a file, the newest first."""
        only_it = f":(literal){self._inside(path)}"
        return self._log(f"-{most}", "-m", "--diff-filter=AMT", "--no-patch", until, "--", only_it)

    def blob(self, revision: Revision, path: Path) -> Blob | None:
        """Return a file as of a commit, or None if that has no such file."""
        if not path.is_relative_to(self.top):
            return None
        entry = git(self.top, "ls-tree", "--long", revision.sha, "--", f":(literal){self._inside(path)}")
        match entry.split():
            case [_, "blob", sha, size, *_] if path != self.top:
                return Blob(sha, int(size))
        return None

    def content(self, blob: Blob) -> bytes:
        return git_bytes(self.top, "cat-file", "blob", blob.sha)

    def is_edited(self, path: Path) -> bool:
        """Return whether a file differs from what was last committed."""
        return bool(git(self.top, "diff", "--name-only", "HEAD", "--", f":(literal){self._inside(path)}"))

    def _inside(self, path: Path) -> str:
        return path.relative_to(self.top).as_posix()

    def _log(self, *arguments: str) -> list[Revision]:
        layout = ["--first-parent", "--no-show-signature", "--encoding=UTF-8", "--format=%H %ct %s"]
        try:
            output = git(self.top, "log", *layout, *arguments)
        except GitRefused as refused:
            logger.debug("git has no such commits: %s", refused)
            return []
        revisions = []
        for line in filter(None, output.split("\n")):
            sha, seconds, subject = line.split(" ", 2)
            revisions.append(Revision(sha, datetime.fromtimestamp(int(seconds), UTC), subject))
        return revisions
