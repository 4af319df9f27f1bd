"""A symptom turns a run into a verdict: good, bad, or neither."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol

from bisect_core.evidence.log import Run
from bisect_core.findings.reasons import (
    BAD,
    GOOD,
    FailedOtherwise,
    Judgement,
    Obstacle,
    OtherCards,
    is_a_behaviour,
    skipped,
)
from bisect_core.findings.signs import Fails, MatchesPattern, RunsElsewhere, Sign, Weight
from bisect_core.judging.same_failure import failure_in, is_expected, is_same
from bisect_core.model.failures import Failure


class Symptom(Hashable, Protocol):
    @property
    def key(self) -> str:
        """What the option `symptom` takes in order to search for this one."""

    @property
    def weight(self) -> Weight: ...

    @property
    def sign(self) -> Sign: ...

    def judge(self, run: Run) -> Judgement: ...


@dataclass(frozen=True)
class Crash:
    """The bad side fails in this way. Where that is in a test, the other tests do not count."""

    failure: Failure
    baseline: Failure | None = None  # how the good side fails, if it always does
    is_chosen: bool = False  # it is searched for only if the user names its test

    weight = Weight.FAILURE

    @property
    def key(self) -> str:
        return f"test:{self.failure.test}" if self.is_chosen else "crash"

    @property
    def sign(self) -> Fails:
        return Fails(self.failure, self.baseline, self.key)

    def failure_in(self, run: Run) -> Failure | None:
        return failure_in(run, self.failure.test)

    def judge(self, run: Run) -> Judgement:
        failure = self.failure_in(run)
        if is_same(self.failure, failure):
            return BAD
        if failure and (failure.declines or not is_same(failure, self.baseline)):
            return skipped(FailedOtherwise(failure))
        return GOOD


@dataclass(frozen=True)
class AnyFailure:
    """Every failure is bad, but for that of the good side. `crash` is the bad end's."""

    crash: Crash

    key = "failure"
    weight = Weight.FAILURE

    @property
    def sign(self) -> Fails:
        return Fails(self.crash.failure, self.crash.baseline, self.key)

    def judge(self, run: Run) -> Judgement:
        judgement = self.crash.judge(run)
        return BAD if is_a_behaviour(judgement.reason) else judgement


@dataclass(frozen=True)
class Pattern:
    """The user's own patterns. A run that died before it could print one proves nothing by its silence."""

    bad_if: str | None
    good_if: str | None
    good_failure: Failure | None = None
    bad_failure: Failure | None = None

    key = "pattern"
    weight = Weight.FAILURE  # the user has said that it is what matters

    @property
    def sign(self) -> MatchesPattern:
        return MatchesPattern(self.bad_if, self.good_if)

    def judge(self, run: Run) -> Judgement:
        if run.failure and run.failure.declines:
            return skipped(FailedOtherwise(run.failure))
        if self.bad_if and _prints(run, self.bad_if):
            return BAD
        if self.good_if and _prints(run, self.good_if):
            return GOOD

        failure_of_the_silent_side = self.good_failure if self.bad_if else self.bad_failure
        if run.failure and not is_expected(run, failure_of_the_silent_side):
            return skipped(FailedOtherwise(run.failure))
        if self.bad_if and self.good_if:
            return skipped(Obstacle.NEITHER_PATTERN)
        return GOOD if self.bad_if else BAD


@dataclass(frozen=True)
class WrongCard:
    """The bad side runs on other GPUs than the good side does."""

    good: tuple[int, ...]
    bad: tuple[int, ...]

    key = "gpu"
    weight = Weight.VALUE

    @property
    def sign(self) -> RunsElsewhere:
        return RunsElsewhere(self.good, self.bad)

    def judge(self, run: Run) -> Judgement:
        if run.failure:
            return skipped(FailedOtherwise(run.failure))
        if run.cards == self.good:
            return GOOD
        if run.cards == self.bad:
            return BAD
        return skipped(OtherCards(run.cards))


def crash_of(symptom: Symptom) -> Crash | None:
    if isinstance(symptom, AnyFailure):
        return symptom.crash
    return symptom if isinstance(symptom, Crash) else None


def _prints(run: Run, pattern: str) -> bool:
    seen = run.load()
    streams = (stream.replace("\r\n", "\n") for stream in (seen.stdout, seen.stderr))
    return any(re.search(pattern, stream, re.MULTILINE) for stream in streams)
