"""Loaded at the start of every interpreter in a tested environment (Python 3.6+).

It makes sure that the package under test is the environment's own, and not a folder beside the script
or on PYTHONPATH. It reports through a file as it goes, so that a crash loses nothing.
"""

import os
import sys

SITE = os.path.dirname(os.path.abspath(__file__))
MODULES = os.environ.get("FIRSTBAD_MODULES", "").split()
REPORT = os.environ.get("FIRSTBAD_REPORT")


def tell(fact: str) -> None:
    if REPORT:
        try:
            with open(REPORT, "a", encoding="utf-8", errors="replace") as report:
                report.write(fact + "\n")
        except OSError:
            pass


class Witness:
    @staticmethod
    def find_spec(name: str, path: "list[str] | None" = None, target: object = None) -> object:
        if name not in MODULES:
            return None
        from importlib.machinery import PathFinder

        ours = PathFinder.find_spec(name, [os.path.join(SITE, *name.split(".")[:-1])])
        usual = PathFinder.find_spec(name, path)
        if ours is None:
            return None
        tell("imported")
        if (
            usual
            and usual.origin
            and ours.origin
            and os.path.realpath(usual.origin) != os.path.realpath(ours.origin)
        ):
            folder = os.path.dirname(usual.origin)
            tell("passed over " + (os.path.dirname(folder) if usual.submodule_search_locations else folder))
            return ours
        return None


def put_pythonpath_last() -> None:
    """The user's own modules stay importable, but hide none of the environment's."""
    theirs = [os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    sys.path.sort(key=lambda entry: entry in theirs)


def show_warning(message: object, category: type, *_: object, **__: object) -> None:
    """With the last line of the user's own code on the way there, to match it with a later failure."""
    import json

    frame, ours = sys._getframe(1), ("<", sys.prefix, os.path.dirname(os.__file__))
    while frame.f_back and frame.f_code.co_filename.startswith(ours):
        frame = frame.f_back
    place = "%s:%d" % (os.path.basename(frame.f_code.co_filename), frame.f_lineno)
    sys.stderr.write("\nfirstbad-warning %s\n" % json.dumps([category.__name__, str(message), place]))


if os.environ.get("FIRSTBAD_WARNINGS"):
    import warnings

    warnings.showwarning = show_warning
if MODULES:
    sys.meta_path.insert(0, Witness)  # type: ignore[arg-type]
    put_pythonpath_last()
