"""Reads what a run says of itself: the report of its witness and harness, and the signal that ended it."""

import logging
import signal
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from bisect_core.model.runs import Observation, Timing
from bisect_core.model.secrets import redact
from bisect_core.model.why.allocating_lines import TracedPeak
from bisect_core.model.why.operator_changes import OperatorTable
from envs.run.reported_outcomes import Outcomes
from envs.run.watched.executed_lines import read_executed
from envs.run.watched.reported_records import read_records
from envs.run.watched.reported_trail import read_trail
from envs.system.processes import Ended

logger = logging.getLogger(__name__)

_WINDOWS_CRASHES = {0xC0000005: "SIGSEGV", 0xC00000FD: "SIGSEGV", 0xC000001D: "SIGILL", 0xC0000409: "SIGABRT"}
_FATAL_SIGNALS = ("SIGILL", "SIGABRT", "SIGBUS", "SIGFPE", "SIGKILL", "SIGSEGV")
_SHELL_SIGNAL_OFFSET = 128


class RunReport:
    """The file to which the code inside a tested environment appends one tagged line for each fact."""

    def __init__(self, path: Path, with_real_paths: Callable[[str], str] = str) -> None:
        self._with_real_paths = with_real_paths
        self._lines = path.read_text(encoding="utf-8", errors="replace").splitlines()

    @property
    def imported(self) -> bool:
        """Whether the package under test was imported."""
        return "imported" in self._lines

    @property
    def passed_over(self) -> str | None:
        """The folder of another copy of the package, which Python would have imported."""
        folders = self._values("passed over ")
        return folders[0] if folders else None

    @property
    def profiled(self) -> list[str]:
        """The IDs of the script's processes, in a run under py-spy."""
        return self._values("profiled ")

    def with_outcomes(self, seen: Observation, secrets: Sequence[str]) -> Observation:
        """Return the observation with the run's exceptions and tests added, and what its watcher saw."""

        def cleaned(text: str) -> str:
            return redact(self._with_real_paths(text), secrets)

        outcomes = Outcomes(self._lines, cleaned)
        return replace(
            seen,
            raised=outcomes.raised,
            child_raised=outcomes.child_raised,
            survived_errors=outcomes.survived_errors,
            executed=read_executed(self._lines),
            tests=outcomes.tests,
            found_no_tests=outcomes.found_no_tests,
            lacked=next(iter(self._values("lacked ")), None),
            operators=read_records(self._values("operators "), OperatorTable, secrets),
            peaks=read_records(self._values("peak "), TracedPeak, secrets),
            trail=read_trail(self._lines, cleaned),
        )

    def timings(self, ending: str, secrets: Sequence[str]) -> tuple[Timing, ...]:
        """Return the last word on each kernel. One that never finished has `ending` for its error."""
        latest = {}
        for line in self._values("kernel "):
            try:
                timing = msgspec.json.decode(redact(line, secrets), type=Timing)
            except msgspec.DecodeError as error:
                logger.debug("Skipping a kernel's report, which a crash may have cut short: %s", error)
                continue
            # The harness reports a kernel as planned, then as begun (with an empty error), then as done.
            if timing.error == "":
                timing = replace(timing, error=ending)
            latest[timing.key] = timing
        return tuple(latest.values())

    def _values(self, tag: str) -> list[str]:
        values = [line.removeprefix(tag) for line in self._lines if line.startswith(tag)]
        return list(map(self._with_real_paths, values))


def crash_signal(ended: Ended, *, via_shell: bool) -> str | None:
    """Return the name of the signal that ended a process, unless that was ours, at its time limit."""
    if ended.timed_out:
        return None
    if sys.platform == "win32":
        return _WINDOWS_CRASHES.get(ended.status)

    names = {number.value: number.name for number in signal.Signals}
    if ended.status < 0:
        return names.get(-ended.status, f"signal {-ended.status}")
    # A shell turns its child's signal into an exit status.
    name = names.get(ended.status - _SHELL_SIGNAL_OFFSET)
    if via_shell and name in _FATAL_SIGNALS:
        return name
    return None
