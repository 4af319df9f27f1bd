"""What a tested interpreter reports of its exceptions and its tests."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Frame:
    path: str
    line: int
    function: str


@dataclass(frozen=True)
class Raised:
    """An exception."""

    name: str
    message: str = ""
    frames: tuple[Frame, ...] = ()  # the outermost first; only the last one in each file is needed
    cause: "Raised | None" = None  # what it was raised from, or while handling
    members: "tuple[Raised, ...]" = ()  # of an exception group
    child: "Raised | None" = None  # the error of the process whose failure this one only passes on
    output: str = ""  # the end of what that process wrote, if the script captured it


class CaseStatus(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"  # or it failed as it was expected to
    UNFINISHED = "unfinished"  # its process ended meanwhile


@dataclass(frozen=True)
class Case:
    """One test, or a module of tests that could not be collected or was skipped whole."""

    name: str
    status: CaseStatus
    error: Raised | None = None
    reason: str = ""  # why it was skipped
