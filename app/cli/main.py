"""Parses the command line, and turns every problem into one line and an exit status."""

import gc
import io
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.cli.parser import make_parser
from bisect_core.model.errors import Problem
from bisect_core.model.secrets import redact

UNUSABLE, INTERRUPTED = 2, 130


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows would otherwise get a code page that cannot hold a script's output.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        return _dispatch(arguments)
    except Problem as problem:
        return _complain(str(problem))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        print("firstbad: interrupted", file=sys.stderr)
        return INTERRUPTED


def _complain(message: str) -> int:
    print("firstbad:", redact(" ".join(message.splitlines())), file=sys.stderr)
    return UNUSABLE


def _dispatch(arguments: list[str]) -> int:
    parser, commands = make_parser()
    if not arguments or (len(arguments) == 1 and arguments[0] not in commands and _is_script(arguments[0])):
        return _open_window(Path(arguments[0]) if arguments else None)

    split = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_args(arguments[:split])
    options.args = arguments[split + 1 :]
    if options.version or not options.action:
        from importlib.metadata import version

        print("firstbad", version("firstbad"))
        return 0
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and (
            name == "SIGINT" or signal.getsignal(getattr(signal, name)) != signal.SIG_IGN
        ):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with _loading():
        from app.cli.commands import COMMANDS
    return COMMANDS[options.action](options)


@contextmanager
def _loading() -> Iterator[None]:
    """For a faster start and end: no collection of what stays anyway, and no idle threads in numpy."""
    is_ours = "OPENBLAS_NUM_THREADS" not in os.environ
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        if is_ours:  # the user's script must not inherit it
            del os.environ["OPENBLAS_NUM_THREADS"]


def _is_script(argument: str) -> bool:
    return Path(argument).is_file() or re.fullmatch(r"[^-].*\.(py|ipynb)", argument) is not None


def _open_window(path: Path | None) -> int:
    from app.actions import display
    from app.inputs import scripts

    script = scripts.load(path) if path else None
    if obstacle := display.obstacle():
        raise Problem(obstacle)
    from app.gui.application import main

    return main(script)
