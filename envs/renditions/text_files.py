"""Text, and markup without what its writer makes up anew each time."""

import re

from envs.system.files import decode

_MARKUP_SUFFIXES = (".svg", ".html", ".htm", ".xml")
_SVG_METADATA = re.compile(r"<metadata\b.*?</metadata>|<!--\s*Created with.*?-->|<!DOCTYPE.*?>", re.DOTALL)
_SVG_ID = re.compile(r'(\bid="|url\(#|href="#)([^")]+)')


def text_lines(data: bytes, suffix: str) -> list[str]:
    text = decode(data)
    if suffix == ".svg":
        text = _with_numbered_ids(_SVG_METADATA.sub("", text))
    if suffix not in _MARKUP_SUFFIXES:
        return text.splitlines()
    # A whole document may stand on one line.
    lines = re.sub(r">(?=<[^/])", ">\n", text).splitlines()
    return [line.strip() for line in lines if line.strip()]


def _with_numbered_ids(svg: str) -> str:
    numbers: dict[str, int] = {}

    def numbered(match: re.Match[str]) -> str:
        number = numbers.setdefault(match[2], len(numbers) + 1)
        return f"{match[1]}id{number}"

    return _SVG_ID.sub(numbered, svg)
