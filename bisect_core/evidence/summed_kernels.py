"""Keeps a hunt's sum to the same kernels in every version. One that comes or goes would look like a step."""

from collections.abc import Sequence

from bisect_core.model.failures import Failure, FailureKind
from bisect_core.model.runs import Timing


class SummedKernels:
    """The kernels that count are those that the first run measured."""

    def __init__(self) -> None:
        self._keys: set[str] = set()

    def lack_in(self, timings: Sequence[Timing]) -> Failure | None:
        """Take in a run that has ended well, and return why it has no sum."""
        measured = {timing.key for timing in timings if timing.figure}
        self._keys = self._keys or measured
        needed = self._keys or {timing.key for timing in timings}
        key = min(needed - measured, default=None)
        if key is None:
            return None
        reason = next((timing.error for timing in timings if timing.key == key), None)
        return Failure(FailureKind.SKIPPED, "skipped", reason or "", test=key)

    def among(self, timings: Sequence[Timing]) -> tuple[Timing, ...]:
        return tuple(timing for timing in timings if timing.key in self._keys)
