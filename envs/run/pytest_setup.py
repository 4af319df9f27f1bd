"""The files that pytest reads around a test: its configuration, `conftest.py` and the packages above it."""

import configparser
import logging
import shlex
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from bisect_core.model.request import Script, ScriptKind
from envs.system import files

logger = logging.getLogger(__name__)

# In pytest's own order. A file that is pytest's alone counts even without its section.
_SECTION_OF_FILE = {
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}


@dataclass(frozen=True)
class PytestSetup:
    """What pytest finds for one file of tests."""

    test_file: Path
    root: Path  # the highest folder whose conftest.py counts
    configuration: Path | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, script: Script | None, folder: str = "") -> Self | None:
        """Return the set-up of a file of tests that is run from `folder`. Any other script has none."""
        if script is None or script.kind is not ScriptKind.TESTS or script.path is None:
            return None
        path = Path(script.path)
        for parent in path.parents:
            for name in _SECTION_OF_FILE:
                settings = _settings_in(parent / name)
                if settings is not None:
                    return cls(path, parent, parent / name, settings)
        if folder and path.is_relative_to(folder):
            return cls(path, Path(folder))
        return cls(path, path.parent)

    def words(self, setting: str) -> list[str]:
        """Return a setting that is a list, which most formats write as one string."""
        value = self.settings.get(setting, [])
        if isinstance(value, list):
            return list(map(str, value))
        try:
            return shlex.split(str(value))
        except ValueError:
            return []

    @property
    def conftests(self) -> list[Path]:
        return self._existing("conftest.py")

    @property
    def files(self) -> list[Path]:
        """All that pytest reads of its own accord, before any import."""
        found = [*self.conftests, *self._existing("__init__.py")]
        if self.configuration:
            found.append(self.configuration)
        return found

    @property
    def import_folders(self) -> list[Path]:
        """The folders that pytest puts on the path, where the test finds its sibling modules."""
        folders = [_above_packages(path) for path in (self.test_file, *self.conftests)]
        folders += [(self.root / entry).resolve() for entry in self.words("pythonpath")]
        return list(dict.fromkeys(folders))

    def _existing(self, name: str) -> list[Path]:
        folders = [parent for parent in self.test_file.parents if parent.is_relative_to(self.root)]
        return [folder / name for folder in folders if (folder / name).is_file()]


def _above_packages(module: Path) -> Path:
    return next((parent for parent in module.parents if not (parent / "__init__.py").exists()), module.parent)


def _settings_in(path: Path) -> dict[str, Any] | None:
    """Return pytest's settings in a file, or None if the file is not its configuration."""
    try:
        text = files.decode(path.read_bytes())
    except OSError:
        return None
    try:
        settings = _section(text, path.name)
    except (ValueError, RecursionError, AttributeError, configparser.Error) as error:
        logger.debug("Leaving it to pytest to complain of %s: %s", path, type(error).__name__)
        return {}
    if settings is None and "pytest" in path.name:
        return {}
    return settings


def _section(text: str, file_name: str) -> dict[str, Any] | None:
    section = _SECTION_OF_FILE[file_name]
    if file_name.endswith(".toml"):
        table = tomllib.loads(text)
        for key in section.split("."):
            table = table.get(key, {})
        return dict(table.get("ini_options", table).items()) if table else None
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return dict(parser[section]) if parser.has_section(section) else None
