"""The places that matter to a mirror: those that it protects, and those that runs go on sharing."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bisect_core.model.request import Workload
from envs.system.home import cache_folder, data_folder
from envs.system.inside.copy_on_write import is_within

# Each names one folder of the user's in which libraries keep their settings or caches.
HOME_VARIABLES = (
    "HOME",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "MPLCONFIGDIR",
    "IPYTHONDIR",
)
_USUAL_CACHE_PLACES = (".cache", ".config", ".local", ".local/share", ".local/state", "Library/Caches")
_PROJECT_MARKS = (".git", ".hg", "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
_SYSTEM_FOLDERS = ("/dev", "/proc", "/sys")

# Where libraries keep what they download: in the folder for caches, in the home, or where a variable says.
_DOWNLOADS_AMONG_CACHES = ("huggingface", "torch/hub", "pip", "uv")
_DOWNLOADS_IN_THE_HOME = ("scikit_learn_data", "nltk_data", "tensorflow_datasets")
_DOWNLOADS_OF_KERAS = ("datasets", "models")
_DOWNLOADS_BY_VARIABLE = {
    "HF_HOME": "",
    "HF_HUB_CACHE": "",
    "HUGGINGFACE_HUB_CACHE": "",
    "HF_DATASETS_CACHE": "",
    "TRANSFORMERS_CACHE": "",
    "TORCH_HOME": "hub",
    "SCIKIT_LEARN_DATA": "",
    "PIP_CACHE_DIR": "",
    "UV_CACHE_DIR": "",
    "TFDS_DATA_DIR": "",
}


@dataclass(frozen=True)
class Places:
    """All of these paths are absolute, and hold no link."""

    folder: Path
    home: Path
    script: Path | None
    code: tuple[Path, ...]  # the folder, the script's, those on PYTHONPATH, and the projects around them
    caches: tuple[Path, ...]  # where libraries keep settings and caches
    kept: tuple[Path, ...]  # what runs share on purpose, also where it does not exist yet
    foreign: tuple[Path, ...]  # what is neither the user's work nor a run's

    @classmethod
    def of(cls, workload: Workload, interpreters: Iterable[Path]) -> Self:
        variables = {**os.environ, **workload.variables}
        folder = _real(workload.folder)
        home = _real(users_home(variables))

        def located(path: str | Path) -> Path:
            return _real(locate(str(path), folder, home))

        script = None
        code = [folder]
        if workload.script and workload.script.path:
            script = _real(workload.script.path)
            code.append(script.parent)
        code += [_project_around(start, home) for start in code]
        code += map(_real, workload.projects.values())
        code += [located(entry) for entry in variables.get("PYTHONPATH", "").split(os.pathsep) if entry]

        caches = [located(variables[name]) for name in HOME_VARIABLES if variables.get(name)]
        caches += [_real(home / name) for name in _USUAL_CACHE_PLACES]

        # An interpreter in /usr must not leave a folder in /usr/src/app unprotected.
        ours = map(_real, (cache_folder(), data_folder(), *interpreters))
        foreign = [path for path in ours if not folder.is_relative_to(path) and not home.is_relative_to(path)]
        if sys.platform != "win32":
            foreign += [Path(name) for name in _SYSTEM_FOLDERS if not folder.is_relative_to(name)]

        downloads = [located(path) for path in _download_caches(variables, home)]
        kept = [path for path in downloads if not folder.is_relative_to(path)]
        kept += [located(path) for path in workload.keep if path]
        return cls(
            folder=folder,
            home=home,
            script=script,
            code=tuple(dict.fromkeys(code)),
            caches=tuple(path for path in dict.fromkeys(caches) if path != home),
            kept=tuple(kept),
            foreign=tuple(foreign),
        )

    def is_shared(self, path: Path) -> bool:
        return any(path.is_relative_to(shared) for shared in (*self.kept, *self.foreign))

    def is_the_users(self, path: Path) -> bool:
        """Return whether a path lies among the user's code or in their home."""
        # In a container, the home or the folder may be the root, which holds the whole system.
        areas = [str(area) for area in (*self.code, self.home) if area.name]
        return any(is_within(str(path), area) for area in areas)

    def name_of(self, path: Path) -> str:
        """Return a path as it is shown: relative to the folder, or else from the home."""
        is_in_a_project = any(path.is_relative_to(area) for area in self.code if area != self.home)
        is_near = path.is_relative_to(self.folder) or is_in_a_project
        if path.is_relative_to(self.home) and not is_near:
            return f"~/{path.relative_to(self.home).as_posix()}"
        if path.anchor != self.folder.anchor:
            return path.as_posix()
        return Path(os.path.relpath(path, self.folder)).as_posix()


def users_home(variables: Mapping[str, str]) -> str:
    name = "USERPROFILE" if sys.platform == "win32" else "HOME"
    return variables.get(name) or os.path.expanduser("~")  # noqa: PTH111, since Path.home may raise


def locate(path: str, folder: Path, home: Path) -> Path:
    """Return the whole of a path that is given from the folder, or from `~`."""
    parts = Path(path).parts
    if parts[:1] == ("~",):
        return home.joinpath(*parts[1:])
    return folder / path


def _real(path: str | Path) -> Path:
    """Unlike Path.resolve, this takes a loop of links."""
    return Path(os.path.realpath(path))


def _project_around(start: Path, home: Path) -> Path:
    for folder in (start, *start.parents[:-1]):
        if folder == home:
            break
        if any(os.path.lexists(folder / mark) for mark in _PROJECT_MARKS):
            return folder
    return start


def _download_caches(variables: Mapping[str, str], home: Path) -> Iterator[Path]:
    caches = [home / ".cache", home / "Library/Caches"]
    caches += [Path(variables[name]) for name in ("XDG_CACHE_HOME", "LOCALAPPDATA") if variables.get(name)]
    for cache in caches:
        yield from (cache / name for name in _DOWNLOADS_AMONG_CACHES)
    yield from (home / name for name in _DOWNLOADS_IN_THE_HOME)

    keras = Path(variables.get("KERAS_HOME") or home / ".keras")
    yield from (keras / name for name in _DOWNLOADS_OF_KERAS)
    for name, subfolder in _DOWNLOADS_BY_VARIABLE.items():
        if variables.get(name):
            yield Path(variables[name], subfolder)
