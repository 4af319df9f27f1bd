"""A project's issue form or Markdown template, and what each of its fields asks for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

# The first that matches a field's label wins. Nothing matches what only the user can answer.
_MEANINGS = {
    "": r"urgen|triage|priorit|severit|contact|willing|checklist|search|already"
    r"|model file|workaround|suggest|solution|\bfix|context for",
    "expected": r"expect|should (have )?happen",
    "script": r"reproduc|repro\b|example|minimal|minified|steps|code|snippet|\bmre\b",
    "actual": r"actual|error|\blogs?\b|traceback|stack ?trace|output|current behavio|observed",
    "environment": r"environment|versions|runtime env|system info|configuration|setup",
    "provider version": r"(provider|library|cuda|driver) version",
    "platform": r"\bos\b|operating system|platform|architecture",
    "python": r"python version|\bapi\b|language",
    "install": r"install",
    "version": r"version|release",
    "verdict": r"descri|\bbug\b|issue|summary|happen|problem|regression",
    "evidence": r"additional|context|else|other|notes",
}
_UNFIT = re.compile(
    r"(?i)feature|request|doc|build|install|question|config|release|task|typing|security|\bci\b|rfc|test"
)


@dataclass(frozen=True)
class Field:
    label: str
    kind: str = "textarea"  # or input, dropdown, checkboxes
    id: str | None = None
    render: str | None = None  # the language, for one that is shown as code
    options: tuple[str, ...] = ()
    required: bool = False
    hint: str = ""

    @property
    def meaning(self) -> str:
        for text in (self.label, (self.id or "").replace("-", " ")):
            for meaning, pattern in _MEANINGS.items():
                if re.search(pattern, text, re.IGNORECASE):
                    return "environment" if meaning == "version" and self.kind == "textarea" else meaning
        return ""


@dataclass(frozen=True)
class Form:
    file: str
    prefix: str
    fields: tuple[Field, ...]
    is_markdown: bool = False


def from_yaml(file: str, data: Mapping[str, Any]) -> Form:
    fields = []
    for item in data["body"]:
        if item["type"] != "markdown":
            given = item.get("attributes") or {}
            options = tuple(
                str(one["label"] if isinstance(one, dict) else one) for one in given.get("options") or ()
            )
            required = bool((item.get("validations") or {}).get("required"))
            fields.append(
                Field(
                    str(given.get("label", "")),
                    item["type"],
                    item.get("id"),
                    given.get("render"),
                    options,
                    required,
                )
            )
    return Form(file, _prefix(data), tuple(fields))


def from_markdown(file: str, front_matter: Mapping[str, Any], text: str) -> Form:
    text = re.sub(r"(?s)<!--.*?-->", "", text)
    _, *pieces = re.split(r"(?m)^(?:#{1,6} +(.+?)|\*\*(.+?)\*\*:?) *$", re.sub(r"(?s)```.*?```", "", text))
    fields = []
    for heading, bold, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        boxes = tuple(re.findall(r"(?m)^\s*[-*] \[[ xX]\] +(.*)", body))
        listed = "\n".join(re.findall(r"(?m)^[-*] +[\w:-]+ *$", body))  # such as the labels for a triage
        fields.append(
            Field(heading or bold, "checkboxes" if boxes else "textarea", options=boxes, hint=listed)
        )
    return Form(file, _prefix(front_matter), tuple(fields), is_markdown=True)


def best(names: Sequence[str], *, is_slowdown: bool) -> str | None:
    """Of the files in a project's folder of templates."""
    usable = [name for name in names if re.search(r"\.(ya?ml|md)$", name) and not _UNFIT.search(name)]
    for pattern in (*["perf"] * is_slowdown, "regression(?!.*perf)", "bug", "general|other|issue"):
        if fitting := [
            name
            for name in usable
            if re.search(pattern, name, re.I) and (is_slowdown or "perf" not in name.lower())
        ]:
            return min(fitting, key=len)
    return None


def _prefix(data: Mapping[str, Any]) -> str:
    title = re.sub(r"<.*>|\.\.\.|…", "", str(data.get("title") or "")).strip()
    return title + " " if title else ""
