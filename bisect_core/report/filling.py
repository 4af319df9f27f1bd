"""Puts the parts of an issue into a project's form, and reads a filled form back."""

import re
from collections import defaultdict

from bisect_core.report import markdown
from bisect_core.report.case import Case
from bisect_core.report.forms import Field, FieldKind, Form, Topic
from bisect_core.report.parts import Parts

YOURS = "**TODO: only you can answer this.**"

# Where a part goes when the form has no field of its own for it.
_GOES_BESIDE = {
    Topic.COMMANDS: Topic.SCRIPT,
    Topic.EXPECTED: Topic.ACTUAL,
    Topic.NUMBERS: Topic.ACTUAL,
    Topic.FILE: Topic.ACTUAL,
}
# The headings of these name a version, so they are kept even under the form's own label.
_ALWAYS_HEADED = (Topic.EXPECTED, Topic.ACTUAL)


def fill(case: Case, form: Form, parts: Parts) -> str:
    """Return the body of an issue, laid out as GitHub lays out this form once it is submitted."""
    fields = form.fields
    if not any(_takes_verdict(field) for field in fields):
        fields = (Field("Summary"), *fields)
    placed = _place(fields, parts)
    sections = []
    for field in fields:
        if field in placed:
            answer = _long_answer(field, placed[field], parts)
        else:
            answer = _short_answer(case, field, parts)
        sections.append(f"### {field.label}\n\n{answer}")
    return "\n\n".join(sections)


def read_answers(form: Form, body: str) -> dict[Field, str]:
    """Return what each text field of a filled form holds, but for those that are still to do."""
    by_label = {field.label: field for field in form.fields}
    any_label = "|".join(re.escape(label) for label in by_label)
    # After the preamble, labels and their texts take turns.
    pieces = re.split(rf"(?m)^### ({any_label}) *$", body)[1:]
    answers = {}
    for label, text in zip(pieces[::2], pieces[1::2], strict=True):
        field = by_label[label]
        takes_text = field.kind in (FieldKind.TEXTAREA, FieldKind.INPUT)
        if takes_text and YOURS not in text:
            answers[field] = _as_typed(field, text.strip())
    return answers


def _as_typed(field: Field, text: str) -> str:
    """Undo the markup that GitHub would add to this field by itself."""
    code_block = re.fullmatch(r"(?s)(`{3,})\w*\n(.*)\n\1", text)
    if field.render and code_block:
        return code_block[2]
    if field.kind is FieldKind.INPUT:
        return markdown.unescaped(text)
    return text


def _takes_verdict(field: Field) -> bool:
    return field.kind is FieldKind.TEXTAREA and field.topic is Topic.VERDICT and not field.render


def _can_hold_its_part(field: Field, parts: Parts) -> bool:
    if field.kind is not FieldKind.TEXTAREA or field.topic not in parts:
        return False
    return not field.render or bool(parts[field.topic].code)


def _place(fields: tuple[Field, ...], parts: Parts) -> dict[Field, list[Topic]]:
    """Give every part a field. What has no better place goes below the verdict."""
    own_fields: dict[Topic, Field] = {}
    for field in fields:
        if _can_hold_its_part(field, parts):
            own_fields.setdefault(field.topic, field)
    placed = defaultdict(list)
    for topic in parts:
        placed[_field_for(topic, own_fields)].append(topic)
    return placed


def _field_for(topic: Topic, own_fields: dict[Topic, Field]) -> Field:
    if topic in own_fields:
        return own_fields[topic]
    neighbour = _GOES_BESIDE.get(topic)
    # A field that is shown as code has no room for a second part.
    if neighbour in own_fields and not own_fields[neighbour].render:
        return own_fields[neighbour]
    return own_fields[Topic.VERDICT]


def _long_answer(field: Field, topics: list[Topic], parts: Parts) -> str:
    first = parts[topics[0]]
    if field.render:
        return markdown.fenced(first.code, field.render)
    if topics == [field.topic] and field.topic not in _ALWAYS_HEADED:
        return first.markdown
    return "\n\n".join(parts[topic].with_heading(level=4) for topic in topics)


def _short_answer(case: Case, field: Field, parts: Parts) -> str:
    """Answer a field that holds no part: with one fact, or else by leaving it to the user."""
    if field.kind is FieldKind.CHECKBOXES:
        boxes = [f"- [ ] {option}" for option in field.options]
        return "\n".join([YOURS, "", *boxes])
    fact = case.scrub(_fact(case, field.topic))
    if field.kind is FieldKind.DROPDOWN:
        return _choice(field, fact)
    wants_environment = field.topic is Topic.ENVIRONMENT and field.kind is FieldKind.TEXTAREA
    if wants_environment and Topic.ENVIRONMENT in parts:
        return markdown.fenced(parts[Topic.ENVIRONMENT].code, field.render or "text")
    if fact:
        return markdown.inert(fact)
    return markdown.paragraphs(YOURS, field.hint)


def _fact(case: Case, topic: Topic) -> str:
    """Return what the bad side says on this topic in one line, or nothing."""
    bad = case.bad_side
    if bad is None:
        return ""
    build = bad.build
    versions = {package.name: package.version for package in build.packages}
    version = versions.get(case.culprit, "")
    match topic:
        case Topic.VERSION:
            return build.recipe.commit or version
        case Topic.PYTHON:
            return f"Python {build.python}"
        case Topic.PLATFORM:
            # Dropdowns call Darwin by either of these names.
            platform = build.platform.replace("Darwin", "Mac macOS")
            return ", ".join(filter(None, [case.collected_fact("OS"), platform]))
        case Topic.INSTALL:
            return "Built from source" if build.recipe.from_source else "Released package (pip)"
        case Topic.DRIVER_VERSION:
            return ", ".join(bad.seen.gpus)
        case Topic.ENVIRONMENT:
            return f"{case.culprit} {version}, Python {build.python}, {build.platform}"
    return ""


def _choice(field: Field, fact: str) -> str:
    """Choose the dropdown's item that the fact names, if it names exactly one."""
    known = fact.lower()
    if "x86_64" in fact or "AMD64" in fact:
        known += " x64"
    if "aarch64" in fact:
        known += " arm64"
    fitting = [option for option in field.options if re.search(rf"\b{re.escape(option.lower())}\b", known)]
    if len(fitting) == 1:
        return fitting[0]
    return f"{YOURS} One of: {', '.join(field.options)}."
