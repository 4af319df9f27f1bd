"""The answer of a hunt's first search."""

import msgspec

from bisect_core.findings.finding import Finding, PackageChange
from bisect_core.findings.reasons import Reason, Untestable
from bisect_core.findings.remarks import Remark
from bisect_core.findings.remedies import (
    AddPackage,
    CountAnyFailure,
    FollowChange,
    RaiseRunLimit,
    Remedy,
    SwapEnds,
)
from bisect_core.findings.signs import Change, Fails, Sign
from bisect_core.findings.stops import Cause
from bisect_core.model.environments import Noun
from bisect_core.model.result import Blame, MetricChange, Result


class Step(Finding, frozen=True):
    """The place where good turns to bad, known as closely as it can be."""

    name: str
    noun: Noun
    seeks_fix: bool  # the good side is the newer one
    good: str  # a version, or a commit's whole hash
    bad: str
    suspects: tuple[str, ...]
    confidence: float
    untestable: Untestable | None = None  # what lies between the two sides
    change: PackageChange | None = None  # given where the package's releases could not be searched
    instead_of: str = ""  # the package that was asked about, where one of today's dependencies is the cause
    stops_working: str | None = None  # given where another failure begins here, and hides the symptom's start
    fails_since: str | None = None  # given where the good side fails too, in a way that begins here
    partners: tuple[Blame, ...] = ()  # the step does harm only together with these

    @property
    def is_exact(self) -> bool:
        return self.untestable is None

    @property
    def last_good(self) -> str | None:
        if self.seeks_fix or self.instead_of:
            return None
        return self.change.old if self.change else self.good

    @property
    def first_bad(self) -> str | None:
        if self.seeks_fix or self.instead_of or not self.is_exact:
            return None
        return self.change.new if self.change else self.bad

    @property
    def last_bad(self) -> str | None:
        return self.bad if self.seeks_fix else None

    @property
    def first_fixed(self) -> str | None:
        return self.good if self.seeks_fix and self.is_exact else None


class EndsAlike(Finding, frozen=True):
    name: str
    noun: Noun
    good: str
    bad: str
    has_stand_in: bool  # the step may be just where an end could not be tested
    both_fail: bool = False


class Stopped(Finding, frozen=True):
    cause: Cause
    suspects: tuple[str, ...] = ()

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return self.cause.remedies if isinstance(self.cause, Finding) else ()


class Unfinished(Finding, frozen=True):
    suspects: tuple[str, ...] = ()


class KernelsCompared(Finding, frozen=True):
    name: str
    baseline: str
    obstacle: Reason | None = None  # why none of the baseline's kernels can be timed
    next_limit: int | None = None  # given where the limit on runs ended it

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (RaiseRunLimit(self.next_limit),) if self.next_limit else ()


class WordedAnswer(Finding, frozen=True):
    """The answer of a hunt in format 1, which saved its result and no findings."""

    result: Result
    next_limit: int | None = None  # given where the limit on runs ended it
    swapped: tuple[str, str] | None = None  # the ends the other way round, if they look swapped
    missing: str | None = None  # a distribution that the script needs

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        found: list[Remedy] = []
        if self.next_limit:
            found.append(RaiseRunLimit(self.next_limit))
        if self.swapped:
            found.append(SwapEnds(*self.swapped))
        if self.missing:
            found.append(AddPackage(self.missing))
        return tuple(found)


Answer = Step | EndsAlike | Stopped | Unfinished | KernelsCompared | WordedAnswer


class Outcome(msgspec.Struct, frozen=True):
    """All that one search came to."""

    answer: Answer
    remarks: tuple[Remark, ...] = ()
    symptom: Sign | None = None
    other_symptoms: tuple[Sign, ...] = ()
    metric: MetricChange | None = None
    changes: tuple[Change, ...] = ()  # the step is among them
    offers_changes: bool = False  # any of them can be made the step

    @property
    def other_changes(self) -> tuple[Change, ...]:
        """The changes that the answer's first sentences do not tell."""
        if not isinstance(self.answer, Step):
            return ()
        lead = self.answer.stops_working or self.answer.bad
        return tuple(change for change in self.changes if change.candidate != lead)

    @property
    def remedies_of_changes(self) -> list[Remedy]:
        if not (self.offers_changes and isinstance(self.answer, Step)):
            return []
        if not self.answer.stops_working:
            return [FollowChange(change.candidate) for change in self.other_changes]
        found: list[Remedy] = [FollowChange(change.candidate) for change in self.changes]
        if isinstance(self.symptom, Fails):
            found.append(CountAnyFailure())
        return found
