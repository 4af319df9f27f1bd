"""What the text of one of asv's benchmark files shows, before any version is installed to run it."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from bisect_core.editing import syntax_trees
from bisect_core.model.request import Script
from envs.system import files
from kernels_bench.inside.asv_files import kind_of

_MOST_IMPORTS_FOLLOWED = 3  # in a row, from a class to its bases
_MAKES_NAMES = re.compile(r"\b(?:setattr|globals|locals)\(|import \*|\b(?:time|peakmem)_\w+ = ")
_PREPARING_CALL = re.compile(r"seed|warnings|\.use$|\.path\.|environ|set_?(?:err|option|num_threads)")

_Members = dict[str, list[str] | None]  # a module's classes with their methods, and its functions with None


def benchmarks(script: Script) -> list[str]:
    """Return the names of the file's benchmarks, such as `time_sum` and `Joins.peakmem_outer`."""
    tree = syntax_trees.parse(script.text)
    if tree is None:
        return []
    names = []
    for name, methods in _members(tree, Path(script.path) if script.path else None).items():
        if not name.startswith("_"):
            names += [name] if methods is None else [f"{name}.{method}" for method in methods]
    return [name for name in dict.fromkeys(names) if kind(name)]


def kind(benchmark: str) -> str | None:
    return kind_of(benchmark.rpartition(".")[2])


def may_have_others(script: Script) -> bool:
    """Tell whether the file may make benchmarks as it runs."""
    return _MAKES_NAMES.search(script.text) is not None


def is_suite(script: Script) -> bool:
    """Tell a benchmark file from a script that happens to define `time_step()`: it sets no work going."""
    owners = {name.partition(".")[0] for name in benchmarks(script)}
    tree = syntax_trees.parse(script.text)
    if not owners or tree is None:
        return False
    if any(isinstance(statement, ast.ImportFrom) and statement.level for statement in tree.body):
        return True  # it cannot run as a script
    return not any(map(_acts, tree.body)) and owners.isdisjoint(_names_in_calls(tree))


def _acts(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(function)):
            return not _PREPARING_CALL.search(ast.unparse(function))
        case ast.If(body=body) | ast.Try(body=body) | ast.For(body=body) | ast.With(body=body):
            return any(map(_acts, body))
    return isinstance(statement, ast.While | ast.Assert | ast.Raise)


def _names_in_calls(tree: ast.Module) -> Iterator[str]:
    """Yield the names that are called, or handed to a call as to `timeit`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and not (isinstance(node.func, ast.Name) and node.func.id == "super"):
            parts = [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
            yield from (part.id for part in parts if isinstance(part, ast.Name))


def _members(tree: ast.Module, path: Path | None, depth: int = 0) -> _Members:
    members: _Members = {}
    for statement in _unindented(tree.body):
        match statement:
            case ast.FunctionDef(name):
                members[name] = None
            case ast.ClassDef(name, bases):
                methods = [
                    one.name for one in _unindented(statement.body) if isinstance(one, ast.FunctionDef)
                ]
                for base in bases:
                    methods += members.get(base.id) or [] if isinstance(base, ast.Name) else []
                members[name] = methods
            case ast.ImportFrom(str(module), aliases, level) if path and level:
                theirs = _imported(path, module, level, depth + 1)
                members |= {one.asname or one.name: theirs[one.name] for one in aliases if one.name in theirs}
    return members


def _imported(importer: Path, module: str, level: int, depth: int) -> _Members:
    if depth > _MOST_IMPORTS_FOLLOWED or level > len(importer.parents):
        return {}
    path = importer.parents[level - 1].joinpath(*module.split(".")).with_suffix(".py")
    tree = syntax_trees.parse(files.decode(files.read_bytes(path, "script"))) if path.is_file() else None
    return _members(tree, path, depth) if tree else {}


def _unindented(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements of a module or a class, with those under `if` and `try`."""
    for statement in body:
        if isinstance(statement, ast.If | ast.Try):
            yield from _unindented([*statement.body, *statement.orelse])
        else:
            yield statement
