"""Parses the user's Python code, and finds what it imports."""

import ast
import warnings
from collections.abc import Iterator
from functools import lru_cache

# The parser has a stack of its own, and says that it is out of memory when that is full.
TOO_DEEP = (RecursionError, MemoryError)
_RECENT_TREES = 4


def parse(code: str, minor: int | None = None) -> ast.Module | None:
    """Return the syntax tree, or None if the code is not valid in Python 3.`minor` (default: this one).

    Callers share the tree, so none may change it. It can be too deep for a walk that recurses.
    """
    outcome = _parsed(code, minor)
    return outcome if isinstance(outcome, ast.Module) else None


def is_too_deep_to_parse(code: str) -> bool:
    return isinstance(_parsed(code, None), TOO_DEEP)


@lru_cache(_RECENT_TREES)
def _parsed(code: str, minor: int | None) -> ast.Module | Exception:
    feature_version = None if minor is None else (3, minor)
    try:
        # Warnings about the user's code, such as invalid escapes, are for its own runs to print.
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code, feature_version=feature_version)
    except (SyntaxError, ValueError, *TOO_DEEP) as error:
        return error


def statements_in(tree: ast.Module) -> Iterator[ast.stmt]:
    """Yield those at every depth. Unlike `ast.walk`, this skips expressions, which are most of a tree."""
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.stmt):
            yield node
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            waiting += getattr(node, block, ())


def fault_in(code: str, *, may_await: bool = False) -> Exception | None:
    """Return what keeps the code from compiling. Parsing alone accepts a `break` without a loop."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if may_await else 0
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "<script>", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError, *TOO_DEEP) as error:
        return error
    return None


def depth_of(tree: ast.AST) -> int:
    depth = 0
    level = [tree]
    while level:
        depth += 1
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return depth


def imports_of(node: ast.AST) -> list[tuple[str, str]]:
    """Return, for each name that an absolute import binds, its module and that name.

    `import numpy.linalg as la` gives ("numpy.linalg", "la"). Any other node gives nothing.
    """
    match node:
        case ast.Import(names=aliases):
            return [(alias.name, _bound_name(alias)) for alias in aliases]
        case ast.ImportFrom(module=str(module), names=aliases, level=0):
            return [(module, _bound_name(alias)) for alias in aliases]
    return []


def _bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
