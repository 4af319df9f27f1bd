"""A project's issue form or Markdown template, and what each of its fields asks for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any

# What a YAML file holds is up to whoever wrote it.
Yaml = Mapping[str, Any]


class Topic(Enum):
    """What a field of a form asks for, or what a part of an issue tells."""

    VERDICT = auto()
    SCRIPT = auto()
    NUMBERS = auto()
    EXPECTED = auto()
    ACTUAL = auto()
    FILE = auto()
    WHY = auto()
    COMMANDS = auto()
    CONDITIONS = auto()
    EVIDENCE = auto()
    ENVIRONMENT = auto()
    VERSION = auto()
    DRIVER_VERSION = auto()
    PYTHON = auto()
    PLATFORM = auto()
    INSTALL = auto()
    # Only the user can answer it.
    PERSONAL = auto()


class FieldKind(StrEnum):
    """The `type` of an element in a GitHub issue form."""

    TEXTAREA = "textarea"
    INPUT = "input"
    DROPDOWN = "dropdown"
    CHECKBOXES = "checkboxes"
    OTHER = "other"

    @classmethod
    def _missing_(cls, value: object) -> "FieldKind":
        return cls.OTHER


# The first pattern that matches a field's label wins.
_TOPIC_PATTERNS = {
    Topic.PERSONAL: r"urgen|triage|priorit|severit|contact|willing|checklist|search|already"
    r"|model file|workaround|suggest|solution|\bfix|context for",
    Topic.EXPECTED: r"expect|should (have )?happen",
    Topic.SCRIPT: r"reproduc|repro\b|example|minimal|minified|steps|code|snippet|\bmre\b",
    Topic.ACTUAL: r"actual|error|\blogs?\b|traceback|stack ?trace|output|current behavio|observed",
    Topic.ENVIRONMENT: r"environment|versions|runtime env|system info|configuration|setup",
    Topic.DRIVER_VERSION: r"(provider|library|cuda|driver) version",
    Topic.PLATFORM: r"\bos\b|operating system|platform|architecture",
    Topic.PYTHON: r"python version|\bapi\b|language",
    Topic.INSTALL: r"install",
    Topic.VERSION: r"version|release",
    Topic.VERDICT: r"descri|\bbug\b|issue|summary|happen|problem|regression",
    Topic.EVIDENCE: r"additional|context|else|other|notes",
}
_TEMPLATE_FILE = re.compile(r"\.(ya?ml|md)$")
_NOT_FOR_BUGS = re.compile(
    r"(?i)feature|request|doc|build|install|question|config|release|task|typing|security|\bci\b|rfc|test"
)
_PREFERRED_NAMES = ("perf", "regression(?!.*perf)", "bug", "general|other|issue")

_HTML_COMMENT = re.compile(r"(?s)<!--.*?-->")
_CODE_BLOCK = re.compile(r"(?s)```.*?```")
_HEADING_OR_BOLD_LINE = re.compile(r"(?m)^(?:#{1,6} +(.+?)|\*\*(.+?)\*\*:?) *$")
_CHECKBOX = re.compile(r"(?m)^\s*[-*] \[[ xX]\] +(.*)")
_ONE_WORD_ITEM = re.compile(r"(?m)^[-*] +[\w:-]+ *$")
_TITLE_PLACEHOLDER = re.compile(r"<.*>|\.\.\.|…")


@dataclass(frozen=True)
class Field:
    label: str
    kind: FieldKind = FieldKind.TEXTAREA
    id: str | None = None
    # The language of a field that is shown as code.
    render: str | None = None
    options: tuple[str, ...] = ()
    hint: str = ""

    @property
    def topic(self) -> Topic:
        """What the field asks for, as far as its label or else its ID tells."""
        id_as_words = (self.id or "").replace("-", " ")
        topic = _topic_of(self.label) or _topic_of(id_as_words) or Topic.PERSONAL
        # A box of many lines for "Version" expects the whole environment.
        if topic is Topic.VERSION and self.kind is FieldKind.TEXTAREA:
            return Topic.ENVIRONMENT
        return topic


@dataclass(frozen=True)
class Form:
    file: str
    # What the project wants each title to begin with, such as "BUG: ".
    prefix: str
    fields: tuple[Field, ...]
    is_markdown: bool = False


def from_yaml(file: str, data: Yaml) -> Form:
    """Read a GitHub issue form. Its `markdown` elements ask nothing, and are left out."""
    fields = [_yaml_field(element) for element in data["body"] if element["type"] != "markdown"]
    return Form(file, _title_prefix(data), tuple(fields))


def from_markdown(file: str, front_matter: Yaml, text: str) -> Form:
    """Read a Markdown template, in which each heading or bold line opens a field."""
    text = _HTML_COMMENT.sub("", text)
    text = _CODE_BLOCK.sub("", text)
    # After the preamble, the pieces come in threes: the pattern's two groups, and the text below.
    pieces = _HEADING_OR_BOLD_LINE.split(text)[1:]
    fields = [
        _markdown_field(heading or bold, body)
        for heading, bold, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    ]
    return Form(file=file, prefix=_title_prefix(front_matter), fields=tuple(fields), is_markdown=True)


def best(names: Sequence[str], *, is_slowdown: bool) -> str | None:
    """Choose the file that suits a regression, among those in a project's folder of templates."""
    usable = [name for name in names if _TEMPLATE_FILE.search(name) and not _NOT_FOR_BUGS.search(name)]
    if not is_slowdown:
        usable = [name for name in usable if "perf" not in name.lower()]
    for pattern in _PREFERRED_NAMES:
        fitting = [name for name in usable if re.search(pattern, name, re.IGNORECASE)]
        if fitting:
            # The shortest name is the most general: bug-report.yml, and not pt2-bug-report.yml.
            return min(fitting, key=len)
    return None


def _topic_of(text: str) -> Topic | None:
    for topic, pattern in _TOPIC_PATTERNS.items():
        if re.search(pattern, text, re.IGNORECASE):
            return topic
    return None


def _yaml_field(element: Yaml) -> Field:
    attributes = element.get("attributes") or {}
    options = attributes.get("options") or ()
    return Field(
        label=str(attributes.get("label", "")),
        kind=FieldKind(element["type"]),
        id=element.get("id"),
        render=attributes.get("render"),
        options=tuple(_option_label(option) for option in options),
    )


def _option_label(option: object) -> str:
    """Return the text of a checkbox, which is a mapping, or of a dropdown's item, which is not."""
    if isinstance(option, dict):
        return str(option["label"])
    return str(option)


def _markdown_field(label: str, body: str) -> Field:
    boxes = tuple(_CHECKBOX.findall(body))
    kind = FieldKind.CHECKBOXES if boxes else FieldKind.TEXTAREA
    # Such a list offers choices, as of labels for a triage, so the user needs to see it.
    choices = _ONE_WORD_ITEM.findall(body)
    return Field(label=label, kind=kind, options=boxes, hint="\n".join(choices))


def _title_prefix(data: Yaml) -> str:
    title = str(data.get("title") or "")
    prefix = _TITLE_PLACEHOLDER.sub("", title).strip()
    return f"{prefix} " if prefix else ""
