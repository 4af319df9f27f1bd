"""Turns a Jupyter notebook into a script that prints what its cells would show."""

import ast
import json
import logging
import re

from bisect_core.editing import syntax_trees
from bisect_core.telling.problems import input_problems

logger = logging.getLogger(__name__)

_NOTEBOOK_FORMAT = 4
_DISPLAY_FUNCTION = """def display(*values):
    for value in values:
        if value is not None:
            print(repr(value))
"""
_IPYTHON_LINE = re.compile(
    r"""
    ^(?P<indent> [ \t]* )
    (?P<command>
        (?:\w+\s*=\s*)? [%!][A-Za-z./].*   # a magic or a shell command, perhaps assigned to a name
        | \?\S+ | [\w.]+\?\??              # a call for help
    )$
    """,
    re.MULTILINE | re.VERBOSE,
)
_TIME_MAGIC = re.compile(r"%time(?:it)?\s+(?:-\w\s*\d*\s+)*(?P<statement>.+)")
_ENV_MAGIC = re.compile(r"%env\s+(?P<name>\w+)\s*[= ]\s*(?P<value>.*)")
_PYTHON_CELL_MAGICS = ("%%time", "%%timeit", "%%capture", "%%prun")
_FUTURE_IMPORT = re.compile(r"^from __future__ .*\n", re.MULTILINE)


def to_script(text: str, name: str) -> str:
    """Return the code cells of a notebook as one script. `name` is that of its file."""
    parts = []
    for cell in _code_cells(text, name):
        code = _displaying_last_value(_as_python(cell))
        if code.strip():
            parts.append(code.strip("\n"))
    script = "\n\n".join(parts) + "\n"
    if "display(" in script:
        return _with_display_function(script)
    return script


def _code_cells(text: str, name: str) -> list[str]:
    import nbformat  # it takes longer to load than `--help` does to run

    try:
        # Unlike nbformat.reads, these two steps do not load the schema only to log departures from it.
        notebook = nbformat.reader.reads(_with_metadata(text))  # type: ignore[no-untyped-call]
        cells = nbformat.convert(notebook, _NOTEBOOK_FORMAT).cells  # type: ignore[no-untyped-call]
        return [cell.source.replace("\r\n", "\n") for cell in cells if cell.cell_type == "code"]
    except (ValueError, LookupError, TypeError, AttributeError, nbformat.ValidationError) as error:
        logger.debug("nbformat cannot read %s: %s", name, type(error).__name__)
        raise input_problems.not_a_notebook(name) from None


def _with_metadata(text: str) -> str:
    """Add what nbformat insists on, and what a notebook that a program has written may leave out."""
    document = {"nbformat": _NOTEBOOK_FORMAT, "metadata": {}} | json.loads(text)
    for cell in document.get("cells", []):
        cell.setdefault("metadata", {})
    return json.dumps(document)


def _as_python(cell: str) -> str:
    """Return the cell without what only IPython understands."""
    first_line, _, body = cell.lstrip().partition("\n")
    if first_line.startswith("%%"):
        if first_line.split()[0] not in _PYTHON_CELL_MAGICS:
            return ""
        cell = body
    # A line of valid Python can start with % too, as in a string.
    if syntax_trees.parse(cell):
        return cell
    return _IPYTHON_LINE.sub(lambda line: line["indent"] + _python_for(line["command"]), cell)


def _python_for(command: str) -> str:
    if timed := _TIME_MAGIC.fullmatch(command):
        return timed["statement"]
    if setting := _ENV_MAGIC.fullmatch(command):
        return f"import os; os.environ[{setting['name']!r}] = {setting['value']!r}"
    return f"pass  # {command}"


def _displaying_last_value(cell: str) -> str:
    """Wrap the expression that ends a cell in `display`, since a notebook shows its value."""
    tree = syntax_trees.parse(cell)
    is_silenced = cell.rstrip().endswith(";")
    if tree is None or not tree.body or is_silenced:
        return cell
    last = tree.body[-1]
    starts_its_line = last.col_offset == 0
    if not (isinstance(last, ast.Expr) and starts_its_line):
        return cell

    expression = ast.get_source_segment(cell, last) or ""
    if expression.startswith(("print(", "display(")):
        return cell
    if isinstance(last.value, ast.Tuple):
        expression = f"({expression})"
    earlier_lines = cell.split("\n")[: last.lineno - 1]
    return "\n".join([*earlier_lines, f"display({expression})"])


def _with_display_function(script: str) -> str:
    # `from __future__` must stay first.
    start = max((found.end() for found in _FUTURE_IMPORT.finditer(script)), default=0)
    return f"{script[:start]}{_DISPLAY_FUNCTION}\n\n{script[start:]}"
