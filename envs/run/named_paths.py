"""The words of a script, of its arguments and of a command that may name the user's files."""

import ast
import logging
import re
import shlex
import sys

from bisect_core.editing import syntax_trees
from bisect_core.editing.cells import script_cells
from bisect_core.model.request import Workload

logger = logging.getLogger(__name__)

_PYTEST_FILES = ("conftest.py", "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
_AROUND_A_PATH = re.compile(r"^--?[\w-]+=|::.*")  # as in --data=x.csv and test_x.py::test_y


def path_in(word: str) -> str:
    """Return a word without the option before its path, or the test after it."""
    return _AROUND_A_PATH.sub("", word)


def split_command(command: str) -> list[str]:
    """Return the words of a shell command, or raise ValueError if a quotation is left open."""
    if sys.platform == "win32":
        command = command.replace("\\", "\\\\")  # there, a backslash is part of a path
    return shlex.split(command)


def words_of(workload: Workload) -> list[str]:
    """Return every text of the workload that may be the name of a file."""
    words = [*workload.args, *workload.variables.values()]
    if workload.script:
        words += words_in_code(script_cells.as_python(workload.script))
    if workload.command:
        words += _words_in_command(workload.command)
    return words


def _words_in_command(command: str) -> list[str]:
    try:
        words = split_command(command)
    except ValueError as error:
        logger.debug("Looking for no files in the command: %s", error)
        words = []
    if "pytest" in command:
        words += _PYTEST_FILES
    return words


def words_in_code(code: str) -> list[str]:
    """Return the strings in the code, and the names that its imports would have as files and folders."""
    tree = syntax_trees.parse(code)
    if tree is None:
        return []
    words = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            words.append(node.value)
        for module, _ in syntax_trees.imports_of(node):
            top_level = module.partition(".")[0]
            words += [top_level, f"{top_level}.py"]
        if isinstance(node, ast.ImportFrom) and node.level:
            words += _relative_paths(node)
    return words


def _relative_paths(node: ast.ImportFrom) -> list[str]:
    """Return what `from ..helpers import x` may mean, as paths from the folder of the importing file."""
    above = "../" * (node.level - 1)
    modules = [node.module] if node.module else [alias.name for alias in node.names]
    top_levels = [module.partition(".")[0] for module in modules]
    return [f"{above}{name}{suffix}" for name in top_levels for suffix in ("", ".py")]
