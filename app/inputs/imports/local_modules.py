"""The modules that lie in the user's folder. They are read, and never looked up on an index."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from bisect_core.candidates.distributions import known_providers, outwards
from bisect_core.model.request import Workload
from envs.install.environment import users_module_folders

_DEEPEST_SEARCH = 3
_MOST_FOLDERS_SEARCHED = 2000  # the user's folder may be their whole home
_FOLDERS_OF_OTHERS = {"build", "dist", "node_modules", "site-packages", "__pycache__"}


class LocalModules:
    """Finds modules where Python would look for them, and in `src/`."""

    def __init__(self, workload: Workload) -> None:
        self._folder = Path(workload.folder)
        self._roots: list[Path] = []
        self._script = None
        if workload.script and workload.script.path:
            self._script = Path(workload.script.path)
            self.add_surroundings(self._script)
        self.add_root(self._folder)
        for entry in python_path_of(workload):
            self.add_root(self._folder / entry)
        for project in workload.projects.values():
            self.add_root(Path(project))

    def add_root(self, folder: Path) -> None:
        for root in (folder, folder / "src"):
            if root not in self._roots and os.path.isdir(root):  # noqa: PTH112 - it raises for no path
                self._roots.append(root)

    def add_surroundings(self, file: Path) -> None:
        """Look beside a file that is run, and above it as far as its packages or the user's folder go."""
        for folder in file.parents:
            self.add_root(folder)
            is_in_a_package = _is_file(folder / "__init__.py")
            if not (is_in_a_package or self._folder in folder.parents):
                break

    def root_of(self, module: str) -> Path | None:
        """Return the folder that holds a module, or None if it is not the user's."""
        for root in self._roots:
            if self.files_of(module, root) or _has_extension(root, module):
                return root
        if known_providers(module):
            return None
        # The script may well put the folder on its path, in some way that cannot be read from its text.
        return self._roots_further_down.get(module.partition(".")[0])

    def files_of(self, module: str, root: Path) -> list[Path]:
        """Return the source files that importing a module runs."""
        # A script is often named after the package that it tries out.
        return [file for file in files_under(root, module) if file != self._script]

    @cached_property
    def _roots_further_down(self) -> dict[str, Path]:
        """The folder that holds each module of the user's, by the module's name."""
        roots: dict[str, Path] = {}
        for folder, names in islice(walk_sources(self._folder), _MOST_FOLDERS_SEARCHED):
            if names and folder != self._folder:
                roots.setdefault(folder.name, folder.parent)
            if "__init__.py" not in names:
                for name in names:
                    if folder / name != self._script:
                        roots.setdefault(name.removesuffix(".py"), folder)
        return roots


def python_path_of(workload: Workload) -> list[str]:
    """Return the folders on a run's PYTHONPATH: those given to the hunt, or else the shell's."""
    if "PYTHONPATH" in workload.variables:
        return list(filter(None, workload.variables["PYTHONPATH"].split(os.pathsep)))
    return users_module_folders()


def files_under(root: Path, module: str) -> list[Path]:
    """Return the files of a module and of the packages around it, from the outside in."""
    files: list[Path] = []
    for outer in reversed(outwards(module)):
        path = root.joinpath(*outer.split("."))
        files += filter(_is_file, (path / "__init__.py", Path(f"{path}.py")))
    return files


def walk_sources(top: Path) -> Iterator[tuple[Path, list[str]]]:
    """Yield the folders near the top, each with its Python files. Environments are passed over."""
    for path, subfolders, names in os.walk(top):
        folder = Path(path)
        is_environment = "pyvenv.cfg" in names or "conda-meta" in subfolders
        if is_environment or len(folder.parts) - len(top.parts) >= _DEEPEST_SEARCH:
            subfolders.clear()
        subfolders[:] = sorted(
            name for name in subfolders if name[0] != "." and name not in _FOLDERS_OF_OTHERS
        )
        yield folder, sorted(name for name in names if name.endswith(".py"))


def _has_extension(root: Path, module: str) -> bool:
    top_level = module.partition(".")[0]
    # Cython leaves name.cpython-312-x86_64-linux-gnu.so, and f2py on Windows name.cp312-win_amd64.pyd.
    return any(_is_file(root / f"{top_level}{suffix}") for suffix in (".pyx", ".so", ".pyd")) or any(
        root.glob(f"{top_level}.cp*-*")
    )


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path raises for a folder that may not be read
