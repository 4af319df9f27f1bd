"""Reads how a run failed from its exit status and its output."""

import re
from dataclasses import replace

from bisect_core.evidence.gists import gist, words
from bisect_core.model.failures import Failure, FailureKind
from bisect_core.model.runs import Observation

_TRACEBACK = re.compile(
    r"(?:^(?P<ignored>Exception ignored).*\n)?^.*Traceback \(most recent call last\):\n"
    r"(?P<frames>(?:[ \t].*\n|\n)*)(?P<type>[\w.<>]+)(?::\s*(?P<message>.*))?$",
    re.MULTILINE,
)
_WITHOUT_TRACEBACK = re.compile(r"^(?:  \| )?(\w*(?:Syntax|Indentation)Error|\w*ExceptionGroup): (.*)", re.M)
# As rich draws it, for typer and others: the frames in a box, and then the message, wrapped.
_BELOW_A_BOX = re.compile(
    r"Traceback \(most recent call last\) ─+╮\n(?:│.*\n)*╰─+╯\n([\w.]+):? ?((?:.+\n?)*)"
)
_PYTEST_ERROR = re.compile(r"^E +(?:((?:\w+\.)*[A-Z]\w*): (.*)|(assert\b.*))", re.MULTILINE)
_TRACEBACK_FRAME = re.compile(r'File "([^"<]+)", line (\d+), in (\S+)')
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_UNFIT_FOR_THE_GPU = re.compile(
    r"no kernel image is available[\w ]*|driver on your system is too old"
    r"|driver version is insufficient[\w ]*"
    r"|CUDA capability sm_\d+ is not compatible|PTX was compiled with an unsupported toolchain"
    r"|cudaErrorInsufficientDriver|CUDA_ERROR_NO_BINARY_FOR_GPU|hipErrorNoBinaryForGpu"
    r"|forward compatibility was attempted on non supported HW"
)
_LONGEST_MESSAGE = 500


def failure_of(seen: Observation) -> Failure | None:
    """Return how the run failed, or None if it passed."""
    # Such a build often only warns, and goes on without the card.
    if unfit := _UNFIT_FOR_THE_GPU.search(seen.stderr):
        return Failure(FailureKind.UNFIT, unfit[0])
    if seen.timed_out:
        return Failure(FailureKind.HANG, "timeout")
    if seen.signal:
        return Failure(FailureKind.SIGNAL, seen.signal)
    if not seen.exit_status:
        return None

    stdout = _COLOUR_CODE.sub("", seen.stdout)
    stderr = _COLOUR_CODE.sub("", seen.stderr).replace("\r\n", "\n")
    if seen.exit_status == 1 and (raised := _exception_in(stderr, seen.folders)):
        return raised
    return Failure(FailureKind.EXIT, str(seen.exit_status), _last_words(stdout, stderr))


def _exception_in(stderr: str, our_folders: tuple[str, ...]) -> Failure | None:
    tracebacks = [found for found in _TRACEBACK.finditer(stderr) if not found["ignored"]]
    if not tracebacks:
        return _exception_without_frames(stderr)

    raised = _exception_of(tracebacks[-1], our_folders)
    if len(tracebacks) == 1:
        return raised
    between = stderr[tracebacks[-2].end() : tracebacks[-1].start()]
    cause = replace(_exception_of(tracebacks[-2], our_folders), place=raised.place)
    # A cause without words would be like any other of its type.
    if "the direct cause" in between and words(gist(cause.message)):
        return replace(raised, cause=cause)
    return raised


def _exception_without_frames(stderr: str) -> Failure | None:
    found = _BELOW_A_BOX.findall(stderr)[-1:] or _WITHOUT_TRACEBACK.findall(stderr)
    if not found:
        return None
    name, message = found[0]
    return Failure(FailureKind.EXCEPTION, name, " ".join(message[:_LONGEST_MESSAGE].split()))


def _exception_of(traceback: re.Match[str], our_folders: tuple[str, ...]) -> Failure:
    place = None
    origin = None
    in_library = False
    for path, line, function in _TRACEBACK_FRAME.findall(traceback["frames"]):
        origin = function
        in_library = path.startswith(our_folders)
        # Cython's frames have relative paths, which would pass for the user's.
        if not in_library and not path.endswith((".pyx", ".pxi")):
            file_name = re.split(r"[/\\]", path)[-1]
            place = f"{file_name}:{line}"

    message = _without_folders(traceback["message"] or "", our_folders)
    return Failure(
        kind=FailureKind.EXCEPTION,
        name=traceback["type"].rpartition(".")[2],  # a type keeps its name when it moves to another module
        message=message[:_LONGEST_MESSAGE].strip(),
        place=place,
        origin=origin,
        in_library=in_library,
    )


def _without_folders(message: str, our_folders: tuple[str, ...]) -> str:
    for folder in our_folders:
        message = re.sub(re.escape(folder) + r"(\S*?(?=[/\\]site-packages))?", "…", message)
    return re.sub(r" \(…[^()]*\)", "", message)  # as after "cannot import name 'a' from 'b'"


def _last_words(stdout: str, stderr: str) -> str:
    """Return why a program says that it gave up: pytest's first error, or the last line of standard error."""
    if error := _PYTEST_ERROR.search(stdout):
        exception, message, assertion = error.groups()
        said = assertion or f"{exception.rpartition('.')[2]}: {message}"
        return said[:_LONGEST_MESSAGE].strip()

    last_line = stderr.rstrip().rpartition("\n")[2]
    # An indented line is the source that a warning quotes.
    is_of_a_warning = last_line.startswith(" ") or "Warning: " in last_line
    return "" if is_of_a_warning else last_line[:_LONGEST_MESSAGE]
