"""The file that an end names, on disk or as REV:PATH in the user's git history, and the limits on it."""

import os
import re
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from bisect_core.model.environments import SHORT_HASH
from bisect_core.telling.problems import freeze_problems, system_problems
from envs.git.file_history import Checkout, Revision
from envs.system import files

LARGEST_END = 20_000_000  # bytes
DEEPEST_END = 50  # levels of brackets, keys, lists or included files
MOST_PACKAGES = 5_000
_MOST_END_LINES = 250_000
_MOST_BRACKETS = 2 * _MOST_END_LINES

# A revision may hold colons in braces, as in main@{2024-06-01 10:00}.
_REVISION_AND_PATH = re.compile(r"(?P<revision>(?:[^:{]|\{[^}]*\})+):(?P<path>.+)")
_DRIVE_URL_OR_TIME = re.compile(r"[A-Za-z]:[\\/]|[\w+]+://|\d{4}-\d\d-\d\d[T ]\d")
_BINARY_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")
# What a list picks up on its way through a terminal or an issue: colours, and Markdown's fences.
_DECORATION = re.compile(r"\x1b\[[\d;]*m|```\w*")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{()}]"))
_STEP_OF_BRACKET = dict.fromkeys(b"[{(", 1) | dict.fromkeys(b")}]", -1)


@dataclass(frozen=True)
class EndFile:
    """A file as it is now or, with a revision, as it was."""

    label: str  # as the user named it
    side: str
    path: Path  # where it is, or was, in the working tree
    checkout: Checkout | None = None
    revision: Revision | None = None

    def text(self) -> str:
        """Return its content, or raise a Problem if that is no text within the limits."""
        text = files.decode(self._content())
        if _BINARY_CHARACTER.search(text):
            raise freeze_problems.not_text(self.label, self.side)
        if text.count("\n") > _MOST_END_LINES:
            raise freeze_problems.too_many_lines(self.label, _MOST_END_LINES, self.side)
        text = _DECORATION.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
        brackets = text.encode(errors="replace").translate(None, _NOT_BRACKETS)
        depths = accumulate(map(_STEP_OF_BRACKET.__getitem__, brackets[:_MOST_BRACKETS]))
        if max(depths, default=0) > DEEPEST_END:
            raise freeze_problems.too_deep(self.label, DEEPEST_END, self.side)
        if len(brackets) > _MOST_BRACKETS:
            raise freeze_problems.too_many_packages(self.label, MOST_PACKAGES, self.side)
        return text

    def exists(self) -> bool:
        if self.checkout and self.revision:
            return self.checkout.blob(self.revision, self.path) is not None
        return self.path.is_file()

    def beside(self, name: str) -> "EndFile":
        """Return another file of the same revision, by its path from this one's folder."""
        return replace(self, label=name, path=_from(self.path.parent, name))

    def url_of(self, location: str) -> str:
        """Return the URL of an address or a path in the file. A path leads into today's working tree."""
        if "://" in location:
            return location
        return _from(self.path.parent, location.removeprefix("file:")).resolve().as_uri()

    def _content(self) -> bytes:
        if self.checkout and self.revision:
            blob = self.checkout.blob(self.revision, self.path)
            if blob is None:
                raise freeze_problems.not_in_revision(self.label, self.revision.sha[:SHORT_HASH], self.side)
            self._check_size(blob.size)
            return self.checkout.content(blob)
        try:
            with self.path.open("rb") as stream:
                data = stream.read(LARGEST_END + 1)
        except OSError as error:
            raise system_problems.cannot_read(str(self.path), error.strerror, self.side) from None
        self._check_size(len(data))
        return data

    def _check_size(self, size: int) -> None:
        if size > LARGEST_END:
            raise freeze_problems.too_large(self.label, LARGEST_END, self.side)


def path_of(end: str, folder: str) -> Path:
    return _from(Path(folder).resolve(), end)


def in_history(end: str, folder: str) -> tuple[str, str] | None:
    """Return the two parts of an end that is REV:PATH. A file of that very name comes first."""
    parts = _REVISION_AND_PATH.fullmatch(end)
    if parts is None or _DRIVE_URL_OR_TIME.match(end) or os.path.lexists(path_of(end, folder)):
        return None
    return parts["revision"], parts["path"]


def locate(end: str, folder: str, side: str) -> EndFile:
    """Find the file. The PATH of REV:PATH starts in the folder or, failing that, at the repository's top."""
    parts = in_history(end, folder)
    if parts is None:
        return EndFile(end, side, path_of(end, folder))

    name, location = parts
    nearby = path_of(location, folder)
    nearby = nearby.parent.resolve() / nearby.name
    checkout = Checkout.around(nearby)
    if checkout is None:
        raise freeze_problems.no_checkout(end, folder, side)
    revision = checkout.revision(name)
    if revision is None:
        raise freeze_problems.no_revision(name, side, is_shallow=checkout.is_shallow())

    places = [nearby]
    if not location.startswith(("./", "../")):
        places.append(_from(checkout.top, location))
    for path in places:
        if checkout.blob(revision, path):
            return EndFile(end, side, path, checkout, revision)
    raise freeze_problems.not_in_revision(location, name, side)


def _from(folder: Path, location: str) -> Path:
    """Join them without asking the disk, where a file of the past may be no more."""
    return Path(os.path.normpath(folder / os.path.expanduser(location)))  # noqa: PTH111 - Path raises for ~x
