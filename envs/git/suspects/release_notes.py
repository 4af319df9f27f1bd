"""What a project's release notes say of a commit."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath

from bisect_core.model.secrets import redact
from bisect_core.model.why.studied_commits import ReleaseNote
from envs.git.suspects.patch_lines import ADDED, PatchLine, read_patch

_NOTES_PATH = re.compile(
    r"(?i)(^|/)\.?(change(s|log|set)|history|news|what-?s[-_]?new|release|upcoming_changes)"
    r"[^/]*/.*\.(rst|md|txt|bugfix|feature|removal|misc)$"
    r"|(^|/)(change(s|log)|history|news|what-?s[-_]?new|release(s|[-_]?notes)?)(\.(rst|md|txt))?$"
)
_NUMBER_MENTION = re.compile(
    r"(?i)(?:#|\bgh[- ]?|/(?:pull|issues)/|:(?:issue|pr|pull|gh\w*):`|:tickets: )(\d+)"
)
_FRAGMENT_NAME = re.compile(r"(\d+)\.[a-z]")
_BULLET = re.compile(r"\s*[-*+]\s")
_NOTES_HEADING = re.compile(r"#+ |\.\. |([-=~^*+#\"'`])\1{2,}\s*$")
_LINK_ALONE = re.compile(r"\(`[^`]*`_+\)")
_MOST_OWN_NOTES = 3  # a commit that writes more is tidying the notes, or making a release
_MOST_QUOTED_NOTES = 2
_LONGEST_NOTE = 600


def holds_notes(path: str) -> bool:
    return _NOTES_PATH.search(path) is not None


def numbers_in(text: str) -> set[str]:
    """Return the pull requests and issues that a text names."""
    return set(_NUMBER_MENTION.findall(text))


def notes_in(patch: str) -> list[ReleaseNote]:
    """Return the entries that a patch adds to the notes, or changes there."""
    lines = (line for line in read_patch(patch) if line.side == ADDED and holds_notes(line.path))
    notes = []
    for (path, _), hunk in groupby(lines, lambda line: (line.path, line.hunk)):
        is_fragment = _FRAGMENT_NAME.match(PurePosixPath(path).name)
        for entry in [list(hunk)] if is_fragment else _entries(list(hunk)):
            words = " ".join(line.text for line in entry if not _NOTES_HEADING.match(line.text)).split()
            if words and any(line.is_changed for line in entry):
                notes.append(ReleaseNote(path, redact(" ".join(words))))
    return notes


def about(
    numbers: Collection[str], own: Sequence[ReleaseNote], released: Sequence[ReleaseNote]
) -> tuple[ReleaseNote, ...]:
    """Choose by a commit's numbers among its `own` notes, or else among those of the release."""

    def names_it(note: ReleaseNote) -> bool:
        fragment = _FRAGMENT_NAME.match(PurePosixPath(note.file).name)
        return bool(fragment and fragment[1] in numbers) or not numbers_in(note.text).isdisjoint(numbers)

    chosen = [*filter(names_it, own)] or [*filter(names_it, released)]
    if not chosen and len(own) <= _MOST_OWN_NOTES:
        chosen = list(own)
    return tuple(ReleaseNote(note.file, _cut(note.text)) for note in chosen[:_MOST_QUOTED_NOTES])


def _entries(lines: Sequence[PatchLine]) -> Iterator[list[PatchLine]]:
    """Split into bullets and paragraphs, without the headings."""
    entries: list[list[PatchLine]] = []
    is_open = False
    for line in lines:
        # numpy puts a note's link in a paragraph of its own.
        goes_on = (is_open and not _BULLET.match(line.text)) or _LINK_ALONE.fullmatch(line.text)
        is_open = bool(line.text.strip())
        if is_open and goes_on and entries:
            entries[-1].append(line)
        elif is_open:
            entries.append([line])
    return (entry for entry in entries if not _NOTES_HEADING.match(entry[-1].text))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_NOTE else text[:_LONGEST_NOTE] + "…"
