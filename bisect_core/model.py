"""The words of a hunt, as plain data that can be saved or sent to another machine."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

CANNOT_TEST = 125  # the exit status by which a script declines, as with `git bisect run`
SHORT_HASH = 12


class Verdict(StrEnum):
    GOOD = "good"
    BAD = "bad"
    SKIP = "skip"


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    url: str = ""  # for one that is on no index

    @property
    def requirement(self) -> str:
        return f"{self.name} @ {self.url}" if self.url else f"{self.name}=={self.version}"


@dataclass(frozen=True)
class Recipe:
    """What sets one environment of a hunt apart. The request holds what they all share."""

    version: str  # empty for a commit, and for a whole environment that singles out no package
    pythons: tuple[str, ...]  # in order of preference; the first that has all the wheels is used
    cutoff: datetime | None = None  # dependencies are those of this moment, or else today's
    from_source: bool = False
    undeclared: tuple[str, ...] = ()  # packages that it needs without asking for them
    files: str = ""  # a digest of the release's files, so that one that was replaced is another recipe
    package: str = ""  # the one that `version` is of, where that is not the request's
    title: str = ""  # its label, where the version would not do
    index: str = ""  # asked before the others, for a nightly or a variant
    wheel: str = ""  # the URL of a wheel file
    commit: str = ""  # built if `from_source`, and else downloaded by the request's URL pattern
    clean: bool = False  # built in a fresh tree
    held: tuple[Package, ...] = ()  # installed as they are, unless the version above demands another

    @property
    def label(self) -> str:
        return self.title or self.commit[:SHORT_HASH] or self.version

    def preferring(self, python: str) -> "Recipe":
        return replace(self, pythons=tuple(sorted(self.pythons, key=python.__ne__)))

    def on(self, python: str) -> "Recipe":
        """Bound to this interpreter, if it can use that one."""
        return replace(self, pythons=(python,)) if python in self.pythons else self


@dataclass(frozen=True)
class Candidate:
    recipe: Recipe
    released: datetime | None = None
    yanked: bool = False
    download_size: int | None = None
    title: str = ""  # where a list takes over a recipe that has another label

    @property
    def label(self) -> str:
        return self.title or self.recipe.label


@dataclass(frozen=True)
class Listing:
    """The candidates, from the good side to the bad side."""

    candidates: tuple[Candidate, ...]
    seeks_fix: bool = False  # the good side is the newer one
    notes: tuple[str, ...] = ()
    noun: str = "release"  # or commit, nightly, environment
    name: str = ""  # of the project, where that is not the request's package
    users_python: str = ""  # the series on which the user likely met the bug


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
    listing: Listing = Listing(())
    commit: Commit | None = None
    text: str = ""  # a commit's diff, a range's link, or a script that prints a build's commit


@dataclass(frozen=True)
class Metadata:
    """What an installed package says of itself."""

    requires: tuple[str, ...] = ()
    links: dict[str, str] = field(default_factory=dict)  # by their labels, in lower case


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
    subject: str = ""  # the package under test
    metadata: dict[str, Metadata] = field(default_factory=dict)
    downloaded: int = 0
    incremental: bool = False  # what earlier commits left in the build tree may be in it

    @property
    def python_series(self) -> str:
        return ".".join((self.python or "").split(".")[:2])

    @property
    def others(self) -> tuple[Package, ...]:
        return tuple(package for package in self.packages if package.name != self.subject)


@dataclass(frozen=True)
class Conditions:
    """How a run departs from the request. Such a run counts for its own stage alone."""

    variables: tuple[tuple[str, str], ...] = ()
    gpu: str | None = None
    script: str | None = None  # in place of the user's
    errand: str | None = None  # a script of our own, which asks the environment for a fact
    skipped_kernels: tuple[str, ...] = ()
    checks_kernels: bool = False
    slot: str | None = None


@dataclass(frozen=True)
class Probe:
    """A job: run once in this recipe, and back to back with that, once in the reference if there is one."""

    stage: str
    recipe: Recipe
    limit: float
    reference: Recipe | None = None
    reference_first: bool = True
    conditions: Conditions | None = None

    @property
    def turns(self) -> tuple[tuple[Recipe, bool], ...]:
        """The recipes in the order of their runs, each with whether it is the reference."""
        if self.reference is None:
            return ((self.recipe, False),)
        turns = ((self.reference, True), (self.recipe, False))
        return turns if self.reference_first else turns[::-1]


@dataclass(frozen=True)
class Sketch:
    """Enough of one part of a kernel's result to compare it with another, within a tolerance."""

    form: str  # its shape, or a digest of what is not numbers
    numbers: tuple[float | None, ...] = ()  # None where one is not finite
    tolerance: float = 0


@dataclass(frozen=True)
class Timing:
    """One kernel at one size, in one process. With neither seconds nor an error, it was not reached."""

    key: str
    name: str
    size: Any = None
    seconds: float | None = None  # the median per call
    error: str | None = None
    first_call: float | None = None
    device: str | None = None
    flops: float | None = None
    bytes: float | None = None
    memory: int | None = None
    notes: tuple[str, ...] = ()
    result: tuple[Sketch, ...] | None = None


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
    aside: bool = False  # it ran under other conditions than the request's
    slot: str = ""  # the machine or card that took the probe, where there is a choice
    cards: tuple[int, ...] = ()  # the GPUs that its processes used
    gpus: tuple[str, ...] = ()  # those, or else the ones it was pinned to, in words
    gpu_memory: int | None = None
    notes: tuple[str, ...] = ()  # gpu-busy, gpu-throttled
    timings: tuple[Timing, ...] = ()


@dataclass(frozen=True)
class Mark:
    """The user's own verdict on a candidate. With no verdict, it undoes the last one."""

    label: str
    verdict: Verdict | None
