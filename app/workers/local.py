"""Slots on this machine: one, or one for each of several cards."""

import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from app.events import Activity, Output
from app.workers import Emit, Task
from app.workers.builder import Builder
from bisect_core.candidates.recipes import Python
from bisect_core.evidence import metrics
from bisect_core.model.environments import Recipe
from bisect_core.model.request import Request
from bisect_core.model.runs import Conditions, Probe
from bisect_core.model.secrets import redact
from envs.gpus import Gpus
from envs.indexes import pip_config
from envs.install import pythons
from envs.provider import Provider
from envs.run.runner import Runner
from envs.system.stopping import Stop
from kernels_bench import HARNESS


class LocalWorker:
    def __init__(self, name: str, provider: Provider, runner: Runner, gpus: Gpus, *, warms_up: bool) -> None:
        """With `warms_up`, the hunt's own warm-up run may have been on another machine."""
        self.name, self.gpus = name, gpus.survey()
        self.pythons: Sequence[Python] = list(provider.pythons.values())
        self._builder, self._runner, self._warms_up = Builder(provider), runner, warms_up
        self._has_run: set[Recipe] = set()

    @property
    def ready(self) -> Collection[Recipe]:
        return self._builder.ready | self._has_run

    def carry_out(self, task: Task, stop: Stop, emit: Emit) -> None:
        probe, builds = task.probe, {build.recipe: build for build in task.builds if not build.error}
        missing = list(dict.fromkeys(recipe for recipe, _ in probe.turns if recipe not in builds))

        def relay(recipe: Recipe, text: str) -> None:
            emit(Output(recipe.label, redact(text, self._runner.secrets)))

        self._builder.start(missing, task.likely)
        for recipe in missing:
            emit(Activity(recipe.label, "building" if recipe.from_source else "installing"))
            builds[recipe] = self._builder.wait_for(recipe, stop, partial(relay, recipe))
            emit(builds[recipe])
            if builds[recipe].error:
                return
        emit(Activity(probe.recipe.label, "running"))
        for recipe, _ in probe.turns:
            if self._warms_up and probe.reference and recipe not in self._has_run:
                list(
                    self._runner.run(
                        Probe("", recipe, probe.limit, conditions=probe.conditions or Conditions()),
                        builds,
                        stop,
                        lambda _: None,
                    )
                )
            self._has_run.add(recipe)
        for seen in self._runner.run(probe, builds, stop, partial(relay, probe.recipe)):
            emit(replace(seen, slot=self.name))

    def close(self) -> None:
        self._builder.close()


def provider_for(request: Request) -> Provider:
    chosen = pythons.available(request.setup.python)
    # A grid may ask for others than the one that the hunt was given.
    for series in set(request.followups.grid.get("python", ())) - chosen.keys():
        chosen |= pythons.available(series)
    return Provider(request, chosen, pip_config.load())


@contextmanager
def local_workers(
    request: Request, name: str = "", moved: Mapping[str, str] | None = None
) -> Iterator[list[LocalWorker]]:
    """`name` is what the other machine calls this one, and `moved` where its files are here."""
    is_timed = request.target.versions or metrics.is_timed(request.criteria.metric)
    choices = request.machines.gpus[: 1 if is_timed or request.criteria.by_hand else None] or (None,)
    with ExitStack() as stack:
        provider, gpus = stack.enter_context(closing(provider_for(request))), stack.enter_context(Gpus())
        provider.moved.update(moved or {})
        workers = []
        for choice in choices:
            cards = gpus.survey().find(choice) if choice else []
            own = name or ("GPU " + ",".join(str(card.index) for card in cards)) * (len(choices) > 1)
            scratch = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="firstbad-", ignore_cleanup_errors=True)
            )
            runner = Runner(provider, gpus, Path(scratch), HARNESS, choice)
            workers.append(
                stack.enter_context(closing(LocalWorker(own, provider, runner, gpus, warms_up=bool(name))))
            )
        yield workers
