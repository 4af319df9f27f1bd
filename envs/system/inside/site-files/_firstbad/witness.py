"""Watches an interpreter's imports and its end.

It makes sure that the package under test is the environment's own, and not a folder beside the script
or on PYTHONPATH. It reports through a file as it goes, so that a crash loses nothing.
"""

import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import PathFinder
    from types import FrameType, ModuleType, TracebackType
    from typing import Iterator
else:
    # Importing importlib.machinery would mend a package that uses it without importing it.
    from _frozen_importlib_external import PathFinder

SITE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
STANDARD_LIBRARY = os.path.dirname(os.__file__)
MODULES = os.environ.get("FIRSTBAD_MODULES", "").split()
REPORT = os.environ.get("FIRSTBAD_REPORT", "")
STATEMENTS = os.environ.get("FIRSTBAD_STATEMENTS", "").splitlines()  # the switches that are Python
# The first Python process leaves its ID here, by which those below it know that they are children.
SCRIPT_ID = os.environ.setdefault("FIRSTBAD_SCRIPT_ID", str(os.getpid()))

# Once a module on the left has been imported, it is handed to the function of ours on the right.
ADAPTERS = {
    "subprocess": "uncaught.watch_commands",
    "traceback": "uncaught.watch_processes",
    "_pytest.config": "pytest_plugin.register",
    "unittest.runner": "unittest_results.watch_results",
}
UNATTENDED_ADAPTERS = {
    "matplotlib": "figures.choose_backend",
    "matplotlib.pyplot": "figures.watch_pyplot",
    "matplotlib.figure": "figures.watch_figures",
    "matplotlib.backend_bases": "figures.skip_event_loops",
    "PIL.Image": "figures.watch_pillow",
    "cv2": "figures.watch_opencv",
    "pdb": "prompts.skip_debugger",
    "webbrowser": "prompts.skip_browser",
}

# Tests often mock the usual ways to write a file.
_open = os.open
_write = os.write
_close = os.close
_APPEND = os.O_WRONLY | os.O_APPEND


def report(fact: str) -> None:
    """Append a line in one write, since other processes append to the same file."""
    try:
        descriptor = _open(REPORT, _APPEND)
        try:
            _write(descriptor, (fact + "\n").encode("utf-8", "replace"))
        finally:
            _close(descriptor)
    except OSError:
        pass  # the script must run as it would without us


def is_child() -> bool:
    return str(os.getpid()) != SCRIPT_ID


def report_progress() -> None:
    """Say that the script has gone on from whatever error a child has had so far."""
    if not is_child():
        report("went-on")


class OutOfTraceback:
    """Takes the frame of a function of ours out of an error that passes through it (Python 3.11+)."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: "BaseException | None", traceback: "TracebackType | None") -> None:
        if error is not None and traceback is not None:
            error.__traceback__ = traceback.tb_next


def callers() -> "Iterator[FrameType]":
    frame: "FrameType | None" = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def is_within(path: str, folder: str) -> bool:
    return (os.path.realpath(path) + os.sep).startswith(os.path.realpath(folder) + os.sep)


def is_the_environments(entry: object) -> bool:
    """Whether an entry of a search path would be there without the user's folders."""
    return isinstance(entry, str) and (entry == STANDARD_LIBRARY or is_within(entry, sys.prefix))


class Witness:
    """An import hook that steps in only where Python would import the user's copy of the package."""

    @staticmethod
    def find_spec(name: str, path: "list[str] | None" = None, target: object = None) -> object:
        if name not in MODULES:
            return None
        # The package may have added folders of its own. The standard library comes before a backport.
        entries = list(filter(is_the_environments, sys.path if path is None else path))
        namespaces = name.split(".")[:-1]
        ours = PathFinder.find_spec(name, [*entries, os.path.join(SITE, *namespaces)])
        if ours is None or not ours.origin:
            return None
        if ours.origin.startswith(SITE):
            report("imported")
            report_progress()

        usual = PathFinder.find_spec(name, path)
        if usual is None or not usual.origin:
            return None
        if os.path.realpath(usual.origin) == os.path.realpath(ours.origin):
            return None
        imports_itself_from_elsewhere = any(frame.f_code.co_filename == ours.origin for frame in callers())
        if imports_itself_from_elsewhere:
            return None

        folder = os.path.dirname(usual.origin)
        is_package = bool(usual.submodule_search_locations)
        if is_package:
            folder = os.path.dirname(folder)
        report("passed over " + folder)
        return ours


def report_unseen_import() -> None:
    """Another hook may have imported the package without asking ours, as pytest's does for a plug-in."""
    for name in MODULES:
        try:
            # Any other way of asking would set off a lazy module.
            file = object.__getattribute__(sys.modules[name], "__file__")
        except (KeyError, AttributeError):
            continue
        if str(file).startswith(SITE):
            report("imported")


class AfterImport:
    """An import hook that has a module adapted as soon as its import is over.

    A loader of our own would show in tracebacks and in `__loader__`. So the usual one does the work, and
    the end is noticed by the flag that Python then clears in the module's spec.
    """

    def __init__(self) -> None:
        self._sought: "set[str]" = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name not in ADAPTERS or name in self._sought or not is_being_imported(name):
            return None
        self._sought.add(name)
        try:
            for finder in sys.meta_path:
                find_spec = getattr(finder, "find_spec", None)
                spec = find_spec and find_spec(name, path, target)
                if spec:
                    self._watch(spec, name)
                    return spec
            return None
        finally:
            self._sought.discard(name)

    @staticmethod
    def _watch(spec: object, name: str) -> None:
        plain = type(spec)

        def set_attribute(self: object, attribute: str, value: object) -> None:
            object.__setattr__(self, attribute, value)
            if attribute == "_initializing" and not value:
                self.__class__ = plain
                adapt(name)

        spec.__class__ = type(plain.__name__, (plain,), {"__setattr__": set_attribute})


def is_being_imported(name: str) -> bool:
    """Whether a module is sought for an import. A spec that is asked for otherwise would keep our class."""
    imports = (frame for frame in callers() if frame.f_code.co_name == "_find_and_load_unlocked")
    return any(frame.f_locals.get("name") == name for frame in imports)


def adapt(name: str) -> None:
    file, function = ADAPTERS[name].split(".")
    try:
        module = sys.modules[name]
        getattr(__import__("_firstbad." + file, fromlist=[function]), function)(module)
    except Exception:
        pass  # its import failed, or it is a version or a namesake that we do not know


def run_statements(module: "ModuleType") -> None:
    for statement in STATEMENTS:
        if statement.startswith(module.__name__ + "."):
            try:
                exec(statement, {module.__name__: module})
            except Exception:
                pass  # this version lacks the switch, and the others must still be tried


def report_uncaught_error() -> None:
    """Python keeps the error that ended it, whatever `sys.excepthook` is, so that hook is left alone."""
    error = getattr(sys, "last_value", None)
    if error is None:
        return
    # pytest and interactive consoles keep errors there too, which they have caught further down the stack.
    traceback = getattr(sys, "last_traceback", None)
    was_caught = traceback is not None and traceback.tb_frame.f_back is not None
    if not was_caught:
        from _firstbad import uncaught

        uncaught.report_error(error)


def put_pythonpath_last() -> None:
    """Keep the user's own modules importable, without letting them hide any of the environment's."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    users_folders = [os.path.abspath(entry) for entry in entries if entry]
    sys.path.sort(key=lambda entry: entry in users_folders)


def show_warning(message: object, category: type, *_: object, **__: object) -> None:
    """Print a warning with the line of the user's code that led to it, to be matched with a later failure."""
    import json

    not_the_users = ("<", sys.prefix, STANDARD_LIBRARY)
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(not_the_users):
        frame = frame.f_back
    place = "%s:%d" % (os.path.basename(frame.f_code.co_filename), frame.f_lineno)
    sys.stderr.write("\nfirstbad-warning %s\n" % json.dumps([category.__name__, str(message), place]))


def start() -> None:
    if not is_child():
        report("began")
    atexit.register(report_uncaught_error)

    if os.environ.get("FIRSTBAD_WARNINGS"):
        import warnings

        warnings.showwarning = show_warning
    if MODULES:
        sys.meta_path.insert(0, Witness)  # type: ignore[arg-type]
        atexit.register(report_unseen_import)
        put_pythonpath_last()

    if os.environ.get("FIRSTBAD_UNATTENDED"):
        from _firstbad import prompts

        prompts.skip_pauses()
        ADAPTERS.update(UNATTENDED_ADAPTERS)

    watcher = os.environ.get("FIRSTBAD_WATCHER")
    if watcher:
        __import__("_firstbad." + watcher, fromlist=["start"]).start()
    for statement in STATEMENTS:
        ADAPTERS[statement.partition(".")[0]] = "witness.run_statements"

    sys.meta_path.insert(0, AfterImport())  # type: ignore[arg-type]
    for name in ADAPTERS:
        if name in sys.modules:
            adapt(name)
