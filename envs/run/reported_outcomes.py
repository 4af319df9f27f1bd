"""Follows the exceptions and the tests through a run's report, and ties each child's error to its effect."""

import ast
import logging
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from bisect_core.model.witnessed import Case, CaseStatus, Frame, Raised

logger = logging.getLogger(__name__)

_KEPT_OF_THE_START = 1000
_KEPT_OF_THE_END = 3000  # where a quoted traceback has its error
_RUNNERS_FOLDERS = ("/_pytest/", "/pluggy/", "\\_pytest\\", "\\pluggy\\")


class Outcomes:
    """Reads the lines that the package in inside/site-files writes, in the order in which they came."""

    def __init__(self, lines: Iterable[str], clean: Callable[[str], str]) -> None:
        """`clean` takes out of a text what must not be saved, such as secrets."""
        self.raised: Raised | None = None
        self.child_raised: Raised | None = None  # unless the script has gone on from it
        self.found_no_tests = False

        self._clean = clean
        self._has_errors = False
        self._child_errors: list[Raised] = []
        self._errors_before: dict[str, int] = {}  # how many there were at the last start of each command
        self._cases: dict[str, Case] = {}
        self._positions: dict[str, int] = {}
        for line in lines:
            try:
                self._take(line)
            except (SyntaxError, ValueError, KeyError, TypeError) as error:
                logger.debug("Skipping a line of the report, which a crash may have cut short: %s", error)

    @property
    def survived_errors(self) -> bool:
        """Whether a process ended with an exception that explains nothing, since the run went on."""
        return self._has_errors and self.child_raised is None

    @property
    def tests(self) -> tuple[Case, ...]:
        """The tests in the order in which they ran or, if they ran in parallel, were collected."""
        return tuple(sorted(self._cases.values(), key=lambda case: self._positions[case.name]))

    def _take(self, line: str) -> None:
        match line.split(" ", 1):
            case ["began"]:
                # A shell command has gone on to another Python program.
                self._has_errors |= self.raised is not None
                self.raised = None
                self.child_raised = None
            case ["went-on"]:
                self.child_raised = None
            case ["started", command]:
                self._errors_before[command] = len(self._child_errors)
                self.child_raised = None
            case ["raised", literal]:
                self.raised = self._error(ast.literal_eval(literal))
            case ["child-raised", literal]:
                self._has_errors = True
                self.child_raised = self._error(ast.literal_eval(literal))
                self._child_errors.append(self.child_raised)
            case ["test", literal]:
                self._take_test(ast.literal_eval(literal))
            case ["collected", literal]:
                self._cases.pop(self._text(ast.literal_eval(literal)), None)
            case ["no-tests"]:
                self.found_no_tests = True

    def _take_test(self, fields: dict[str, Any]) -> None:
        case = Case(
            name=self._text(fields["name"]),
            status=CaseStatus(fields["status"]),
            error=self._error(fields["error"]) if "error" in fields else None,
            reason=self._text(fields.get("reason", "")),
        )
        self._cases[case.name] = case
        self._positions[case.name] = fields.get("position", 0)
        if case.status is CaseStatus.UNFINISHED:
            self.child_raised = None

    def _error(self, fields: dict[str, Any]) -> Raised:
        frames = msgspec.convert(fields.get("frames", []), list[Frame])
        while len(frames) > 1 and any(folder in frames[0].path for folder in _RUNNERS_FOLDERS):
            del frames[0]
        return Raised(
            name=self._text(fields["name"]),
            message=self._text(fields["message"]),
            frames=tuple(Frame(self._text(frame.path), frame.line, frame.function) for frame in frames),
            cause=self._error(fields["cause"]) if "cause" in fields else None,
            members=tuple(map(self._error, fields.get("members", ()))),
            child=self._error_of(fields["command"]) if "command" in fields else None,
            output=self._text(fields.get("output", "")),
        )

    def _error_of(self, command: str) -> Raised | None:
        """Return the last error of a child since the command started, or else the one that still stands."""
        if command not in self._errors_before:
            return self.child_raised
        since = self._child_errors[self._errors_before[command] :]
        return since[-1] if since else None

    def _text(self, text: str) -> str:
        """Return a text that can be saved: without secrets or lone surrogates, and not too long."""
        text = self._clean(text).encode("utf-8", "backslashreplace").decode()
        if len(text) <= _KEPT_OF_THE_START + _KEPT_OF_THE_END:
            return text
        return f"{text[:_KEPT_OF_THE_START]}…{text[-_KEPT_OF_THE_END:]}"
