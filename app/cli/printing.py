"""Results, as JSON or as text."""

import re
import sys
from collections.abc import Sequence
from datetime import datetime

import msgspec

from app.upkeep import Usage
from bisect_core import wording
from bisect_core.log import Run
from bisect_core.model import Build
from bisect_core.report import transcript
from bisect_core.result import Status
from bisect_core.view import View, outcome, run_log

_CONTROL = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
SHOWN_LINES = 15


def harmless(text: str) -> str:
    """A script's output must not drive the user's terminal."""
    return _CONTROL.sub("", text)


def note(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def as_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(harmless("  ".join(map(str.ljust, row, widths))).rstrip())


def result(view: View, as_data: bool, *, brief: bool = False) -> None:
    assert view.result
    if as_data:
        as_json(view.result)
        return
    if brief:
        print(harmless(view.result.message))
        return
    if sys.stdout.isatty():
        from app.cli.drawing import draw_result

        draw_result(view)
    else:
        _plain_result(view)
    if view.result.status in (Status.FOUND, Status.RANGE):
        print(f"\nFor an issue to paste: firstbad report {view.result.id}")


def _plain_result(view: View) -> None:
    assert view.result
    print(harmless(view.result.message) + "\n")
    table(
        [
            [
                probe.candidate,
                probe.verdict,
                f"{probe.failures} of {probe.runs} bad",
                f"Python {probe.python or '-'}",
                probe.reason or "",
            ]
            for cell in view.cells
            for probe in view.result.probes
            if probe.candidate == cell.label
        ]
    )
    for side in view.sides or ():
        print(f"\n--- {side.label}: {side.outcome}")
        print("\n".join(harmless(transcript(side)).splitlines()[-SHOWN_LINES:]))


def candidate(view: View, label: str, history: list[tuple[Build, list[Run]]], as_data: bool) -> None:
    verdict = next(cell.verdict for cell in view.cells if cell.label == label)
    if not as_data:
        print(f"{view.request.name} {label}: {verdict or 'no verdict'}\n")
        print(harmless(run_log(history, with_packages=True)))
        return
    environments = [
        {
            "python": build.python,
            "packages": {package.name: package.version for package in build.packages},
            "error": build.error,
            "install_log": build.log,
            "runs": [_run_data(run) for run in runs],
        }
        for build, runs in history
    ]
    as_json({"candidate": label, "verdict": verdict, "environments": environments})


def _run_data(run: Run) -> dict[str, object]:
    seen = run.load()
    fields = ("stage", "seconds", "exit_status", "signal", "timed_out", "stdout", "stderr")
    return {"outcome": outcome(run), "value": run.value, **{name: getattr(seen, name) for name in fields}}


def usage(use: Usage, as_data: bool) -> None:
    if as_data:
        environments = [
            {"title": entry.seal.title, "size": entry.size, "used": entry.used} for entry in use.environments
        ]
        as_json({"folder": use.folder, "size": use.size, "limit": use.limit, "environments": environments})
        return
    table(
        [
            [
                entry.seal.title,
                wording.size(entry.size),
                f"used {datetime.fromtimestamp(entry.used):%Y-%m-%d %H:%M}",
            ]
            for entry in use.environments
        ]
    )
    print(f"{wording.count(len(use.environments), 'environment')}, {use}, in {use.folder}")
