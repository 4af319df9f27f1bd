"""Describes exceptions for the report, and notes the commands whose errors they may be passing on.

A description is written as a Python literal, which takes no import that the user's folder could shadow.
"""

import sys

from _firstbad import witness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType
    from typing import Any

_MOST_ERRORS = 30  # in one description, with its causes and members
_MOST_MEMBERS = 15  # as many as Python prints
_MOST_FILES = 40
_LONGEST_TEXT = 20000  # firstbad cuts it further, once it has taken the secrets out
_STATUS_CHECKS = ("returncode", "exitcode", "os.system(", "subprocess.call(")


def report_error(error: BaseException) -> None:
    tag = "child-raised " if witness.is_child() else "raised "
    try:
        witness.report(tag + ascii(describe(error)))
    except Exception:
        pass  # the printed traceback is read instead


def describe(error: BaseException, seen: "set[int] | None" = None) -> "dict[str, Any]":
    """Return the fields of firstbad's `Raised`, and what the error says of a child process."""
    seen = seen or set()
    seen.add(id(error))
    described = plain(type(error).__name__, _message(error))
    described["frames"] = _frames(error.__traceback__)
    described.update(_child_of(error))

    def is_wanted(other: "BaseException | None") -> bool:
        return other is not None and id(other) not in seen and len(seen) < _MOST_ERRORS

    cause = error.__cause__
    if cause is None and not error.__suppress_context__:
        cause = error.__context__
    if cause is not None and is_wanted(cause):
        described["cause"] = describe(cause, seen)
    if _is_a(error, "BaseExceptionGroup"):
        members = getattr(error, "exceptions", ())[:_MOST_MEMBERS]
        described["members"] = [describe(member, seen) for member in members if is_wanted(member)]
    return described


def plain(name: str, message: str) -> "dict[str, Any]":
    return {"name": name, "message": shortened(message)}


def shortened(text: str) -> str:
    text = "".join(text.splitlines(True))  # a subclass of str need not print as a literal
    if len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    return text[:half] + "\n" + text[-half:]


def _is_a(error: BaseException, name: str) -> bool:
    return any(base.__name__ == name for base in type(error).__mro__)


def _message(error: BaseException) -> str:
    """Return what Python prints after the error's type."""
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error)
        return "\n".join([message, *getattr(error, "__notes__", ())])
    except Exception:
        return "<exception str() failed>"


def _frames(traceback: "TracebackType | None") -> "list[dict[str, Any]]":
    """Return the last frame in each file, which keeps a deep recursion short."""
    frames: "dict[str, dict[str, Any]]" = {}
    while traceback:
        code = traceback.tb_frame.f_code
        path = code.co_filename
        is_ours = traceback.tb_frame.f_globals.get("__package__") == __package__
        if not is_ours:
            frames.pop(path, None)
            frames[path] = {"path": path, "line": traceback.tb_lineno or 0, "function": code.co_name}
        traceback = traceback.tb_next
    return list(frames.values())[-_MOST_FILES:]


def _child_of(error: "Any") -> "dict[str, Any]":
    """Return which command the error blames, and what that wrote, if it only says that a child failed."""
    if _is_a(error, "CalledProcessError"):
        output = error.stderr or error.output or ""
        if isinstance(output, bytes):
            output = output.decode("utf-8", "replace")
        return {"command": _fingerprint(error.cmd), "output": shortened(str(output))}
    if _checks_a_status(error.__traceback__):
        return {"command": ""}
    return {}


def _checks_a_status(traceback: "TracebackType | None") -> bool:
    """Whether the error is of `assert child.exitcode == 0`, or of a `raise` below such an `if`."""
    if traceback is None:
        return False
    while traceback.tb_next:
        traceback = traceback.tb_next
    number = traceback.tb_lineno or 0
    try:
        with open(traceback.tb_frame.f_code.co_filename, encoding="utf-8", errors="replace") as file:
            lines = [line.strip() for line in file][max(number - 2, 0) : number]
    except OSError:
        return False
    if lines and not lines[-1].startswith("raise"):
        del lines[:-1]
    conditions = [line for line in lines if line.startswith(("assert", "if "))]
    return any(check in line for line in conditions for check in _STATUS_CHECKS)


def _fingerprint(command: object) -> str:
    """Tell commands apart without writing them down, as they may hold credentials."""
    return str(hash(repr(command)))


def watch_commands(subprocess: "Any") -> None:
    """Report each command as it starts. `Popen` calls this function first, and it is in no traceback."""
    clean_up = subprocess._cleanup

    def report_and_clean_up() -> None:
        witness.report("started " + _fingerprint(sys._getframe(1).f_locals.get("args")))
        clean_up()

    subprocess._cleanup = report_and_clean_up


def watch_processes(traceback: "Any") -> None:
    """Report the error that ends one of multiprocessing's processes, which prints it and exits at once."""
    print_plainly = traceback.print_exc

    def print_exc(limit: "int | None" = None, file: object = None, chain: bool = True) -> None:
        error = sys.exc_info()[1]
        if error is not None and sys._getframe(1).f_code.co_name == "_bootstrap":
            report_error(error)
        print_plainly(limit, file, chain)

    print_exc.__module__ = traceback.__name__  # so that it can still be pickled
    print_exc.__qualname__ = "print_exc"
    traceback.print_exc = print_exc
