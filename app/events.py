"""What a running hunt tells the terminal and the window."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from bisect_core.evidence.log import Run
from bisect_core.model.cards import Survey
from bisect_core.model.environments import Build

# A worker on another machine imports this module. It does without the stages, and so without numpy.
if TYPE_CHECKING:
    from bisect_core.viewing.view import View


@dataclass(frozen=True)
class Activity:
    """What the hunt is waiting for."""

    label: str
    doing: Literal["installing", "building", "running"]
    download_size: int | None = None  # in bytes
    slot: str = ""  # the machine or card, where there is a choice


@dataclass(frozen=True)
class Output:
    """Text from an install or a run, as it comes."""

    label: str
    text: str


@dataclass(frozen=True)
class Tested:
    """A run has ended. `metric` is the number that the hunt measures, if any."""

    run: Run
    metric: str | None
    value: float | None


@dataclass(frozen=True)
class InstallFailed:
    """A candidate could not be installed. The build says why."""

    build: Build


@dataclass(frozen=True)
class Notice:
    """A line for the user that belongs to no run, as when a machine is lost."""

    text: str
    is_lasting: bool = False  # it stays in sight while the hunt runs


@dataclass(frozen=True)
class Machine:
    """A slot, where there is a choice of them, and what it is doing."""

    name: str
    gpus: Survey
    doing: str


# A View is the whole hunt as it stands, and takes the place of the one before it.
Event: TypeAlias = "View | Activity | Output | Tested | InstallFailed | Notice | Machine"
Listener = Callable[[Event], None]
