"""All that firstbad shows of a saved hunt, as plain data.

Run as a script with a hunt's ID, it prints that as JSON. Texts are lists of lines, for readable diffs.
"""

import io
import json
import signal
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from app.cli.main import run
from app.hunt.saved_hunts import Hunt

# These come from the installed firstbad or from matplotlib, and not from the hunt.
_NAMED_ONLY = ("harness.py", "chart.png", "chart.svg")


def printed(*arguments):
    """Run a command in this process, and return its standard output."""
    handled = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers = {number: signal.getsignal(number) for number in handled}
    try:
        with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()):
            run([str(argument) for argument in arguments])
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return stdout.getvalue()


def answer(hunt_id):
    return json.loads(printed("show", hunt_id, "--json"))


def outcome(hunt_id):
    rows = json.loads(printed("list", "--json"))
    return next(row["outcome"] for row in rows if row["id"] == hunt_id)


def terminal(hunt_id):
    return printed("show", hunt_id).splitlines()


def diff(hunt_id):
    return printed("show", hunt_id, "--diff").splitlines()


def view(hunt_id):
    """Describe the strips and the two sides, which the window draws."""
    with Hunt.open(hunt_id) as hunt:
        seen = hunt.view()
        return {
            "strip": _strip(seen.strip),
            "branch": seen.branch and _strip(seen.branch),
            "sides": [_side(side) for side in seen.sides or ()],
        }


def _strip(strip):
    return {"title": strip.title, "cells": [_cell(cell) for cell in strip.cells]}


def _cell(cell):
    return {
        "label": cell.label,
        "verdict": cell.verdict,
        "inferred": cell.inferred,
        "marked": cell.marked,
        "chance": round(cell.chance, 2),
        "failures": cell.tested and cell.tested.failures,
        "runs": cell.tested and cell.tested.runs,
        "values": list(cell.values),
    }


def _side(side):
    return {
        "label": side.label,
        "outcome": side.outcome,
        "alike": side.alike,
        "runs": side.runs,
        "stdout": side.seen.stdout,
        "stderr": side.seen.stderr,
    }


def logs(hunt_id):
    """Show every tested candidate, as text and as JSON."""
    result = answer(hunt_id)
    tested = [probe["candidate"] for probe in result.get("probes", ())]
    for kernel in result.get("kernels", ()):
        tested += [timing["candidate"] for timing in kernel["results"]]
    return {candidate: _log(hunt_id, candidate) for candidate in dict.fromkeys(tested)}


def _log(hunt_id, candidate):
    return {
        "text": printed("show", hunt_id, candidate).splitlines(),
        "json": json.loads(printed("show", hunt_id, candidate, "--json")),
    }


def report(hunt_id):
    """Write the issue and the bundle, and read them back."""
    bundle = {}
    with tempfile.TemporaryDirectory() as folder:
        issue = printed("report", hunt_id, "--plain", "--out", folder)
        for path in sorted(Path(folder).rglob("*")):
            name = path.relative_to(folder).as_posix()
            if name in _NAMED_ONLY:
                bundle[name] = None
            elif path.is_file():
                bundle[name] = path.read_text(encoding="utf-8").splitlines()
    return {"issue": issue.splitlines(), "bundle": bundle}


if __name__ == "__main__":
    # The report comes last, because it may add to the hunt.
    parts = (answer, outcome, terminal, diff, view, logs, report)
    print(json.dumps({part.__name__: part(sys.argv[1]) for part in parts}, indent=1, ensure_ascii=False))
