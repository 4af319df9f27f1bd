"""The parts of an issue, by what they say. A layout or a project's form puts them in order."""

import shlex
from statistics import median
from typing import NamedTuple

from bisect_core.evidence.transcripts import transcript
from bisect_core.model.result import Status
from bisect_core.model.runs import Verdict
from bisect_core.report.case import SCRIPT, Case
from bisect_core.report.markdown import cut, fenced, folded, inert, table
from bisect_core.telling import amounts, tables, wording
from bisect_core.viewing.view import Side

_MOST_PINS = 20  # in a command that should fit a line


class Part(NamedTuple):
    heading: str
    markdown: str
    code: str = ""  # for a field that its form shows as code


def title(case: Case) -> str:
    result, blame = case.result, case.result.blame
    what = f": {wording.shorten(result.symptom.summary, 90)}" if result.symptom else ""
    first_bad = blame.first_bad if blame else result.first_bad
    text = result.headline.removesuffix(".") + what
    if first_bad and result.status is Status.FOUND:
        text = f"Regression in {case.culprit} {wording.short(first_bad)}{what}"
    return case.scrub(text)


def parts(case: Case, room: int) -> dict[str, Part]:
    """`room` is the most characters of any one script, log or table."""
    found = {
        "verdict": Part("", _verdict(case)),
        "script": _script(case, room),
        "numbers": _numbers(case, room),
    }
    if sides := case.sides:
        headings = ("Expected", "Actual") if case.has_step else ("Output", "Output")
        if not case.result.kernels:
            found["expected"], found["actual"] = (
                _output(case, side, heading, room) for side, heading in zip(sides, headings, strict=True)
            )
        found["commands"] = Part(
            "Both sides, in one line each", fenced(case.scrub(cut(_commands(case), room)), "sh")
        )
    found |= {
        "conditions": _conditions(case),
        "evidence": _evidence(case, room),
        "environment": _environment(case, room),
    }
    return {name: part for name, part in found.items() if part.markdown}


def _verdict(case: Case) -> str:
    result, name, commit = case.result, case.request.name, case.result.commit

    def release(version: str | None) -> str | None:
        return version and f"{name or (result.blame.package if result.blame else '')} {version}".strip()

    blame = result.blame if result.blame and name and result.blame.package != name else None
    newest = (
        result.newest
        and f"{result.newest[0]} "
        + {Verdict.GOOD: "is good", Verdict.BAD: "still has it", Verdict.SKIP: "could not be judged"}[
            result.newest[1]
        ]
    )
    facts = {
        "Result": result.status not in (Status.FOUND, Status.MEASURED)
        and f"{result.status}: no one culprit is named",
        "Last good": release(result.last_good),
        "First bad": release(result.first_bad),
        "Suspects": result.status is not Status.FOUND and wording.join(result.suspects, most=20),
        "Cause": blame
        and f"{blame.package} {blame.last_good or '(absent)'} → {blame.first_bad or '(not known)'}",
        "Commit": commit
        and f"{commit.link or commit.sha} {commit.subject} ({commit.author}, {commit.date[:10]})",
        "Commits": not commit
        and result.commit_range
        and (result.compare_link or "..".join(result.commit_range)),
        "Last bad": release(result.last_bad),
        "First fixed": release(result.first_fixed),
        "Newest release": newest or (result.first_bad and name and "not tried"),
        "Announced": result.deprecation
        and f"{result.deprecation.category}: {wording.shorten(result.deprecation.message, 400)}",
    }
    lines = [f"- **{label}:** {inert(case.scrub(str(value)))}" for label, value in facts.items() if value]
    if commit and commit.pull_request:
        lines.insert(
            len(lines) - bool(facts["Newest release"]), f"- **Pull request:** #{commit.pull_request}"
        )
    lines += [f"- **What to do:** {inert(case.scrub(result.advice))}"] if result.advice else []
    story = wording.without_tips(result.message).removesuffix(result.advice or "").strip()
    return "\n\n".join(filter(None, [inert(case.scrub(story)), "\n".join(lines)]))


def _script(case: Case, room: int) -> Part:
    said = [f"It needs {wording.join(case.needed_files)} beside it."] if case.needed_files else []
    if case.script is None:
        command = case.scrub(case.command)
        return Part(
            "To reproduce", "\n\n".join([fenced(command, "sh"), *map(inert, map(case.scrub, said))]), command
        )
    code = cut(case.scrub(case.script), 2 * room)
    if case.request.workload.kernel is not None:
        said.append("harness.py, which times its bench_* functions, is in the bundle.")
    intro = f"Save this as `{SCRIPT}`" + (" (it was shrunk from a longer script):" if case.is_shrunk else ":")
    return Part(
        "To reproduce",
        "\n\n".join([intro, folded(SCRIPT, fenced(code, "python"), 80), *map(inert, map(case.scrub, said))]),
        code,
    )


def _commands(case: Case) -> str:
    lines = []
    for side in case.sides:
        pins, cutoff = case.requirements(side.build), side.build.recipe.cutoff
        options = ["--no-project", "--python", side.build.python_series, *case.index_options]
        if len(pins) > _MOST_PINS and cutoff and side.build.subject:
            own = [
                pin
                for pin, package in zip(pins, side.build.packages, strict=True)
                if package.name == side.build.subject
            ]
            pins = [*own, *case.request.setup.requirements]
            options += ["--exclude-newer", f"{cutoff:%Y-%m-%d}"]
        options += [word for pin in pins for word in ("--with", pin)]
        run = (
            f"sh -c {shlex.quote(case.command)}"
            if case.request.workload.command or case.request.workload.variables
            else case.command
        )
        lines.append(f"# {case.title_of(side)}\nuv run {shlex.join(options)} {run}")
    return "\n".join(lines)


def _output(case: Case, side: Side, heading: str, room: int) -> Part:
    text = cut(case.scrub(transcript(side.seen)) or "(no output)", room)
    where = f", on {side.seen.slot}" * bool(side.seen.slot)
    caption = inert(
        case.scrub(f"{side.outcome}, in {side.alike} of {wording.count(side.runs, 'run')}{where}")
    )
    return Part(
        f"{heading}: {inert(case.scrub(case.title_of(side)))}",
        f"{caption}\n\n{folded('Output', fenced(text))}",
        text,
    )


def _numbers(case: Case, room: int) -> Part:
    name, rows = case.request.criteria.metric or "", list[list[str]]()
    if case.result.kernels:
        rows = tables.kernels(case.result.kernels)
    elif measured := [cell for cell in case.view.cells if cell.values]:
        rows = [["", f"median {name}", "runs"]]
        rows += [
            [cell.label, amounts.show(name, median(cell.values)), str(len(cell.values))] for cell in measured
        ]
    return Part("Measurements", _table(case, rows, room) if rows else "")


def _conditions(case: Case) -> Part:
    request, grid = case.request, case.result.grid
    said = [f"{name}={value}" for name, value in request.workload.variables.items()]
    said += dict.fromkeys(gpu for side in case.sides for gpu in side.seen.gpus)
    lines = "\n".join(f"- {inert(case.scrub(one))}" for one in said)
    return Part(
        "Conditions",
        "\n\n".join(filter(None, [lines, _table(case, tables.grid(grid), 20_000) if grid else ""])),
    )


def _evidence(case: Case, room: int) -> Part:
    result = case.result
    if result.kernels:
        return Part(
            "Evidence", "Versions ran in turns, each time in a fresh process. Intervals hold 99% or more."
        )
    rows = [["Tested", "Verdict", "Bad runs", "Python", ""]]
    for probe in result.probes:
        note = ", ".join(filter(None, [probe.reason, "by hand" * probe.marked, *probe.machines]))
        rows.append(
            [
                wording.short(probe.candidate),
                probe.verdict,
                f"{probe.failures} of {probe.runs}",
                probe.python or "",
                wording.shorten(note),
            ]
        )
    runs = wording.count(sum(probe.runs for probe in result.probes), "run")
    confidence = f" Confidence: {wording.percent(result.confidence)}." if result.confidence else ""
    environments = wording.count(len(result.probes), "isolated environment")
    summary = f"Tested with firstbad, by {runs} in {environments}.{confidence}"
    return Part("Evidence", f"{summary}\n\n{folded('What was tested', _table(case, rows, room), 8)}")


def _environment(case: Case, room: int) -> Part:
    def facts(side: Side) -> dict[str, str]:
        cutoff = side.build.recipe.cutoff
        return {
            "Platform": side.build.platform,
            "Python": side.build.python or "",
            "Dependencies as of": f"{cutoff:%Y-%m-%d}" if cutoff else "–",
            **{package.name: package.version for package in side.build.packages},
        }

    if not case.sides:
        return Part("Environment", "")
    left, right = map(facts, case.sides)
    rows = [
        ["", *(side.label for side in case.sides)],
        *([name, left.get(name, "–"), right.get(name, "–")] for name in left | right),
    ]
    collected = cut(case.scrub(case.collected), room)
    listed = case.scrub("\n".join(f"{name}: {value}" for name, value in right.items()))
    blocks = [
        folded("Both environments", _table(case, rows, room)),
        collected and folded("Collected on the bad side", fenced(collected)),
    ]
    return Part(
        "Environment", "\n\n".join(filter(None, blocks)), cut(f"{listed}\n\n{collected}".strip(), room)
    )


def _table(case: Case, rows: list[list[str]], room: int) -> str:
    text = table([[case.scrub(cell) for cell in row] for row in rows])
    return text if len(text) <= room else text[:room].rpartition("\n")[0] + "\n\nThe other rows are cut."
