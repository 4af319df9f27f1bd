"""What a project says of itself in pyproject.toml, setup.cfg or setup.py, or else in its wheel."""

import ast
import re
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from email.parser import BytesHeaderParser
from pathlib import Path
from typing import Any

from packaging.dependency_groups import resolve_dependency_groups
from packaging.utils import canonicalize_name

from app.inputs.project import poetry_tables
from bisect_core.editing import syntax_trees
from bisect_core.telling import own_project_words
from envs.own_project.source_tree import SourceTree, read_settings, table_at

_SETUP_KEYWORDS = ("name", "install_requires", "extras_require", "python_requires", "tests_require")
_EXTRA_IN_A_MARKER = re.compile(r"""\bextra\s*==\s*['"]([^'"]+)['"]""")
_TRUE_MARKER = "python_version >= '0'"


@dataclass
class Declaration:
    name: str = ""
    python: str = ""  # a specifier
    dependencies: list[str] = field(default_factory=list)
    extras: dict[str, list[str]] = field(default_factory=dict)  # its dependency groups too
    needs_a_build: bool = False  # its dependencies are computed

    def add_extra(self, name: str, lines: Iterable[str]) -> None:
        self.extras.setdefault(canonicalize_name(name), []).extend(lines)


def declared_in(tree: SourceTree) -> Declaration:
    """Return all that can be known without running any of the project's code."""
    declaration = Declaration(tree.declared_name)
    project = table_at(tree.pyproject, "project")
    is_dynamic = "dependencies" in project.get("dynamic", ())
    if project:
        _read_standard_table(declaration, tree)
    if tree.tool("poetry"):
        _read_poetry(declaration, tree)
    elif is_dynamic and "dependencies" in tree.tool("setuptools", "dynamic"):
        _read_named_files(declaration, tree)
    elif is_dynamic or not project:
        _read_setup_cfg(declaration, tree)
        _read_setup_py(declaration, tree)
        has_other_backend = "build-system" in tree.pyproject and not (tree.setup_py or tree.setup_cfg)
        if not declaration.dependencies and (is_dynamic or has_other_backend):
            declaration.needs_a_build = True
    _read_groups(declaration, tree)
    return declaration


def completed_by(wheel: Path, declaration: Declaration) -> Declaration:
    """Return the declaration with what the project's wheel says in place of what was guessed."""
    with zipfile.ZipFile(wheel) as archive:
        name = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        headers = BytesHeaderParser().parsebytes(archive.read(name))
    built = Declaration(canonicalize_name(headers["Name"]), headers.get("Requires-Python", ""))
    for line in headers.get_all("Requires-Dist", []):
        extras = _EXTRA_IN_A_MARKER.findall(line)
        for extra in extras:
            without_extra = _EXTRA_IN_A_MARKER.sub(_TRUE_MARKER, line)
            built.add_extra(extra, [re.sub(rf"\s*;\s*{_TRUE_MARKER}$", "", without_extra)])
        if not extras:
            built.dependencies.append(line)
    for extra, lines in declaration.extras.items():
        built.add_extra(extra, lines)
    return built


def _lines(tree: SourceTree, table: Mapping[str, Any], key: str) -> list[str]:
    lines = table.get(key, [])
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise own_project_words.wrong_shape(str(tree.folder), key)
    return list(lines)


def _lines_of_text(text: str) -> list[str]:
    lines = [re.sub(r"(^|\s)#.*", "", line).strip() for line in text.splitlines()]
    return [line for line in lines if line]


def _lines_of_files(tree: SourceTree, names: str | Iterable[str]) -> list[str]:
    lines = []
    for name in [names] if isinstance(names, str) else names:
        lines += _lines_of_text(read_settings(tree.folder / name.strip()))
    return [line for line in lines if not line.startswith("-")]


def _read_standard_table(declaration: Declaration, tree: SourceTree) -> None:
    project = table_at(tree.pyproject, "project")
    declaration.python = str(project.get("requires-python", ""))
    declaration.dependencies += _lines(tree, project, "dependencies")
    optional = table_at(project, "optional-dependencies")
    for extra in optional:
        declaration.add_extra(extra, _lines(tree, optional, extra))


def _read_named_files(declaration: Declaration, tree: SourceTree) -> None:
    dynamic = tree.tool("setuptools", "dynamic")
    declaration.dependencies += _lines_of_files(tree, table_at(dynamic, "dependencies").get("file", ()))
    for extra in table_at(dynamic, "optional-dependencies"):
        names = table_at(dynamic, "optional-dependencies", extra).get("file", ())
        declaration.add_extra(extra, _lines_of_files(tree, names))


def _read_poetry(declaration: Declaration, tree: SourceTree) -> None:
    def lines_in(table: Mapping[str, Any], *, optional: bool = False) -> list[str]:
        return list(poetry_tables.standard_lines(table, tree.folder, optional=optional))

    main = tree.tool("poetry", "dependencies")
    declaration.python = declaration.python or poetry_tables.standard_specifier(str(main.get("python", "")))
    # Beside the standard list, Poetry's table only says where those packages come from.
    declaration.dependencies = declaration.dependencies or lines_in(main)
    extras = tree.tool("poetry", "extras")
    for extra in extras:
        wanted = set(map(canonicalize_name, _lines(tree, extras, extra)))
        chosen = {name: value for name, value in main.items() if canonicalize_name(name) in wanted}
        declaration.add_extra(extra, lines_in(chosen, optional=True))
    for group in tree.tool("poetry", "group"):
        declaration.add_extra(group, lines_in(tree.tool("poetry", "group", group, "dependencies")))
    if for_development := tree.tool("poetry", "dev-dependencies"):
        declaration.add_extra("dev", lines_in(for_development))


def _read_setup_cfg(declaration: Declaration, tree: SourceTree) -> None:
    def lines_in(value: str) -> list[str]:
        if value.strip().startswith("file:"):
            return _lines_of_files(tree, value.strip().removeprefix("file:").split(","))
        # On a single line, setuptools takes a semicolon to part two requirements.
        return _lines_of_text(value if "\n" in value else value.replace(";", "\n"))

    options = {key.replace("-", "_"): value for key, value in table_at(tree.setup_cfg, "options").items()}
    declaration.python = declaration.python or options.get("python_requires", "")
    declaration.dependencies += lines_in(options.get("install_requires", ""))
    for extra, value in table_at(tree.setup_cfg, "options.extras_require").items():
        declaration.add_extra(extra, lines_in(value))
    if "tests_require" in options:
        declaration.add_extra("test", lines_in(options["tests_require"]))


def _read_setup_py(declaration: Declaration, tree: SourceTree) -> None:
    if not tree.setup_py:
        return
    arguments = _literal_arguments(tree.setup_py)
    if arguments is None:
        declaration.needs_a_build = True
        return
    declaration.name = declaration.name or canonicalize_name(str(arguments.get("name", "")))
    declaration.python = declaration.python or str(arguments.get("python_requires", ""))
    declaration.dependencies += _flattened(arguments.get("install_requires", ()))
    for extra, lines in table_at(arguments, "extras_require").items():
        if ":" in extra:
            declaration.needs_a_build = True  # this is an old way to write a marker
        declaration.add_extra(extra, _flattened(lines))
    if "tests_require" in arguments:
        declaration.add_extra("test", _flattened(arguments["tests_require"]))


def _flattened(value: str | Iterable[str]) -> list[str]:
    return _lines_of_text(value if isinstance(value, str) else "\n".join(value))


def _literal_arguments(code: str) -> dict[str, Any] | None:
    """Return what the one call of `setup` says about dependencies, or None if any of that is computed."""
    tree = syntax_trees.parse(code) or ast.Module([], [])
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    calls = [call for call in calls if ast.unparse(call.func).rpartition(".")[2] == "setup"]
    if len(calls) != 1 or any(keyword.arg in (None, "pbr") for keyword in calls[0].keywords):
        return None
    values = {one.arg: one.value for one in calls[0].keywords if one.arg and one.arg in _SETUP_KEYWORDS}
    try:
        return {name: ast.literal_eval(value) for name, value in values.items()}
    except ValueError:
        return None


def _read_groups(declaration: Declaration, tree: SourceTree) -> None:
    groups = table_at(tree.pyproject, "dependency-groups")
    for group in groups:
        try:
            declaration.add_extra(group, resolve_dependency_groups(groups, group))
        except ExceptionGroup as errors:
            path = tree.folder / tree.pyproject_name
            raise own_project_words.unreadable(str(path), str(errors.exceptions[0])) from None
    if "dev-dependencies" in tree.tool("uv"):
        declaration.add_extra("dev", _lines(tree, tree.tool("uv"), "dev-dependencies"))
    of_pdm = tree.tool("pdm", "dev-dependencies")
    for group in of_pdm:
        declaration.add_extra(group, [line for line in _lines(tree, of_pdm, group) if line[:1] != "-"])
    for name, hatch_environment in (("test", "test"), ("test", "hatch-test"), ("dev", "default")):
        table = tree.tool("hatch", "envs", hatch_environment)
        if lines := _lines(tree, table, "dependencies") + _lines(tree, table, "extra-dependencies"):
            declaration.add_extra(name, [line for line in lines if "{" not in line])
