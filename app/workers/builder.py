"""Builds the environments that a hunt needs, and meanwhile those that it will likely need next."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass

from bisect_core.model.environments import Build, Recipe
from envs.provider import OnOutput, Provider
from envs.system.stopping import Stop, in_background

SLOTS = 3


@dataclass(frozen=True)
class _Task:
    future: Future[Build]
    stop: Stop


class Builder:
    def __init__(
        self,
        provider: Provider,
    ) -> None:
        self._provider = provider
        self._tasks: dict[Recipe, _Task] = {}
        self._dropped: list[_Task] = []
        self._listeners: dict[Recipe, OnOutput] = {}
        self._cached = provider.cached()

    @property
    def ready(self) -> set[Recipe]:
        """The recipes whose install is paid for, or under way."""
        return self._cached | self._tasks.keys()

    def start(self, needed: Sequence[Recipe], likely: Sequence[Recipe]) -> None:
        for recipe, task in list(self._tasks.items()):
            # A guess that the network let down gets another chance when it is needed.
            if task.future.done() and task.future.exception() and recipe not in needed:
                del self._tasks[recipe]
        wanted = [*needed, *(recipe for recipe in likely if recipe not in self._cached)]
        for recipe in wanted:
            if recipe not in self._tasks:
                busy = [other for other, task in self._tasks.items() if not task.future.done()]
                if len(busy) >= SLOTS and (stale := [other for other in busy if other not in wanted]):
                    self._drop(stale[0])
                elif len(busy) >= SLOTS and recipe not in needed:
                    continue
                self._begin(recipe)

    def wait_for(self, recipe: Recipe, stop: Stop, on_output: OnOutput) -> Build:
        task, self._listeners = self._tasks[recipe], {recipe: on_output}
        with stop.reacting(task.stop.set):
            return task.future.result()

    def close(self) -> None:
        for recipe in list(self._tasks):
            self._drop(recipe)
        wait([task.future for task in self._dropped])

    def _begin(self, recipe: Recipe) -> None:
        def relay(text: str) -> None:
            if listener := self._listeners.get(recipe):
                listener(text)

        stop = Stop()
        self._tasks[recipe] = _Task(in_background(lambda: self._provider.build(recipe, stop, relay)), stop)

    def _drop(self, recipe: Recipe) -> None:
        self._dropped.append(self._tasks.pop(recipe))
        self._dropped[-1].stop.set()
