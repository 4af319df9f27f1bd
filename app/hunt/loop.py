"""The one loop that drives a hunt, for the terminal and the window alike."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from queue import SimpleQueue

from app.events import Activity, Listener, Machine, Notice, Output, Tested
from app.hunt.replies import Lookups
from app.hunt.saved_hunts import Hunt
from app.workers import Lost, Task, Worker, builder, pool
from bisect_core.evidence import metrics
from bisect_core.model.environments import Build, Recipe
from bisect_core.model.errors import Unavailable
from bisect_core.model.lookups import Lookup
from bisect_core.model.request import Request
from bisect_core.model.runs import Observation, Probe
from bisect_core.telling import amounts
from bisect_core.viewing.view import View, outcome, view_of
from envs.system.stopping import Stop, in_background

_LARGEST_GUESS = 100_000_000  # bytes; half of what is built ahead is never used
_LONGEST_GUESS = 8  # seconds to build a commit
_VIEW_INTERVAL = 0.05


def drive(hunt: Hunt, request: Request, stop: Stop, listener: Listener) -> View:
    """Go on until there is a result or a question. `request` is the hunt's own, with its credentials."""
    if hunt.log.result:
        return hunt.view()
    with running(hunt, request, stop, listener) as loop:
        try:
            while isinstance(step := loop.plan(), Probe | Lookup):
                loop.meet(step)
        except Unavailable as problem:
            if hunt.planner.answer is None:
                raise
            listener(Notice(f"The later stages are not finished: {problem}."))
        return hunt.settle()


def rerun(hunt: Hunt, candidate: str, request: Request, stop: Stop, listener: Listener) -> View:
    """Run one candidate once more. If it did not install, that is tried again too."""
    with running(hunt, request, stop, listener) as loop:
        loop.plan()
        loop.carry_out([Probe("rerun", hunt.recipe(candidate), hunt.planner.inquiry.limit())])
        return hunt.settle()


@contextmanager
def running(hunt: Hunt, request: Request, stop: Stop, listener: Listener) -> Iterator["Loop"]:
    with (
        hunt.exclusively(),
        pool.workers(request, hunt.log.listing, stop, lambda text: listener(Notice(text))) as workers,
    ):
        yield Loop(hunt, request, list(workers), stop, listener)


class Loop:
    """Works in rounds: each free slot gets one probe, and the next round is chosen from all their results."""

    def __init__(
        self, hunt: Hunt, request: Request, workers: list[Worker], stop: Stop, listener: Listener
    ) -> None:
        self._hunt, self._workers, self._stop, self._listener = hunt, workers, stop, listener
        self._lookups = Lookups(request, hunt.log.listing, workers[0].pythons, stop)
        self._shown, self._headline = 0.0, ""
        for worker in workers:
            self._tell(worker, "idle")

    def plan(self) -> object:
        self._stop.check()
        self._hunt.sync()
        planner = self._hunt.planner
        planner.slots = [worker.name for worker in self._workers]
        return planner.next({recipe for worker in self._workers for recipe in worker.ready})

    def meet(self, need: Probe | Lookup) -> None:
        hunt, answer = self._hunt, self._hunt.planner.answer
        is_news = answer is not None and answer.headline != self._headline
        if answer and is_news:
            self._headline = answer.headline
            hunt.record(replace(answer, id=hunt.id))
        is_slow = (
            isinstance(need, Lookup)
            or need.recipe not in hunt.log.builds
            or hunt.log.mean_run_seconds > _VIEW_INTERVAL
        )
        if is_news or is_slow or time.monotonic() - self._shown > _VIEW_INTERVAL:
            self._listener(view_of(hunt.planner.inquiry, answer and replace(answer, id=hunt.id)))
            self._shown = time.monotonic()
        if isinstance(need, Lookup):
            hunt.record(self._lookups.answer(need))
        else:
            self.carry_out([need, *hunt.planner.alongside], hunt.planner.likely)

    def carry_out(self, probes: Sequence[Probe], likely: Sequence[Recipe] = ()) -> None:
        news, stop = SimpleQueue[tuple[Worker, object]](), Stop()
        busy = self._assign(probes)

        def work(worker: Worker, task: Task) -> None:
            try:
                worker.carry_out(task, stop, lambda item: news.put((worker, item)))
                news.put((worker, None))
            except Exception as error:
                news.put((worker, error))

        futures = [
            in_background(partial(work, worker, self._task(probe, likely))) for worker, probe in busy.items()
        ]
        try:
            with self._stop.reacting(stop.set):
                while busy:
                    worker, item = news.get()
                    if item is None or isinstance(item, Exception):
                        del busy[worker]
                    self._take(worker, item)
        finally:
            stop.set()
            for future in futures:
                future.result()

    def _assign(self, probes: Sequence[Probe]) -> dict[Worker, Probe]:
        """A probe goes where its environment is, if that slot is free."""
        log, trusted = self._hunt.log, self._hunt.planner.inquiry.shared.trusted
        busy: dict[Worker, Probe] = {}
        for probe in probes:
            slot = probe.conditions.slot if probe.conditions else None
            needed = {
                log.builds[one].python_series if one in log.builds else "".join(one.pythons[:1])
                for one, _ in probe.turns
            }
            allowed = [
                one for one in self._workers if one.name in (trusted if slot is None else [slot])
            ] or self._workers[:1]
            able = [
                one for one in allowed if needed - {""} <= {python.series for python in one.pythons}
            ] or allowed[:1]
            free = [worker for worker in able if worker not in busy]
            # Two slots must not both make an environment for the first time, or the log would hold two.
            is_awaited = probe.recipe not in log.builds and any(
                probe.recipe == other.recipe for other in busy.values()
            )
            if free and not is_awaited:
                busy[max(free, key=lambda worker: probe.recipe in worker.ready)] = probe
        return busy

    def _task(self, probe: Probe, likely: Sequence[Recipe]) -> Task:
        log = self._hunt.log
        builds = tuple(log.builds[recipe] for recipe, _ in probe.turns if recipe in log.builds)
        # A timed run waits for every install, so guesses are built only while it has to wait anyway.
        may_guess = len(builds) < len(probe.turns) or not (
            metrics.is_timed(log.request.criteria.metric) or log.request.target.versions
        )
        is_alone = len(self._hunt.planner.inquiry.shared.trusted) < 2
        return Task(
            probe, builds, tuple(filter(self._is_worth_a_guess, likely)) if may_guess and is_alone else ()
        )

    def _take(self, worker: Worker, item: object) -> None:
        log = self._hunt.log
        match item:
            case Build():
                self._hunt.record(item)
                if item.error:
                    self._listener(Tested(item.recipe.label, item.error, item.seconds))
            case Observation():
                self._hunt.record(item)
                run, name = log.every_run(item.recipe)[-1], log.request.criteria.metric
                number = f", {name} {amounts.show(name, run.value)}" if name and run.value is not None else ""
                where = f", on {worker.name}" * bool(worker.name)
                self._listener(Tested(item.recipe.label, outcome(run) + number + where, item.seconds))
            case Activity(label, doing):
                size = self._download_size(label) if doing == "installing" else None
                self._listener(Activity(label, doing, size, worker.name))
                self._tell(worker, f"{doing} {label}")
            case Output():
                self._listener(item)
            case Lost() if len(self._workers) > 1:
                self._workers.remove(worker)
                self._listener(Notice(f"Going on without a worker: {item}."))
                self._tell(worker, "lost")
            case Exception():
                raise item
            case None:
                self._tell(worker, "idle")

    def _tell(self, worker: Worker, doing: str) -> None:
        if worker.name:
            self._listener(Machine(worker.name, worker.gpus, doing))

    def _download_size(self, label: str) -> int | None:
        search = self._hunt.planner.inquiry.shared.searches[-1]
        return search.candidates[search.positions[label]].download_size if label in search.positions else None

    def _is_worth_a_guess(self, recipe: Recipe) -> bool:
        if recipe.commit and recipe.from_source:
            built = [
                build for build in self._hunt.log.builds.values() if build.recipe.commit and not build.error
            ]
            # A build keeps a core busy, so without spare ones a guess slows what is needed.
            has_spare_cores = (os.cpu_count() or 1) > builder.SLOTS
            are_quick = all(not one.incremental and one.seconds < _LONGEST_GUESS for one in built)
            return has_spare_cores and bool(built) and are_quick
        is_bad_end = recipe.label == self._hunt.log.listing.candidates[-1].label
        return is_bad_end or (
            (self._download_size(recipe.label) or 0) <= _LARGEST_GUESS and not recipe.from_source
        )
