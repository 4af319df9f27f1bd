"""What the window asks of a saved hunt. All of it runs off the window's thread, and returns plain data."""

from dataclasses import dataclass
from pathlib import Path

from app.actions import amendments, kept_files, pinning, reporting
from app.actions.amendments import Changes
from app.events import Event, Listener, Notice
from app.hunt import credentials, loop, restarting
from app.hunt.earlier_comparisons import with_compared_ends
from app.hunt.saved_hunts import Hunt
from app.inputs.ranges import preparation
from bisect_core.evidence.file_differences import FileDifference
from bisect_core.findings.remedies import Restart
from bisect_core.model.environments import Package
from bisect_core.model.purposes import Purpose
from bisect_core.model.request import Request
from bisect_core.model.result import Result
from bisect_core.model.runs import Verdict
from bisect_core.model.written_files import ListedFile
from bisect_core.report.issue import Issue
from bisect_core.telling.notes import window_notes
from bisect_core.telling.run_words import run_log
from bisect_core.viewing import side_by_side
from bisect_core.viewing.side_by_side import Row
from bisect_core.viewing.view import View
from envs.indexes import pip_config
from envs.system.stopping import Stop

# A text view takes long to lay out more characters than these.
_LONGEST_SHOWN_LOG = 200_000
_LONGEST_SHOWN_LINE = 2000


@dataclass(frozen=True, kw_only=True)
class Standing:
    """All that the page shows of a hunt at rest."""

    view: View
    result: Result
    is_finished: bool
    rows: list[list[Row]]  # the good side beside each bad one
    # This is in the plain layout, which needs no network.
    issue: Issue
    diffs: dict[str, str]  # by the commits' hashes
    files: list[FileDifference]


@dataclass(frozen=True)
class Details:
    """What one candidate installed and printed."""

    label: str
    log: str = ""
    packages: tuple[Package, ...] = ()
    files: tuple[ListedFile, ...] = ()


def load(hunt_id: str) -> Standing:
    with Hunt.open(hunt_id) as hunt:
        return _standing(hunt)


def drive(hunt_id: str, changes: Changes, stop: Stop, listener: Listener) -> Standing:
    """Change the hunt's request, and go on until there is an answer or a question."""

    def relay(event: Event) -> None:
        if isinstance(event, View):
            _load_charts(event)
        listener(event)

    with Hunt.open(hunt_id) as hunt:
        amendments.amend(hunt, changes, lambda text: listener(Notice(text)), stop)
        loop.drive(hunt, _with_credentials(hunt), stop, relay)
        return _standing(hunt)


def rerun(hunt_id: str, label: str, stop: Stop, listener: Listener) -> Standing:
    with Hunt.open(hunt_id) as hunt:
        loop.rerun(hunt, label, _with_credentials(hunt), stop, listener)
        return _standing(hunt)


def mark(hunt_id: str, label: str, verdict: Verdict | None) -> Standing:
    with Hunt.open(hunt_id) as hunt:
        hunt.mark(label, verdict)
        return _standing(hunt)


def collect(hunt_id: str, stop: Stop, listener: Listener) -> bool:
    """Ask the bad environment about itself for the issue, and return whether that was still to do."""
    with Hunt.open(hunt_id) as hunt:
        if not reporting.needs_collecting(hunt):
            return False
        listener(Notice(window_notes.COLLECTING))
        reporting.collect(hunt, stop)
        return True


def details(hunt_id: str, label: str, purpose: Purpose | None = None) -> Details:
    with Hunt.open(hunt_id) as hunt:
        environments = hunt.history(label, purpose)
        log = _short_enough(run_log(environments))
        files = kept_files.listed(hunt, environments)
    if not environments:
        return Details(label, log)
    first_build, _ = environments[0]
    return Details(label, log, first_build.packages, tuple(files))


def save_files(hunt_id: str, candidate: str | None, folder: Path) -> int:
    with Hunt.open(hunt_id) as hunt:
        return kept_files.save(hunt, candidate, folder)


def issue(hunt_id: str, template: Path | None, *, shrunk: bool) -> Issue:
    with Hunt.open(hunt_id) as hunt:
        return reporting.write(hunt, template, shrunk=shrunk)


def save_bundle(hunt_id: str, folder: Path, text: str, *, shrunk: bool) -> None:
    with Hunt.open(hunt_id) as hunt:
        reporting.save_bundle(hunt, folder, text, shrunk=shrunk)


def plan_pin(hunt_id: str, path: Path) -> pinning.Pinning:
    with Hunt.open(hunt_id) as hunt:
        return pinning.plan(hunt, path)


def restart(hunt_id: str, remedy: Restart, stop: Stop, listener: Listener) -> str:
    """Create the hunt that a remedy asks for, with this one's options and credentials, and return its ID."""
    with Hunt.open(hunt_id) as earlier:
        request = restarting.for_new_hunt(remedy.apply(_with_credentials(earlier)))
    listener(Notice(window_notes.PREPARING_HUNT))
    request, listing = preparation.prepare(request, say=lambda text: listener(Notice(text)), stop=stop)
    stop.check()
    with Hunt.create(request, with_compared_ends(request, listing)) as hunt:
        return hunt.id


def _with_credentials(hunt: Hunt) -> Request:
    return credentials.reveal(hunt.id, hunt.log.request, pip_config.load())


def _standing(hunt: Hunt) -> Standing:
    view = hunt.view()
    assert view.result
    _load_charts(view)
    return Standing(
        view=view,
        result=view.result,
        is_finished=hunt.result is not None,
        rows=[side_by_side.rows(view.sides[0], bad) for bad in view.bad_sides] if view.sides else [],
        issue=reporting.write(hunt, plain=True),
        diffs=hunt.diffs(),
        files=kept_files.differences(hunt, view),
    )


def _short_enough(log: str) -> str:
    lines = log[-_LONGEST_SHOWN_LOG:].splitlines()
    return "\n".join(line[:_LONGEST_SHOWN_LINE] for line in lines)


def _load_charts(view: View) -> None:
    """Import matplotlib if it will be needed. That takes a second, which the window's thread cannot spare."""
    if view.metric or view.is_benchmark:
        import kernels_bench.exports  # noqa: F401
