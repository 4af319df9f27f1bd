"""How a run failed."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

from bisect_core.model.runs import CANNOT_TEST

_MISSING_MODULE = re.compile(r"No module named '?([\w.]+)")
_MISSING_COMMAND = re.compile(r"([\w.-]+)'?(?:: (?:command )?not found| is not recognized)")
_ERRORS_FOR_A_FAILED_CHILD = ("CalledProcessError", "BrokenProcessPool", "ChildFailedError")
_ERRORS_OF_A_MISSING_FEATURE = ("ImportError", "ModuleNotFoundError", "AttributeError", "NotImplementedError")


class FailureKind(StrEnum):
    EXCEPTION = "exception"
    EXIT = "exit"
    SIGNAL = "signal"
    HANG = "hang"
    METRIC = "metric"  # the number that the hunt measures is not finite
    UNFIT = "unfit"  # the build cannot use this machine's driver
    LACKING = "lacking"  # a commit used a name that its borrowed binaries do not have
    NO_KERNEL = "no-kernel"  # the build has no code for the card, and the run went on without it
    SKIPPED = "skipped"  # a test was skipped or was not reached, so it has neither passed nor failed


@dataclass(frozen=True, slots=True)
class Failure:
    kind: FailureKind
    name: str  # the exception's type, the exit status or the signal
    message: str = ""
    place: str | None = None  # the last line of the user's own code on the way there
    origin: str | None = None  # the function that raised it
    in_library: bool = False  # it was raised outside the user's own code
    cause: "Failure | None" = None  # what it was raised from, or else the error of a child process
    test: str | None = None  # the ID of the test that failed in this way
    cell: int | None = field(default=None, compare=False)  # the notebook's cell that was running
    # The top-level modules that it went through or names, with the one that the user's code called first.
    libraries: tuple[str, ...] = field(default=(), compare=False)

    @property
    def declines(self) -> bool:
        """Whether the run says that it cannot test this environment."""
        is_by_status = self.kind is FailureKind.EXIT and self.name == str(CANNOT_TEST)
        return is_by_status or self.kind in (FailureKind.UNFIT, FailureKind.LACKING, FailureKind.SKIPPED)

    @property
    def is_of_a_child(self) -> bool:
        """Whether it may say no more than that a child process has failed."""
        return self.kind is FailureKind.EXIT or self.name in _ERRORS_FOR_A_FAILED_CHILD

    @property
    def missing(self) -> str | None:
        """The top-level module, or the command, that was not found."""
        found = _MISSING_MODULE.search(self.message) or _MISSING_COMMAND.search(self.message)
        if found is None:
            return None
        return found[1].partition(".")[0]

    @property
    def lacks_feature(self) -> bool:
        """Whether this is how a release fails that does not have what the script uses."""
        return self.name in _ERRORS_OF_A_MISSING_FEATURE or "unexpected keyword argument" in self.message
