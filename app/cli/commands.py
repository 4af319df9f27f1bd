"""What each command does."""

import shlex
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from app.actions import amendments, doctor, shell
from app.cli import printing, requests
from app.cli.main import INTERRUPTED
from app.cli.progress import watching
from app.hunt import credentials, loop, saved_hunts
from app.hunt.saved_hunts import Hunt
from app.inputs import demo, preparation, scripts
from bisect_core.model.environments import Noun
from bisect_core.model.errors import MissingPython, Problem, Unavailable
from bisect_core.model.request import Followups, Request, Target, Workload, parse_variables
from bisect_core.model.result import Status
from bisect_core.model.runs import Verdict
from bisect_core.telling import tables, wording
from bisect_core.telling.problems import input_problems
from bisect_core.viewing.view import View, history
from envs.cache import environment_cache
from envs.indexes import pip_config
from envs.system.stopping import Stop

Show = Callable[[View, Namespace], int]


def run(options: Namespace) -> int:
    return _start(requests.for_run(options), options.files, options)


def bench(options: Namespace) -> int:
    return _start(requests.for_bench(options), options.files, options)


def run_demo(options: Namespace) -> int:
    script = scripts.load(demo.SCRIPT)
    printing.note(
        f"This script works with {demo.PACKAGE} {demo.GOOD}, and not with {demo.BAD}:\n\n{script.text}"
    )
    request = Request(
        target=Target(package=demo.PACKAGE, good=demo.GOOD, bad=demo.BAD),
        workload=Workload(folder=str(Path.cwd()), script=script),
        followups=Followups(quick=True),
        indexes=requests.indexes(options),
    )
    return _start(
        replace(request, setup=replace(request.setup, fetch_python=options.fetch_python)), [], options
    )


def resume(options: Namespace) -> int:
    with Hunt.open(options.id) as hunt:
        changes = {name: value for name, value in requests.given(options).items() if name != "args"}
        return _go_on(hunt, changes | ({"quick": False} if options.thorough else {}), options, _show_result)


def grid(options: Namespace) -> int:
    with Hunt.open(options.id) as hunt:
        return _go_on(hunt, {"grid": amendments.parse_grid(options.vary)}, options, _show_grid)


def shrink(options: Namespace) -> int:
    with Hunt.open(options.id) as hunt:
        if options.out:
            amendments.check_shrunk_path(hunt.log.request, options.out)
        return _go_on(hunt, {"shrink": True}, options, _show_shrunk)


def pin(options: Namespace) -> int:
    from app.actions import pinning

    with Hunt.open(options.id) as hunt:
        plan = pinning.plan(hunt, options.file)
    if options.write:
        plan.apply()
    print(printing.harmless(plan.diff), end="")
    for line in plan.warnings or [f"{options.file} avoids the bad releases already."] * (not plan.diff):
        printing.note(line)
    return 0


def rerun(options: Namespace) -> int:
    with Hunt.open(options.id) as hunt:
        with watching(echo=True) as listener:
            view = loop.rerun(hunt, options.candidate, _revealed(hunt, options), Stop(), listener)
        printing.result(view, options.json, brief=True)
    return 0


def list_hunts(options: Namespace) -> int:
    saved = saved_hunts.summaries()
    rows = [
        {
            "id": summary.id,
            "started": datetime.fromtimestamp(summary.started).astimezone().isoformat(timespec="seconds"),
            "package": summary.request.project,
            "script": summary.request.subject,
            "status": summary.status,
            "outcome": summary.outcome,
        }
        for summary in saved
        if summary.request
    ]
    if options.json:
        printing.as_json(rows)
    elif rows:
        printing.table(
            [
                [
                    row["id"],
                    row["started"][:16].replace("T", " "),
                    row["package"],
                    wording.shorten(row["script"], 40),
                    row["outcome"],
                ]
                for row in rows
            ]
        )
    elif not saved:
        print("No hunts yet. Try `firstbad demo`.")
    for summary in saved:
        if summary.damage:
            raise Problem(summary.damage)
    return 0


def show(options: Namespace) -> int:
    with Hunt.open(options.id) as hunt:
        view = hunt.view()
        if options.candidate:
            label = hunt.label(options.candidate)
            printing.candidate(view, label, history(hunt.planner.inquiry, label), options.json)
            return 0
        if options.diff:
            print(printing.harmless(hunt.diff() or ""), end="\n" if hunt.diff() else "")
            return 0 if hunt.diff() else 1
        return _show_result(view, options)


def report(options: Namespace) -> int:
    from app.actions import reporting

    with Hunt.open(options.id) as hunt:
        reporting.collect(hunt, Stop())
        issue = reporting.write(hunt, options.template, plain=options.plain, shrunk=not options.original)
        if options.out:
            reporting.save_bundle(hunt, options.out, issue.text, shrunk=not options.original)
    printing.issue(issue, with_links=options.links)
    return 0


def mark(options: Namespace) -> int:
    with Hunt.open(options.id) as hunt:
        view = hunt.mark(options.candidate, None if options.verdict == "undo" else Verdict(options.verdict))
        printing.result(view, options.json, brief=True)
    return 0


def open_shell(options: Namespace) -> int:
    with Hunt.open(options.id) as hunt:
        return shell.enter(hunt, options.candidate, _revealed(hunt, options), printing.note)


def manage_cache(options: Namespace) -> int:
    if options.limit:
        environment_cache.set_size_limit(environment_cache.parse_size(options.limit))
    if options.limit or options.prune or options.clear:
        evicted = doctor.prune(0 if options.clear else environment_cache.size_limit())
        printing.note(f"Removed {wording.count(len(evicted), 'environment')}.")
    printing.usage(doctor.usage(), options.json)
    return 0


def run_doctor(options: Namespace) -> int:
    checks = doctor.checks(requests.indexes(options)) + doctor.machines(options.ssh or (), options.cluster)
    if options.json:
        printing.as_json(checks)
    else:
        printing.table([["ok" if check.ok else "PROBLEM", check.topic, check.detail] for check in checks])
    return 0


def _start(request: Request, requirement_files: list[Path], options: Namespace) -> int:
    request, listing = preparation.prepare(request, requirement_files, _offer_python, printing.note)
    with Hunt.create(request, listing) as hunt:
        printing.note(
            f"Hunt {hunt.id}: {wording.count(len(listing.candidates), listing.noun)}"
            + f" of {request.project}" * (listing.noun is not Noun.ENVIRONMENT)
            + "."
        )
        return _drive(hunt, request, options, _show_result)


def _go_on(hunt: Hunt, changes: dict[str, Any], options: Namespace, show: Show) -> int:
    amendments.amend(hunt, changes, printing.note, Stop())
    return _drive(hunt, hunt.log.request if hunt.log.result else _revealed(hunt, options), options, show)


def _drive(hunt: Hunt, request: Request, options: Namespace, show: Show) -> int:
    try:
        while True:
            with watching(echo=request.criteria.by_hand) as listener:
                view = loop.drive(hunt, request, Stop(), listener)
            if not (view.question and _is_interactive()):
                break
            answer = _ask(
                f"Is {request.project} {view.question} [g]ood, [b]ad, to [s]kip, or to [r]un again? "
            )
            if verdict := {verdict[0]: verdict for verdict in Verdict}.get(answer):
                hunt.mark(view.question, verdict)
            elif answer == "r":
                with watching(echo=True) as listener:
                    loop.rerun(hunt, view.question, request, Stop(), listener)
    except (KeyboardInterrupt, EOFError):
        if options.json:
            with Hunt.open(hunt.id) as saved:
                printing.result(saved.view(), as_data=True)
        printing.note(f"Interrupted. Nothing is lost; go on with: firstbad resume {hunt.id}")
        return INTERRUPTED
    except Unavailable as problem:
        raise Problem(f"{problem}. Then go on with: firstbad resume {hunt.id}") from None
    return show(view, options)


def _show_result(view: View, options: Namespace) -> int:
    printing.result(view, options.json)
    for path in getattr(options, "chart", ()):
        from kernels_bench import exports

        exports.save(view, path, options.chart_kind)
    return 0 if view.result and view.result.status in (Status.FOUND, Status.MEASURED) else 1


def _show_grid(view: View, options: Namespace) -> int:
    assert view.result
    grid = view.result.grid
    if grid is None or not grid.summary:
        raise Problem(view.result.message)
    if options.json:
        printing.as_json({"id": view.result.id, "message": grid.summary, **asdict(grid)})
    else:
        printing.table(tables.grid(grid))
        print(
            printing.harmless(
                f"\n{grid.summary} For the logs: firstbad show {view.result.id} {shlex.quote(grid.bad)}"
            )
        )
    return 0


def _show_shrunk(view: View, options: Namespace) -> int:
    assert view.result
    assert view.request.workload.script
    shrunk = view.result.shrunk_script
    if shrunk is None:
        printing.note(view.result.message)
        return 1
    if options.out:
        amendments.save_shrunk(view.request, shrunk, options.out)
    before, after = (len(text.splitlines()) for text in (view.request.workload.script.text, shrunk))
    printing.note(f"From {wording.count(before, 'line')} to {after}. The report now shows the short script.")
    if options.json:
        printing.as_json({"id": view.result.id, "script": shrunk, "lines": after, "original_lines": before})
    elif not options.out:
        print(shrunk, end="")
    return 0


def _revealed(hunt: Hunt, options: Namespace) -> Request:
    texts = [*options.texts, *options.args]
    return credentials.reveal(
        hunt.id, hunt.log.request, pip_config.load(), texts, parse_variables(options.env)
    )


def _is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _ask(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    return input().strip().lower()[:1]


def _offer_python(missing: MissingPython) -> bool:
    question = f"{input_problems.download_question(missing)} [Y/n] "
    return _is_interactive() and _ask(question) in ("", "y")


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "run": run,
    "bench": bench,
    "grid": grid,
    "shrink": shrink,
    "pin": pin,
    "demo": run_demo,
    "resume": resume,
    "rerun": rerun,
    "list": list_hunts,
    "show": show,
    "report": report,
    "mark": mark,
    "shell": open_shell,
    "cache": manage_cache,
    "doctor": run_doctor,
}
