"""The record that marks an environment as finished, and says what is in it."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Metadata
from envs.install import hooks, integrity
from envs.install.environment import Environment
from envs.install.site_packages import installed_in
from envs.system import files

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Manifest:
    title: str
    fingerprint: str
    sizes: dict[str, int]  # by `name-version-size`; environments share these files through links
    modules: dict[str, list[str]]  # by package
    metadata: dict[str, Metadata]  # by package
    hooks_version: str = ""

    @classmethod
    def of(cls, environment: Environment, title: str, python: Python, fingerprint: str) -> Self:
        """Describe an environment that has just been made."""
        sizes = {}
        modules = {}
        metadata = {}
        for package in installed_in(environment.site):
            size = package.size()
            # The size tells apart two builds of one version.
            sizes[f"{package.folder.stem}-{size}"] = size
            modules[package.name] = package.modules()
            metadata[package.name] = package.metadata(python.version)
        return cls(
            title=title,
            fingerprint=fingerprint,
            sizes=sizes,
            modules=modules,
            metadata=metadata,
            hooks_version=hooks.version(),
        )

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """Return the manifest in a file, or None if that is missing or damaged."""
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except FileNotFoundError:
            return None
        except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
            logger.debug("Ignoring %s: %s", path, error)
            return None

    def write(self, path: Path) -> None:
        files.write_atomically(path, msgspec.json.encode(self))

    @property
    def packages_size(self) -> int:
        return sum(self.sizes.values())

    def with_current_hooks(self, environment: Environment) -> Self:
        """Replace the hooks that another version of firstbad has installed, and describe the result."""
        hooks.install(environment.site)
        fingerprint = integrity.fingerprint(environment.prefix)
        return replace(self, fingerprint=fingerprint, hooks_version=hooks.version())

    def matches(self, environment: Environment) -> bool:
        """Return whether the environment is still as it was made."""
        try:
            return integrity.fingerprint(environment.prefix) == self.fingerprint
        except OSError as error:
            logger.debug("Cannot check %s: %s", environment.folder, error)
            return False
