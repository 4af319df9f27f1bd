"""The operators and GPU kernels that torch's and ONNX Runtime's own profilers show."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class OperatorRow:
    library: str
    name: str
    place: str  # "CPU", "GPU" for a GPU kernel, or an execution provider
    calls: float
    seconds: float  # its self time


@dataclass(frozen=True)
class OperatorTable:
    """What one process spent on each operator, in all or in one call of each kernel."""

    rows: tuple[OperatorRow, ...]
    is_whole: bool  # False where a profiler has missed part of the work


@dataclass(frozen=True, kw_only=True)
class OperatorChange:
    library: str
    name: str
    place: str
    change: Literal["new", "gone", "slower"]
    good_calls: float
    bad_calls: float
    good_seconds: float
    bad_seconds: float


@dataclass(frozen=True)
class ProviderMove:
    """An operator of ONNX Runtime, some of whose nodes have gone to another execution provider."""

    name: str
    good: str
    bad: str


@dataclass(frozen=True)
class Operators:
    # The figures are those of a whole run, of one call of the kernels, or of one call of the operator.
    per: Literal["run", "kernel", "operator"]
    changes: tuple[OperatorChange, ...]
    moves: tuple[ProviderMove, ...]
