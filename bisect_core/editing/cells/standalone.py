"""A notebook or a paste as one Python file, which does the same for someone who has no firstbad."""

import ast
import re
from collections.abc import Iterator, Sequence

from bisect_core.editing import syntax_trees
from bisect_core.editing.cells import runnable, script_cells
from bisect_core.editing.cells.cell import Cell
from bisect_core.model.request import Script, ScriptKind

_PYTHONS_ECHO = "from sys import displayhook as _echo  # shows a value as the prompt does\n"
_IPYTHONS_ECHO = """from IPython.lib.pretty import pretty as _pretty


def _echo(value):
    if value is not None:
        print(_pretty(value))

"""
_ERROR_KEEPER = '''import contextlib, sys, traceback

_errors = []


@contextlib.contextmanager
def _going_on():
    """Show an error, and go on."""
    try:
        yield
    except Exception as error:
        traceback.print_exc()
        _errors.append(error)

'''
_FAILING_AT_THE_END = "sys.exit(any(type(error) is not NameError for error in _errors))"
_SHELL = '''import sys
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance(ast_node_interactivity={echoed!r}, separate_in="")
shell.displayhook.write_output_prompt = lambda: None
shell.displayhook.write_format_data = lambda data, *_: print(data["text/plain"])
shell.register_magic_function(lambda line: None, "line", "matplotlib")
shell.system = shell.system_raw
sys.path.insert(1, "")


def fail(error=None, *_, **__):
    """IPython would only show an error."""
    errors.append(error[1] if isinstance(error, tuple) else sys.exc_info()[1])


def cell(code):
    del errors[:]
    shell.run_cell(code.strip(), store_history=True)
    if errors:
        raise errors[0]


errors = []
shell.showtraceback = shell.showsyntaxerror = shell.showindentationerror = fail
'''
_NO_COLAB = """import sys, unittest.mock

_colab = sys.modules["google.colab"] = sys.modules["google.colab.patches"] = unittest.mock.MagicMock()
_colab.drive.mount = _colab.files.download = _colab.cv2_imshow = lambda *_, **__: None
"""
_IMPORTS_COLAB = re.compile(r"(?m)^from google\.colab\b")
_FUTURE_IMPORT = re.compile(r"(?m)^from __future__ import [\w, ]+(?:#.*)?$")
_USES_THE_LAST_VALUE = re.compile(r"(?<![\w.])_[.\[)]|[=(+] ?_\s|^_\s*$", re.MULTILINE)
_Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def python_file(script: Script, *, needs_formatters: bool = False) -> str:
    """Return plain Python where that will do, and else a file that hands each cell to IPython.

    `needs_formatters` says that the symptom lies in a method such as `_repr_html_`, which IPython calls.
    """
    if not script.has_cells:
        return script.text
    cells = script_cells.cells_of(script)
    code = "\n".join(cell.source for cell in cells)
    needs_a_shell = script.uses_ipython and (
        needs_formatters or runnable.needs_ipython(script) or _USES_THE_LAST_VALUE.search(code) is not None
    )
    if needs_a_shell:
        echoed = "all" if script.kind is ScriptKind.PYTHON_PASTE else "last_expr"
        opening = [_SHELL.format(echoed=echoed)]
        blocks = [f"cell({_literal(runnable.source_of(cell))})" for cell in cells]
    else:
        opening = [f"{line}\n" for line in _FUTURE_IMPORT.findall(code)]
        blocks = [_as_plain_python(cell, script.kind) for cell in cells]
        if any("_echo(" in block for block in blocks):
            opening.append(_IPYTHONS_ECHO if script.uses_ipython else _PYTHONS_ECHO)

    body = _body(cells, blocks, script.kind)
    if "with _going_on():" in body:
        opening.append(_ERROR_KEEPER)
    if _IMPORTS_COLAB.search(code):
        opening.append(_NO_COLAB)
    return "\n".join([*opening, body]) + "\n"


def _body(cells: Sequence[Cell], blocks: Sequence[str], kind: ScriptKind) -> str:
    is_notebook = kind is ScriptKind.NOTEBOOK
    parts = []
    goes_on = False
    for cell, block in zip(cells, blocks, strict=True):
        if block.strip() in ("", "pass"):
            continue
        if cell.may_raise and (is_notebook or cell is not cells[-1]):
            goes_on = True
            block = f"with _going_on():\n{_indented(block)}"
        parts.append(f"# Cell {cell.number}\n{block}" if cell.number else block)
    if goes_on and not is_notebook:
        parts.append(_FAILING_AT_THE_END)
    return ("\n\n" if is_notebook else "\n").join(parts)


def _literal(code: str) -> str:
    if "\n" not in code:
        return repr(code)
    for quotes in ('"""', "'''"):
        if quotes not in code:
            return f"r{quotes}\n{code}\n{quotes}"
    return repr(code)


def _as_plain_python(cell: Cell, kind: ScriptKind) -> str:
    """Return the cell with a call of `_echo` around each expression whose value was shown."""
    source = _FUTURE_IMPORT.sub("", runnable.source_of(cell))
    tree = syntax_trees.parse(source)
    if tree is None:
        return f"exec({source!r})"
    lines = source.encode().split(b"\n")  # a column counts bytes
    echoed = sorted(_echoed(tree, source, kind), key=lambda one: (one.lineno, one.col_offset))
    for statement in reversed(echoed):
        if _is_print(statement.value):
            continue
        opening, closing = (
            (b"_echo((", b"))") if isinstance(statement.value, ast.Tuple) else (b"_echo(", b")")
        )
        _insert(lines, statement.end_lineno or 0, statement.end_col_offset or 0, closing)
        _insert(lines, statement.lineno, statement.col_offset, opening)
    return b"\n".join(lines).decode()


def _echoed(tree: ast.Module, source: str, kind: ScriptKind) -> Iterator[ast.Expr]:
    """Python's prompt shows every value outside a definition. IPython shows that of the last statement."""
    if kind is not ScriptKind.PYTHON_PASTE:
        if not source.endswith(";"):
            yield from (last for last in tree.body[-1:] if isinstance(last, ast.Expr))
        return
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Expr):
            yield node
        elif not isinstance(node, _Scope):
            waiting += ast.iter_child_nodes(node)


def _is_print(value: ast.expr) -> bool:
    match value:
        case ast.Call(ast.Name("print")):
            return True
    return False


def _insert(lines: list[bytes], number: int, column: int, text: bytes) -> None:
    line = lines[number - 1]
    lines[number - 1] = line[:column] + text + line[column:]


def _indented(code: str) -> str:
    """Indent every line but those that go on with a string."""
    tree = syntax_trees.parse(code)
    in_strings: set[int] = set()
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Constant | ast.JoinedStr):
            in_strings.update(range(node.lineno + 1, (node.end_lineno or 0) + 1))
    lines = enumerate(code.split("\n"), 1)
    return "\n".join(line if number in in_strings else f"    {line}" for number, line in lines)
