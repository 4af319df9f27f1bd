"""What the bad side does that the good side does not. A sign describes a symptom; `judging` applies it."""

from enum import StrEnum

import msgspec

from bisect_core.model.failures import Failure
from bisect_core.model.result import SymptomSummary


class Stream(StrEnum):
    STDOUT = "stdout"
    STDERR = "stderr"


class Edit(msgspec.Struct, frozen=True):
    """A piece of output, as the good side prints it and as another run does."""

    stream: Stream
    before: str | None  # None where a whole line is new
    after: str


class LineShape(msgspec.Struct, frozen=True):
    """A line by which a test can tell the two sides apart."""

    pieces: tuple[str | None, ...]  # None stands for text that changes from run to run
    number: int | None  # of the line in the good output, from 0; None if only the bad side prints it


class Shift(msgspec.Struct, frozen=True):
    """How far a number moved, with its interval."""

    metric: str
    level: float  # the number on the good side
    is_logarithmic: bool  # the three below are logarithms of ratios, and not differences
    value: float
    low: float
    high: float
    ratio: float | None  # None when the good side's number is zero
    interval: tuple[float, float] | None


class Fails(msgspec.Struct, frozen=True, tag=True):
    failure: Failure
    baseline: Failure | None = None  # how the good side fails, if it always does

    @property
    def key(self) -> str:
        """What the option `symptom` takes in order to search for this one."""
        return "crash"


class PrintsOther(msgspec.Struct, frozen=True, tag=True):
    key: str
    edit: Edit
    line: LineShape


class MatchesPattern(msgspec.Struct, frozen=True, tag=True):
    bad_if: str | None
    good_if: str | None

    @property
    def key(self) -> str:
        return "pattern"


class RunsElsewhere(msgspec.Struct, frozen=True, tag=True):
    """It runs on other GPUs than the good side does."""

    good: tuple[int, ...]
    bad: tuple[int, ...]

    @property
    def key(self) -> str:
        return "gpu"


class MovesNumber(msgspec.Struct, frozen=True, tag=True):
    shift: Shift

    @property
    def key(self) -> str:
        return "metric"


class WordedSign(msgspec.Struct, frozen=True, tag=True):
    """A symptom of a hunt in format 1, which saved only its words."""

    summary: SymptomSummary

    @property
    def key(self) -> str:
        return self.summary.key


Sign = Fails | PrintsOther | MatchesPattern | RunsElsewhere | MovesNumber | WordedSign
