"""The environments that a hunt tests: what each is made from, and what it came to."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

SHORT_HASH = 12
PYTHON = "python"  # stands for the interpreter wherever a package is named
USUAL = ""  # stands for the build that has no variant in its version

_VARIANT_NAME = re.compile(r"cpu|xpu|cu\d{2,3}|rocm\d+(\.\d+)+")


def is_variant(name: str) -> bool:
    return _VARIANT_NAME.fullmatch(name) is not None


def variant_in(version: str) -> str:
    """Return the variant that a version names. A local part such as +git1234abc is none."""
    local = version.partition("+")[2]
    return local if is_variant(local) else USUAL


@dataclass(frozen=True)
class Package:
    """One distribution in an environment."""

    name: str
    version: str
    url: str = ""  # for one that is on no index

    @property
    def requirement(self) -> str:
        if self.url:
            return f"{self.name} @ {self.url}"
        return f"{self.name}=={self.version}"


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
    is_outline: bool = False  # `held` may be only a part, so what those packages need is added
    wheels_only: bool = False  # it is not worth a build of any package
    loan: "Loan | None" = None  # given where the commit is not built, but laid over another environment

    @property
    def label(self) -> str:
        return self.title or self.commit[:SHORT_HASH] or self.version

    def preferring(self, python: str) -> "Recipe":
        """Return the recipe with this interpreter first, if it can use that one."""
        if python not in self.pythons:
            return self
        others = [series for series in self.pythons if series != python]
        return replace(self, pythons=(python, *others))

    def on(self, python: str) -> "Recipe":
        """Return the recipe bound to this interpreter, if it can use that one."""
        if python not in self.pythons:
            return self
        return replace(self, pythons=(python,))


@dataclass(frozen=True)
class Loan:
    """An environment that lends its compiled and generated files, and its other packages, to commits."""

    lender: Recipe
    commit: str  # the lender's own
    package: str
    python: str

    def to(self, commit: str) -> Recipe:
        return Recipe(version="", pythons=(self.python,), commit=commit, loan=self)


@dataclass(frozen=True)
class Candidate:
    """One entry in the list that a hunt searches."""

    recipe: Recipe
    released: datetime | None = None
    yanked: bool = False
    download_size: int | None = None
    title: str = ""  # where a list takes over a recipe that has another label
    weight: float = 1.0  # how likely it is to be the first bad one, beside the others of its list

    @property
    def label(self) -> str:
        return self.title or self.recipe.label

    def exact(self, name: str) -> str:
        """Return what the JSON calls it: a commit's whole hash, or a version of the package `name`."""
        return self.recipe.commit or self.label.removeprefix(f"{name} ")


class Noun(StrEnum):
    """What the candidates of a list are."""

    RELEASE = "release"
    NIGHTLY = "nightly"
    COMMIT = "commit"
    ENVIRONMENT = "environment"
    INTERPRETER = "interpreter"
    VERSION = "version"  # of a benchmark, which may mix the others


@dataclass(frozen=True)
class Imports:
    """What was found out about the script's imports when its hunt began."""

    unasked: tuple[str, ...] = ()  # the distributions that only an import asks for
    own_folders: dict[str, str] = field(default_factory=dict)  # where each of the user's own modules lies
    python_path: str = ""  # a PYTHONPATH on which all of those are found
    users_versions: dict[str, str] = field(default_factory=dict)  # as installed, without a local part


@dataclass(frozen=True)
class PastLock:
    """An earlier version of the user's lock file."""

    file: str  # its path from the hunt's folder
    commit: str
    date: datetime
    subject: str

    @property
    def end(self) -> str:
        return f"{self.commit}:{self.file}"


@dataclass(frozen=True)
class ComparedEnd:
    """The environment in which a comparison timed one end of a later hunt."""

    python: str | None
    packages: tuple[Package, ...]
    device: str | None


@dataclass(frozen=True)
class ComparedEnds:
    """What a comparison has shown of the kernel and the two ends of a later hunt."""

    hunt_id: str
    good: ComparedEnd
    bad: ComparedEnd
    ratio: float
    interval: tuple[float, float]
    changes: tuple[float, ...]  # the logarithm of the ratio, in each round


@dataclass(frozen=True)
class Listing:
    """The candidates, from the good side to the bad side."""

    candidates: tuple[Candidate, ...]
    seeks_fix: bool = False  # the good side is the newer one
    notes: tuple[str, ...] = ()
    noun: Noun = Noun.RELEASE
    name: str = ""  # of the project, where that is not the request's package
    users_python: str = ""  # the series on which the user likely met the bug
    imports: Imports = field(default_factory=Imports)
    past_locks: tuple[PastLock, ...] = ()  # to fall back on, if the hunt finds nothing
    spare_builds: tuple[Recipe, ...] = ()  # the releases in each variant, where the list mixes several
    compared: ComparedEnds | None = None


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
        """The first two numbers of the interpreter's version, such as 3.12."""
        numbers = (self.python or "").split(".")
        return ".".join(numbers[:2])

    @property
    def others(self) -> tuple[Package, ...]:
        """The packages besides the one under test."""
        return tuple(package for package in self.packages if package.name != self.subject)

    def has_compiled_wheel(self, of: str = "") -> bool:
        """Return whether this package, or else any, came as a wheel for one platform."""
        start = re.sub(r"\W", ".", of) + r"-[^\s/]*" if of else ""
        return re.search(start + r"(?<!-any)\.whl", self.lock, re.IGNORECASE) is not None
