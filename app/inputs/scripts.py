"""Reads a user's script, and what it says about its needs."""

import ast
import io
import re
import sys
import tokenize
import tomllib
import warnings
from dataclasses import dataclass
from pathlib import Path

from app.inputs import notebooks
from bisect_core.candidates.distributions import distribution_of
from bisect_core.model.errors import Problem
from bisect_core.model.request import Script
from bisect_core.telling import wording
from envs import projects
from envs.system import files
from kernels_bench import SUITES

_HEADER = re.compile(r"(?m)^# /// script[ \t]*\n((?:#(?: .*)?\n)*?)# ///[ \t]*$")
_NEWER_MODULES = {"dataclasses": 7, "importlib.metadata": 8, "graphlib": 9, "zoneinfo": 9, "tomllib": 11}
_GENERICS = {"list", "dict", "set", "tuple", "type"}


@dataclass(frozen=True)
class Header:
    """A script's inline metadata (PEP 723)."""

    dependencies: tuple[str, ...] = ()
    requires_python: str = ""


def load(path: Path) -> Script:
    data = files.read_bytes(path, "script")
    try:
        declared = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    except SyntaxError:
        declared = "utf-8"
    text = files.decode(data, declared)
    if path.suffix.lower() == ".ipynb":
        text = notebooks.to_script(text, path.name)
    return Script(path.name, text, str(path.resolve()))


def suite(name: str | None, package: str) -> Script:
    """A ready file of kernels: the one that is named, or else the package's."""
    name = name or projects.known(package).suite
    if name not in SUITES:
        raise Problem(
            f"give a file of kernels, or a suite: {wording.join(list(SUITES), last='or')}", "script"
        )
    return Script(SUITES[name].name, SUITES[name].read_text(encoding="utf-8"))


def syntax_error(script: Script) -> Problem | None:
    """What is wrong with the script in the eyes of the Python that firstbad runs on."""
    if not script.text.strip():
        return Problem(f"{script.name} is empty", "script")
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(script.text, script.name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        return Problem(f"syntax error in {script.name}{line}: {error.args[0]}", "script")
    return None


def header(script: Script) -> Header:
    found = _HEADER.search(script.text)
    if not found:
        return Header()
    try:
        table = tomllib.loads("\n".join(line[2:] for line in found[1].splitlines()))
    except tomllib.TOMLDecodeError as error:
        raise Problem(f"the `# /// script` header of {script.name} is not TOML: {error}", "script") from None
    dependencies = table.get("dependencies", [])
    if not isinstance(dependencies, list):
        raise Problem(f"`dependencies` in the header of {script.name} must be a list", "script")
    return Header(tuple(map(str, dependencies)), str(table.get("requires-python", "")))


def oldest_minor(script: Script) -> int:
    """The oldest Python 3.x that can run the script, as far as its text shows."""
    trees = ((minor, _parse(script.text, minor)) for minor in range(6, sys.version_info.minor + 1))
    oldest, tree = next(((minor, tree) for minor, tree in trees if tree), (6, ast.Module([], [])))
    # An import inside `try` or `if` may have a fallback.
    needs = [_NEWER_MODULES.get(module, 0) for node in tree.body for module in _imported(node)]
    if "from __future__ import annotations" in script.text:
        return max([oldest, 7, *needs])
    for node in ast.walk(tree):
        for annotation in filter(None, (getattr(node, "annotation", None), getattr(node, "returns", None))):
            for part in ast.walk(annotation):
                needs.append(10 * isinstance(part, ast.BinOp))
                needs.append(
                    9 * (isinstance(part, ast.Subscript) and getattr(part.value, "id", "") in _GENERICS)
                )
    return max([oldest, *needs])


def kernels(script: Script) -> list[str]:
    return list(dict.fromkeys(re.findall(r"(?m)^(?:[ \t]*def[ \t]+|)bench_(\w+)[ \t]*[(=]", script.text)))


def imported_packages(script: Script) -> list[str]:
    """The third-party packages that the script imports, the most used first."""
    tree = _parse(script.text, sys.version_info.minor)
    if tree is None:
        return []
    uses: dict[str, int] = {}
    names = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias, module in zip(node.names, _imported(node), strict=False):
                top = module.partition(".")[0]
                uses[top] = uses.get(top, 0) + names.count(alias.asname or alias.name.partition(".")[0])
    foreign = [top for top in uses if top not in sys.stdlib_module_names and not _is_beside(script, top)]
    return list(dict.fromkeys(distribution_of(top) for top in sorted(foreign, key=lambda top: -uses[top])))


def _imported(node: ast.AST) -> list[str]:
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(str(module), names, 0):
            return [module] * len(names)
    return []


def _is_beside(script: Script, module: str) -> bool:
    return (
        script.path is not None
        and f"{module}.py" != script.name
        and Path(script.path).with_name(f"{module}.py").exists()
    )


def _parse(text: str, minor: int) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text, feature_version=(3, minor))
    except (SyntaxError, ValueError):
        return None
