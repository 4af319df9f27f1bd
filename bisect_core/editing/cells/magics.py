"""Finds what only IPython understands in a cell, so that the rest can be read as Python.

Nothing here is run as a notebook. The tested environment's own IPython gets the cell as it was written.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bisect_core.editing import syntax_trees
from bisect_core.editing.cells.cell import indent_of

_ESCAPED_LINE = re.compile(
    r"""
    (?P<target> [\w(\[] [\w.,()\[\]'"\ ]{0,200} = [ \t]* )?
    (?P<command> (?: !(?!=) | %{1,2}[ ]?[A-Za-z] | (?:pip3?|conda)[ ]install[ ] ) .* )
    | \?{1,2}[\w.*%]+ | [\w.*]{1,200}\?{1,2}
    """,
    re.VERBOSE,
)
# IPython takes these without their % in a cell of one line.
_AUTOMAGIC = re.compile(
    r"ls|pwd|whos?|(?:cat|cd|conda|cp|env|history|load_ext|ls|matplotlib|mkdir|mv|pip|pylab|rm|run|time|timeit)"
    r" +(?!(?:and|or|i[fns]|not)\b)(?:[\w~$\"']|[-./]\S|\.$).*"
)
_QUOTE_OR_BRACKET = re.compile(r"""\\.|\"\"\"|'''|["'#()\[\]{}]""")
_TIMING_MAGIC = re.compile(r"%(?:time|timeit|prun)\s+(?:-[nrpsl] ?\w+\s+|-\w+\s+)*(?P<statement>.+)")
_IMPORTING_MAGIC = re.compile(
    r"%(?:(?:re)?load_ext\s+(?P<module>[\w.]+)|run\s+(?:-\w\s+)*(?P<file>\w+)\.py\b.*)"
)
_OWN_EXTENSIONS = ("autoreload", "storemagic")
_MAGICS_AROUND_PYTHON = ("capture", "prun", "time", "timeit")
_SHELL_WORD = re.compile(r"""[^\s"';&|<>]+""")


@dataclass(frozen=True)
class Escape:
    """A magic, a shell command or a call for help."""

    lines: range  # backslashes may continue it
    indent: str
    target: str  # such as `files = `
    command: str  # from its % or !, on one line


def cell_magic(lines: list[str]) -> tuple[str, int]:
    """Return the magic that takes the cell as something other than Python, and the number of its line."""
    for number, line in enumerate(lines):
        if not line.startswith("%%"):
            break
        name = (line.removeprefix("%%").split() or [""])[0]
        if name not in _MAGICS_AROUND_PYTHON:
            return name, number
    return "", 0


def escapes(lines: list[str]) -> Iterator[Escape]:
    """Yield those in a cell of Python. A % that starts a line within a string or a bracket is none."""
    if len(lines) == 1 and _AUTOMAGIC.fullmatch(lines[0].strip()):
        yield Escape(range(1), "", "", f"%{lines[0].strip()}")
        return
    if not any(_ESCAPED_LINE.fullmatch(line.strip()) for line in lines):
        return  # following the brackets takes far longer than this
    statement = _OpenStatement()
    number = 0
    while number < len(lines):
        line = lines[number]
        found = None if statement.goes_on else _ESCAPED_LINE.fullmatch(line.strip())
        if found is None:
            statement.take(line)
            number += 1
            continue
        first = number
        parts = [found["command"] or found[0]]
        while parts[-1].endswith("\\") and number + 1 < len(lines):
            number += 1
            parts.append(lines[number].strip())
        number += 1
        command = " ".join(part.removesuffix("\\") for part in parts)
        yield Escape(range(first, number), indent_of(line), found["target"] or "", command)


def masked(source: str) -> list[str]:
    """Return the cell's lines with Python in place of each escape: what it imports, times or names."""
    lines = source.split("\n")
    name, number = cell_magic(lines)
    if name:
        words = _SHELL_WORD.findall("\n".join(lines[number:]))
        return with_statement(lines, range(len(lines)), repr(words))
    for escape in list(escapes(lines)):
        lines = with_statement(lines, escape.lines, escape.indent + _stand_in(escape))
    return lines


def with_statement(lines: list[str], replaced: range, statement: str) -> list[str]:
    """Put one line in place of some, and blank lines after it, so that every other keeps its number."""
    lines[replaced.start : replaced.stop] = [statement, *[""] * (len(replaced) - 1)]
    return lines


def _stand_in(escape: Escape) -> str:
    python = ""
    if timed := _TIMING_MAGIC.fullmatch(escape.command):
        python = escape.target + timed["statement"]
    elif loaded := _IMPORTING_MAGIC.fullmatch(escape.command):
        module = loaded["module"] or loaded["file"]
        if module not in _OWN_EXTENSIONS:
            python = f"import {module}"
    if python and syntax_trees.parse(python):
        return python
    # Its words may be the names of files that the notebook needs.
    return escape.target + repr(_SHELL_WORD.findall(escape.command))


class _OpenStatement:
    """Follows the strings and brackets of Python code, which `tokenize` gives up on at the first escape."""

    def __init__(self) -> None:
        self._depth = 0
        self._quote = ""
        self.goes_on = False

    def take(self, line: str) -> None:
        is_continued = line.endswith("\\")
        for token in _QUOTE_OR_BRACKET.findall(line):
            if self._quote:
                if token.startswith(self._quote):
                    self._quote = ""
            elif token == "#":
                is_continued = False
                break
            elif token[0] in "\"'":
                self._quote = token
            elif token in "([{":
                self._depth += 1
            elif token in ")]}":
                self._depth = max(self._depth - 1, 0)
        if len(self._quote) == 1 and not is_continued:
            self._quote = ""
        self.goes_on = bool(self._depth or self._quote or is_continued)
