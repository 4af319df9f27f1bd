"""Reads what an environment had: from a lock file, a freeze or a conda export, or from its folder."""

import logging
import os
from pathlib import Path

from app.inputs.freezes import end_files, environment_folders
from app.inputs.freezes.end_files import EndFile
from app.inputs.freezes.pins import Freeze, series_in
from bisect_core.model.environments import SHORT_HASH
from bisect_core.model.errors import Problem
from bisect_core.telling.problems import freeze_problems
from envs.git.file_history import Checkout

logger = logging.getLogger(__name__)

_NEVER_IMPORTED = ("pip", "python")
_SUFFIXES_OF_ENDS = (".txt", ".lock", ".toml", ".yml", ".yaml", ".json")


def is_one(end: str, folder: str) -> bool:
    """Return whether an end names a file or an environment, rather than a version or a date."""
    if end.endswith(_SUFFIXES_OF_ENDS) or end_files.in_history(end, folder):
        return True
    path = end_files.path_of(end, folder)
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a long text
        return environment_folders.site_packages_in(path) is not None
    return os.path.exists(path)  # noqa: PTH110


def is_no_script(path: Path) -> bool:
    """Return whether a file that came without a word is meant as an end. A .txt file may be a paste."""
    if path.suffix != ".txt":
        return path.suffix in _SUFFIXES_OF_ENDS or path.is_dir()
    try:
        read(str(path), str(path.parent), "good")
    except Problem:
        return False
    return True


def settled(good: str | None, bad: str | None, folder: str) -> tuple[str | None, str | None]:
    """Return the ends as they are saved, so that they mean the same after the next commit.

    Each revision becomes a hash. With only a good end from the past, the bad one is that file as it is now.
    """
    if good and not bad and end_files.in_history(good, folder):
        path = end_files.locate(good, folder, "good").path
        bad = os.path.relpath(path, end_files.path_of(".", folder))
    return _with_hash(good, folder, "good"), _with_hash(bad, folder, "bad")


def read(end: str, folder: str, side: str) -> Freeze:
    """Read the file or the environment that an end names. `side` is "good" or "bad"."""
    from app.inputs.freezes import formats  # most hunts need none of the parsers

    file = end_files.locate(end, folder, side)
    logger.debug("Reading the %s environment from %s", side, file.path)
    if file.revision is None and file.path.is_dir():
        freeze = environment_folders.read_folder(file.path, side)
    else:
        freeze = formats.read_file(file)
        freeze.projects_python = _projects_python(file)
        freeze.date = file.revision.date if file.revision else None

    freeze.pins = [pin for pin in freeze.pins if pin.name not in _NEVER_IMPORTED]
    if not freeze.pins:
        raise freeze_problems.empty_freeze(end, side)
    return freeze


def _with_hash(end: str | None, folder: str, side: str) -> str | None:
    if not end or not (parts := end_files.in_history(end, folder)):
        return end
    revision = end_files.locate(end, folder, side).revision
    assert revision
    return f"{revision.sha[:SHORT_HASH]}:{parts[1]}"


def _projects_python(file: EndFile) -> str | None:
    """Return the series in the nearest .python-version, from the file's folder up to the repository's top."""
    checkout = file.checkout or Checkout.around(file.path)
    for folder in file.path.parents:
        setting = file.beside(str(folder / ".python-version"))
        if setting.exists():
            lines = [line for line in setting.text().split("\n") if not line.startswith("#")]
            return series_in(" ".join(lines))
        if checkout is None or folder == checkout.top:
            break
    return None
