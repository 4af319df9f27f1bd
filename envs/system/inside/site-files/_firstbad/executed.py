"""Reports which lines of one distribution run, and the names that its functions use.

Each is reported when it first runs, so that a crash or a hang loses nothing.
"""

import os
import sys

from _firstbad import witness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

# A function is left alone once this many of its lines in a row were known, so a hot loop runs at full speed.
_MOST_REPEATS = 2000

_paths: "dict[str, str]" = {}  # the distribution's own path of each file, by the one that its code has
_functions: "dict[int, Any]" = {}  # the tracer of each code object, by its ID; None once it is left alone
_kept: "list[object]" = []  # so that no other code object gets one of those IDs
_names: "set[str]" = set()
_imports: "list[int]" = []  # the frames of the modules that are being imported


def start() -> None:
    for path in _files_of(os.environ["FIRSTBAD_TRACED"]):
        _paths[os.path.join(witness.SITE, *path.split("/"))] = path
    witness.ADAPTERS["threading"] = "executed.watch_threads"
    sys.settrace(_on_call)


def watch_threads(threading: "Any") -> None:
    threading.settrace(_on_call)


def _files_of(distribution: str) -> "list[str]":
    for folder in os.listdir(witness.SITE):
        name = folder.partition("-")[0].lower().replace("_", "-").replace(".", "-")
        if name == distribution and folder.endswith(".dist-info"):
            with open(os.path.join(witness.SITE, folder, "RECORD"), encoding="utf-8") as record:
                return [line.partition(",")[0] for line in record]
    return []


def _on_call(frame: "FrameType", _event: str, _argument: object) -> "Any":
    code = frame.f_code
    path = _paths.get(code.co_filename)
    if path is None:
        return None
    if code.co_name == "<module>":
        return _module_tracer(frame, path)
    if _imports:
        return None
    if id(code) not in _functions:
        _kept.append(code)
        _functions[id(code)] = _function_tracer(id(code), path)
        witness.report("line-ran %d %s" % (code.co_firstlineno, path))
        witness.report("names-used " + " ".join(set(code.co_names) - _names))
        _names.update(code.co_names)
    return _functions[id(code)]


def _module_tracer(module: "FrameType", path: str) -> "Any":
    """Of an import, only the module's own statements are followed. Every script runs all the rest."""
    seen = set()
    _imports.append(id(module))

    def trace(frame: "FrameType", event: str, _argument: object) -> "Any":
        if event == "return":
            _imports.remove(id(frame))
        elif frame.f_lineno and frame.f_lineno not in seen:
            seen.add(frame.f_lineno)
            witness.report("line-loaded %d %s" % (frame.f_lineno, path))
        return trace

    return trace


def _function_tracer(key: int, path: str) -> "Any":
    seen = set()
    repeats = 0

    def trace(frame: "FrameType", _event: str, _argument: object) -> "Any":
        nonlocal repeats
        if frame.f_lineno and frame.f_lineno not in seen:
            seen.add(frame.f_lineno)
            repeats = 0
            witness.report("line-ran %d %s" % (frame.f_lineno, path))
        repeats += 1
        if repeats < _MOST_REPEATS:
            return trace
        _functions[key] = frame.f_trace = None
        # What follows the loop would go unseen, so all of the function is taken to run.
        for line in _lines_of(frame.f_code) - seen:
            witness.report("line-ran %d %s" % (line, path))
        return None

    return trace


def _lines_of(code: "CodeType") -> "set[int]":
    if hasattr(code, "co_lines"):
        return {line for _, _, line in code.co_lines() if line}
    steps = [step - 256 if step > 127 else step for step in code.co_lnotab[1::2]]
    return {code.co_firstlineno + sum(steps[: place + 1]) for place in range(len(steps))}
