"""What a running hunt tells the terminal and the window."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bisect_core.view import View


@dataclass(frozen=True)
class Activity:
    """What the hunt is waiting for."""

    label: str
    doing: Literal["installing", "running"]
    download_size: int | None = None


@dataclass(frozen=True)
class Output:
    """Text from an install or a run, as it comes."""

    label: str
    text: str


@dataclass(frozen=True)
class Tested:
    """A run has ended, or an install has failed."""

    label: str
    outcome: str
    seconds: float


Event = View | Activity | Output | Tested
Listener = Callable[[Event], None]
