"""The line that allocates more."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class AllocatingLine:
    file: str  # within the environment's packages, or else the name of a file of the user's
    line: int
    function: str  # empty outside any
    code: str  # empty for a line of the user's
    script_place: str  # the user's line that leads to it, as in "repro.py:7", where that is known


@dataclass(frozen=True, kw_only=True)
class HeldMemory(AllocatingLine):
    size: int


@dataclass(frozen=True)
class TracedPeak:
    """The most that tracemalloc saw in one process, or in one call of a kernel."""

    size: int
    sites: tuple[HeldMemory, ...]  # empty unless they were asked for


@dataclass(frozen=True, kw_only=True)
class Allocation(AllocatingLine):
    """The sizes are of all that the line's function holds at each side's peak."""

    good_bytes: int
    bad_bytes: int
    share: float  # of the measured growth


@dataclass(frozen=True)
class UntracedGrowth:
    """The peak has grown, and little of that is memory that Python traces."""

    measured_bytes: int
    traced_bytes: int
