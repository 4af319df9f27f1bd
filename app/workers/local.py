"""Workers on this machine: one, or one for each of several cards."""

import errno
import logging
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
from bisect_core.model.cards import Card
from bisect_core.model.environments import Build, Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import HuntKind, Request
from bisect_core.model.runs import Conditions, Probe
from bisect_core.model.secrets import redact
from bisect_core.telling.problems import install_problems
from envs.gpus import Gpus
from envs.gpus.selection import find_cards
from envs.indexes import pip_config
from envs.install import pythons
from envs.provider import Provider
from envs.run.groups import GroupRunner, Seat
from envs.run.mirror.outside_files import OutsideFiles
from envs.run.mirror.private_view import InPlace, Mirror
from envs.run.runner import Runner
from envs.system.home import cache_folder
from envs.system.processes import OnOutput
from envs.system.scratch import scratch_folder
from envs.system.stopping import Stop
from kernels_bench import HARNESS

logger = logging.getLogger(__name__)


class LocalWorker:
    """Builds environments and runs probes on the machine that it is on."""

    def __init__(self, name: str, provider: Provider, runner: Runner, gpus: Gpus, *, warms_up: bool) -> None:
        """Pass `warms_up` where the hunt's own warm-up run may have been on another machine."""
        self.name = name
        self.gpus = gpus.survey()
        self.pythons: Sequence[Python] = list(provider.pythons.values())
        self._builder = Builder(provider)
        self._runner = runner
        self._warms_up = warms_up
        self._has_run: set[Recipe] = set()

    @property
    def ready(self) -> Collection[Recipe]:
        return self._builder.ready | self._has_run

    def carry_out(self, task: Task, stop: Stop, emit: Emit) -> None:
        try:
            builds = self._build(task, stop, emit)
            if builds is not None:
                self._run(task.probe, builds, stop, emit)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise install_problems.disk_is_full(str(cache_folder())) from error

    def close(self) -> None:
        self._builder.close()

    def _run(self, probe: Probe, builds: dict[Recipe, Build], stop: Stop, emit: Emit) -> None:
        emit(Activity(probe.recipe.label, "running"))
        is_comparison = probe.reference is not None
        for recipe, _ in probe.turns:
            if self._warms_up and is_comparison and recipe not in self._has_run:
                self._warm_up(recipe, probe, builds, stop)
            self._has_run.add(recipe)
        for observation in self._runner.run(probe, builds, stop, self._relay(probe.recipe, emit)):
            emit(replace(observation, slot=self.name))

    def _build(self, task: Task, stop: Stop, emit: Emit) -> dict[Recipe, Build] | None:
        """Return the builds that the probe needs, or None as soon as one fails."""
        builds = {build.recipe: build for build in task.builds if not build.error}
        recipes = dict.fromkeys(recipe for recipe, _ in task.probe.turns)
        missing = [recipe for recipe in recipes if recipe not in builds]

        self._builder.start(missing, task.likely)
        for recipe in missing:
            emit(Activity(recipe.label, "building" if recipe.from_source else "installing"))
            build = self._builder.wait_for(recipe, stop, self._relay(recipe, emit))
            emit(build)
            if build.error:
                return None
            builds[recipe] = build
        return builds

    def _warm_up(self, recipe: Recipe, probe: Probe, builds: Mapping[Recipe, Build], stop: Stop) -> None:
        """Run once and discard the result, since a first run also compiles bytecode and fills caches."""
        logger.debug("Warming up %s", recipe.label)
        conditions = probe.conditions or Conditions()
        warm_up = Probe(
            purpose=Purpose(Stage.WARM_UP), recipe=recipe, limit=probe.limit, conditions=conditions
        )
        list(self._runner.run(warm_up, builds, stop, lambda _: None))

    def _relay(self, recipe: Recipe, emit: Emit) -> OnOutput:
        return lambda text: emit(Output(recipe.label, redact(text, self._runner.secrets)))


def provider_for(request: Request) -> Provider:
    """Return what provides the request's environments on this machine. The caller closes it."""
    available = pythons.available(request.setup.python)
    # A grid may ask for others than the one that the hunt was given.
    for series in request.followups.grid.get("python", ()):
        if series not in available:
            available |= pythons.available(series)
    return Provider(request, available, pip_config.load())


@contextmanager
def local_workers(
    request: Request, name: str = "", moved: Mapping[str, str] | None = None
) -> Iterator[list[LocalWorker]]:
    """Provide a worker for each of the request's cards, or else a single one.

    If the hunt is on another machine, `name` is what it calls this one, and `moved` maps the URLs of its
    files to those of their copies here.
    """
    choices = _gpu_choices(request)
    with ExitStack() as stack:
        provider = stack.enter_context(closing(provider_for(request)))
        provider.moved.update(moved or {})
        gpus = stack.enter_context(Gpus())

        outside = OutsideFiles()

        def new_seat(choice: str | None) -> Seat:
            view = stack.enter_context(_private_view(provider, outside))
            return Seat(provider, gpus, stack.enter_context(scratch_folder()), HARNESS, choice, view)

        workers = []
        for choice in choices:
            cards = find_cards(gpus.survey(), choice) if choice else []
            own_name = name
            if not name and len(choices) > 1:
                own_name = _name_for(cards)
            view = stack.enter_context(_private_view(provider, outside))
            scratch = stack.enter_context(scratch_folder())
            runner = GroupRunner(provider, gpus, scratch, HARNESS, choice, view, partial(new_seat, choice))
            worker = LocalWorker(own_name, provider, runner, gpus, warms_up=bool(name))
            workers.append(stack.enter_context(closing(worker)))
        yield workers


@contextmanager
def _private_view(provider: Provider, outside: OutsideFiles) -> Iterator[InPlace]:
    workload = provider.request.workload
    if workload.in_place:
        yield InPlace()
        return
    programs = [Path(python.path).parent for python in provider.pythons.values()]
    # An interpreter may be no more than a link in a folder of the user's, such as ~/bin.
    interpreters = [folder.parent for folder in programs if any(folder.parent.glob("lib/python3*/os.py"))]
    with scratch_folder(in_cache=True) as scratch:
        yield Mirror(workload, scratch, interpreters, outside)


def _gpu_choices(request: Request) -> Sequence[str | None]:
    """Return the cards of each worker. None stands for a worker that is not pinned to any."""
    choices = request.machines.gpus
    if not choices:
        return [None]
    # Timed runs would disturb each other, and a person judges one run at a time.
    is_timed = request.kind is HuntKind.BENCHMARK or metrics.is_timed(request.criteria.metric)
    if is_timed or request.criteria.by_hand:
        return choices[:1]
    return choices


def _name_for(cards: Sequence[Card]) -> str:
    return "GPU " + ",".join(card.label for card in cards)
