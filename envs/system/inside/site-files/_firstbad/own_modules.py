"""Makes the user's own project importable: from its sources, and from its wheel what only a build makes."""

import json
import os
import sys

SETTINGS = json.loads(os.environ.get("FIRSTBAD_OWN_MODULES", "{}"))


class BuiltModules:
    """An import hook for compiled and generated modules, which the sources lack or have stale copies of."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> object:
        folder = SETTINGS["built"].get(name)
        if folder is None:
            return None
        from importlib.machinery import PathFinder

        return PathFinder.find_spec(name, [folder])


def start() -> None:
    # At the end of the path, as in an editable install, they hide nothing that is installed.
    sys.path += SETTINGS["paths"]
    if SETTINGS["built"]:
        sys.meta_path.insert(0, BuiltModules)  # type: ignore[arg-type]
