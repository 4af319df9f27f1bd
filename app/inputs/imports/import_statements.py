"""Finds the imports in one file's code, how much each is used, and which of them it can do without."""

import ast
import os
import platform
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from bisect_core.editing import syntax_trees

_BARE_IMPORT = re.compile(
    r"^(?P<indent>[ \t]*)(?P<statement>(from \S+ )?import (\([^()]*\)|[\w., *]+))", re.M
)
_CAUGHT_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}
_IMPORTING_FUNCTIONS = {"import_module", "__import__", "importorskip"}
_PLATFORM_FACTS = {"sys.platform": sys.platform, "os.name": os.name, "platform.system()": platform.system()}
_LONGEST_CONDITION = 40  # nodes; a longer one is not worth working out


@dataclass(frozen=True)
class Import:
    """One name that is imported. `from a import b` is taken for a.b, since b may be a module."""

    module: str
    level: int = 0  # the dots before a relative import
    uses: int = 0
    is_optional: bool = False  # the code expects that it may be missing, or may never get to it


def imports_in(tree: ast.Module, *, calls_its_functions: bool) -> list[Import]:
    """Return the imports that may happen on this platform, in the order of the text."""
    mentions = Counter(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    found = []
    # A stack takes the place of recursion, which a long chain of operators would exhaust.
    waiting: list[tuple[ast.AST, bool]] = [(tree, False)]
    while waiting:
        node, is_optional = waiting.pop()
        for module, level, bound_name in _names_imported_by(node):
            found.append(Import(module, level, mentions[bound_name], is_optional))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not calls_its_functions:
            is_optional = True
        parts = [(part, is_optional or is_guarded) for part, is_guarded in _parts_of(node)]
        waiting += reversed(parts)
    return found


def outline_of(code: str) -> ast.Module:
    """Return only the import lines of code that does not parse. It may be for a newer Python than ours."""
    statements: list[ast.stmt] = []
    for line in _BARE_IMPORT.finditer(code):
        # What an indented one depends on is not known, so it is put under a condition.
        condition = "if unknown: " if line["indent"] else ""
        if tree := syntax_trees.parse(condition + line["statement"]):
            statements += tree.body
    return ast.Module(statements, [])


def folders_added_to_path(tree: ast.Module) -> Iterator[str]:
    """Yield what the strings in each `sys.path.insert(...)` or `sys.path.append(...)` spell, as a path."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(
                func=ast.Attribute(ast.Attribute(attr="path"), "insert" | "append"), args=[*_, path]
            ):
                constants = [part for part in ast.walk(path) if isinstance(part, ast.Constant)]
                constants.sort(key=lambda constant: (constant.lineno, constant.col_offset))
                yield "/".join(one.value for one in constants if isinstance(one.value, str))


def _names_imported_by(node: ast.AST) -> Iterator[tuple[str, int, str]]:
    """Yield each module with its level, and with the name that it is bound to."""
    match node:
        case ast.Import(names=aliases):
            for alias in aliases:
                yield alias.name, 0, alias.asname or alias.name.partition(".")[0]
        case ast.ImportFrom(module=module, names=aliases, level=level):
            for alias in aliases:
                parts = [part for part in (module, alias.name) if part and part != "*"]
                yield ".".join(parts), level, alias.asname or alias.name
        case ast.Call(func=function, args=[ast.Constant(str(module)), *_]):
            is_absolute = all(part.isidentifier() for part in module.split("."))
            if _last_name(function) in _IMPORTING_FUNCTIONS and is_absolute:
                yield module, 0, module


def _parts_of(node: ast.AST) -> list[tuple[ast.AST, bool]]:
    """Return the children that may run, each with whether the code would go on without it."""
    match node:
        case ast.If(test=test, body=body, orelse=otherwise):
            outcome = _outcome_of(test)
            if outcome is None:
                return [(part, True) for part in (test, *body, *otherwise)]
            return [(part, False) for part in (body if outcome else otherwise)]
        case ast.Try(handlers=handlers):
            is_guarded = any(map(_forgives_a_failed_import, handlers))
            return [(part, is_guarded or part in handlers) for part in ast.iter_child_nodes(node)]
        case ast.With(items=[ast.withitem(ast.Call(func=function)), *_]):
            is_guarded = _last_name(function) == "suppress"
            return [(part, is_guarded) for part in ast.iter_child_nodes(node)]
    return [(part, False) for part in ast.iter_child_nodes(node)]


def _forgives_a_failed_import(handler: ast.ExceptHandler) -> bool:
    if isinstance(handler.body[-1], ast.Raise):
        return False
    if handler.type is None:
        return True
    return any(_last_name(part) in _CAUGHT_IMPORT_ERRORS for part in ast.walk(handler.type))


def _outcome_of(test: ast.expr) -> bool | None:
    """Return what a condition comes to when the script is run here, or None if only running can tell."""
    if sum(1 for _ in ast.walk(test)) > _LONGEST_CONDITION:
        return None
    if _last_name(test) == "TYPE_CHECKING":
        return False
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.UnaryOp(ast.Not(), operand):
            outcome = _outcome_of(operand)
            return None if outcome is None else not outcome
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(fact, [ast.Eq() | ast.NotEq() as operator], [ast.Constant(wanted)]):
            if actual := _PLATFORM_FACTS.get(ast.unparse(fact)):
                return (actual == wanted) == isinstance(operator, ast.Eq)
        case ast.Call(ast.Attribute(fact, "startswith"), [ast.Constant(str(prefix))]):
            if actual := _PLATFORM_FACTS.get(ast.unparse(fact)):
                return actual.startswith(prefix)
    return None


def _last_name(node: ast.AST) -> str:
    """Return c for both `c` and `a.b.c`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""
