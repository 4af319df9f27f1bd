"""Patches that keep a requirements file off the bad releases."""

import pytest
from packaging.version import Version

from bisect_core.editing import requirement_patches
from tests.support.widget import BAD, ENDS, GOOD, LINKS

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
