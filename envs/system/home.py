"""Where firstbad keeps its data and its caches."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return _home() or platformdirs.user_data_path("firstbad", appauthor=False)


def cache_folder() -> Path:
    home = _home()
    return home / "cache" if home else platformdirs.user_cache_path("firstbad", appauthor=False)


def _home() -> Path | None:
    home = os.environ.get("FIRSTBAD_HOME")
    return Path(home).expanduser().resolve() if home else None
