"""Where firstbad keeps its data and its caches."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """Return the folder of the saved hunts and the settings."""
    return _chosen_home() or platformdirs.user_data_path("firstbad", appauthor=False)


def cache_folder() -> Path:
    """Return the folder of everything that can be downloaded or built again."""
    home = _chosen_home()
    if home:
        return home / "cache"
    return platformdirs.user_cache_path("firstbad", appauthor=False)


def _chosen_home() -> Path | None:
    home = os.environ.get("FIRSTBAD_HOME")
    if not home:
        return None
    return Path(home).expanduser().resolve()
