"""The script as a report gives it: a Python file that runs without firstbad, and its arguments."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from posixpath import join

from bisect_core.editing.cells import script_cells, standalone
from bisect_core.model.request import Script, ScriptKind

BUNDLED_SCRIPT = "repro.py"
# Under a name that pytest does not look for, it leaves the bundle's own test alone.
BUNDLED_SETTINGS = "repro.ini"

_LISTS_OF_WORDS = ("addopts", "pythonpath")
_SETTINGS_THAT_FIND_TESTS = ("testpaths", "norecursedirs", "python_files")


@dataclass(frozen=True)
class Surroundings:
    """What a file of tests had around it. For any other script both are empty."""

    folder: str = ""  # from pytest's root to the file, which a conftest.py or a relative import may need
    settings: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class PublishedScript:
    script: Script
    surroundings: Surroundings
    is_for_the_harness: bool
    needs_formatters: bool

    @property
    def file(self) -> str:
        return join(self.surroundings.folder, BUNDLED_SCRIPT)

    @property
    def is_for_pytest(self) -> bool:
        return self.script.kind is ScriptKind.TESTS and not self.is_for_the_harness

    @property
    def arguments(self) -> list[str]:
        """What follows `python`, before the user's own arguments."""
        if not self.is_for_pytest:
            return [self.file]
        arguments = replace(self.script, pytest_options=()).pytest_arguments(self.file)
        if self.settings:
            arguments += ["-c", BUNDLED_SETTINGS]
        return ["-m", "pytest", *arguments]

    @property
    def settings(self) -> str:
        """pytest's configuration as a file of its own, since the project's file holds much else."""
        options = self.script.pytest_options
        overrides = dict(option.split("=", 1) for option in options if "=" in option)
        lines = []
        for name, value in {**self.surroundings.settings, **overrides}.items():
            text = _as_ini_value(name, value)
            if text and name not in _SETTINGS_THAT_FIND_TESTS:
                lines.append(f"{name} = {text}\n")
        return "".join(["[pytest]\n", *lines]) if lines else ""

    def code(self, text: str) -> str:
        """Return the file for the script's own text, or for a shrunk one."""
        script = replace(self.script, text=text)
        if self.is_for_the_harness:
            return script_cells.line_for_line(script)
        return standalone.python_file(script, needs_formatters=self.needs_formatters)

    def test_id(self, original: str) -> str:
        """Return the ID that one of the hunt's tests has in the published file."""
        if not self.is_for_pytest:
            return original
        _, *names = original.split("::")
        return "::".join([self.file, *names])


def _as_ini_value(name: str, value: object) -> str:
    if not isinstance(value, list):
        return str(value).strip().replace("\n", "\n    ")
    if name in _LISTS_OF_WORDS:
        return shlex.join(map(str, value))
    return "\n    ".join(map(str, value))
