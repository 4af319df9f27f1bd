"""An issue is safe to publish."""

import getpass
from pathlib import Path

from bisect_core.report.privacy import Scrubber
from tests.support.widget import BAD, GOOD, SCRIPT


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


def test_the_issue_keeps_a_scripts_words_inert(index, firstbad, folder):
    index.history(GOOD, "def spin():\n    raise ValueError('``` <b> @octocat')")
    firstbad.hunt(script=f"print({str(Path.home() / 'data')!r})\n{SCRIPT}")
    issue = firstbad("report", "last", "--out", "out").stdout
    assert issue == (folder / "out/issue.md").read_text(encoding="utf-8")
    title, *_ = issue.splitlines()
    assert title == "# Regression in widget 1.1: raises ValueError: \\`\\`\\` \\<b\\> @\u2060octocat"
    for part in (
        "**Last good:** widget 1.0",
        SCRIPT,
        "## Expected: widget 1.0",
        "````text",
        "| widget | 1.0 | 1.1 |",
    ):
        assert part in issue
    assert str(Path.home() / "data") not in issue
