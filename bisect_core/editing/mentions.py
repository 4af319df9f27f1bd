"""Where a file asks for a package, and how those places are found in a requirements file."""

from dataclasses import dataclass

from packaging.utils import canonicalize_name

from bisect_core.editing.requirement_lines import RequirementLine, read_lines


@dataclass(frozen=True, kw_only=True)
class Mention:
    """One place where a file asks for a package. Its offsets are into the file's text."""

    name: str
    # This is None for a package that comes from a URL or a folder.
    specifier: str | None
    # The reason for a change goes above the line that holds this offset.
    start: int
    specifier_end: int


def in_requirements(text: str) -> list[Mention]:
    return [_mention(text, line) for line in read_lines(text) if isinstance(line, RequirementLine)]


def line_start(text: str, offset: int) -> int:
    """Return the offset at which the line begins that holds this one."""
    return max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1


def _mention(text: str, line: RequirementLine) -> Mention:
    start = line.place.start
    # Only -e can stand before a requirement, and what it names is a folder.
    is_editable = bool(text[line_start(text, start) : start].strip(" \t\ufeff"))
    has_location = is_editable or line.requirement.url is not None
    return Mention(
        name=canonicalize_name(line.requirement.name),
        specifier=None if has_location else line.specifier,
        start=start,
        specifier_end=line.specifier_end,
    )
