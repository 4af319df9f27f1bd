"""Keeps the wheels that were built from commits, and finds a free tree in which to build another."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Recipe
from bisect_core.model.options import Keys, cache_key
from bisect_core.model.request import Request
from envs.git.commit_build import CommitBuild, Unbuildable
from envs.git.repository import GitRefused, Repository
from envs.git.source_files import compiled_sources
from envs.install.installer import Installer
from envs.system import files
from envs.system.file_locks import locked, try_lock
from envs.system.scratch import scratch_folder
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

# Plain Python gains nothing from a kept tree, so several commits are built at once.
_TREES_FOR_PLAIN_PYTHON = 3


@dataclass(frozen=True)
class Wheel:
    path: Path
    incremental: bool  # what earlier commits left in the build tree may be in it


class CommitWheels:
    """The wheels of one repository's commits, as one request builds them."""

    def __init__(self, request: Request, repository: Repository) -> None:
        self._request = request
        self._repository = repository

    def get(self, recipe: Recipe, python: Python, installer: Installer) -> Wheel:
        """Return the wheel of the recipe's commit, building it if need be."""
        # Builds with other settings share neither wheels nor trees.
        settings = files.name_for((python.path, *cache_key(self._request, Keys.COMMIT_WHEEL)), length=8)
        folder = self._repository.folder / "wheels" / f"{recipe.commit}-{settings}"
        with locked(self._lock_path(folder.name), installer.stop):
            wheel = _kept_wheel(folder, must_be_clean=recipe.clean)
            if wheel:
                logger.info("Reusing %s", wheel.path)
                return wheel
            return self._build(recipe, python, installer, settings, folder)

    def _build(
        self, recipe: Recipe, python: Python, installer: Installer, settings: str, folder: Path
    ) -> Wheel:
        is_compiled = bool(compiled_sources(self._repository, recipe.commit))
        names = [f"{settings}-{tree}" for tree in self._tree_names(recipe, is_compiled)]
        with self._free_tree(names, installer.stop) as home, scratch_folder(in_cache=True) as scratch:
            if recipe.clean:
                shutil.rmtree(home, ignore_errors=True)
            build = CommitBuild(
                request=self._request,
                recipe=recipe,
                python=python,
                installer=installer,
                home=home,
                out=scratch / "out",
            )
            try:
                self._repository.check_out(recipe.commit, build.tree, installer.stop)
            except GitRefused as refused:
                raise Unbuildable(str(refused)) from None
            incremental = build.run(self._repository.subfolder, is_compiled)

            target = folder / ("incremental" if incremental else "clean")
            folder.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(target, ignore_errors=True)  # it holds no wheel
            shutil.move(build.out, target)
        return Wheel(next(target.glob("*.whl")), incremental)

    def _tree_names(self, recipe: Recipe, is_compiled: bool) -> list[str]:
        if recipe.clean:
            return ["clean"]
        if is_compiled or self._request.commits.build:
            return ["0"]
        return [str(number) for number in range(_TREES_FOR_PLAIN_PYTHON)]

    @contextmanager
    def _free_tree(self, names: Sequence[str], stop: Stop) -> Iterator[Path]:
        """Wait until one of these trees is free, and have it during the block."""
        while True:
            for name in names:
                lock = try_lock(self._lock_path(name))
                if lock:
                    try:
                        yield self._repository.folder / "trees" / name
                    finally:
                        lock.release()
                    return
            stop.check(0.02)

    def _lock_path(self, name: str) -> Path:
        return self._repository.folder / "locks" / name


def _kept_wheel(folder: Path, *, must_be_clean: bool) -> Wheel | None:
    clean = next(folder.glob("clean/*.whl"), None)
    if clean:
        return Wheel(clean, incremental=False)
    incremental = next(folder.glob("incremental/*.whl"), None)
    if incremental and not must_be_clean:
        return Wheel(incremental, incremental=True)
    return None
