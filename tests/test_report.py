"""The issue, its bundle, `shrink` and `pin`."""

import getpass
import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from packaging.version import Version

from app.actions import reporting
from app.hunt.saved_hunts import Hunt
from bisect_core.editing import reduction, requirement_patches
from bisect_core.report import forms
from bisect_core.report.issue import YOURS
from bisect_core.report.privacy import Scrubber
from tests.conftest import BAD, ENDS, GOOD, SCRIPT, WRONG

FORMS = Path(__file__).with_name("forms")
LINKS = ["Source, https://github.com/example/widget", "Changelog, https://example.invalid/changes"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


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


def test_nothing_private_is_in_the_issue_or_the_bundle(index, firstbad, folder, monkeypatch):
    index.history(GOOD, BAD)
    monkeypatch.setenv("HOME", str(folder.parent))
    monkeypatch.setenv("LOGNAME", "quillfeather")
    token = "ghp_" + "a1" * 18
    script = f"import getpass, os\nTOKEN = {token!r}\nprint(TOKEN, getpass.getuser(), os.getcwd(), os.environ['DB_PASSWORD'])\n"
    firstbad.hunt("--env", "DB_PASSWORD=hunter2hunter2", script=script + "print('x' * 200_000)\n" + SCRIPT)
    done = firstbad("report", "last", "--out", "bundle")
    texts = [
        done.stdout,
        *(path.read_text(encoding="utf-8") for path in (folder / "bundle").rglob("*") if path.is_file()),
    ]
    for private in (token, "hunter2", str(folder.parent), getpass.getuser()):
        assert not any(private in text for text in texts), private
    assert len(done.stdout) < 65_536
    assert "The script holds a credential" in done.stderr
    assert "the user name quillfeather" in done.stderr
    assert "would overwrite your own files" in firstbad.refusal("report", "last", "--out", ".")


def test_the_scrubber_leaves_code_alone():
    scrub = Scrubber("/home/dev", ["root"], ["gpu-box-7"])
    code = "root = sorted(items, key=length_of); tokens = tokenizer(text); table = {'key': 'some-value'}"
    assert scrub(code) == code
    assert (
        scrub("root@gpu-box-7 C:\\Users\\Kim\\x api_key='abcdef123'")
        == "USER@HOST ~\\x api_key='REDACTED-SECRET'"
    )


@posix
def test_reproduce_shows_both_sides_without_firstbad(index, firstbad, folder):
    index.history(GOOD, WRONG)
    (folder / "helper.py").write_text("LABEL = 'spins:'")
    firstbad.hunt(script="import widget, helper\nprint(helper.LABEL, widget.spin())")
    firstbad("report", "last", "--out", "bundle")
    assert (folder / "bundle/bad.txt").read_text() == "widget==1.1\n"
    assert re.search(r"(?m)^FROM python:3\.\d+\.\d+$", (folder / "bundle/Dockerfile").read_text())
    shown = subprocess.run(
        ["sh", folder / "bundle/reproduce.sh"], cwd="/", capture_output=True, text=True
    ).stdout
    assert re.search(r"(?s)good: widget 1\.0.*spins: 0.*bad: widget 1\.1.*spins: 2", shown)


COUNTING = "import os\ndef spin():\n    open('runs', 'a').write('.')\n    assert os.path.getsize('runs') % 3\n    return 0"


@posix
@pytest.mark.parametrize(
    ("bad", "options"),
    [
        pytest.param(BAD, [], id="exception"),
        pytest.param("def spin():\n    raise SystemExit(3)", [], id="exit"),
        pytest.param("import os\nspin = os.abort", [], id="signal"),
        pytest.param("import time\nspin = lambda: time.sleep(99)", ["--timeout", "1.5"], id="hang"),
        pytest.param(WRONG, [], id="output"),
        pytest.param(f"print('one more line')\n{GOOD}", [], id="added line"),
        pytest.param(WRONG, ["--bad-if", "= 2"], id="pattern"),
        pytest.param(WRONG, ["--metric", "turns"], id="number"),
        pytest.param(f"{GOOD}\nballast = b'x' * 10**8", ["--metric", "memory"], id="memory"),
        pytest.param(f"{GOOD}\n#{'x' * 9000}", ["--metric", "size"], id="size"),
        pytest.param(COUNTING, [], id="flaky"),
    ],
)
def test_the_regression_test_tells_the_sides_apart(index, firstbad, bad, options):
    index.history(GOOD, bad)
    script = "import widget, os\nprint(widget.__version__, os.getpid(), 'turns =', widget.spin())"
    assert firstbad.hunt(*options, script=script)["first_bad"] == "1.1"
    firstbad("report", "last", "--out", "bundle")
    assert firstbad.regression_tests("1.0", "1.1") == (0, 1)


def long_script():
    needed = [
        "import widget",
        "speed = 3",
        "options = {'speed': speed}",
        "turns = widget.spin(**options)",
        "print('turns', turns)",
    ]
    lines = []
    for block, line in enumerate(needed):
        lines += [
            f"def helper_{block}(x):",
            "    if x:",
            "        return x + 1",
            "    return 0",
            "",
            f"total_{block} = 0",
        ]
        for step in range(11):
            lines += [
                f"for i in range({step}):",
                f"    total_{block} += helper_{block}(i)",
                f"print(total_{block}, {step})",
            ]
        lines += ["if True:", "    unused = 1", f"    {line}"] if block == 3 else [line]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "wrong", ["return speed + 2", "raise ValueError(speed)"], ids=["output", "exception"]
)
def test_200_lines_shrink_to_those_that_matter(index, firstbad, folder, wrong):
    index.history("def spin(speed):\n    return speed", f"def spin(speed):\n    {wrong}")
    before = sum(probe["runs"] for probe in firstbad.hunt(script=long_script())["probes"])
    done = firstbad("shrink", "last", "--out", "small.py")
    small = (folder / "small.py").read_text()
    assert len(long_script().splitlines()) >= 200
    assert len(small.splitlines()) <= 5, small
    assert done.stderr.count(" s)\n") < 300
    assert (folder / "repro.py").read_text() == long_script()
    assert sum(probe["runs"] for probe in firstbad.json("show", "last")["probes"]) == before
    assert small in firstbad("report", "last", "--out", "bundle").stdout
    assert "helper_0" in firstbad("report", "last", "--original").stdout
    assert firstbad.regression_tests("1.0", "1.1") == (0, 1)
    assert "never changed" in firstbad.refusal("shrink", "last", "--out", "repro.py")


def test_a_cut_keeps_lines_where_they_were():
    script = "@staticmethod\ndef f():\n    pass\ntry:\n    a = 1\n    boom()\nexcept KeyError:\n    pass\nelse:\n    b = 2\n"
    cuts = reduction.cuts(script)
    cut = next(cuts)
    with pytest.raises(StopIteration) as stop:
        while True:
            cut = cuts.send(cut.split("\n")[5].strip() == "boom()")
    assert stop.value.value == "boom()\n"


BAR = requirement_patches.Bar("torch", "!=1.12.0", "why", list(map(Version, ["1.11.0", "1.12.0", "1.12.1"])))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("torch>=1.7.0  # core\r\nrich\r\n", "# why\r\ntorch>=1.7.0,!=1.12.0  # core\r\nrich\r\n"),
        ("Torch[opt] ; python_version < '3.11'", "# why\nTorch[opt]!=1.12.0 ; python_version < '3.11'"),
        ("torch>=2.0\ntorchaudio\n", "torch>=2.0\ntorchaudio\n"),
        ("rich\n", "rich\n# why\ntorch!=1.12.0\n"),
        (
            '[project]\nkeywords = ["torch"]\ndependencies = [\n  "torch >= 1.7",  # core\n]\n',
            '[project]\nkeywords = ["torch"]\ndependencies = [\n  # why\n  "torch >= 1.7,!=1.12.0",  # core\n]\n',
        ),
        (
            "[project.optional-dependencies]\ngpu = ['torch']\n",
            "[project.optional-dependencies]\n# why\ngpu = ['torch!=1.12.0']\n",
        ),
        (
            '[tool.poetry.dependencies]\ntorch = "^1.7"\n',
            '[tool.poetry.dependencies]\n# why\ntorch = "^1.7,!=1.12.0"\n',
        ),
    ],
)
def test_a_patch_changes_nothing_else_and_nothing_twice(before, after):
    is_toml = before.startswith("[")
    assert requirement_patches.patch(before, [BAR], is_toml=is_toml).text == after
    assert requirement_patches.patch(after, [BAR], is_toml=is_toml).text == after


def test_pin_patches_companions_and_keeps_the_encoding(index, firstbad, folder):
    index.history(GOOD, BAD, GOOD, links=LINKS)
    for minor in range(3):
        index.publish("vision", f"0.{minor}", requires=[f"widget==1.{minor}"])
    index.publish("loose", "1.0", requires=["widget"])
    firstbad.run(*ENDS, "--bad", "1.1")
    path, text = folder / "requirements.txt", "# café\r\nwidget>=1.0\r\nvision>=0.0\r\nloose\r\n"
    path.write_text(text, encoding="utf-16", newline="")
    assert "+widget>=1.0,!=1.1\n" in firstbad("pin", "last", path).stdout
    assert path.read_bytes() == text.encode("utf-16")
    firstbad("pin", "last", path, "--write")
    lines = path.read_bytes().decode("utf-16").split("\r\n")
    assert lines[::2] == ["# café", "widget>=1.0,!=1.1", "vision>=0.0,!=0.1", ""]
    assert lines[1] == "# Regression in widget 1.1: https://example.invalid/changes"
    assert firstbad("pin", "last", path, "--write").stdout == ""
    path.write_text("widget==1.1\n")
    assert "pins a bad release exactly" in firstbad("pin", "last", path, "--write").stderr
    assert path.read_text() == "widget==1.1\n"


def test_pin_after_a_search_for_a_fix_requires_the_fix(index, firstbad, folder):
    index.history(BAD, BAD, GOOD, links=LINKS)
    firstbad.run("--package", "widget", "--good", "1.2", "--bad", "1.0")
    (path := folder / "requirements.txt").write_text("widget<2\n")
    firstbad("pin", "last", path, "--write")
    assert path.read_text() == "# Fixed in widget 1.2: https://example.invalid/changes\nwidget<2,>=1.2\n"
