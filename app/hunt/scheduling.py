"""Which worker gets which probe, and what it may build ahead meanwhile."""

import os
from collections.abc import Sequence

from app.workers import Task, Worker, builder
from bisect_core.evidence import metrics
from bisect_core.evidence.log import Log
from bisect_core.findings.plan import Plan
from bisect_core.model.environments import Recipe
from bisect_core.model.request import HuntKind
from bisect_core.model.runs import Probe

_LARGEST_GUESS = 100_000_000  # bytes; half of what is built ahead is never used
_LONGEST_GUESS = 8  # seconds to build a commit


def assign(probes: Sequence[Probe], workers: Sequence[Worker], plan: Plan, log: Log) -> dict[Worker, Task]:
    """Give each worker at most one probe. A probe goes where its environment is, if that worker is free."""
    tasks: dict[Worker, Task] = {}
    for probe in probes:
        free = [worker for worker in _able_workers(probe, workers, plan, log) if worker not in tasks]
        # Two slots must not both make an environment for the first time, or the log would hold two.
        is_being_built = probe.recipe not in log.builds and any(
            task.probe.recipe == probe.recipe for task in tasks.values()
        )
        if free and not is_being_built:
            worker = max(free, key=lambda worker: probe.recipe in worker.ready)
            tasks[worker] = _task(probe, plan, log)
    return tasks


def download_size(plan: Plan, label: str) -> int | None:
    search = plan.searches[-1]
    if label not in search.positions:
        return None
    return search.listing.candidates[search.positions[label]].download_size


def _able_workers(probe: Probe, workers: Sequence[Worker], plan: Plan, log: Log) -> Sequence[Worker]:
    slot = probe.conditions.slot if probe.conditions else None
    names = plan.trusted_slots if slot is None else [slot]
    allowed = [worker for worker in workers if worker.name in names] or workers[:1]

    pythons = set()
    for recipe, _ in probe.turns:
        build = log.builds.get(recipe)
        pythons |= {build.python_series} if build and build.python else set(recipe.pythons[:1])
    able = [worker for worker in allowed if pythons <= {python.series for python in worker.pythons}]
    return able or allowed[:1]


def _task(probe: Probe, plan: Plan, log: Log) -> Task:
    builds = tuple(log.builds[recipe] for recipe, _ in probe.turns if recipe in log.builds)
    metric = plan.metric(log.request)
    is_benchmark = log.request.kind is HuntKind.BENCHMARK
    is_timed = is_benchmark or metrics.is_timed(metric) or metrics.is_timed_probe(probe, metric)
    # A timed run waits for every install, so guesses are built only while it has to wait anyway.
    would_be_delayed = is_timed and len(builds) == len(probe.turns)
    if would_be_delayed or len(plan.trusted_slots) > 1:
        return Task(probe, builds)
    ahead = (*plan.likely, *plan.guesses) if _has_spare_cores() else plan.likely
    return Task(probe, builds, tuple(recipe for recipe in ahead if _is_worth_a_guess(recipe, plan, log)))


def _has_spare_cores() -> bool:
    """An install keeps a core busy, so without spare ones a guess slows what is needed."""
    return (os.cpu_count() or 1) > builder.SLOTS


def _is_worth_a_guess(recipe: Recipe, plan: Plan, log: Log) -> bool:
    if recipe.commit and recipe.from_source:
        built = [build for build in log.builds.values() if build.recipe.commit and not build.error]
        are_quick = all(not build.incremental and build.seconds < _LONGEST_GUESS for build in built)
        return _has_spare_cores() and bool(built) and are_quick
    is_bad_end = recipe.label == log.listing.candidates[-1].label
    is_small = (download_size(plan, recipe.label) or 0) <= _LARGEST_GUESS
    return is_bad_end or (is_small and not recipe.from_source)
