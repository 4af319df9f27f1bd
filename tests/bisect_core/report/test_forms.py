"""Issue forms and templates."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest

from app.actions import reporting
from app.hunt.saved_hunts import Hunt
from bisect_core.report import forms
from bisect_core.report.filling import YOURS
from testbed import ROOT
from tests.support.widget import BAD, ENDS, GOOD, LINKS, SCRIPT

FORMS = ROOT / "tests/support/forms"


def sections(text):
    _, *pieces = re.split(r"(?m)^### (.*)\n", text)
    return dict(zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True))


def test_each_form_is_filled_by_meaning(index, firstbad):
    index.history(GOOD, BAD, links=LINKS)
    firstbad.run(*ENDS)

    def filled(name):
        text = firstbad("report", "last", "--template", FORMS / name).stdout
        assert "[x]" not in text
        assert all(
            part in text
            for part in ("**First bad:** widget 1.1", SCRIPT, "the widget cannot spin", "uv run", "OS: ")
        )
        return text.partition("\n")[0], sections(text)

    _, fields = filled("two-fields.yml")
    assert (SCRIPT in fields["🐛 Describe the bug"], "OS: " in fields["Versions"]) == (True, True)
    title, fields = filled("rendered.yml")
    assert title.startswith("# BUG: Regression in widget 1.1")
    assert fields["Reproduce the code example:"] == f"```python\n{SCRIPT}```"
    assert fields["Error message:"].endswith("ValueError: the widget cannot spin\n```")
    _, fields = filled("with-ids.yml")
    assert (fields["Widget Version or Commit ID"], fields["Widget API"], fields["Urgency"]) == (
        "1.1",
        "Python",
        YOURS,
    )
    assert fields["Search before asking"].endswith("- [ ] I have searched the issues")
    assert fields["Execution Provider"].startswith(YOURS)
    title, fields = filled("bug-report.md")
    assert title.startswith("# [Bug] Regression")
    assert ("widget 1.0" in fields["Expected behavior"], "* needs-triage" in fields["Triage"]) == (True, True)
    assert "neither a GitHub issue form" in firstbad.refusal(
        "report", "last", "--template", FORMS / "config.yml"
    )


def test_the_projects_own_form_is_fetched_and_the_link_fills_it(index, firstbad):
    index.history(GOOD, BAD, links=LINKS)
    firstbad.hunt()
    assert "## To reproduce" in firstbad("report", "last").stdout  # GitHub has nothing, so it is plain
    folder = "/repos/example/widget/contents/.github/ISSUE_TEMPLATE"
    index.pages[folder] = json.dumps(
        [{"name": name} for name in ("01-build.yml", "05-performance.yml", "08-general.yml")]
    )
    index.pages[f"{folder}/08-general.yml"] = (FORMS / "with-ids.yml").read_bytes()
    assert "in the form 08-general.yml" in firstbad("report", "last").stderr
    with Hunt.open("last") as hunt:
        issue = reporting.write(hunt, FORMS / "with-ids.yml")
    url, is_partial = issue.new_issue_url(issue.text.replace("import widget", "import widget  # edited"))
    query = parse_qs(urlsplit(url).query)
    assert (url.partition("?")[0], is_partial) == ("https://github.com/example/widget/issues/new", False)
    assert (query["widget-version"], "# edited" in query["reproducibility"][0], "urgency" in query) == (
        ["1.1"],
        True,
        False,
    )
    url, is_partial = issue.new_issue_url(issue.text.replace("import widget", "x" * 9000))
    assert (len(url) < 8192, is_partial) == (True, True)
    assert "is%3Aissue+ValueError" in issue.duplicates_url


@pytest.mark.parametrize(
    ("is_slowdown", "names", "best"),
    [
        (False, "pt2-bug-report.yml bug-report.yml feature-request.yml config.yml", "bug-report.yml"),
        (True, "05-performance.yml 08-general.yml", "05-performance.yml"),
        (False, "documentation.md", None),
    ],
)
def test_the_fitting_template_is_chosen(is_slowdown, names, best):
    assert forms.best(names.split(), is_slowdown=is_slowdown) == best
