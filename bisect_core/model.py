"""The words of a hunt, as plain data that can be saved or sent to another machine."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

CANNOT_TEST = 125  # the exit status by which a script declines, as with `git bisect run`


class Verdict(StrEnum):
    GOOD = "good"
    BAD = "bad"
    SKIP = "skip"


@dataclass(frozen=True)
class Recipe:
    """What sets one environment of a hunt apart. The request holds what they all share."""

    version: str
    pythons: tuple[str, ...]  # in order of preference; the first that has all the wheels is used
    cutoff: datetime | None = None  # dependencies are those of this moment, or else today's
    from_source: bool = False
    undeclared: tuple[str, ...] = ()  # packages that the release imports without asking for them
    files: str = ""  # a digest of the release's files, so that one that was replaced is another recipe


@dataclass(frozen=True)
class Candidate:
    recipe: Recipe
    released: datetime | None = None
    yanked: bool = False
    download_size: int | None = None

    @property
    def label(self) -> str:
        return self.recipe.version


@dataclass(frozen=True)
class Listing:
    """The candidates, from the good side to the bad side."""

    candidates: tuple[Candidate, ...]
    seeks_fix: bool = False  # the good side is the newer one
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Package:
    name: str
    version: str


@dataclass(frozen=True)
class Build:
    """What a recipe came to: an environment, or the reason why there is none."""

    recipe: Recipe
    seconds: float
    error: str | None = None
    log: str = ""
    python: str | None = None
    packages: tuple[Package, ...] = ()
    lock: str = ""  # the exact files, as pylock.toml, so that the same environment can be made again
    size: int = 0
    platform: str = ""
    reused: bool = False
    notes: tuple[str, ...] = ()

    @property
    def python_series(self) -> str:
        return ".".join((self.python or "").split(".")[:2])


@dataclass(frozen=True)
class Probe:
    """A job: run once in this recipe, and back to back with that, once in the reference if there is one."""

    stage: str
    recipe: Recipe
    limit: float
    reference: Recipe | None = None
    reference_first: bool = True

    @property
    def turns(self) -> tuple[tuple[Recipe, bool], ...]:
        """The recipes in the order of their runs, each with whether it is the reference."""
        if self.reference is None:
            return ((self.recipe, False),)
        turns = ((self.reference, True), (self.recipe, False))
        return turns if self.reference_first else turns[::-1]


@dataclass(frozen=True)
class Observation:
    """What one run did. It holds no verdict."""

    recipe: Recipe
    stage: str
    seconds: float
    limit: float
    exit_status: int | None = 0
    signal: str | None = None
    timed_out: bool = False
    stdout: str = ""
    stderr: str = ""
    started: float = 0.0
    peak_memory: int | None = None
    folders: tuple[str, ...] = ()  # the environment, the interpreter and the temporary folder
    imported: bool | None = None  # whether the package was imported; None if it has no modules
    passed_over: str | None = None  # another copy of the package that Python would have taken
    pair: str | None = None  # shared by the two runs of a probe that has a reference
    is_reference: bool = False


@dataclass(frozen=True)
class Mark:
    """The user's own verdict on a candidate. With no verdict, it undoes the last one."""

    label: str
    verdict: Verdict | None
