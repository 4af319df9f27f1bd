"""The questions that a stage can put to an index or a repository, and their replies."""

from dataclasses import dataclass, field
from enum import StrEnum

import msgspec

from bisect_core.model.environments import Listing
from bisect_core.model.why.studied_commits import Footsteps, StudiedCommit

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
    borrowed_binaries: bool = False  # it was shown on another build's compiled files, and not by its own


class ReleasesOf(msgspec.Struct, frozen=True, tag=True):
    """Which releases does this package have?"""

    name: str


class Nightlies(msgspec.Struct, frozen=True, tag=True):
    """Which nightly builds does a package have?"""

    package: str = ""  # given where it is not the searched one
    variant: str | None = None


class CommitScript(msgspec.Struct, frozen=True, tag=True):
    """Which script prints the commit that a build of this package was made from?"""

    name: str


class SwitchesOf(msgspec.Struct, frozen=True, tag=True):
    """Which switches are known of these packages?"""

    packages: tuple[str, ...]
    is_asked: bool = False  # `firstbad why` reads the projects' files again, since they may have grown


class Naming(StrEnum):
    """How a commit is named."""

    REVISION = "revision"  # by anything that git takes
    RELEASE = "release"  # by a version, which stands for its tag
    RECORDED = "recorded"  # by the hash in a build, which for a nightly is of a generated commit


class CommitNamed(msgspec.Struct, frozen=True, tag=True):
    """Which commit has this name?"""

    repo: str
    python: str
    name: str
    naming: Naming = Naming.REVISION
    package: str = ""  # whose release it is, where that is not the searched one


class MadeBy(msgspec.Struct, frozen=True, tag=True):
    """Which package may this repository be that of?"""

    repo: str


class CompiledSources(msgspec.Struct, frozen=True, tag=True):
    """Which compiled sources does a commit have, or in which does it differ from another?"""

    repo: str
    commit: str
    other: str = ""


class CommitsThatRan(msgspec.Struct, frozen=True, tag=True):
    """Which commits from `old` to `new` changed the lines that the script runs?"""

    repo: str
    old: str
    new: str
    on_old: Footsteps = Footsteps()
    on_new: Footsteps = Footsteps()
    only: str = ""  # the one commit to study, in place of the likeliest
    notes_until: str = ""  # the commit whose release notes are read, if that is not `new`

    def __str__(self) -> str:
        """The lines would fill the log."""
        return f"CommitsThatRan({self.old}..{self.new}, only={self.only!r})"


class Selection(StrEnum):
    """Which commits of a range are wanted."""

    ALL = "all"
    IN_PATHS = "paths"  # those that touch the request's paths, if it names any
    BUILT = "built"  # all, to be built from source even where wheels of them can be downloaded


class CommitsBetween(msgspec.Struct, frozen=True, tag=True):
    """Which commits lead from `old` to `new`?"""

    repo: str
    python: str
    old: str
    new: str
    selection: Selection


Lookup = (
    ReleasesOf
    | Nightlies
    | CommitScript
    | SwitchesOf
    | CommitNamed
    | CommitsBetween
    | MadeBy
    | CompiledSources
    | CommitsThatRan
)


@dataclass(frozen=True)
class Reply:
    lookup: Lookup
    problem: str | None = None
    listing: Listing = NO_CANDIDATES
    commit: Commit | None = None  # the one that was named, or the merge base of two that have diverged
    diff: str = ""  # of the commit that was named
    studied: tuple[StudiedCommit, ...] = ()
    diffs: dict[str, str] = field(default_factory=dict)  # of those, by their hashes
    link: str = ""  # to a page that shows the range
    script: str = ""
    switches: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # of packages, the likeliest first, or of files
