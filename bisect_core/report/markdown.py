"""Markdown in which a user's words stay words."""

import re
from collections.abc import Sequence

_UNFOLDED_LINES = 25


def inert(text: str) -> str:
    """A script's words must not turn into markup, or into a mention or a reference that notifies someone."""
    parts = re.split(r"(https://[\w./%+-]*[\w/])", text)  # a link stays a link
    return "".join(part if place % 2 else _escaped(part) for place, part in enumerate(parts))


def _escaped(text: str) -> str:
    escaped = re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return re.sub(r"[@#](?=\w)", "\\g<0>\u2060", escaped)


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def folded(title: str, body: str, unfolded_lines: int = _UNFOLDED_LINES) -> str:
    if body.count("\n") <= unfolded_lines:
        return body
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def table(rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(inert(" ".join(cell.split())) for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}\n[… cut …]\n{text[-(most // 2) :]}"
