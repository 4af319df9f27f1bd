"""The slots of a hunt. Wherever one is, it carries out a probe with the same `LocalWorker`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from app.events import Activity, Output
from bisect_core.candidates.recipes import Python
from bisect_core.model.cards import Survey
from bisect_core.model.environments import Build, Recipe
from bisect_core.model.errors import Unavailable
from bisect_core.model.runs import Observation, Probe
from envs.system.stopping import Stop

Emit = Callable[[Build | Observation | Activity | Output], None]


@dataclass(frozen=True)
class Task:
    probe: Probe
    builds: tuple[Build, ...]  # those of its environments that the hunt has made before, wherever that was
    likely: tuple[Recipe, ...] = ()  # worth building ahead


class Lost(Unavailable):
    """A worker is gone. What it did not report is done elsewhere."""


class Worker(Protocol):
    name: str
    gpus: Survey
    pythons: Sequence[Python]

    @property
    def ready(self) -> Collection[Recipe]:
        """The recipes that would cost it no install."""

    def carry_out(self, task: Task, stop: Stop, emit: Emit) -> None: ...
