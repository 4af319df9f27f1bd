"""Results, as JSON or as text."""

import re
import shlex
import sys
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

import msgspec

from app.actions.doctor import Usage
from bisect_core.evidence.log import Run
from bisect_core.evidence.transcripts import transcript
from bisect_core.model.environments import Build
from bisect_core.model.request import Request
from bisect_core.model.result import Status
from bisect_core.telling import tables, wording
from bisect_core.viewing.view import View, outcome, run_log
from kernels_bench import SUITES

if TYPE_CHECKING:
    from bisect_core.report.issue import Issue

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
        as_json(view.result.as_benchmark() if view.request.target.versions else view.result)
        return
    if brief:
        print(harmless(view.result.message))
        return
    if view.request.target.versions:
        print(harmless(view.result.message) + "\n")
        table(tables.kernels(view.result.kernels) if view.result.kernels else [])
        for kernel in view.result.kernels:
            if slow := next((one for one in kernel.results if one.verdict == "slower"), None):
                ends = ["--good", kernel.results[0].candidate, "--bad", slow.candidate]
                print(
                    "\nTo find where: firstbad run", shlex.join(_kernel_hunt(view.request, kernel.key, ends))
                )
                break
        return
    if sys.stdout.isatty():
        from app.cli.drawing import draw_result

        draw_result(view)
    else:
        _plain_result(view)
    if commit := view.result.commit:
        print(harmless(f"\ncommit {commit.sha}\n{commit.subject}\n{commit.author}, {commit.date}"))
        print(
            harmless(
                "\n".join(filter(None, [commit.link, *(f"  {file}" for file in commit.files[:SHOWN_LINES])]))
            )
        )
        print(f"For its diff: firstbad show {view.result.id} --diff")
    if view.result.status in (Status.FOUND, Status.RANGE):
        print(f"\nFor an issue to paste: firstbad report {view.result.id}")


def _kernel_hunt(request: Request, key: str, ends: list[str]) -> list[str]:
    script = request.workload.script
    file = script and (
        script.path or next((str(path) for path in SUITES.values() if path.name == script.name), None)
    )
    source = (
        ["--package", request.target.package]
        if request.target.package
        else ["--repo", request.commits.repo or ""]
    )
    return [file or "FILE", *source, *ends, "--metric", "time", "--kernel", key]


def issue(made: "Issue", *, with_links: bool) -> None:
    """What is for the user goes to standard error, the warnings first."""
    for warning in made.warnings:
        note(warning)
    print(made.text, end="", flush=True)
    if made.removed:
        note(f"Removed, to be safe to publish: {wording.join(made.removed, len(made.removed))}.")
    if made.tracker:
        note(f"It belongs at {made.tracker}" + (f", in the form {made.form.file}" if made.form else ""))
    url, is_partial = made.new_issue_url(made.text)
    if with_links and url:
        note(f"Search for duplicates: {made.duplicates_url or made.tracker}")
        note(f"File it{', pasting what the link cannot carry' * is_partial}: {url}")


def _plain_result(view: View) -> None:
    assert view.result
    print(harmless(view.result.message) + "\n")
    order = {
        cell.label: place
        for place, cell in enumerate((*view.cells, *(view.branch.cells if view.branch else ())))
    }
    table(
        [
            [
                wording.short(probe.candidate),
                probe.verdict,
                f"{probe.failures} of {probe.runs} bad",
                f"Python {probe.python or '-'}",
                probe.reason or "",
            ]
            for probe in sorted(
                view.result.probes, key=lambda probe: order.get(wording.short(probe.candidate), len(order))
            )
        ]
    )
    for side in view.sides or ():
        print(f"\n--- {side.label}: {side.outcome}")
        print("\n".join(harmless(transcript(side.seen)).splitlines()[-SHOWN_LINES:]))


def candidate(view: View, label: str, history: list[tuple[Build, list[Run]]], as_data: bool) -> None:
    probes = view.result.probes if view.result else ()
    cell, tested = (
        view.cell(label),
        (probe.verdict for probe in probes if wording.short(probe.candidate) == label),
    )
    verdict = cell.verdict if cell else next(tested, None)
    if not as_data:
        print(f"{view.request.project} {label}: {verdict or 'no verdict'}\n")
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
    fields = (
        "stage",
        "seconds",
        "exit_status",
        "signal",
        "timed_out",
        "stdout",
        "stderr",
        "slot",
        "cards",
        "gpu_memory",
        "notes",
    )
    return {"outcome": outcome(run), "value": run.value, **{name: getattr(seen, name) for name in fields}}


def usage(use: Usage, as_data: bool) -> None:
    if as_data:
        environments = [
            {"title": entry.manifest.title, "size": entry.size, "used": entry.used}
            for entry in use.environments
        ]
        as_json({"folder": use.folder, "size": use.size, "limit": use.limit, "environments": environments})
        return
    table(
        [
            [
                entry.manifest.title,
                wording.size(entry.size),
                f"used {datetime.fromtimestamp(entry.used):%Y-%m-%d %H:%M}",
            ]
            for entry in use.environments
        ]
    )
    print(f"{wording.count(len(use.environments), 'environment')}, {use}, in {use.folder}")
