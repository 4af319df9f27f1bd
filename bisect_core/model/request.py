"""What the user asked for, in groups by what each option governs."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Annotated

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from bisect_core.model.errors import Problem
from bisect_core.model.options import Command, Keys, Option, Secret, Travel

DEFAULT_CONFIDENCE = 0.99
DEFAULT_MAX_RUNS = 1000
KERNEL_METRICS = ("time", "memory", "gpu-memory")
SYMPTOM_KEY = re.compile(r"crash|gpu|(stdout|stderr)(:[1-9]\d*)?")

_STARTING = Command.RUN | Command.BENCH
_SEARCHING = Command.RUN | Command.RESUME
_ANY_HUNT = _STARTING | Command.RESUME
_USING_INDEXES = _STARTING | Command.DEMO | Command.DOCTOR


class HuntKind(Enum):
    """What a hunt goes through."""

    RELEASES = auto()
    ENVIRONMENTS = auto()
    COMMITS = auto()
    BENCHMARK = auto()


@dataclass(frozen=True)
class Script:
    name: str
    text: str
    path: str | None = None  # None for a pasted script


@dataclass(frozen=True)
class Target:
    """What is searched, and between which ends."""

    package: Annotated[
        str,
        Option(
            "--package",
            "P",
            "the package, extras allowed (default: the one that the script imports)",
            _STARTING,
            keys=Keys.RESOLUTION,
        ),
    ] = ""
    good: Annotated[
        str | None,
        Option(
            "--good",
            "X",
            "a version, revision, date, freeze file or environment that worked (default: look backwards)",
            Command.RUN,
        ),
    ] = None
    bad: Annotated[
        str | None, Option("--bad", "X", "one that is broken (default: the newest)", Command.RUN)
    ] = None
    pre: Annotated[bool, Option("--pre", "", "include pre-releases", Command.RUN)] = False
    variant: Annotated[
        str | None,
        Option("--variant", "NAME", "a build of the package, such as cu124, rocm6.2 or cpu", _STARTING),
    ] = None
    versions: Annotated[
        tuple[str, ...],
        Option(
            "--versions",
            "V",
            "releases, variants, wheel files or revisions; the first is the baseline",
            Command.BENCH,
            secret=Secret.IN_URL,
            travel=Travel.WITH_ITS_FILES,
        ),
    ] = ()


@dataclass(frozen=True)
class Workload:
    """What is run in each environment."""

    folder: Annotated[str, Option(travel=Travel.WITH_THE_WORK)] = ""
    script: Annotated[Script | None, Option(secret=Secret.IN_TEXT, travel=Travel.WITH_THE_WORK)] = None
    args: Annotated[tuple[str, ...], Option(secret=Secret.IN_TEXT)] = ()
    command: Annotated[
        str | None,
        Option(
            "--command",
            "CMD",
            "a shell command to run in place of a script",
            Command.RUN,
            secret=Secret.IN_TEXT,
        ),
    ] = None
    variables: Annotated[
        dict[str, str],
        Option(
            "--env",
            "K=V",
            "an environment variable for the script",
            _STARTING,
            secret=Secret.IN_VARIABLES,
            keys=Keys.COMMIT_WHEEL,
        ),
    ] = field(default_factory=dict)
    # In a file of bench_* functions, an empty name stands for all of them. Any other script has None.
    kernel: Annotated[
        str | None,
        Option(
            "--kernel", "NAME", "of a file of bench_* functions, the one to measure (default: all)", _STARTING
        ),
    ] = None


@dataclass(frozen=True)
class Setup:
    """What every environment holds besides the package that is searched."""

    requirements: Annotated[
        tuple[str, ...],
        Option(
            "--with",
            "REQ",
            "another package to install",
            _STARTING,
            secret=Secret.IN_TEXT,
            travel=Travel.WITH_ITS_FILES,
            keys=Keys.RESOLUTION,
        ),
    ] = ()
    constraints: Annotated[tuple[str, ...], Option(secret=Secret.IN_TEXT, keys=Keys.RESOLUTION)] = ()
    dated: Annotated[
        bool, Option("--deps", "", "as of 7 days after each release, or of today", _STARTING)
    ] = True
    python: Annotated[
        str | None,
        Option("--python", "X", "a version or a path (default: one of each release's own time)", _STARTING),
    ] = None
    fetch_python: Annotated[
        bool,
        Option(
            "--fetch-python", "", "allow a missing interpreter to be downloaded", _STARTING | Command.DEMO
        ),
    ] = False


@dataclass(frozen=True)
class Indexes:
    """Where packages come from, in pip's terms."""

    index_url: Annotated[
        str | None,
        Option(
            "-i --index-url",
            "URL",
            "the main index",
            _USING_INDEXES,
            secret=Secret.IN_URL,
            travel=Travel.WITH_ITS_FILES,
            keys=Keys.RESOLUTION,
        ),
    ] = None
    extra_index_urls: Annotated[
        tuple[str, ...],
        Option(
            "--extra-index-url",
            "URL",
            "another index",
            _USING_INDEXES,
            secret=Secret.IN_URL,
            travel=Travel.WITH_ITS_FILES,
            keys=Keys.RESOLUTION,
        ),
    ] = ()
    find_links: Annotated[
        tuple[str, ...],
        Option(
            "-f --find-links",
            "PATH_OR_URL",
            "a folder or a page of wheels",
            _USING_INDEXES,
            secret=Secret.IN_URL,
            travel=Travel.WITH_ITS_FILES,
            keys=Keys.RESOLUTION,
        ),
    ] = ()
    no_index: Annotated[
        bool, Option("--no-index", "", "use --find-links alone", _USING_INDEXES, keys=Keys.RESOLUTION)
    ] = False


@dataclass(frozen=True)
class Criteria:
    """What bad means. With none of these, it is whatever differs between the ends."""

    bad_if: Annotated[
        str | None, Option("--bad-if", "REGEX", "a run whose output matches is bad", Command.RUN)
    ] = None
    good_if: Annotated[
        str | None, Option("--good-if", "REGEX", "a run whose output matches is good", Command.RUN)
    ] = None
    metric: Annotated[
        str | None,
        Option(
            "--metric",
            "NAME",
            "time, memory, gpu-memory, size, or a number printed as `NAME: 1.23`",
            Command.RUN,
        ),
    ] = None
    symptom: Annotated[
        str | None,
        Option(
            "--symptom",
            "KEY",
            "one of several differences: crash, stdout, gpu, stderr, or a line (stdout:2)",
            _SEARCHING,
        ),
    ] = None
    by_hand: Annotated[bool, Option("--by-hand", "", "you judge each release", Command.RUN)] = False


@dataclass(frozen=True)
class Limits:
    """When a run counts as a hang, and when the search may stop."""

    timeout: Annotated[
        float | None,
        Option(
            "--timeout", "SECONDS", "a longer run is a hang (default: from the good end's time)", _STARTING
        ),
    ] = None
    confidence: Annotated[float, Option("--confidence", "P", "how sure to be (default: 0.99)", _ANY_HUNT)] = (
        DEFAULT_CONFIDENCE
    )
    max_runs: Annotated[
        int, Option("--max-runs", "N", "give up after this many runs (default: 1000)", _ANY_HUNT)
    ] = DEFAULT_MAX_RUNS


@dataclass(frozen=True)
class Followups:
    """What is done after the first answer."""

    quick: Annotated[
        bool,
        Option(
            "--quick", "", "stop at the first answer: is it fixed, and whose fault, stay open", _SEARCHING
        ),
    ] = False
    thorough: Annotated[
        bool,
        Option("--thorough", "", "run the follow-ups without their limit of 5 GB of downloads", _SEARCHING),
    ] = False
    grid: Annotated[
        dict[str, tuple[str, ...]], Option(secret=Secret.IN_URL, travel=Travel.WITH_ITS_FILES)
    ] = field(default_factory=dict)
    shrink: Annotated[bool, Option()] = False


@dataclass(frozen=True)
class Commits:
    """Where a project's nightlies and commits are, and how a commit is built."""

    repo: Annotated[
        str | None,
        Option(
            "--repo",
            "PATH_OR_URL",
            "search its commits; with a package, after the releases",
            _ANY_HUNT,
            secret=Secret.IN_URL,
            travel=Travel.AS_A_CLONE,
        ),
    ] = None
    build: Annotated[
        str | None,
        Option(
            "--build",
            "CMD",
            "how to build and install a commit, where `pip install .` is not enough",
            _ANY_HUNT,
            secret=Secret.IN_TEXT,
            keys=Keys.COMMIT_WHEEL,
        ),
    ] = None
    paths: Annotated[
        tuple[str, ...], Option("--path", "PATH", "try the commits that touch it first", _SEARCHING)
    ] = ()
    good_commit: Annotated[
        str | None,
        Option(
            "--good-commit",
            "REV",
            "the commit of the last good release, where its tag is wrong or missing",
            _SEARCHING,
        ),
    ] = None
    bad_commit: Annotated[
        str | None, Option("--bad-commit", "REV", "the same for the first bad release", _SEARCHING)
    ] = None
    nightly_index: Annotated[
        str | None,
        Option(
            "--nightly-index",
            "URL",
            "an index or a folder of nightlies (default: the project's)",
            _SEARCHING,
            secret=Secret.IN_URL,
            travel=Travel.WITH_ITS_FILES,
        ),
    ] = None
    wheel_url: Annotated[
        str | None,
        Option(
            "--wheel-url",
            "PATTERN",
            "where a commit's wheel is, with {commit} or {short} in it",
            _SEARCHING,
            secret=Secret.IN_URL,
        ),
    ] = None
    no_build: Annotated[bool, Option("--no-build", "", "stop at the range of commits", _SEARCHING)] = False


@dataclass(frozen=True)
class Machines:
    """Where the runs are made."""

    # Each entry is one slot. A comma joins the cards that one run sees.
    gpus: Annotated[
        tuple[str, ...],
        Option(
            "--gpu",
            "INDEX_OR_UUID",
            "pin runs to a card (0,1 for two); repeat it to run side by side",
            _STARTING,
        ),
    ] = ()
    ssh: Annotated[
        tuple[str, ...],
        Option("--ssh", "HOST", "run the probes there; repeat it for more", _ANY_HUNT | Command.DOCTOR),
    ] = ()
    cluster: Annotated[
        str | None,
        Option(
            "--cluster",
            "ADDRESS",
            "run them on the workers of this Dask scheduler",
            _ANY_HUNT | Command.DOCTOR,
        ),
    ] = None
    send: Annotated[
        tuple[str, ...],
        Option("--send", "PATH", "a file or folder that the script needs, and does not name", _ANY_HUNT),
    ] = ()

    @property
    def are_remote(self) -> bool:
        return bool(self.ssh or self.cluster)


@dataclass(frozen=True)
class Request:
    target: Target = field(default_factory=Target)
    workload: Workload = field(default_factory=Workload)
    setup: Setup = field(default_factory=Setup)
    indexes: Indexes = field(default_factory=Indexes)
    criteria: Criteria = field(default_factory=Criteria)
    limits: Limits = field(default_factory=Limits)
    followups: Followups = field(default_factory=Followups)
    commits: Commits = field(default_factory=Commits)
    machines: Machines = field(default_factory=Machines)

    @property
    def kind(self) -> HuntKind:
        if self.target.versions:
            return HuntKind.BENCHMARK
        if self.target.package:
            return HuntKind.RELEASES
        if self.commits.repo:
            return HuntKind.COMMITS
        return HuntKind.ENVIRONMENTS

    @property
    def name(self) -> str:
        """The canonical name of the package. It is empty in a hunt through commits or environments."""
        return name_without_extras(self.target.package)

    @property
    def project(self) -> str:
        """What is searched, for a title."""
        location = re.sub(r"[/\\]*(\.git)?[/\\]*$", "", self.commits.repo or "")
        repository = re.split(r"[/\\:]", location)[-1]
        return self.name or repository or "environment"

    @property
    def subject(self) -> str:
        """The name of the script, or else the command."""
        if self.workload.script:
            return self.workload.script.name
        return self.workload.command or ""


def name_without_extras(package: str) -> str:
    return canonicalize_name(package.partition("[")[0].strip())


def check_request(request: Request) -> None:
    """Raise a Problem for the first part that cannot be used."""
    if request.target.package:
        check_package(request.target.package)
    if (request.workload.script is None) == (request.workload.command is None):
        raise Problem("give a script or --command, but not both", "script")
    for name, pattern in (("bad_if", request.criteria.bad_if), ("good_if", request.criteria.good_if)):
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise Problem(f"{pattern!r} is not a regular expression: {error}", name) from None
    judges = (
        request.criteria.bad_if or request.criteria.good_if,
        request.criteria.metric,
        request.criteria.symptom,
        request.criteria.by_hand,
    )
    if sum(map(bool, judges)) > 1:
        raise Problem("choose one of --bad-if/--good-if, --metric, --symptom and --by-hand", "metric")
    if request.workload.kernel and request.criteria.metric not in (None, *KERNEL_METRICS):
        raise Problem("a kernel is measured by time, memory or gpu-memory", "metric")
    if not request.commits.repo and (
        request.commits.build
        or request.commits.paths
        or request.commits.wheel_url
        or request.commits.good_commit
        or request.commits.bad_commit
    ):
        raise Problem("--build, --path, --wheel-url and the ends' commits need --repo", "repo")
    if request.commits.wheel_url and not re.search(r"\{(commit|short)\}.*\.whl", request.commits.wheel_url):
        raise Problem("the URL of a commit's wheel needs {commit} or {short}, and ends in .whl", "repo")
    if request.criteria.symptom and not SYMPTOM_KEY.fullmatch(request.criteria.symptom):
        raise Problem("--symptom takes crash, stdout, gpu, stderr or a line such as stdout:2", "symptom")
    if request.limits.timeout is not None and not 0 < request.limits.timeout < math.inf:
        raise Problem("the timeout must be a number of seconds above 0", "timeout")
    if not 0.5 <= request.limits.confidence < 1:
        raise Problem("the confidence must be at least 0.5 and below 1, such as 0.99", "confidence")
    if request.limits.max_runs < 1:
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
