"""A notebook or a paste as the file that `run_cells.py` runs."""

import ast
import json
import re

from bisect_core.editing import syntax_trees
from bisect_core.editing.cells import install_lines, magics, script_cells
from bisect_core.editing.cells.cell import Cell
from bisect_core.model.request import Script

# These concern a front end, or a service that is not here.
_IDLE_MAGIC = re.compile(
    r"% ?(?:matplotlib|tensorflow_version|autoreload|config +InlineBackend"
    r"|(?:re)?load_ext +(?:autoreload|google\.colab))\b"
)
_NAME_FROM_IPYTHON = re.compile(r"get_ipython|display|In|Out|_{2,3}|_i?\d+|IPython(?:\..*)?")


def source_of(cell: Cell) -> str:
    """Return the cell, line for line, without the commands that install and the magics that do nothing."""
    source, _ = install_lines.taken_out(cell.source)
    lines = source.split("\n")
    if not magics.cell_magic(lines)[0]:
        for escape in list(magics.escapes(lines)):
            if _IDLE_MAGIC.match(escape.command):
                magics.with_statement(lines, escape.lines, f"{escape.indent}pass")
    return "\n".join(lines)


def needs_ipython(script: Script) -> bool:
    """Return whether Python alone could not run some cell."""
    return any(_needs_ipython(source_of(cell)) for cell in script_cells.cells_of(script))


def notebook(script: Script) -> str:
    """Return the JSON of a notebook, which Jupyter opens too."""
    cells = [
        {
            "cell_type": "code",
            "execution_count": None,
            "metadata": {
                "place": cell.place(script.name),
                "offset": cell.offset,
                "tags": ["raises-exception"] if cell.may_raise else [],
            },
            "outputs": [],
            "source": source_of(cell).splitlines(keepends=True),
        }
        for cell in script_cells.cells_of(script)
    ]
    metadata = {"run_cells": {"kind": script.kind.value, "ipython": script.uses_ipython}}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}, indent=1)


def _needs_ipython(source: str) -> bool:
    lines = source.split("\n")
    if lines[0].startswith("%%") or any(magics.escapes(lines)):
        return True
    tree = syntax_trees.parse(source)
    if tree is None:
        return False
    for node in ast.walk(tree):
        names = [module for module, _ in syntax_trees.imports_of(node)]
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            names.append(node.id)
        if any(map(_NAME_FROM_IPYTHON.fullmatch, names)):
            return True
    awaits_at_the_top = syntax_trees.fault_in(source) is not None
    return awaits_at_the_top and syntax_trees.fault_in(source, may_await=True) is None
