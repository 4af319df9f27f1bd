"""What the user asked for."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from bisect_core.errors import Problem

DEFAULT_CONFIDENCE = 0.99
DEFAULT_MAX_RUNS = 1000
SYMPTOM_KEY = re.compile(r"crash|(stdout|stderr)(:[1-9]\d*)?")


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
    package: str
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

    @property
    def name(self) -> str:
        """The canonical name of the package, without its extras."""
        return canonicalize_name(self.package.partition("[")[0].strip())

    @property
    def subject(self) -> str:
        return self.script.name if self.script else self.command or ""

    def check(self) -> None:
        """Raise a Problem for the first part that cannot be used."""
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
        if self.metric == "gpu-memory":
            raise Problem("this version cannot measure gpu-memory; print the number instead", "metric")
        if self.symptom and not SYMPTOM_KEY.fullmatch(self.symptom):
            raise Problem("--symptom takes crash, stdout, stderr or a line such as stdout:2", "symptom")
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
