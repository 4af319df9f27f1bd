"""A symptom turns a run into good, bad or unrelated."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from bisect_core.evidence.failures import Failure
from bisect_core.evidence.log import Run
from bisect_core.model.result import SymptomSummary
from bisect_core.model.runs import Verdict
from bisect_core.telling import wording


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str | None = None


GOOD, BAD = Judgement(Verdict.GOOD), Judgement(Verdict.BAD)


class Symptom(Hashable, Protocol):
    @property
    def description(self) -> SymptomSummary: ...

    def judge(self, run: Run) -> Judgement: ...


def unrelated(failure: Failure) -> Judgement:
    if failure.kind == "unfit":
        return Judgement(Verdict.SKIP, f"this build {failure.summary}")
    if failure.declines:
        return Judgement(Verdict.SKIP, "the script says that it cannot test this one (exit 125)")
    return Judgement(Verdict.SKIP, f"fails in another way: it {failure.summary}")


def is_expected(run: Run, *accepted: Failure | None) -> bool:
    """Whether the run finished, or failed in one of the accepted ways."""
    return run.failure is None or any(map(run.failure.is_like, accepted))


@dataclass(frozen=True)
class Crash:
    """The bad side fails in this way. `baseline` is how the good side fails, if it always does."""

    failure: Failure
    baseline: Failure | None = None

    @property
    def description(self) -> SymptomSummary:
        before = f", where the good side {self.baseline.summary}" if self.baseline else ""
        return SymptomSummary(self.failure.kind, self.failure.summary + before, "crash")

    def judge(self, run: Run) -> Judgement:
        if self.failure.is_like(run.failure):
            return BAD
        return unrelated(run.failure) if run.failure and not is_expected(run, self.baseline) else GOOD


@dataclass(frozen=True)
class Pattern:
    """The user's own patterns. A run that died before it could print one proves nothing by its silence."""

    bad_if: str | None
    good_if: str | None
    good_failure: Failure | None = None
    bad_failure: Failure | None = None

    @property
    def description(self) -> SymptomSummary:
        summary = f"prints /{self.bad_if}/" if self.bad_if else f"does not print /{self.good_if}/"
        return SymptomSummary("output", summary, "pattern")

    def judge(self, run: Run) -> Judgement:
        if run.failure and run.failure.declines:
            return unrelated(run.failure)
        seen = run.load()
        streams = [stream.replace("\r\n", "\n") for stream in (seen.stdout, seen.stderr)]
        for pattern, judgement in ((self.bad_if, BAD), (self.good_if, GOOD)):
            if pattern and any(re.search(pattern, stream, re.MULTILINE) for stream in streams):
                return judgement
        if run.failure and not is_expected(run, self.good_failure if self.bad_if else self.bad_failure):
            return unrelated(run.failure)
        if self.bad_if and self.good_if:
            return Judgement(Verdict.SKIP, "prints neither of the two patterns")
        return GOOD if self.bad_if else BAD


@dataclass(frozen=True)
class WrongCard:
    """The bad side runs on other GPUs than the good side does."""

    good: tuple[int, ...]
    bad: tuple[int, ...]

    @property
    def description(self) -> SymptomSummary:
        return SymptomSummary("output", f"runs on {_cards(self.bad)}, not {_cards(self.good)}", "gpu")

    def judge(self, run: Run) -> Judgement:
        if run.failure:
            return unrelated(run.failure)
        known = {self.good: GOOD, self.bad: BAD}
        return known.get(
            run.cards, Judgement(Verdict.SKIP, f"is like neither end: it runs on {_cards(run.cards)}")
        )


def _cards(cards: tuple[int, ...]) -> str:
    return wording.join([f"card {card}" for card in cards]) or "the CPU alone"
