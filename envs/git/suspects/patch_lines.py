"""Asks git for patches, and reads them line by line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from envs.git.repository import Repository
from envs.system.scratch import scratch_folder

ADDED = "+"
REMOVED = "-"

_HUNK_HEADER = re.compile(r"@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)")
_PYTHON_SCOPE = re.compile(r"\s*(class|def|async def)\s+(\w+)")
# The user's own configuration must not change the form.
_PATCH_FORM = (
    *("--patch", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--src-prefix=a/", "--dst-prefix=b/"),
)
_PATCH_SETTINGS = ("diff.suppressBlankEmpty=false", "log.showSignature=false", "log.follow=false")


class PatchLine(NamedTuple):
    """A line of one side of a patch. One that both sides have comes once for each."""

    side: str  # ADDED for the new side, and REMOVED for the old one
    is_changed: bool
    path: str
    number: int
    text: str
    scope: str  # the name in the last `def` or `class` line up to here
    is_in_class: bool  # that was a `class` line
    hunk: int  # the place of its hunk's header in the patch


class Patches:
    def __init__(self, repository: Repository, attributes: Path) -> None:
        self._repository = repository
        settings = (f"core.attributesFile={attributes}", *_PATCH_SETTINGS)
        self._settings = [word for setting in settings for word in ("-c", setting)]

    def between(self, old: str, new: str, paths: list[str], context: int) -> str:
        return self._git("diff", f"--unified={context}", old, new, "--", *paths)

    def of_commit(self, sha: str) -> str:
        return self._git("log", "-1", "-m", "--first-parent", "--format=", sha)

    def of_each(self, old: str, new: str, paths: list[str]) -> dict[str, str]:
        """Return what each commit of a range, on any branch, changes in these files."""
        options = ("--unified=0", "--no-merges", "--full-history", "--format=%x00%H")
        commits = f"\n{self._git('log', *options, f'{old}..{new}', '--', *paths)}".split("\n\0")[1:]
        return {sha: patch for sha, _, patch in (commit.partition("\n") for commit in commits)}

    def _git(self, command: str, *arguments: str) -> str:
        return self._repository("--literal-pathspecs", *self._settings, command, *_PATCH_FORM, *arguments)


@contextmanager
def patches_of(repository: Repository) -> Iterator[Patches]:
    """The hunks of these patches are headed by their Python functions."""
    with scratch_folder() as scratch:
        attributes = scratch / "attributes"
        attributes.write_text("*.py diff=python\n", encoding="utf-8")
        yield Patches(repository, attributes)


def read_patch(patch: str) -> Iterator[PatchLine]:
    paths = {}
    numbers = {}
    scopes: dict[str, re.Match[str] | None] = {}
    hunk = None
    for place, line in enumerate(patch.split("\n")):
        sign, text = line[:1], line[1:].removesuffix("\r")
        if sign == "d":
            hunk = None
        elif sign == "@" and (header := _HUNK_HEADER.match(line)):
            hunk = place
            numbers = {REMOVED: int(header[1]), ADDED: int(header[2])}
            scopes = dict.fromkeys(numbers, _PYTHON_SCOPE.match(header[3]))
        elif hunk is None:
            if sign in (ADDED, REMOVED):
                paths[sign] = line[len("+++ b/") :].removesuffix("\t")
        elif sign in (ADDED, REMOVED, " "):
            begun = _PYTHON_SCOPE.match(text)
            for side in (REMOVED, ADDED) if sign == " " else (sign,):
                scope = scopes[side] = begun or scopes[side]
                name, is_class = (scope[2], scope[1] == "class") if scope else ("", False)
                yield PatchLine(side, sign != " ", paths[side], numbers[side], text, name, is_class, hunk)
                numbers[side] += 1
