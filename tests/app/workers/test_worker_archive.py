"""The worker that is sent over SSH has all that it imports."""

import ast
import sys
from importlib.metadata import packages_distributions

from app.workers import messages, worker_archive
from bisect_core.editing import syntax_trees

OUR_PACKAGES = {"app", "bisect_core", "envs", "kernels_bench"}
OPTIONAL = {"amdsmi"}


def imported_by(path):
    modules = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        modules.update(module.partition(".")[0] for module, _ in syntax_trees.imports_of(node))
    return modules


def test_py_spy_goes_with_the_worker():
    assert worker_archive._installed_files([])["bin/py-spy"].is_file()


def test_every_library_that_envs_imports_is_packed():
    """Many are imported only inside a function, so a hunt over SSH would not notice that one is missing."""
    imported = set()
    for path in (messages.SOURCE_ROOT / "envs").rglob("*.py"):
        # The files in `inside` run in the tested environment.
        if "inside" not in path.relative_to(messages.SOURCE_ROOT).parts:
            imported |= imported_by(path)
    libraries = imported - sys.stdlib_module_names - OUR_PACKAGES - OPTIONAL

    packed = {package.name for package in worker_archive.needed_packages()}
    providers = packages_distributions()
    assert {module for module in libraries if packed.isdisjoint(providers[module])} == set()
