"""The issue to paste, as Markdown."""

import re
import shlex
from collections.abc import Mapping

from bisect_core import wording
from bisect_core.model import Observation
from bisect_core.request import Request
from bisect_core.result import Result, Status
from bisect_core.secrets import redact
from bisect_core.view import Side

_KEPT_CHARACTERS = 6000  # of each stream: an issue holds 65,536 in all
_FOLDER_NAMES = ("<env>", "<python>/lib/python3", "<tmp>")


def issue(
    request: Request, result: Result, sides: tuple[Side, Side] | None, private: Mapping[str, str]
) -> str:
    """`private` maps what must not be published, such as the home folder, to what stands in for it."""

    def public(text: str) -> str:
        for secret, stand_in in private.items():
            text = re.sub(re.escape(secret) + r"(?![\w-])", stand_in, text)
        return redact(text)

    parts = [f"# {_inert(public(title(request, result)))}", _inert(public(result.message))]
    found = [
        ("Last good", result.last_good),
        ("First bad", result.first_bad),
        ("Last bad", result.last_bad),
        ("First fixed", result.first_fixed),
        ("Suspects", result.status is not Status.FOUND and wording.join(result.suspects, most=20)),
    ]
    parts.append("\n".join(f"- **{name}:** {request.name} {value}" for name, value in found if value))

    parts.append("## To reproduce")
    if request.script:
        parts.append(_fenced(public(request.script.text), "python"))
    command = request.command or shlex.join(["python", _script_name(request), *request.args])
    settings = "".join(f"{name}={shlex.quote(value)} " for name, value in request.variables.items())
    parts.append(_fenced(public(settings + command), "sh"))

    if sides:
        has_step = result.status in (Status.FOUND, Status.RANGE)
        for side, heading in zip(sides, ("Expected", "Actual") if has_step else ("Output",) * 2, strict=True):
            parts.append(f"## {heading}: {request.name} {side.label}")
            parts.append(f"{_inert(side.outcome)}, in {side.alike} of {wording.count(side.runs, 'run')}")
            parts.append(_fenced(public(_output(side)), "text"))
        parts += ["## Environment", _environment(*sides)]
    tested = ", ".join(f"{probe.candidate} {probe.verdict}" for probe in result.probes)
    confidence = f" Confidence: {wording.percent(result.confidence)}." if result.confidence else ""
    parts.append(f"Tested with firstbad: {tested or 'nothing yet'}.{confidence}")
    return "\n\n".join(filter(None, parts)) + "\n"


def title(request: Request, result: Result) -> str:
    what = f": {wording.shorten(result.symptom.summary, 90)}" if result.symptom else ""
    if result.first_bad:
        return f"Regression in {request.name} {result.first_bad}{what}"
    return result.headline.removesuffix(".") + what


def transcript(side: Side) -> str:
    """Both streams of a run."""
    text = "\n".join(stream.rstrip("\n") for stream in (side.seen.stdout, side.seen.stderr) if stream)
    return shortened(text, side.seen)


def shortened(text: str, seen: Observation) -> str:
    """Without colour codes, and with short names for the folders that are ours."""
    for folder, name in zip(seen.folders, _FOLDER_NAMES, strict=False):
        text = text.replace(folder, name)
    text = re.sub(r"<env>[/\\]venv\S*?site-packages", "<site-packages>", text)
    return re.sub(r"\x1b\[[\d;]*[A-Za-z]|\0", "", text)


def _output(side: Side) -> str:
    text = transcript(side) or "(no output)"
    if len(text) <= 2 * _KEPT_CHARACTERS:
        return text
    return f"{text[:_KEPT_CHARACTERS]}\n[… cut …]\n{text[-_KEPT_CHARACTERS:]}"


def _script_name(request: Request) -> str:
    return re.sub(r"\.ipynb$", ".py", request.subject)


def _environment(good: Side, bad: Side) -> str:
    def facts(side: Side) -> dict[str, str]:
        cutoff = side.build.recipe.cutoff
        return {
            "Platform": side.build.platform,
            "Python": side.build.python or "",
            "Dependencies as of": f"{cutoff:%Y-%m-%d}" if cutoff else "the day of the run",
            **{package.name: package.version for package in side.build.packages},
        }

    left, right = facts(good), facts(bad)
    rows = [
        ["", good.label, bad.label],
        *([name, left.get(name, "–"), right.get(name, "–")] for name in left | right),
    ]
    lines = ["| " + " | ".join(map(_inert, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|---|---|---|", *lines[1:]])


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _inert(text: str) -> str:
    """A script's words must not turn into markup, or into a mention or a reference that notifies someone."""
    escaped = re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return re.sub(r"[@#](?=\w)", "\\g<0>\u2060", escaped)
