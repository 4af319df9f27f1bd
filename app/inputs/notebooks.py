"""Turns a Jupyter notebook into a script that prints what its cells would show."""

import ast
import json
import re
import warnings

from bisect_core.model.errors import Problem

_DISPLAY = """def display(*values):
    for value in values:
        if value is not None:
            print(repr(value))
"""
_MAGIC = re.compile(r"(?m)^([ \t]*)((?:\w+\s*=\s*)?[%!][A-Za-z./].*|\?\S+|[\w.]+\?\??)$")
_PYTHON_CELL_MAGICS = ("%%time", "%%timeit", "%%capture", "%%prun")


def to_script(text: str, name: str) -> str:
    try:
        cells = ["".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError):
        raise Problem(f"{name} is not a Jupyter notebook (format 4)", "script") from None
    code = [_showing_its_value(_as_python(cell.replace("\r\n", "\n"))) for cell in cells]
    script = "\n\n".join(cell.strip("\n") for cell in code if cell.strip()) + "\n"
    if "display(" not in script:
        return script
    # `from __future__` must stay first.
    start = max((found.end() for found in re.finditer(r"(?m)^from __future__ .*\n", script)), default=0)
    return f"{script[:start]}{_DISPLAY}\n\n{script[start:]}"


def _as_python(cell: str) -> str:
    first, _, rest = cell.lstrip().partition("\n")
    if first.startswith("%%"):
        cell = rest if first.split()[0] in _PYTHON_CELL_MAGICS else ""
    # A line of valid Python can start with % too, as in a string.
    return cell if _parse(cell) else _MAGIC.sub(_without_magic, cell)


def _without_magic(match: re.Match[str]) -> str:
    indent, line = match.groups()
    if timed := re.fullmatch(r"%time(?:it)?\s+(?:-\w\s*\d*\s+)*(.+)", line):
        return indent + timed[1]
    if setting := re.fullmatch(r"%env\s+(\w+)\s*[= ]\s*(.*)", line):
        return f"{indent}import os; os.environ[{setting[1]!r}] = {setting[2]!r}"
    return f"{indent}pass  # {line}"


def _showing_its_value(cell: str) -> str:
    tree = _parse(cell)
    last = tree.body[-1] if tree and tree.body else None
    if not isinstance(last, ast.Expr) or last.col_offset or cell.rstrip().endswith(";"):
        return cell
    source = ast.get_source_segment(cell, last) or ""
    if source.startswith(("print(", "display(")):
        return cell
    value = f"({source})" if isinstance(last.value, ast.Tuple) else source
    return "\n".join([*cell.split("\n")[: last.lineno - 1], f"display({value})"])


def _parse(cell: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(cell)
    except (SyntaxError, ValueError):
        return None
