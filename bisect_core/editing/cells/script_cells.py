"""The cells of a script of any kind, and the script as Python that can be parsed."""

import ast
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from bisect_core.editing import syntax_trees
from bisect_core.editing.cells import magics, notebook_text, prompt_pastes
from bisect_core.editing.cells.cell import Cell
from bisect_core.model.request import Script, ScriptKind

PROMPTS_OF_KIND = {
    ScriptKind.PYTHON_PASTE: prompt_pastes.PYTHON_PROMPTS,
    ScriptKind.IPYTHON_PASTE: prompt_pastes.IPYTHON_PROMPTS,
}
_RECENT_SCRIPTS = 4
_WRITTEN_MODULE = re.compile(r"""%%(?:writefile|file)\s+(?:-a\s+|--append\s+)?["']?(?P<path>.+?)\.py\b""")
_GIVEN_BY_THE_RUNNER = ("IPython", "google.colab")


def kind_of(text: str) -> ScriptKind | None:
    """Return the kind of a text that has cells, or None for any other."""
    if notebook_text.has_headings(text):
        return ScriptKind.NOTEBOOK
    prompts = prompt_pastes.prompts_in(text)
    for kind, own in PROMPTS_OF_KIND.items():
        if prompts is own:
            return kind
    # Code that was copied or exported from a notebook keeps its magics.
    has_escapes = re.search(r"(?m)^[ \t]*[%!]|= ?[%!]", text) and syntax_trees.parse(text) is None
    if has_escapes and all(map(_parses, notebook_text.read(text))):
        return ScriptKind.NOTEBOOK
    return None


@lru_cache(_RECENT_SCRIPTS)
def cells_of(script: Script) -> tuple[Cell, ...]:
    """Return the cells of a notebook or a paste. Any other script is one cell."""
    if script.kind is ScriptKind.NOTEBOOK:
        return tuple(notebook_text.read(script.text))
    if script.kind in PROMPTS_OF_KIND:
        return tuple(prompt_pastes.read(script.text, PROMPTS_OF_KIND[script.kind]))
    return (Cell(script.text, 0, 0),)


def line_for_line(script: Script) -> str:
    """Return the script with each line of code in its place, and with Python standing in for magics."""
    if not script.has_cells:
        return script.text
    return laid_out((cell.start, magics.masked(cell.source)) for cell in cells_of(script))


@lru_cache(_RECENT_SCRIPTS)
def as_python(script: Script) -> str:
    """Return Python that imports what the script needs from outside, and names the files that it names.

    It is for reading, not for running. The modules that a notebook writes are part of it. Imports of those,
    of IPython and of a hosted service's own modules are not, and neither is a cell with a syntax error.
    """
    if not script.has_cells:
        return script.text
    parts = []
    provided = set(_GIVEN_BY_THE_RUNNER)
    for cell in cells_of(script):
        _, number = magics.cell_magic(cell.lines)
        if written := _WRITTEN_MODULE.match(cell.lines[number]):
            provided.update(re.split(r"[/\\]", written["path"]))
            parts.append("\n".join(cell.lines[number + 1 :]))
        else:
            parts.append("\n".join(magics.masked(cell.source)))
    return "".join(f"{_without_imports(part, provided)}\n" for part in parts)


def laid_out(blocks: Iterable[tuple[int, Sequence[str]]]) -> str:
    """Return a text in which each block of lines has the given number of lines before it, if it fits."""
    lines: list[str] = []
    for start, block in blocks:
        lines += [""] * (start - len(lines))
        lines += block
    return "\n".join(lines) + "\n"


def _parses(cell: Cell) -> bool:
    return syntax_trees.parse("\n".join(magics.masked(cell.source))) is not None


def _without_imports(code: str, modules: set[str]) -> str:
    """Return the code without its imports of these modules, or nothing if it cannot be parsed."""
    tree = syntax_trees.parse(code)
    if tree is None:
        return ""

    def is_wanted(module: str) -> bool:
        return not any(f"{module}.".startswith(f"{name}.") for name in modules)

    lines = code.encode().split(b"\n")  # a column counts bytes
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    for node in sorted(imports, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        wanted = [alias for alias in node.names if is_wanted(package + alias.name)]
        if wanted == node.names:
            continue
        statement = ast.unparse(ast.Import(wanted)) if wanted and not package else "pass"
        last = (node.end_lineno or node.lineno) - 1
        before = lines[node.lineno - 1][: node.col_offset]
        lines[node.lineno - 1 : last + 1] = [before + statement.encode() + lines[last][node.end_col_offset :]]
    return b"\n".join(lines).decode()
