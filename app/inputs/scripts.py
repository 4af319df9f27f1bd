"""Reads a user's script, and what it says about its needs."""

import ast
import io
import os
import re
import sys
import tokenize
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from app.inputs.script_kinds import asv_outline, notebooks, pytest_needs, script_limits
from bisect_core.editing import defined_tests, syntax_trees
from bisect_core.editing.cells import magics, runnable, script_cells
from bisect_core.model.errors import Problem
from bisect_core.model.request import Script, ScriptKind
from bisect_core.telling.problems import input_problems
from envs import projects
from envs.install.pythons import OLDEST_MINOR
from envs.system import files
from kernels_bench import SUITES, suite_text

_HEADER_BLOCK = re.compile(
    r"^# /// script[ \t]*\n(?P<lines>(?:(?!# /// script)#(?: .*)?\n)*?)# ///[ \t]*$", re.MULTILINE
)
_KERNEL_DEFINITION = re.compile(r"^(?:[ \t]*def[ \t]+)?bench_(\w+)[ \t]*[(=](?!self\b)", re.MULTILINE)

# The minor version of Python 3 that brought each feature.
_NEWER_MODULES = {"dataclasses": 7, "importlib.metadata": 8, "graphlib": 9, "zoneinfo": 9, "tomllib": 11}
_POSTPONED_ANNOTATIONS_SINCE = 7
_BUILTIN_GENERICS_SINCE = 9
_UNION_OPERATOR_SINCE = 10


@dataclass(frozen=True)
class Header:
    """A script's inline metadata (PEP 723)."""

    dependencies: tuple[str, ...] = ()
    requires_python: str = ""


def load(given: Path | str) -> Script:
    """Read a script of any kind. A test may follow the name of its file, as in `test_x.py::test_y`."""
    path, test = _file_and_test(str(given))
    data = script_limits.read_within(path)
    text = files.decode(data, _declared_encoding(data))
    if path.suffix.lower() == ".ipynb":
        text = notebooks.to_text(text, path.name)
    script = recognised(Script(path.name, text, str(path.resolve()), test=test))
    check_test(script)
    return script


def recognised(script: Script) -> Script:
    """Return the script with the kind that its text shows, or raise a Problem if it is past our limits."""
    if notebooks.is_json_of_one(script.text):
        script = replace(script, text=notebooks.to_text(script.text, script.name))
    script_limits.check_code(script.text, script.name)
    plain = Script(script.name, script.text, script.path, test=script.test)
    if kind := script_cells.kind_of(script.text):
        with_cells = replace(plain, kind=kind)
        uses_ipython = kind is ScriptKind.NOTEBOOK or runnable.needs_ipython(with_cells)
        return replace(with_cells, uses_ipython=uses_ipython)

    tree = syntax_trees.parse(script.text)
    if syntax_trees.is_too_deep_to_parse(script.text):
        raise input_problems.nested_too_deeply(script.name)
    has_tests = tree is not None and defined_tests.awaits_pytest(tree, script.name)
    if script.test or has_tests:
        tests = replace(plain, kind=ScriptKind.TESTS)
        return replace(tests, pytest_options=pytest_needs.options(tests))
    return plain


def tests_in(script: Script) -> list[str]:
    """Return the IDs of the tests that the user may choose from."""
    tree = syntax_trees.parse(script.text) if script.kind is ScriptKind.TESTS else None
    return defined_tests.names(tree) if tree else []


def check_test(script: Script) -> None:
    """Raise a Problem if the chosen test is not in the file."""
    if script.test and script.has_cells:
        raise input_problems.no_such_test(script.name, script.test, [])
    tree = syntax_trees.parse(script.text) if script.test else None
    if tree is not None and not defined_tests.may_have(tree, script.test):
        raise input_problems.no_such_test(script.name, script.test, defined_tests.names(tree))


def suite(name: str | None, package: str) -> Script:
    """Return one of our own files of kernels: the one that is named, or else the package's."""
    name = name or projects.known(package).suite
    if name not in SUITES:
        raise input_problems.no_suite(list(SUITES))
    return Script(SUITES[name].name, suite_text(name, package))


def syntax_error(script: Script) -> Problem | None:
    """Return what keeps the Python that firstbad runs on from compiling the script."""
    cells = script_cells.cells_of(script)
    if not any(cell.source.strip() for cell in cells):
        return input_problems.empty_script(script.name)
    for cell in cells:
        code = "\n".join(magics.masked(cell.source)) if script.has_cells else cell.source
        place = cell.place(script.name)
        match syntax_trees.fault_in(code, may_await=script.has_cells):
            case RecursionError() | MemoryError():
                return input_problems.nested_too_deeply(place)
            case SyntaxError(lineno=int(line), msg=reason) if not cell.may_raise:
                return input_problems.syntax_error(place, cell.offset + line, reason)
            case Exception() as error if not cell.may_raise:
                return input_problems.syntax_error(place, None, str(error))
    return None


def header(script: Script | None) -> Header:
    """Return the script's inline metadata, which is empty if there is none."""
    if script is None:
        return Header()
    block = _HEADER_BLOCK.search(script.text)
    if block is None:
        return Header()

    toml = "\n".join(line[len("# ") :] for line in block["lines"].splitlines())
    try:
        table = tomllib.loads(toml)
    except tomllib.TOMLDecodeError as error:
        raise input_problems.header_is_not_toml(script.name, str(error)) from None
    except RecursionError:
        raise input_problems.nested_too_deeply(script.name) from None
    dependencies = table.get("dependencies", [])
    if not isinstance(dependencies, list):
        raise input_problems.dependencies_are_no_list(script.name)
    return Header(tuple(map(str, dependencies)), str(table.get("requires-python", "")))


def oldest_minor(script: Script) -> int:
    """Return the oldest Python 3.x that can run the script, as far as its text shows."""
    for minor in range(OLDEST_MINOR, sys.version_info.minor + 1):
        if tree := syntax_trees.parse(script_cells.as_python(script), minor):
            return max([minor, *_minors_for_imports(tree), *_minors_for_annotations(script, tree)])
    return OLDEST_MINOR


def kernels(script: Script) -> list[str]:
    """Return the names of the script's bench_* functions, without that prefix."""
    return list(dict.fromkeys(_KERNEL_DEFINITION.findall(script_cells.as_python(script))))


def is_of_kernels(script: Script) -> bool:
    """Return whether the script is plainly a benchmark file, of our kind or of asv's."""
    return bool(kernels(script)) or asv_outline.is_suite(script)


def _file_and_test(given: str) -> tuple[Path, str]:
    file, _, test = given.partition("::")
    if os.path.exists(given):  # noqa: PTH110, since this takes a name of any length
        return Path(given), ""
    return Path(file), test


def _declared_encoding(data: bytes) -> str:
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    except SyntaxError:
        return "utf-8"
    return encoding


def _minors_for_imports(tree: ast.Module) -> Iterator[int]:
    # Only the top level counts, since an import inside `try` or `if` may have a fallback.
    for statement in tree.body:
        for module, _ in syntax_trees.imports_of(statement):
            if module in _NEWER_MODULES:
                yield _NEWER_MODULES[module]


def _minors_for_annotations(script: Script, tree: ast.Module) -> Iterator[int]:
    if "from __future__ import annotations" in script.text:
        yield _POSTPONED_ANNOTATIONS_SINCE
        return
    for annotation in _annotations(tree):
        for node in ast.walk(annotation):
            match node:
                case ast.BinOp():
                    yield _UNION_OPERATOR_SINCE
                case ast.Subscript(value=ast.Name(id="list" | "dict" | "set" | "tuple" | "type")):
                    yield _BUILTIN_GENERICS_SINCE


def _annotations(tree: ast.Module) -> Iterator[ast.expr]:
    for statement in syntax_trees.statements_in(tree):
        if isinstance(statement, ast.AnnAssign):
            yield statement.annotation
        elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            arguments = [node for node in ast.iter_child_nodes(statement.args) if isinstance(node, ast.arg)]
            yield from filter(None, [statement.returns, *(argument.annotation for argument in arguments)])
