"""The issue: in the project's own form, or in the plain layout."""

import re
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from bisect_core.model.runs import Verdict
from bisect_core.model.secrets import HIDDEN
from bisect_core.report import parts
from bisect_core.report.case import Case
from bisect_core.report.forms import Field, Form
from bisect_core.report.markdown import fenced, inert
from bisect_core.report.parts import Part
from bisect_core.telling import wording

LONGEST_BODY, LONGEST_URL = 65_000, 8000
YOURS = "**TODO: only you can answer this.**"
_ROOMS = (12_000, 6000, 3000, 1000)
_FOLLOWS = {
    "commands": "script",
    "expected": "actual",
    "numbers": "actual",
}  # where there is no field of its own


@dataclass(frozen=True)
class Issue:
    title: str
    body: str
    tracker: str | None
    form: Form | None
    warnings: tuple[str, ...]
    removed: tuple[str, ...]
    keywords: str

    @property
    def text(self) -> str:
        prefix = self.form.prefix if self.form else ""
        return f"# {prefix}{inert(self.title.removeprefix(prefix))}\n\n{self.body}"

    @property
    def github(self) -> str | None:
        found = re.match(r"https://github\.com/[\w.-]+/[\w.-]+", self.tracker or "")
        return found[0] if found else None

    @property
    def duplicates_url(self) -> str | None:
        return self.github and f"{self.github}/issues?{urlencode({'q': f'is:issue {self.keywords}'})}"

    def new_issue_url(self, text: str) -> tuple[str | None, bool]:
        """For the text as the user left it; and whether some of it has to go through the clipboard."""
        heading, _, body = text.strip().partition("\n")
        given = {"title": re.sub(r"\\(\W|_)", r"\1", heading.removeprefix("# "))}
        if self.github is None:
            return self.tracker, True
        is_partial, values = False, {"body": body.strip()}
        if self.form:
            given["template"] = self.form.file
        if self.form and not self.form.is_markdown:
            answers = _answers(self.form, body)
            values = {field.id: answer for field, answer in answers.items() if field.id}
            is_partial = len(values) < len(answers) or not answers
        while (
            len(url := f"{self.github}/issues/new?{urlencode(given | values, quote_via=quote)}") > LONGEST_URL
            and values
        ):
            del values[max(values, key=lambda name: len(values[name]))]
            is_partial = True
        return url, is_partial


def write(case: Case, tracker: str | None = None, form: Form | None = None) -> Issue:
    for room in _ROOMS:
        case.scrub.removed.clear()
        found = parts.parts(case, room)
        body = (
            _filled(case, form, found)
            if form
            else "\n\n".join(_headed(part, "##") for part in found.values())
        )
        if len(body) <= LONGEST_BODY:
            break
    title, symptom = (form.prefix if form else "") + parts.title(case), case.result.symptom
    removed = tuple(f"{what} ({wording.count(times, 'time')})" for what, times in case.scrub.removed.items())
    words = re.findall(
        r"[A-Za-z_]\w{3,}", case.scrub(symptom.summary if symptom and symptom.kind != "metric" else "slower")
    )
    keywords = (
        " ".join([word for word in words if word not in ("raises", "prints", "instead", "with")][:5])
        or f"regression {case.result.first_bad or ''}"
    )
    return Issue(title, body[:LONGEST_BODY] + "\n", tracker, form, tuple(_warnings(case)), removed, keywords)


def _warnings(case: Case) -> list[str]:
    result, said = case.result, []
    if result.first_fixed and not (result.newest and result.newest[1] is Verdict.BAD):
        said.append(
            f"This is already fixed in {wording.short(result.first_fixed)}: upgrade rather than file."
        )
    if result.deprecation:
        said.append("This change was announced: migrate rather than file.")
    if HIDDEN in case.scrub(case.script or case.command):
        said.append("The script holds a credential. It is replaced here; take it out of the script too.")
    if not (case.has_step or result.kernels):
        said.append("The hunt names no culprit, and the issue says so.")
    return said


def _headed(part: Part, level: str) -> str:
    return f"{level} {part.heading}\n\n{part.markdown}" if part.heading else part.markdown


def _filled(case: Case, form: Form, found: dict[str, Part]) -> str:
    fields = form.fields
    if not any(
        field.kind == "textarea" and field.meaning == "verdict" and not field.render for field in fields
    ):
        fields = (Field("Summary"), *fields)
    homes: dict[str, Field] = {}
    for field in fields:
        if (
            field.kind == "textarea"
            and field.meaning in found
            and not (field.render and not found[field.meaning].code)
        ):
            homes.setdefault(field.meaning, field)
    placed: dict[Field, list[str]] = {}
    for name in found:
        beside = homes.get(_FOLLOWS.get(name, ""))
        home = homes.get(name) or (beside if beside and not beside.render else homes["verdict"])
        placed.setdefault(home, []).append(name)
    sections = []
    for field in fields:
        names = placed.get(field, [])
        if field.render and names:
            text = fenced(found[names[0]].code, field.render)
        elif names:
            is_alone = names == [field.meaning] and field.meaning not in ("expected", "actual")
            text = "\n\n".join(
                found[name].markdown if is_alone else _headed(found[name], "####") for name in names
            )
        else:
            text = _short_answer(case, field, found)
        sections.append(f"### {field.label}\n\n{text}")
    return "\n\n".join(sections)


def _short_answer(case: Case, field: Field, found: dict[str, Part]) -> str:
    if field.kind == "checkboxes":
        return "\n".join([YOURS, "", *(f"- [ ] {option}" for option in field.options)])
    bad = case.sides[-1].build if case.sides else None
    versions = {package.name: package.version for package in bad.packages} if bad else {}
    facts = {
        "version": bad and (bad.recipe.commit or versions.get(case.culprit)),
        "python": bad and f"Python {bad.python}",
        "platform": bad
        and ", ".join(filter(None, [case.fact("OS"), bad.platform.replace("Darwin", "Mac macOS")])),
        "install": bad and ("Built from source" if bad.recipe.from_source else "Released package (pip)"),
        "provider version": bad and ", ".join(case.sides[-1].seen.gpus),
        "environment": bad
        and f"{case.culprit} {versions.get(case.culprit, '')}, Python {bad.python}, {bad.platform}",
    }
    answer = case.scrub(facts.get(field.meaning) or "")
    if field.kind == "dropdown":
        known = (
            answer.lower()
            + " x64" * ("x86_64" in answer or "AMD64" in answer)
            + " arm64" * ("aarch64" in answer)
        )
        fitting = [
            option for option in field.options if re.search(rf"\b{re.escape(option.lower())}\b", known)
        ]
        return fitting[0] if len(fitting) == 1 else f"{YOURS} One of: {', '.join(field.options)}."
    if field.meaning == "environment" and field.kind == "textarea" and "environment" in found:
        return fenced(found["environment"].code, field.render or "text")
    return inert(answer) if answer else "\n\n".join(filter(None, [YOURS, field.hint]))


def _answers(form: Form, body: str) -> dict[Field, str]:
    """The text fields of a filled form, read back."""
    labels = {field.label: field for field in form.fields}
    _, *pieces = re.split(rf"(?m)^### ({'|'.join(map(re.escape, labels))}) *$", body)
    found = {}
    for label, text in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
        field = labels[label]
        if field.kind in ("textarea", "input") and YOURS not in text:
            code = re.fullmatch(r"(?s)(`{3,})\w*\n(.*)\n\1", text) if field.render else None
            found[field] = (
                code[2] if code else re.sub(r"\\(\W|_)", r"\1", text) if field.kind == "input" else text
            )
    return found
