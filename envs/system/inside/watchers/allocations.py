"""Traces Python's allocations, and reports their peak and the lines that hold memory then.

A snapshot is dear, and a peak is known only when it is over. So a first run reports just how high its peaks
are. A second is given `levels` a little below those, follows each line, and looks as it passes one.
"""

import ast
import atexit
import json
import linecache
import os
import sys
import threading
import tracemalloc

from _firstbad import witness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Iterator

    Stack = tuple[tuple[str, int], ...]  # files and lines, the innermost first
    Site = tuple[str, int, str]  # a file, a line, and the place in the script that leads to it

ORDERS = json.loads(os.environ.get("FIRSTBAD_ALLOCATIONS", "{}"))
DEEPEST_STACK = 25  # each frame slows every allocation
MOST_SITES = 100
LONGEST_CODE = 160
NOT_THE_USERS = ("<", os.path.join(sys.prefix, ""), os.path.join(witness.STANDARD_LIBRARY, ""))
OUR_RUNNERS = ("harness.py", "asv_files.py", "launcher.py", "run_cells.py", "saved_tests.py")

start_tracing = tracemalloc.start
stop_tracing = tracemalloc.stop
traced_memory = tracemalloc.get_traced_memory


class Tracing:
    """One stretch whose peak was measured: a whole process, or one call of a kernel."""

    def __init__(self) -> None:
        self.is_on = False
        self.levels: "list[int]" = []

    def begin(self) -> None:
        self.is_on = True
        self.levels = sorted(ORDERS["levels"])
        self.snapshot: "tracemalloc.Snapshot | None" = None
        self.fleeting: "tuple[Stack, int, int] | None" = None
        self.held = 0  # before the line that is running
        self.is_importing = False
        start_tracing(DEEPEST_STACK if self.levels else 1)
        if self.levels:
            threading.settrace(self.on_call)
            sys.settrace(self.on_call)

    def end(self) -> None:
        if self.is_on:
            peak = traced_memory()[1]
            self.abandon()
            witness.report("peak " + json.dumps({"size": peak, "sites": self.sites()}))

    def abandon(self) -> None:
        if self.is_on:
            self.is_on = False
            self.levels = []
            sys.settrace(None)
            stop_tracing()

    def on_call(self, frame: "FrameType", *_: object) -> "Any":
        """Follow a function's lines. Imports and the standard library count as part of the calling line."""
        if self.is_importing or not self.levels:
            return None
        if frame.f_code.co_name == "_find_and_load":
            self.is_importing = True
            return self.on_import
        file = frame.f_code.co_filename
        if file.startswith(NOT_THE_USERS) and not is_of_a_library(file):
            return None
        caller = frame.f_back
        if caller:
            self.look(caller, caller.f_lineno)
        line = frame.f_lineno

        def on_line(frame: "FrameType", *_: object) -> "Any":
            nonlocal line
            self.look(frame, line)
            line = frame.f_lineno
            return frame.f_trace

        return on_line

    def on_import(self, frame: "FrameType", event: str, _: object) -> "Any":
        if event == "return":
            self.is_importing = False
        return self.on_import

    def look(self, frame: "FrameType", line: int) -> None:
        """Take a snapshot if memory has passed a level during the line that has just run."""
        held, peak = traced_memory()
        before = self.held
        self.held = held
        if not self.levels or peak < self.levels[0]:
            return
        self.levels = [level for level in self.levels if level > peak]
        self.snapshot = None  # two of them may not fit
        self.snapshot = tracemalloc.take_snapshot()
        # The line may have freed its temporaries already. Among threads, they could be another's.
        is_alone = threading.active_count() == 1
        self.fleeting = (stack_of(frame, line), peak - before, peak - held) if is_alone else None
        if not self.levels:
            self.end()  # the rest of the script can run at full speed

    def sites(self) -> "list[dict[str, Any]]":
        if self.snapshot is None:
            return []
        sizes: "dict[Site | None, int]" = {}
        for group in self.snapshot.statistics("traceback"):
            stack = tuple((frame.filename, frame.lineno) for frame in group.traceback)
            site = site_of(stack if sys.version_info < (3, 7) else stack[::-1])
            sizes[site] = sizes.get(site, 0) + group.size
        self.snapshot = None
        if self.fleeting:
            stack, taken, freed = self.fleeting
            site = site_of(stack)
            kept = sizes.get(site, 0)
            # What the line has freed may have been older memory, as in `x = x.copy()`.
            sizes[site] = max(kept, min(taken, kept + freed))
        largest = sorted(((size, site) for site, size in sizes.items() if site), reverse=True)
        functions: "dict[str, dict[int, str]]" = {}
        return [describe(site, size, functions) for size, site in largest[:MOST_SITES]]


def stack_of(frame: "FrameType", line: int) -> "Stack":
    stack = [(frame.f_code.co_filename, line)]
    while frame.f_back:
        frame = frame.f_back
        stack.append((frame.f_code.co_filename, frame.f_lineno))
    return tuple(stack)


def is_of_a_library(file: str) -> bool:
    return file.startswith(witness.SITE) and not file.startswith(os.path.dirname(__file__))


def is_the_users(file: str) -> bool:
    folder, name = os.path.split(file)
    is_our_runner = name in OUR_RUNNERS and os.path.basename(folder) == "inside"
    return not (file.startswith(NOT_THE_USERS) or is_our_runner)


def site_of(stack: "Stack") -> "Site | None":
    """Choose the innermost line of the package to blame, or else of any library, or else of the script."""
    in_libraries = []
    in_script = []
    for file, line in stack:
        if file == __file__:
            return None
        if is_of_a_library(file):
            in_libraries.append((file, line))
        elif is_the_users(file):
            in_script.append((file, line))
            break
    modules = [ORDERS["module"], *witness.MODULES]
    starts = [os.path.join(witness.SITE, *module.split(".")) for module in modules]
    in_package = [
        (file, line)
        for start in starts
        for file, line in in_libraries
        if file.startswith((start + os.sep, start + ".py"))
    ]
    choices = in_package or in_libraries or in_script
    if not choices:
        return None
    place = "%s:%d" % (os.path.basename(in_script[0][0]), in_script[0][1]) if in_script else ""
    return choices[0][0], choices[0][1] or 0, place


def describe(site: "Site", size: int, functions: "dict[str, dict[int, str]]") -> "dict[str, Any]":
    file, line, place = site
    if file not in functions:
        try:
            functions[file] = dict(lines_of(ast.parse("".join(linecache.getlines(file))), ""))
        except (SyntaxError, ValueError, RecursionError):
            functions[file] = {}
    name = os.path.relpath(file, witness.SITE) if is_of_a_library(file) else os.path.basename(file)
    return {
        "file": name.replace(os.sep, "/"),
        "line": line,
        "function": functions[file].get(line, ""),
        # A line of the script may hold a secret, and half of one would not be redacted.
        "code": linecache.getline(file, line).strip()[:LONGEST_CODE] if is_of_a_library(file) else "",
        "script_place": place,
        "size": size,
    }


def lines_of(node: "Any", function: str) -> "Iterator[tuple[int, str]]":
    """Yield each line of a syntax tree with the dotted name of its function, which tracemalloc lacks."""
    if hasattr(node, "lineno"):
        yield node.lineno, function
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        function = (function + "." + node.name).lstrip(".")
    for child in ast.iter_child_nodes(node):
        yield from lines_of(child, function)


def start() -> None:
    """Trace what the hunt has measured: its `scope` is "processes", "calls" or, for peakmem_*, "children"."""
    tracing = Tracing()
    scope = ORDERS["scope"]

    def on_start(*frames: int) -> None:
        if scope == "calls" and sys._getframe(1).f_code.co_name == "peak_memory":
            stop_tracing()
            tracing.begin()
        else:
            tracing.abandon()  # the script wants tracemalloc for itself
            start_tracing(*frames)

    def on_stop() -> None:
        if scope == "calls":
            tracing.end()
        tracing.abandon()
        stop_tracing()

    vars(tracemalloc).update(start=on_start, stop=on_stop)
    if scope == "processes" or (scope == "children" and witness.is_child()):
        atexit.register(tracing.end)
        tracing.begin()
