"""What the window asks of a saved hunt. All of it runs off the window's thread, and returns plain data."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from app.actions import amendments, pinning, reporting
from app.events import Listener, Notice
from app.hunt import credentials, loop
from app.hunt.saved_hunts import Hunt
from app.inputs import preparation
from bisect_core.model.environments import Package
from bisect_core.model.errors import Cancelled
from bisect_core.model.request import Request
from bisect_core.model.runs import Verdict
from bisect_core.report.issue import Issue
from bisect_core.viewing import side_by_side
from bisect_core.viewing.side_by_side import Row
from bisect_core.viewing.view import View, history, run_log
from envs.indexes import pip_config
from envs.system.stopping import Stop

_LONGEST_LOG = 200_000  # characters; a text view takes long to lay out more

# Collecting for the issue runs the hunt too, unasked, and must not make a click fail as "running already".
_turns: "defaultdict[str, threading.Lock]" = defaultdict(threading.Lock)


@dataclass(frozen=True)
class Standing:
    """A hunt at rest."""

    view: View
    rows: list[Row]
    issue: Issue  # in the plain layout, which needs no network
    diff: str


@dataclass(frozen=True)
class Details:
    label: str
    log: str
    packages: tuple[Package, ...]


def load(hunt_id: str) -> Standing:
    with Hunt.open(hunt_id) as hunt:
        return _standing(hunt)


def drive(hunt_id: str, changes: Mapping[str, Any], stop: Stop, listener: Listener) -> Standing:
    with _turns[hunt_id], Hunt.open(hunt_id) as hunt:
        _prepare_charts(hunt.log.request)
        amendments.amend(hunt, changes, lambda text: listener(Notice(text)), stop)
        view = loop.drive(hunt, _revealed(hunt), stop, listener)
        if hunt.log.result:
            listener(view)
            with suppress(Cancelled):
                reporting.collect(hunt, stop)
        return _standing(hunt)


def rerun(hunt_id: str, label: str, stop: Stop, listener: Listener) -> Standing:
    with _turns[hunt_id], Hunt.open(hunt_id) as hunt:
        loop.rerun(hunt, label, _revealed(hunt), stop, listener)
        return _standing(hunt)


def mark(hunt_id: str, label: str, verdict: Verdict | None) -> Standing:
    with Hunt.open(hunt_id) as hunt:
        hunt.mark(label, verdict)
        return _standing(hunt)


def details(hunt_id: str, label: str, stage: str | None = None) -> Details:
    with Hunt.open(hunt_id) as hunt:
        hunt.planner.next()
        environments = history(hunt.planner.inquiry, label, stage)
        log = "\n".join(line[:2000] for line in run_log(environments)[-_LONGEST_LOG:].splitlines())
        return Details(label, log, environments[0][0].packages if environments else ())


def issue(hunt_id: str, template: Path | None, *, shrunk: bool, collect: bool) -> Issue:
    with Hunt.open(hunt_id) as hunt:
        if collect:
            with _turns[hunt_id]:
                hunt.sync()
                reporting.collect(hunt, Stop())
        return reporting.write(hunt, template, shrunk=shrunk)


def save_bundle(hunt_id: str, folder: Path, text: str, *, shrunk: bool) -> None:
    with Hunt.open(hunt_id) as hunt:
        reporting.save_bundle(hunt, folder, text, shrunk=shrunk)


def plan_pin(hunt_id: str, path: Path) -> pinning.Pinning:
    with Hunt.open(hunt_id) as hunt:
        return pinning.plan(hunt, path)


def hunt_for_kernel(hunt_id: str, kernel: str, good: str, bad: str) -> str:
    """Returns the new hunt's ID."""
    with Hunt.open(hunt_id) as benchmark:
        request, is_commit = _revealed(benchmark), benchmark.recipe(bad).commit
    request = replace(
        request,
        target=replace(
            request.target,
            package="" if is_commit else request.target.package,
            versions=(),
            good=good,
            bad=bad,
        ),
        criteria=replace(request.criteria, metric="time"),
        workload=replace(request.workload, kernel=kernel),
    )
    with Hunt.create(*preparation.prepare(request)) as hunt:
        return hunt.id


def _revealed(hunt: Hunt) -> Request:
    return credentials.reveal(hunt.id, hunt.log.request, pip_config.load())


def _standing(hunt: Hunt) -> Standing:
    view = hunt.view()
    _prepare_charts(view.request)
    rows = side_by_side.rows(*view.sides) if view.sides else []
    return Standing(view, rows, reporting.write(hunt, plain=True), hunt.diff() or "")


def _prepare_charts(request: Request) -> None:
    """matplotlib takes a second to load, which the window's own thread cannot spare."""
    if request.criteria.metric or request.target.versions:
        import kernels_bench.exports  # noqa: F401
