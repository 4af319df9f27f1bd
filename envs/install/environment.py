"""One virtual environment: how it is made, and what a process in it sees."""

import logging
import os
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from bisect_core.candidates.recipes import Python
from bisect_core.telling.problems import install_problems
from envs.install import hooks, integrity
from envs.install.installer import FOREIGN, Installer, Refused, as_of
from envs.install.pylock import Lock
from envs.system.files import name_for
from envs.system.home import cache_folder
from envs.system.inside.janitor import remove_folder

logger = logging.getLogger(__name__)

_OLDEST_MINOR_FOR_VIRTUALENV = 10
_MOST_REINSTALLS = 2  # a wheel whose record of hashes is wrong would look altered for ever
# By default these are shared between environments, and some are not keyed by the library's version.
_JIT_CACHES = (
    "CUDA_CACHE_PATH",
    "CUPY_CACHE_DIR",
    "NUMBA_CACHE_DIR",
    "TORCH_EXTENSIONS_DIR",
    "TORCHINDUCTOR_CACHE_DIR",
    "TRITON_CACHE_DIR",
    "TVM_FFI_CACHE_DIR",
)
# Setting one of these would switch on a cache that is off by default.
_OPTIONAL_JIT_CACHES = ("JAX_COMPILATION_CACHE_DIR",)
_virtualenv_lock = threading.Lock()  # virtualenv keeps global state


@dataclass(frozen=True)
class Environment:
    """A folder with a virtual environment in it, and the caches that its runs fill."""

    folder: Path

    @property
    def prefix(self) -> Path:
        return self.folder / "venv"

    @property
    def programs(self) -> Path:
        return self.prefix / ("Scripts" if sys.platform == "win32" else "bin")

    @property
    def python(self) -> Path:
        return self.programs / ("python.exe" if sys.platform == "win32" else "python")

    @property
    def site(self) -> Path:
        pattern = "Lib/site-packages" if sys.platform == "win32" else "lib/*/site-packages"
        return next(self.prefix.glob(pattern))

    def create(
        self,
        python: Python,
        lock: Lock,
        installer: Installer,
        cutoff: datetime | None,
        *,
        private: bool = False,
    ) -> str:
        """Make it anew with the lock's packages, and return its fingerprint.

        A private one shares no file, so it is safe to change.
        """
        self.create_empty(python, installer)
        options = []
        if private:
            options += ["--link-mode", "copy"]
        if lock.has_folders:
            options.append("--refresh")

        if not self._install_from_outside(python, lock, installer, options):
            options += self._install_from_inside(lock, installer, options, cutoff)
        hooks.install(self.site)

        # A run elsewhere may write to a shared file at any time. The fingerprint comes before the check, so
        # that one of the two notices.
        fingerprint = integrity.fingerprint(self.prefix)
        for _ in range(_MOST_REINSTALLS):
            altered = integrity.altered_packages(self.site)
            if not altered:
                break
            logger.info("Installing again what was altered in uv's cache: %s", ", ".join(altered))
            installer.run("cache", "clean", *altered)
            self._install(lock, installer, ["--python", self.python, *options, "--reinstall"])
            fingerprint = integrity.fingerprint(self.prefix)
        return fingerprint

    def create_empty(self, python: Python, installer: Installer) -> None:
        """Make it anew, without any package."""
        remove_folder(str(self.folder))
        self.folder.mkdir(parents=True)
        if python.minor >= _OLDEST_MINOR_FOR_VIRTUALENV:
            self._run_virtualenv(python)
        else:
            # virtualenv has dropped the interpreters that old releases need.
            installer.run("venv", "--quiet", "--no-project", "--python", python.path, self.prefix)

    def variables(self, own: Mapping[str, str]) -> dict[str, str]:
        """Return the user's variables, with `own` on top, as they are with this environment activated."""
        variables = {name: value for name, value in os.environ.items() if name not in FOREIGN}
        module_folders = users_module_folders()
        if module_folders:
            variables["PYTHONPATH"] = os.pathsep.join(module_folders)

        optional_caches = [name for name in _OPTIONAL_JIT_CACHES if name in variables]
        for name in (*_JIT_CACHES, *optional_caches):
            variables[name] = str(self.folder / "jit" / _jit_folder(name))

        variables.update(own)
        variables["VIRTUAL_ENV"] = str(self.prefix)
        variables["PATH"] = os.pathsep.join([str(self.programs), variables.get("PATH", os.defpath)])
        return variables

    def _install_from_outside(
        self, python: Python, lock: Lock, installer: Installer, options: list[str]
    ) -> bool:
        """Install small packages the quick way, and return whether that will do.

        uv takes longer to inspect each new environment's interpreter than to install them, and it knows the
        base one already. Scripts would start that one, though.
        """
        if not lock.is_pure_python or installer.has_met_scripts.is_set():
            return False
        programs = set(self.programs.iterdir())
        self._install(lock, installer, ["--python", python.path, "--prefix", self.prefix, *options])
        if set(self.programs.iterdir()) == programs:
            return True
        installer.has_met_scripts.set()
        self.create_empty(python, installer)
        return False

    def _install_from_inside(
        self, lock: Lock, installer: Installer, options: list[str], cutoff: datetime | None
    ) -> list[str]:
        """Return the further options that it took."""
        try:
            self._install(lock, installer, ["--python", self.python, *options])
            return []
        except Refused as refused:
            if not (lock.built and cutoff):
                raise
            logger.info(
                "Trying the build tools of its day, which an old setup.py may need: %s", refused.reason
            )
            self._install(lock, installer, ["--python", self.python, *options, *as_of(cutoff)])
            return as_of(cutoff)

    def _install(self, lock: Lock, installer: Installer, options: list[str | Path]) -> None:
        lock_file = self.folder / "pylock.toml"
        text, indexes = lock.filed_by_content(installer.sources)
        lock_file.write_text(text, encoding="utf-8")
        installer = replace(installer, kept_under=indexes)
        try:
            installer.run("pip", "install", "-r", lock_file, *installer.index_options, *options)
        finally:
            lock_file.unlink()  # its URLs may hold tokens

    def _run_virtualenv(self, python: Python) -> None:
        arguments = [str(self.prefix), "--python", python.path, "--no-seed", "--activators", ""]
        arguments += ["--app-data", str(cache_folder() / "virtualenv")]
        logger.info("Making an environment of %s in %s", python.path, self.prefix)
        with _virtualenv_lock:
            from virtualenv import cli_run

            try:
                cli_run(arguments, setup_logging=False, env=_variables_for_virtualenv())
            except (RuntimeError, SystemExit) as error:
                raise install_problems.cannot_make_environment(python.path, str(error)) from None


def _variables_for_virtualenv() -> dict[str, str]:
    """An interpreter may need the user's variables to start, as one from `module load` does."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if name not in FOREIGN and not name.startswith("VIRTUALENV_")
    }
    variables["VIRTUALENV_CONFIG_FILE"] = os.devnull
    return variables


def _jit_folder(variable: str) -> str:
    """Compilers nest long names in their caches, and on Windows a path ends at 260 characters."""
    if sys.platform == "win32":
        return name_for(variable, length=3)
    return variable.lower()


def users_module_folders() -> list[str]:
    """Return the folders on PYTHONPATH, less those that hold another interpreter's packages."""
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return [path for path in folders if path and Path(path).name not in ("site-packages", "dist-packages")]
