"""What the user asked for."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from bisect_core.model.errors import Problem

DEFAULT_CONFIDENCE = 0.99
DEFAULT_MAX_RUNS = 1000
KERNEL_METRICS = ("time", "memory", "gpu-memory")
SYMPTOM_KEY = re.compile(r"crash|gpu|(stdout|stderr)(:[1-9]\d*)?")


@dataclass(frozen=True)
class Script:
    name: str
    text: str
    path: str | None = None  # None for a pasted script


@dataclass(frozen=True)
class Indexes:
    """Where packages come from, in pip's terms."""

    index_url: str | None = None
    extra_index_urls: tuple[str, ...] = ()
    find_links: tuple[str, ...] = ()
    no_index: bool = False


@dataclass(frozen=True)
class Request:
    package: str  # empty in a search of commits alone, or of two environments
    folder: str
    script: Script | None = None
    args: tuple[str, ...] = ()
    command: str | None = None
    good: str | None = None
    bad: str | None = None
    pre: bool = False
    requirements: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    dated: bool = True
    python: str | None = None
    fetch_python: bool = False
    variables: dict[str, str] = field(default_factory=dict)
    indexes: Indexes = Indexes()
    bad_if: str | None = None
    good_if: str | None = None
    metric: str | None = None
    symptom: str | None = None
    by_hand: bool = False
    timeout: float | None = None
    confidence: float = DEFAULT_CONFIDENCE
    max_runs: int = DEFAULT_MAX_RUNS
    quick: bool = False
    thorough: bool = False
    gpus: tuple[str, ...] = ()  # one slot each; a comma joins the cards that one run sees
    variant: str | None = None
    kernel: str | None = None  # for a file of bench_* functions; empty for all of them
    versions: tuple[str, ...] = ()  # these make it a benchmark
    repo: str | None = None
    build: str | None = None
    paths: tuple[str, ...] = ()
    good_commit: str | None = None
    bad_commit: str | None = None
    nightly_index: str | None = None
    wheel_url: str | None = None
    no_build: bool = False
    grid: dict[str, tuple[str, ...]] = field(default_factory=dict)
    shrink: bool = False
    ssh: tuple[str, ...] = ()
    cluster: str | None = None
    send: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The canonical name of the package, without its extras."""
        return canonicalize_name(self.package.partition("[")[0].strip())

    @property
    def project(self) -> str:
        """What is searched, for a title."""
        repository = re.split(r"[/\\:]", re.sub(r"[/\\]*(\.git)?[/\\]*$", "", self.repo or ""))[-1]
        return self.name or repository or "environment"

    @property
    def subject(self) -> str:
        return self.script.name if self.script else self.command or ""

    def check(self) -> None:
        """Raise a Problem for the first part that cannot be used."""
        if self.package:
            check_package(self.package)
        if (self.script is None) == (self.command is None):
            raise Problem("give a script or --command, but not both", "script")
        for name, pattern in (("bad_if", self.bad_if), ("good_if", self.good_if)):
            try:
                re.compile(pattern or "")
            except re.error as error:
                raise Problem(f"{pattern!r} is not a regular expression: {error}", name) from None
        judges = (self.bad_if or self.good_if, self.metric, self.symptom, self.by_hand)
        if sum(map(bool, judges)) > 1:
            raise Problem("choose one of --bad-if/--good-if, --metric, --symptom and --by-hand", "metric")
        if self.kernel and self.metric not in (None, *KERNEL_METRICS):
            raise Problem("a kernel is measured by time, memory or gpu-memory", "metric")
        if not self.repo and (
            self.build or self.paths or self.wheel_url or self.good_commit or self.bad_commit
        ):
            raise Problem("--build, --path, --wheel-url and the ends' commits need --repo", "repo")
        if self.wheel_url and not re.search(r"\{(commit|short)\}.*\.whl", self.wheel_url):
            raise Problem("the URL of a commit's wheel needs {commit} or {short}, and ends in .whl", "repo")
        if self.symptom and not SYMPTOM_KEY.fullmatch(self.symptom):
            raise Problem("--symptom takes crash, stdout, gpu, stderr or a line such as stdout:2", "symptom")
        if self.timeout is not None and not 0 < self.timeout < math.inf:
            raise Problem("the timeout must be a number of seconds above 0", "timeout")
        if not 0.5 <= self.confidence < 1:
            raise Problem("the confidence must be at least 0.5 and below 1, such as 0.99", "confidence")
        if self.max_runs < 1:
            raise Problem("the limit on runs must be at least 1", "max_runs")


def check_package(package: str) -> None:
    try:
        requirement = Requirement(package)
    except InvalidRequirement:
        raise Problem(f"{package!r} is not a package name", "package") from None
    if requirement.specifier or requirement.url or requirement.marker:
        raise Problem(
            f"name the package alone ({requirement.name}); versions go in --good and --bad", "package"
        )


def parse_variables(settings: Iterable[str]) -> dict[str, str]:
    variables = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not (equals and name):
            raise Problem("an environment variable is given as NAME=VALUE", "variables")
        variables[name] = value
    return variables
