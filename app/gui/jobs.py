"""What the window asks of a saved hunt. All of it runs off the window's thread, and returns plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from app import credentials, loop
from app.events import Listener
from app.hunts import Hunt, issue_of
from bisect_core import side_by_side
from bisect_core.model import Package, Verdict
from bisect_core.request import Request
from bisect_core.side_by_side import Row
from bisect_core.view import View, history, run_log
from envs import pip_config
from envs.stopping import Stop

_LONGEST_LOG = 200_000  # characters; a text view takes long to lay out more


@dataclass(frozen=True)
class Standing:
    """A hunt at rest."""

    view: View
    rows: list[Row]
    issue: str


@dataclass(frozen=True)
class Details:
    label: str
    log: str
    packages: tuple[Package, ...]


def load(hunt_id: str) -> Standing:
    with Hunt.open(hunt_id) as hunt:
        return _standing(hunt.view())


def drive(hunt_id: str, changes: Mapping[str, str | int], stop: Stop, listener: Listener) -> Standing:
    with Hunt.open(hunt_id) as hunt:
        _prepare_chart(hunt.log.request)
        hunt.amend(replace(hunt.log.request, **changes))  # type: ignore[arg-type]
        return _standing(loop.drive(hunt, _revealed(hunt), stop, listener))


def rerun(hunt_id: str, label: str, stop: Stop, listener: Listener) -> Standing:
    with Hunt.open(hunt_id) as hunt:
        return _standing(loop.rerun(hunt, label, _revealed(hunt), stop, listener))


def mark(hunt_id: str, label: str, verdict: Verdict | None) -> Standing:
    with Hunt.open(hunt_id) as hunt:
        return _standing(hunt.mark(label, verdict))


def details(hunt_id: str, label: str) -> Details:
    with Hunt.open(hunt_id) as hunt:
        environments = history(hunt.log, label)
        log = "\n".join(line[:2000] for line in run_log(environments)[-_LONGEST_LOG:].splitlines())
        return Details(label, log, environments[0][0].packages if environments else ())


def _revealed(hunt: Hunt) -> Request:
    return credentials.reveal(hunt.log.request, pip_config.load())


def _standing(view: View) -> Standing:
    _prepare_chart(view.request)
    return Standing(view, side_by_side.rows(*view.sides) if view.sides else [], issue_of(view))


def _prepare_chart(request: Request) -> None:
    """matplotlib takes a second to load, which the window's own thread cannot spare."""
    if request.metric:
        import kernels_bench.charts  # noqa: F401
