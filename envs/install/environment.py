"""One virtual environment: how it is made, and what a process in it sees."""

import os
import shutil
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bisect_core.candidates.recipes import Python
from bisect_core.model.errors import Unavailable
from envs.install import integrity
from envs.install.installer import FOREIGN, Installer, Refused, as_of
from envs.install.pylock import Lock
from envs.system.home import cache_folder
from envs.system.processes import INSIDE

_OLDEST_FOR_VIRTUALENV = 10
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
_JIT_CACHES_IF_SET = ("JAX_COMPILATION_CACHE_DIR",)
_virtualenv_lock = threading.Lock()  # it keeps global state


@dataclass(frozen=True)
class Environment:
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
        return next(
            self.prefix.glob("Lib/site-packages" if sys.platform == "win32" else "lib/*/site-packages")
        )

    def create(
        self,
        python: Python,
        lock: Lock,
        installer: Installer,
        cutoff: datetime | None,
        *,
        private: bool = False,
    ) -> None:
        """A private environment shares no file with any other, so it is safe to change."""
        self.create_empty(python, installer)
        lock_file = self.folder / "pylock.toml"
        lock_file.write_text(lock.text, encoding="utf-8")
        install = [
            "pip",
            "install",
            "--python",
            str(self.python),
            "-r",
            str(lock_file),
            *installer.index_options,
        ]
        install += ["--link-mode", "copy"] if private else []
        install += ["--refresh"] if lock.has_folders else []
        try:
            installer.run(*install)
        except Refused:
            if not (lock.built and cutoff):
                raise
            # An old setup.py may need the setuptools of its day.
            installer.run(*install, *as_of(cutoff))
        finally:
            lock_file.unlink()
        if altered := integrity.altered_packages(self.site):
            installer.run("cache", "clean", *altered)
            lock_file.write_text(lock.text, encoding="utf-8")
            installer.run(*install, "--reinstall")
            lock_file.unlink()
        shutil.copyfile(INSIDE / "witness.py", self.site / "_firstbad_witness.py")
        (self.site / "_firstbad_witness.pth").write_text("import _firstbad_witness\n")

    def variables(self, own: Mapping[str, str]) -> dict[str, str]:
        """The user's variables, with `own` on top, as they are with this environment activated."""
        variables = {name: value for name, value in os.environ.items() if name not in FOREIGN}
        # The user's own modules stay importable. Another interpreter's packages do not.
        paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        if kept := [
            path for path in paths if path and Path(path).name not in ("site-packages", "dist-packages")
        ]:
            variables["PYTHONPATH"] = os.pathsep.join(kept)
        for name in (*_JIT_CACHES, *(name for name in _JIT_CACHES_IF_SET if name in variables)):
            variables[name] = str(self.folder / "jit" / name.lower())
        variables |= own
        variables["VIRTUAL_ENV"] = str(self.prefix)
        variables["PATH"] = os.pathsep.join([str(self.programs), variables.get("PATH", os.defpath)])
        return variables

    def create_empty(self, python: Python, installer: Installer) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        if python.minor < _OLDEST_FOR_VIRTUALENV:
            # virtualenv has dropped the interpreters that old releases need.
            installer.run("venv", "--quiet", "--no-project", "--python", python.path, self.prefix)
            return
        with _virtualenv_lock:
            from virtualenv import cli_run

            options = ["--no-seed", "--activators", "", "--app-data", str(cache_folder() / "virtualenv")]
            try:
                cli_run(
                    [str(self.prefix), "--python", python.path, *options],
                    setup_logging=False,
                    env={"VIRTUALENV_CONFIG_FILE": os.devnull},
                )
            except (RuntimeError, SystemExit) as error:
                raise Unavailable(f"cannot make an environment of {python.path}: {error}") from None
