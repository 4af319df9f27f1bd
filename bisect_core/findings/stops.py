"""The causes for which a hunt ends without naming a step."""

from enum import StrEnum

import msgspec

from bisect_core.findings.finding import Finding, PackageChanges
from bisect_core.findings.reasons import Reason, Untestable
from bisect_core.findings.remarks import Remark
from bisect_core.findings.remedies import (
    MOST_PACKAGES_OFFERED,
    AllowTime,
    BuildCommits,
    DropSymptom,
    FollowChange,
    HuntPackage,
    Measure,
    RaiseRunLimit,
    Remedy,
    RunAgain,
    RunFollowups,
    SetMark,
    StartFrom,
    SwapEnds,
    UsePython,
)
from bisect_core.findings.signs import Edit, Shift, Sign
from bisect_core.model.failures import Failure
from bisect_core.model.lookups import Commit
from bisect_core.model.result import MetricStep
from bisect_core.model.runs import Verdict

_MORE_TIME = 6  # times the limit that the good end did not finish in


# Trouble with the ends


class EndUntestable(Finding, frozen=True):
    side: Verdict
    label: str
    reason: Reason | None


class EndOverruled(Finding, frozen=True):
    side: Verdict
    label: str

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (SetMark(self.label, None),)


class GoodEndHangs(Finding, frozen=True):
    label: str
    limit: float
    swapped: tuple[str, str] | None  # the ends the other way round, if the bad end did finish

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        more_time = AllowTime(_MORE_TIME * self.limit)
        if self.swapped:
            return SwapEnds(*self.swapped), more_time
        return (more_time,)


class EndsSwapped(Finding, frozen=True):
    good: str
    bad: str
    sign: Sign
    cure: Remark | None
    swapped: tuple[str, str]  # the ends the other way round, as a request names them

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        cures = self.cure.remedies if isinstance(self.cure, Finding) else ()
        return SwapEnds(*self.swapped), *cures


class BadEndNotBad(Finding, frozen=True):
    label: str


class NoNumberAtEnd(Finding, frozen=True):
    label: str
    metric: str

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (RunAgain(),)


class Blocked(Finding, frozen=True):
    """An environment that worked has stopped working. This only pauses the hunt, so it is no `Cause`."""

    label: str
    failure: Failure | None  # None where it only prints something else
    printed: str = ""  # the first line that is new


# No symptom that can be searched for


class SymptomAbsent(Finding, frozen=True):
    key: str

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (DropSymptom(),)


class ChangeAbsent(Finding, frozen=True):
    wanted: str
    candidates: tuple[str, ...]  # where the behaviour does change

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return tuple(map(FollowChange, self.candidates))


class TooSeldom(Finding, frozen=True):
    good: str
    bad: str
    edit: Edit

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (RunAgain(),)


class OnlyNoise(Finding, frozen=True):
    good: str
    bad: str
    number: str | None  # the name of a printed number that could be measured

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (Measure(self.number), RunAgain()) if self.number else (RunAgain(),)


class OnlyWithTodays(Finding, frozen=True):
    """The bad end is good with the dependencies of its day."""

    name: str
    label: str
    python: str
    sign: Sign
    changes: PackageChanges

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (RunFollowups(),)


class BehaviourChange(msgspec.Struct, frozen=True):
    before: str
    after: str
    sign: Sign
    is_gone: bool  # the later release no longer shows the sign


class WhichIsRight(Finding, frozen=True):
    """With no good end, output alone cannot say which of the behaviours is the right one."""

    changes: tuple[BehaviourChange, ...]

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return tuple(StartFrom(change.before) for change in self.changes)


class NoBetterNumber(Finding, frozen=True):
    oldest: str
    metric: str


# A search that did not come to one step


class Suspect(msgspec.Struct, frozen=True):
    first: str
    last: str
    chance: float


class OutOfRuns(Finding, frozen=True):
    runs: int
    leading: tuple[Suspect, ...]
    next_limit: int

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (RaiseRunLimit(self.next_limit),)


class NoneStandsOut(Finding, frozen=True):
    good: str
    bad: str
    shift: Shift
    steps: tuple[MetricStep, ...]


class InterpreterInDoubt(Finding, frozen=True):
    """The interpreter changes at the step too, and may be the cause."""

    good: str
    bad: str
    pythons: tuple[str, str]
    common: str | None  # on which both were tried, if any installs both

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (UsePython(self.common),) if self.common else ()


class VariantInDoubt(Finding, frozen=True):
    """The variant changes at the step too, and may be the cause."""

    good: str
    bad: str
    common: str = ""  # the variant in which both were tried
    verdict: Verdict | None = None  # of both in that variant, if there is one in which both can be tested


class PackageNotImported(Finding, frozen=True):
    good: str
    bad: str
    name: str
    others: PackageChanges

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return tuple(HuntPackage(change.name) for change in self.others[:MOST_PACKAGES_OFFERED])


class CommitNotImported(Finding, frozen=True):
    good: str
    bad: str


class CauseAmongSeveral(Finding, frozen=True):
    changes: PackageChanges
    untestable: Untestable | None


class DeadEnd(StrEnum):
    """The causes that need no detail."""

    NO_GOOD_RELEASE = "no-good-release"
    NONE_JUDGED_GOOD = "none-judged-good"
    NOTHING_LEFT_TO_RUN = "nothing-left-to-run"
    NO_MACHINE_SHOWS_IT = "no-machine-shows-it"
    SAME_PACKAGES = "same-packages"
    OTHER_PYTHON = "other-python"


# Why no commit is named


class RepositoryRefuses(Finding, frozen=True):
    problem: str


class BuildNotImported(Finding, frozen=True):
    pass


class NoStepInCommits(Finding, frozen=True):
    old: str
    new: str


class OnOlderBranch(Finding, frozen=True):
    """The merge base behaves as the newer release does, so the change was made on the older one's branch."""

    base: str
    base_verdict: Verdict
    commit: Commit | None


class CommitUntestable(Finding, frozen=True):
    label: str
    reason: Reason | None


class CommitUnlikeRelease(Finding, frozen=True):
    label: str
    verdict: Verdict


class BuildsAnother(Finding, frozen=True):
    built: str
    wanted: str


class Doubt(StrEnum):
    """Why borrowed binaries name no commit."""

    NO_STEP = "no-step"
    UNTESTABLE = "untestable"
    UNLIKE_THE_RELEASES = "unlike-the-releases"
    BINARIES_MATTER = "binaries-matter"
    NO_LENDER = "no-lender"
    UNFIT_HUNT = "unfit-hunt"


class LeftToBuild(Finding, frozen=True):
    doubt: Doubt
    commits: int
    builds: int
    is_compiled: bool

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (BuildCommits(),)


CommitTrouble = (
    RepositoryRefuses
    | BuildNotImported
    | BuildsAnother
    | NoStepInCommits
    | OnOlderBranch
    | CommitUntestable
    | CommitUnlikeRelease
    | LeftToBuild
)


class NoCommit(Finding, frozen=True):
    trouble: CommitTrouble

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return self.trouble.remedies


Cause = (
    EndUntestable
    | EndOverruled
    | GoodEndHangs
    | EndsSwapped
    | BadEndNotBad
    | NoNumberAtEnd
    | SymptomAbsent
    | ChangeAbsent
    | TooSeldom
    | OnlyNoise
    | OnlyWithTodays
    | WhichIsRight
    | NoBetterNumber
    | OutOfRuns
    | NoneStandsOut
    | InterpreterInDoubt
    | VariantInDoubt
    | PackageNotImported
    | CommitNotImported
    | CauseAmongSeveral
    | NoCommit
    | DeadEnd
)
