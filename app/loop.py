"""The one loop that drives a hunt, for the terminal and the window alike."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from app import preparation
from app.builder import Builder
from app.events import Activity, Listener, Output, Tested
from app.hunts import Hunt
from bisect_core import metrics
from bisect_core.model import Probe, Recipe
from bisect_core.request import Request
from bisect_core.secrets import redact
from bisect_core.view import View, outcome, view_of
from envs import pip_config
from envs.runner import Runner
from envs.stopping import Stop
from envs.workshop import Workshop

_LARGEST_GUESS = 100_000_000  # bytes; half of what is built ahead is never used
_VIEW_INTERVAL = 0.05


def drive(hunt: Hunt, request: Request, stop: Stop, listener: Listener) -> View:
    """Go on until there is a result or a question. `request` is the hunt's own, with its credentials."""
    if hunt.log.result is None:
        with _loop(hunt, request, stop, listener) as loop:
            while isinstance(step := loop.plan(), Probe):
                loop.carry_out(step, hunt.planner.likely)
            return hunt.settle()
    return hunt.view()


def rerun(hunt: Hunt, candidate: str, request: Request, stop: Stop, listener: Listener) -> View:
    """Run one candidate once more. If it did not install, that is tried again too."""
    with _loop(hunt, request, stop, listener) as loop:
        loop.plan()
        inquiry = hunt.planner.inquiry
        recipe = inquiry.recipe(hunt.log.positions[hunt.label(candidate)])
        loop.carry_out(Probe("rerun", recipe, inquiry.limit()), [])
        return hunt.settle()


class _Loop:
    def __init__(self, hunt: Hunt, builder: Builder, runner: Runner, stop: Stop, listener: Listener) -> None:
        self._hunt, self._builder, self._runner = hunt, builder, runner
        self._stop, self._listener = stop, listener
        self._shown = 0.0

    def plan(self) -> object:
        self._stop.check()
        self._hunt.sync()
        return self._hunt.planner.next(self._builder.ready)

    def carry_out(self, probe: Probe, likely: list[Recipe]) -> None:
        log = self._hunt.log
        recipes = dict.fromkeys(recipe for recipe, _ in probe.turns)
        missing = [recipe for recipe in recipes if recipe not in log.builds or log.build_error(recipe)]
        # A timed run waits for every install, so guesses are built only while it has to wait anyway.
        may_guess = missing or not metrics.is_timed(log.request.metric)
        self._builder.start(missing, list(filter(self._is_worth_a_guess, likely)) if may_guess else [])
        self._show(force=bool(missing))
        for recipe in missing:
            self._listener(Activity(recipe.version, "installing", self._download_size(recipe)))
            build = self._builder.wait_for(recipe, self._stop)
            self._hunt.record(build)
            if build.error:
                self._listener(Tested(recipe.version, build.error, build.seconds))
                return

        label = probe.recipe.version
        self._listener(Activity(label, "running"))
        for seen in self._runner.run(probe, log.builds, self._stop, lambda text: self._relay(label, text)):
            self._hunt.record(seen)
            run = log.runs(seen.recipe)[-1]
            name = log.request.metric
            number = f", {name} {metrics.show(name, run.value)}" if name and run.value is not None else ""
            self._listener(Tested(seen.recipe.version, outcome(run) + number, seen.seconds))

    def _relay(self, label: str, text: str) -> None:
        self._listener(Output(label, redact(text, self._runner.secrets)))

    def _show(self, force: bool) -> None:
        quick = self._hunt.log.mean_run_seconds < _VIEW_INTERVAL
        if force or not quick or time.monotonic() - self._shown > _VIEW_INTERVAL:
            self._listener(view_of(self._hunt.planner.inquiry))
            self._shown = time.monotonic()

    def _download_size(self, recipe: Recipe) -> int | None:
        log = self._hunt.log
        return log.listing.candidates[log.positions[recipe.version]].download_size

    def _is_worth_a_guess(self, recipe: Recipe) -> bool:
        is_bad_end = recipe.version == self._hunt.log.listing.candidates[-1].label
        return is_bad_end or ((self._download_size(recipe) or 0) <= _LARGEST_GUESS and not recipe.from_source)


def workshop_for(request: Request) -> Workshop:
    return Workshop(request, preparation.interpreters(request), pip_config.load())


@contextmanager
def _loop(hunt: Hunt, request: Request, stop: Stop, listener: Listener) -> Iterator[_Loop]:
    with (
        hunt.exclusively(),
        closing(workshop_for(request)) as workshop,
        closing(Builder(workshop, listener)) as builder,
        tempfile.TemporaryDirectory(prefix="firstbad-", ignore_cleanup_errors=True) as scratch,
    ):
        yield _Loop(hunt, builder, Runner(workshop, Path(scratch)), stop, listener)
