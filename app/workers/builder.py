"""Builds the environments that a hunt needs, and meanwhile those that it will likely need next."""

import logging
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass

from bisect_core.model.environments import Build, Recipe
from envs.provider import Provider
from envs.system.processes import OnOutput
from envs.system.stopping import Stop, in_background

logger = logging.getLogger(__name__)

SLOTS = 3  # how many builds may be under way at once; one that is needed now starts regardless


@dataclass(frozen=True)
class _Job:
    future: Future[Build]
    stop: Stop

    @property
    def has_raised(self) -> bool:
        return self.future.done() and self.future.exception() is not None


class Builder:
    """Runs each build in a thread of its own."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._cached = provider.cached()
        self._jobs: dict[Recipe, _Job] = {}
        self._cancelled: list[_Job] = []
        self._listeners: dict[Recipe, OnOutput] = {}

    @property
    def ready(self) -> set[Recipe]:
        """The recipes whose install is done or under way."""
        return self._cached | self._jobs.keys()

    def start(self, needed: Sequence[Recipe], likely: Sequence[Recipe]) -> None:
        """Start on all that is needed, and on as much of what is likely as there is room for."""
        self._forget_failed_guesses(needed)
        guesses = [recipe for recipe in likely if recipe not in self._cached]
        wanted = [*needed, *guesses]
        for recipe in wanted:
            if recipe in self._jobs:
                continue
            has_room = self._make_room(wanted)
            if has_room or recipe in needed:
                self._begin(recipe)

    def wait_for(self, recipe: Recipe, stop: Stop, on_output: OnOutput) -> Build:
        """Return the result of a build that was started. Only its output is passed on meanwhile."""
        job = self._jobs[recipe]
        self._listeners = {recipe: on_output}
        with stop.reacting(job.stop.set):
            return job.future.result()

    def close(self) -> None:
        for recipe in list(self._jobs):
            self._cancel(recipe)
        wait([job.future for job in self._cancelled])

    def _forget_failed_guesses(self, needed: Sequence[Recipe]) -> None:
        """Give a guess that the network let down another chance, should it be needed later."""
        for recipe, job in list(self._jobs.items()):
            if job.has_raised and recipe not in needed:
                logger.debug("Building %s ahead failed: %s", recipe.label, job.future.exception())
                del self._jobs[recipe]

    def _make_room(self, wanted: Sequence[Recipe]) -> bool:
        """Return whether a slot is free, after cancelling a build that is no longer wanted if need be."""
        busy = [recipe for recipe, job in self._jobs.items() if not job.future.done()]
        if len(busy) < SLOTS:
            return True
        for recipe in busy:
            if recipe not in wanted:
                logger.debug("Cancelling the build of %s, which is no longer wanted", recipe.label)
                self._cancel(recipe)
                return True
        return False

    def _begin(self, recipe: Recipe) -> None:
        def relay(text: str) -> None:
            if listener := self._listeners.get(recipe):
                listener(text)

        logger.debug("Starting to build %s", recipe.label)
        stop = Stop()
        future = in_background(lambda: self._provider.build(recipe, stop, relay))
        self._jobs[recipe] = _Job(future, stop)

    def _cancel(self, recipe: Recipe) -> None:
        job = self._jobs.pop(recipe)
        job.stop.set()
        self._cancelled.append(job)
