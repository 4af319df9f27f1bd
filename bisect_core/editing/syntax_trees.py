"""Parses the user's Python code, and finds what it imports."""

import ast
import warnings


def parse(code: str, minor: int | None = None) -> ast.Module | None:
    """Return the syntax tree, or None if the code is not valid in Python 3.`minor` (default: this one)."""
    feature_version = None if minor is None else (3, minor)
    try:
        # Warnings about the user's code, such as invalid escapes, are for its own runs to print.
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code, feature_version=feature_version)
    except (SyntaxError, ValueError):
        return None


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
