"""What each command does."""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from app import credentials, demo, hunts, loop, preparation, scripts, shell, upkeep
from app.cli import printing
from app.cli.main import INTERRUPTED
from app.cli.progress import watching
from app.hunts import Hunt
from bisect_core import wording
from bisect_core.errors import MissingPython, Problem, Unavailable
from bisect_core.model import Verdict
from bisect_core.request import Indexes, Request, parse_variables
from bisect_core.result import Status
from bisect_core.view import View, history
from envs import cache, pip_config
from envs.stopping import Stop


def run(options: Namespace) -> int:
    if options.command is not None and options.args:
        raise Problem("with --command, the arguments go inside the command")
    script = scripts.load(options.script) if options.script else None
    if script is None and options.command is None:
        raise Problem("give a script or --command (see `firstbad run --help`)")
    imported = scripts.imported_packages(script) if script and not options.package else []
    if not options.package and len(imported) != 1:
        choice = f": the script imports {wording.join(imported)}" if imported else ""
        raise (script and scripts.syntax_error(script)) or Problem(f"name the package with --package{choice}")
    request = Request(
        options.package or imported[0],
        str(Path.cwd()),
        script,
        tuple(options.args),
        options.command,
        requirements=tuple(options.requirements),
        dated=options.deps == "dated",
        variables=parse_variables(options.env),
        indexes=_indexes(options),
        **_given(
            options, "good", "bad", "pre", "python", "fetch_python", "timeout", "confidence", "max_runs"
        ),
        **_given(options, "bad_if", "good_if", "metric", "symptom", "by_hand"),
    )
    return _start(request, options.files, options)


def run_demo(options: Namespace) -> int:
    script = scripts.load(demo.SCRIPT)
    printing.note(
        f"This script works with {demo.PACKAGE} {demo.GOOD}, and not with {demo.BAD}:\n\n{script.text}"
    )
    request = Request(
        demo.PACKAGE, str(Path.cwd()), script, good=demo.GOOD, bad=demo.BAD, indexes=_indexes(options)
    )
    return _start(replace(request, fetch_python=options.fetch_python), [], options)


def resume(options: Namespace) -> int:
    with Hunt.open(options.id) as hunt:
        hunt.amend(replace(hunt.log.request, **_given(options, "max_runs", "confidence", "symptom")))
        return _drive(hunt, hunt.log.request if hunt.log.result else _revealed(hunt, options), options)


def rerun(options: Namespace) -> int:
    with Hunt.open(options.id) as hunt:
        with watching(echo=True) as listener:
            view = loop.rerun(hunt, options.candidate, _revealed(hunt, options), Stop(), listener)
        printing.result(view, options.json, brief=True)
    return 0


def list_hunts(options: Namespace) -> int:
    saved = hunts.summaries()
    rows = [
        {
            "id": summary.id,
            "started": datetime.fromtimestamp(summary.started).astimezone().isoformat(timespec="seconds"),
            "package": summary.request.name,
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
            printing.candidate(view, label, history(hunt.log, label), options.json)
            return 0
        printing.result(view, options.json)
        return _exit_status(view)


def report(options: Namespace) -> int:
    with Hunt.open(options.id) as hunt:
        issue = hunts.issue_of(hunt.view())
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
        (options.out / "issue.md").write_text(issue, encoding="utf-8")
    print(issue, end="")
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
        cache.set_size_limit(cache.parse_size(options.limit))
    if options.limit or options.prune or options.clear:
        evicted = upkeep.prune(0 if options.clear else cache.size_limit())
        printing.note(f"Removed {wording.count(len(evicted), 'environment')}.")
    printing.usage(upkeep.usage(), options.json)
    return 0


def doctor(options: Namespace) -> int:
    checks = upkeep.checks(_indexes(options))
    if options.json:
        printing.as_json(checks)
    else:
        printing.table([["ok" if check.ok else "PROBLEM", check.topic, check.detail] for check in checks])
    return 0


def _start(request: Request, requirement_files: list[Path], options: Namespace) -> int:
    request, listing = preparation.prepare(request, requirement_files, _offer_python, printing.note)
    with Hunt.create(request, listing) as hunt:
        printing.note(
            f"Hunt {hunt.id}: {wording.count(len(listing.candidates), 'release')} of {request.name}."
        )
        return _drive(hunt, request, options)


def _drive(hunt: Hunt, request: Request, options: Namespace) -> int:
    try:
        while True:
            with watching(echo=request.by_hand) as listener:
                view = loop.drive(hunt, request, Stop(), listener)
            if not (view.question and _is_interactive()):
                break
            answer = _ask(f"Is {request.name} {view.question} [g]ood, [b]ad, to [s]kip, or to [r]un again? ")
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
    printing.result(view, options.json)
    return _exit_status(view)


def _exit_status(view: View) -> int:
    return 0 if view.result and view.result.status is Status.FOUND else 1


def _given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def _indexes(options: Namespace) -> Indexes:
    return Indexes(
        options.index_url, tuple(options.extra_index_url), tuple(options.find_links), options.no_index
    )


def _revealed(hunt: Hunt, options: Namespace) -> Request:
    texts = [*options.texts, *options.args]
    return credentials.reveal(hunt.log.request, pip_config.load(), texts, parse_variables(options.env))


def _is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _ask(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    return input().strip().lower()[:1]


def _offer_python(missing: MissingPython) -> bool:
    question = f"{wording.capital(missing.reason)}. Download Python {missing.version}? [Y/n] "
    return _is_interactive() and _ask(question) in ("", "y")


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "run": run,
    "demo": run_demo,
    "resume": resume,
    "rerun": rerun,
    "list": list_hunts,
    "show": show,
    "report": report,
    "mark": mark,
    "shell": open_shell,
    "cache": manage_cache,
    "doctor": doctor,
}
