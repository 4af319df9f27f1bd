"""The answer of a hunt, in the shape of its JSON."""

from dataclasses import dataclass
from enum import StrEnum

from bisect_core.model import Verdict


class Status(StrEnum):
    FOUND = "found"
    RANGE = "range"
    NO_DIFFERENCE = "no-difference"
    INCONCLUSIVE = "inconclusive"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class SymptomSummary:
    kind: str
    summary: str
    key: str  # what --symptom takes to search for this one


@dataclass(frozen=True)
class Blame:
    package: str
    last_good: str
    first_bad: str


@dataclass(frozen=True)
class MetricStep:
    last_good: str
    first_bad: str
    ratio: float | None
    interval: tuple[float, float] | None
    share: float


@dataclass(frozen=True)
class MetricChange:
    name: str
    ratio: float | None  # None when the good side's number is zero
    interval: tuple[float, float] | None
    steps: tuple[MetricStep, ...] = ()


@dataclass(frozen=True)
class ProbeSummary:
    candidate: str
    stage: str
    verdict: Verdict
    runs: int
    failures: int
    python: str | None
    reason: str | None
    yanked: bool = False
    marked: bool = False
    dependencies_as_of: str | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    id: str = ""
    status: Status
    message: str
    headline: str  # the first sentence of the message
    last_good: str | None = None
    first_bad: str | None = None
    suspects: tuple[str, ...] = ()
    confidence: float | None = None
    symptom: SymptomSummary | None = None
    other_symptoms: tuple[SymptomSummary, ...] = ()
    last_bad: str | None = None
    first_fixed: str | None = None
    specifier: str | None = None
    blame: Blame | None = None
    commit: None = None
    metric: MetricChange | None = None
    deprecation: None = None
    probes: tuple[ProbeSummary, ...] = ()

    @property
    def details(self) -> str:
        return self.message.removeprefix(self.headline).strip()
