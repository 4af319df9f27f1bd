"""The distributions in the user's --find-links folders, and the modules that their wheels hold."""

import logging
import zipfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from envs.indexes.index_pages import files_in_folder
from envs.indexes.pip_config import as_url, local_path
from envs.install.site_packages import modules_among

logger = logging.getLogger(__name__)


class WheelFolders:
    """Opens a wheel only when its modules are asked for, since a folder may hold thousands."""

    def __init__(self, find_links: Iterable[str]) -> None:
        paths = [local_path(as_url(location)) for location in find_links]
        self._folders = [path for path in paths if path and path.is_dir()]
        self._modules: dict[str, list[str]] = {}

    @cached_property
    def newest(self) -> dict[str, Path]:
        """The newest file of each distribution, by its name."""
        listed = [(one, folder) for folder in self._folders for one in files_in_folder(folder)]
        listed.sort(key=lambda pair: (pair[0].version, bool(pair[0].file.tags)))
        return {one.project: folder / one.file.name for one, folder in listed}

    def modules_of(self, name: str) -> list[str]:
        """Return the modules in a distribution's newest wheel, or none if the folders have no such wheel."""
        if name not in self._modules:
            path = self.newest.get(name)
            self._modules[name] = modules_in_wheel(path) if path else []
        return self._modules[name]


def modules_in_wheel(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as wheel:
            return modules_among(wheel.namelist())
    except (OSError, zipfile.BadZipFile) as error:
        logger.debug("No modules from %s: %s", path, error)
        return []
