"""Runs pytest on the saved copy of a file of tests, as if it lay where the original does (Python 3.6+).

usage: saved_tests.py COPY ORIGINAL [ARGUMENT FOR PYTEST…]

The tests so keep their IDs, their `conftest.py` and their sibling modules, whatever the original now holds.
"""

import ast
import linecache
import os
import sys
from importlib.machinery import PathFinder
from typing import Any


class StandIn:
    """A plug-in for pytest, and the import hook by which it gets the copy's text."""

    def __init__(self, copy: str, original: str) -> None:
        with open(copy, encoding="utf-8") as file:
            self._text = file.read()
        self._original = original
        self._config: Any = None
        # pytest takes only a file that exists.
        self._is_placeholder = not os.path.exists(original)
        if self._is_placeholder:
            os.makedirs(os.path.dirname(original), exist_ok=True)
            open(original, "a").close()

    def pytest_configure(self, config: Any) -> None:
        self._config = config
        sys.meta_path.insert(0, self)

    def pytest_collection_finish(self) -> None:
        self.remove_placeholder()

    def remove_placeholder(self) -> None:
        if self._is_placeholder and os.path.exists(self._original):
            os.remove(self._original)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name.rpartition(".")[2] + ".py" != os.path.basename(self._original):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or os.path.realpath(spec.origin or "") != os.path.realpath(self._original):
            return None
        spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        from _pytest.assertion.rewrite import rewrite_asserts

        __tracebackhide__ = True
        path = module.__file__
        # Without a time, the entry is never checked against the file.
        linecache.cache[path] = (len(self._text), None, self._text.splitlines(True), path)
        tree = ast.parse(self._text, path)
        if self._config.getvalue("assertmode") == "rewrite":
            rewrite_asserts(tree, self._text.encode(), path, self._config)
        exec(compile(tree, path, "exec", dont_inherit=True), module.__dict__)


def main() -> int:
    copy, original, *arguments = sys.argv[1:]
    sys.path[0] = os.getcwd()  # as `python -m pytest` has it
    import pytest

    stand_in = StandIn(copy, original)
    try:
        return pytest.main(arguments, plugins=[stand_in])
    finally:
        stand_in.remove_placeholder()


if __name__ == "__main__":
    sys.exit(main())
