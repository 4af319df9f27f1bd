"""The issue, in the project's own form or in the plain layout."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote, urlencode

from bisect_core.model.runs import Verdict
from bisect_core.model.secrets import HIDDEN
from bisect_core.report import filling, issue_summary, markdown, parts
from bisect_core.report.case import Case
from bisect_core.report.forms import Form
from bisect_core.telling.notes import report_notes

# GitHub refuses what is much longer than these.
_LONGEST_BODY = 65_000
_LONGEST_URL = 8000
# The most characters of any one script, log or table. Each is tried until the body fits.
_ROOMS = (12_000, 6000, 3000, 1000)


class NewIssueLink(NamedTuple):
    url: str | None
    # Whether the link leaves out some of the text, which then has to go through the clipboard.
    is_partial: bool


@dataclass(frozen=True, kw_only=True)
class Issue:
    title: str
    body: str
    tracker: str | None
    form: Form | None
    warnings: tuple[str, ...]
    # What was taken out for privacy, and how often.
    removed: tuple[str, ...]
    keywords: str

    @property
    def text(self) -> str:
        """The whole issue as Markdown, with its title as the first heading."""
        prefix = self.form.prefix if self.form else ""
        own_title = markdown.inert(self.title.removeprefix(prefix))
        return f"# {prefix}{own_title}\n\n{self.body}"

    @property
    def github(self) -> str | None:
        """The project's page, if its tracker is on GitHub."""
        page = re.match(r"https://github\.com/[\w.-]+/[\w.-]+", self.tracker or "")
        return page[0] if page else None

    @property
    def duplicates_url(self) -> str | None:
        if self.github is None:
            return None
        query = urlencode({"q": f"is:issue {self.keywords}"})
        return f"{self.github}/issues?{query}"

    def new_issue_url(self, text: str) -> NewIssueLink:
        """Return the link that opens a new issue, filled with the text as the user left it."""
        if self.github is None:
            return NewIssueLink(self.tracker, is_partial=True)
        heading, _, body = text.strip().partition("\n")
        fixed = {"title": markdown.unescaped(heading.removeprefix("# "))}
        if self.form:
            fixed["template"] = self.form.file
        values, is_partial = self._field_values(body)
        while True:
            url = f"{self.github}/issues/new?{urlencode(fixed | values, quote_via=quote)}"
            if len(url) <= _LONGEST_URL or not values:
                return NewIssueLink(url, is_partial)
            longest = max(values, key=lambda name: len(values[name]))
            del values[longest]
            is_partial = True

    def _field_values(self, body: str) -> tuple[dict[str, str], bool]:
        """Return the body as parameters of a link, and whether they leave some of it out."""
        if self.form is None or self.form.is_markdown:
            return {"body": body.strip()}, False
        answers = filling.read_answers(self.form, body)
        # A link can fill only the fields that have an ID.
        values = {field.id: answer for field, answer in answers.items() if field.id}
        return values, not answers or len(values) < len(answers)


def write(case: Case, tracker: str | None = None, form: Form | None = None) -> Issue:
    body = _fitting_body(case, form)
    prefix = form.prefix if form else ""
    title = prefix + issue_summary.title(case)
    # This is counted now, because what is scrubbed below is never published.
    removed = tuple(report_notes.removal(what, times) for what, times in case.scrub.removed.items())
    return Issue(
        title=title,
        body=body + "\n",
        tracker=tracker,
        form=form,
        warnings=tuple(_warnings(case)),
        removed=removed,
        keywords=_keywords(case),
    )


def _fitting_body(case: Case, form: Form | None) -> str:
    for room in _ROOMS:
        case.scrub.removed.clear()
        written = parts.write(case, room)
        if form:
            body = filling.fill(case, form, written)
        else:
            body = "\n\n".join(part.with_heading(level=2) for part in written.values())
        if len(body) <= _LONGEST_BODY:
            break
    return body[:_LONGEST_BODY]


def _keywords(case: Case) -> str:
    symptom = case.result.symptom
    if symptom is None or symptom.kind == "metric":
        return "slower"
    return report_notes.keywords(case.scrub(symptom.summary), case.result.first_bad)


def _warnings(case: Case) -> list[str]:
    """Return what the user should know before filing the issue."""
    result = case.result
    newest_is_bad = result.newest is not None and result.newest[1] is Verdict.BAD
    warnings = []
    if result.first_fixed and not newest_is_bad:
        warnings.append(report_notes.already_fixed(result.first_fixed))
    if result.deprecation:
        warnings.append(report_notes.ANNOUNCED_CHANGE)
    if HIDDEN in case.scrub(case.script or case.command):
        warnings.append(report_notes.SCRIPT_HOLDS_CREDENTIAL)
    if not case.has_step and not result.kernels:
        warnings.append(report_notes.NO_CULPRIT_NAMED)
    return warnings
