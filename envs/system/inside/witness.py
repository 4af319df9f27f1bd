"""Loaded at the start of every interpreter in a tested environment (Python 3.6+).

It makes sure that the package under test is the environment's own, and not a folder beside the script
or on PYTHONPATH. It reports through a file as it goes, so that a crash loses nothing.
"""

import os
import sys

SITE = os.path.dirname(os.path.abspath(__file__))
MODULES = os.environ.get("FIRSTBAD_MODULES", "").split()
REPORT = os.environ.get("FIRSTBAD_REPORT")


def report(fact: str) -> None:
    if not REPORT:
        return
    try:
        with open(REPORT, "a", encoding="utf-8", errors="replace") as file:
            file.write(fact + "\n")
    except OSError:
        pass  # the script must run as it would without us


class Witness:
    """An import hook that steps in only where Python would import another copy of the package."""

    @staticmethod
    def find_spec(name: str, path: "list[str] | None" = None, target: object = None) -> object:
        if name not in MODULES:
            return None
        from importlib.machinery import PathFinder

        namespaces = name.split(".")[:-1]
        ours = PathFinder.find_spec(name, [os.path.join(SITE, *namespaces)])
        if ours is None:
            return None
        report("imported")

        usual = PathFinder.find_spec(name, path)
        if usual is None or not usual.origin or not ours.origin:
            return None
        if os.path.realpath(usual.origin) == os.path.realpath(ours.origin):
            return None

        folder = os.path.dirname(usual.origin)
        is_package = bool(usual.submodule_search_locations)
        if is_package:
            folder = os.path.dirname(folder)
        report("passed over " + folder)
        return ours


def put_pythonpath_last() -> None:
    """Keep the user's own modules importable, without letting them hide any of the environment's."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    users_folders = [os.path.abspath(entry) for entry in entries if entry]
    sys.path.sort(key=lambda entry: entry in users_folders)


def show_warning(message: object, category: type, *_: object, **__: object) -> None:
    """Print a warning with the line of the user's code that led to it, to be matched with a later failure."""
    import json

    not_the_users = ("<", sys.prefix, os.path.dirname(os.__file__))
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(not_the_users):
        frame = frame.f_back
    place = "%s:%d" % (os.path.basename(frame.f_code.co_filename), frame.f_lineno)
    sys.stderr.write("\nfirstbad-warning %s\n" % json.dumps([category.__name__, str(message), place]))


if os.environ.get("FIRSTBAD_WARNINGS"):
    import warnings

    warnings.showwarning = show_warning
if MODULES:
    sys.meta_path.insert(0, Witness)  # type: ignore[arg-type]
    put_pythonpath_last()
