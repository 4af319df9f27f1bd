"""Reads the text of a requirements file, in pip's format, into typed lines.

Whatever gathers requirements, reads a freeze or pins a release goes through `read_lines`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias

from packaging.requirements import InvalidRequirement, Requirement

_PIP_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")
_CONTINUATION = re.compile(r"\\(\r\n|\r|\n)")
_HASH = re.compile(r"[ \t]--hash[= ]\S+")
_LOGICAL_LINE = re.compile(r"\S([^\r\n]*\S)?")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_OPTION = re.compile(r"(?P<name>--[a-z-]+|-[a-z])[\s=]*(?P<value>.*)")
_TRAILING_OPTIONS = re.compile(r"\s+--[a-z].*")
_URL = re.compile(r"[\w+]+://")
_ARCHIVES = (".whl", ".tar.gz", ".zip")
_NAME_AND_SPECIFIER = re.compile(
    r"""
    \s*[A-Za-z0-9][\w.-]* (?:\s*\[[^\]]*\])?                      # the name and its extras
    (?P<specifier> (?:[\s(,]* (?:[<>]=?|[=!~]=+) \s*[\w.*+!-]+)* )
    """,
    re.VERBOSE,
)
_LONG_NAMES = {
    "-r": "--requirement",
    "-c": "--constraint",
    "-e": "--editable",
    "-i": "--index-url",
    "-f": "--find-links",
}


class IndexOption(Enum):
    """The options that say where packages come from."""

    INDEX_URL = "--index-url"
    EXTRA_INDEX_URL = "--extra-index-url"
    FIND_LINKS = "--find-links"
    NO_INDEX = "--no-index"


@dataclass(frozen=True)
class Place:
    """Where a logical line is in the text, as offsets. Its indent, hashes and comment lie outside."""

    start: int
    end: int


@dataclass(frozen=True, kw_only=True)
class RequirementLine:
    """A package by name, such as `numpy>=1.26` or `widget @ https://example.org/widget.zip`."""

    text: str
    place: Place
    requirement: Requirement
    specifier: str  # as it is written, and empty if there is none
    specifier_end: int  # the offset at which a further clause would go
    options: str  # such as --config-settings, which pip allows after a requirement


@dataclass(frozen=True)
class LocationLine:
    """A path or a URL that does not say which package it holds. Extras may follow it."""

    text: str
    place: Place

    @property
    def is_url(self) -> bool:
        return _URL.match(self.text) is not None


@dataclass(frozen=True)
class IncludeLine:
    """Another file of requirements, named with -r."""

    path: str
    place: Place


@dataclass(frozen=True)
class ConstraintLine:
    """A file of constraints, named with -c."""

    path: str
    place: Place


@dataclass(frozen=True)
class IndexLine:
    option: IndexOption
    value: str
    place: Place


@dataclass(frozen=True)
class OptionLine:
    """Any other option, such as --pre."""

    name: str
    value: str
    place: Place


@dataclass(frozen=True)
class UnreadableLine:
    text: str
    place: Place


PackageLine: TypeAlias = RequirementLine | LocationLine | UnreadableLine
Line: TypeAlias = PackageLine | IncludeLine | ConstraintLine | IndexLine | OptionLine


def read_lines(text: str, variables: Mapping[str, str] | None = None) -> list[Line]:
    """Return the logical lines of a requirements file. `-e X` is read as X.

    `variables` fill in each `${NAME}`. Give none if the text is to be edited, since they shift the
    offsets within a line.
    """
    lines = []
    for found in _LOGICAL_LINE.finditer(_without_layout(text)):
        content = _expand(found[0], variables or {})
        lines.append(_read_line(content, Place(found.start(), found.end())))
    return lines


def read_package(text: str, start: int = 0) -> PackageLine:
    """Read one requirement or location, such as a value of --with or a string in pyproject.toml.

    `start` is its offset in the text that holds it.
    """
    place = Place(start, start + len(text))
    if _URL.match(text):
        return LocationLine(text, place)
    if line := _as_requirement(text, place):
        return line
    if _looks_like_a_path(text):
        return LocationLine(text, place)
    return UnreadableLine(text, place)


def _without_layout(text: str) -> str:
    """Overwrite comments, continuations and hashes with spaces, so that all else keeps its offset."""
    text = text.replace("\ufeff", " ")
    for pattern in (_PIP_COMMENT, _CONTINUATION, _HASH):
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return text


def _expand(content: str, variables: Mapping[str, str]) -> str:
    """Fill in the variables that are set. As in pip, any other stays as it is written."""
    return _VARIABLE.sub(lambda found: variables.get(found[1], found[0]), content)


def _read_line(content: str, place: Place) -> Line:
    option = _OPTION.fullmatch(content)
    if option is None:
        return read_package(content, place.start)

    name = _LONG_NAMES.get(option["name"], option["name"])
    value = option["value"].strip("\"'")
    if name == "--editable":
        return read_package(value, place.start + content.rindex(value))
    if name == "--requirement":
        return IncludeLine(value, place)
    if name == "--constraint":
        return ConstraintLine(value, place)
    try:
        return IndexLine(IndexOption(name), value, place)
    except ValueError:
        return OptionLine(name, value, place)


def _as_requirement(text: str, place: Place) -> RequirementLine | None:
    bare = _TRAILING_OPTIONS.sub("", text)
    written = _NAME_AND_SPECIFIER.match(bare)
    if written is None:
        return None
    try:
        requirement = Requirement(bare)
    except InvalidRequirement:
        return None
    # The name of a wheel's file is a valid name for a package too.
    if requirement.name.endswith(_ARCHIVES) and not requirement.url:
        return None
    return RequirementLine(
        text=text,
        place=place,
        requirement=requirement,
        specifier=written["specifier"].strip(" \t("),
        specifier_end=place.start + written.end(),
        options=text.removeprefix(bare).strip(),
    )


def _looks_like_a_path(text: str) -> bool:
    location = text.partition("[")[0]
    if location.startswith((".", "/", "~")):
        return True
    # With an @, it is more likely a mistyped `name @ URL`.
    if "@" in location:
        return False
    return "/" in location or "\\" in location or location.endswith(_ARCHIVES)
