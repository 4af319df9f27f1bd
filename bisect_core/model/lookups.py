"""The questions that a stage can put to an index or a repository, and their replies."""

from dataclasses import dataclass
from typing import Literal

from bisect_core.model.environments import Listing

NO_CANDIDATES = Listing(())


@dataclass(frozen=True)
class Commit:
    sha: str
    subject: str
    author: str
    date: str
    pull_request: int | None = None
    parents: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    link: str | None = None


@dataclass(frozen=True)
class Lookup:
    """A question for an index or a repository."""

    kind: Literal["releases", "nightlies", "project", "commit", "commits"]
    terms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reply:
    lookup: Lookup
    problem: str | None = None
    listing: Listing = NO_CANDIDATES
    commit: Commit | None = None
    text: str = ""  # a commit's diff, a range's link, or a script that prints a build's commit
