"""How a run failed, and whether two runs failed in the same way."""

import re
from dataclasses import dataclass, replace

from bisect_core.model.runs import CANNOT_TEST, Observation
from bisect_core.telling import wording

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
_FRAME = re.compile(r'File "([^"<]+)", line (\d+), in (\S+)')
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MISSING_MODULE = re.compile(r"No module named '?([\w.]+)")
_MISSING_NAME = re.compile(r"(?:has no attribute|cannot import name) '(\w+)'")
_REMOVED = re.compile(r"\b(?:removed|moved|renamed|no longer)\b")
_MISSING_COMMAND = re.compile(r"([\w.-]+)'?(?:: (?:command )?not found| is not recognized)")
_UNFIT = re.compile(
    r"no kernel image is available[\w ]*|driver on your system is too old"
    r"|driver version is insufficient[\w ]*"
    r"|CUDA capability sm_\d+ is not compatible|PTX was compiled with an unsupported toolchain"
    r"|cudaErrorInsufficientDriver|CUDA_ERROR_NO_BINARY_FOR_GPU|hipErrorNoBinaryForGpu"
    r"|forward compatibility was attempted on non supported HW"
)
_NEW_FEATURE = re.compile(
    r"^(ImportError|ModuleNotFoundError|AttributeError|NotImplementedError)$|unexpected keyword argument"
)
# What drifts while a bug stays the same: links, paths, addresses, numbers and Python's suggestions.
_DRIFT = re.compile(r"\w+://\S+|\(?(?:[A-Z]:)?[/\\]\S+[/\\]\S+|\b0x[0-9a-f]+|\b\d[\w.+]*|\.? Did you mean.*")
_QUOTED = re.compile(r"(?<!\w)['\"`]([A-Za-z_][\w.]*)['\"`]")
_FILLER = frozenset(
    "a an and are at be by for from has in is it must no not of on or the this to was".split()
)


@dataclass(frozen=True, slots=True)
class Failure:
    kind: str  # exception, exit, signal, hang; metric for a number that is not finite; unfit for the GPU
    name: str  # the exception's type, the exit status or the signal
    message: str = ""
    place: str | None = None  # the last line of the user's own code on the way there
    origin: str | None = None  # the function that raised it
    in_library: bool = False  # and not in the user's own code
    cause: "Failure | None" = None  # what it was raised from

    @property
    def summary(self) -> str:
        message = f": {wording.shorten(self.message).rstrip('.')}" if self.message else ""
        match self.kind:
            case "exception":
                return f"raises {self.name}{message}"
            case "exit":
                return f"exits with status {self.name}{message}"
            case "signal":
                return f"crashes with {self.name}"
            case "metric":
                return f"prints {self.name}"
            case "unfit":
                return f"cannot use this driver or card ({self.name})"
        return "hangs"

    @property
    def gist(self) -> str:
        return _DRIFT.sub(" ", self.message).strip()

    @property
    def declines(self) -> bool:
        return self.kind == "unfit" or (self.kind, self.name) == ("exit", str(CANNOT_TEST))

    @property
    def missing(self) -> str | None:
        """The top-level module, or the command, that was not found."""
        found = _MISSING_MODULE.search(self.message) or _MISSING_COMMAND.search(self.message)
        return found[1].partition(".")[0] if found else None

    @property
    def lacks_feature(self) -> bool:
        """Whether this is how a release fails that does not have what the script uses."""
        return bool(_NEW_FEATURE.search(self.name) or _NEW_FEATURE.search(self.message))

    def is_like(self, other: "Failure | None") -> bool:
        if other is None or (self.kind, self.name) != (other.kind, other.name):
            return False
        # A later release may wrap the same error in a friendlier one.
        if self == other or self.is_like(other.cause) or other.is_like(self.cause):
            return True
        mine, theirs = self.gist, other.gist
        if self.place and other.place and self.place != other.place:
            return bool(words(mine)) and mine == theirs
        if not (words(mine) and words(theirs)):
            return self.kind != "exception" or words(mine) == words(theirs)
        if _explains(mine, theirs) or _explains(theirs, mine):
            return True
        # "has no attribute 'float'" and "has no attribute 'foo'" differ only in what they quote.
        names, other_names = set(_QUOTED.findall(mine)), set(_QUOTED.findall(theirs))
        if names - words(theirs, fold=False) and other_names - words(mine, fold=False):
            return False
        shared = len(words(mine) & words(theirs)) / min(len(words(mine)), len(words(theirs)))
        if self.origin != other.origin:
            return shared >= 0.75
        return shared > (0.3 if names and names == other_names else 0.5)


def _explains(message: str, plain: str) -> bool:
    """A project says in its own words that a name was removed, and later leaves that to Python."""
    missing = _MISSING_NAME.search(plain)
    subject, *removed = _REMOVED.split(message)
    return bool(missing and removed and missing[1] in re.findall(r"\w+", subject))


def words(text: str, *, fold: bool = True) -> set[str]:
    found = set(re.findall(r"[^\W\d]\w*(?:\.\w+)*", text.lower() if fold else text))
    return found - _FILLER if fold else found


def failure_of(seen: Observation) -> Failure | None:
    # Such a build often only warns, and goes on without the card.
    if unfit := _UNFIT.search(seen.stderr):
        return Failure("unfit", unfit[0])
    if seen.timed_out:
        return Failure("hang", "timeout")
    if seen.signal:
        return Failure("signal", seen.signal)
    if not seen.exit_status:
        return None
    stderr = _COLOUR.sub("", seen.stderr).replace("\r\n", "\n")
    if seen.exit_status == 1 and (raised := _exception_in(stderr, seen.folders)):
        return raised
    return Failure("exit", str(seen.exit_status), _last_words(_COLOUR.sub("", seen.stdout), stderr))


def _exception_in(stderr: str, our_folders: tuple[str, ...]) -> Failure | None:
    tracebacks = [found for found in _TRACEBACK.finditer(stderr) if not found["ignored"]]
    if not tracebacks:
        bare = _BELOW_A_BOX.findall(stderr)[-1:] or _WITHOUT_TRACEBACK.findall(stderr)
        return Failure("exception", bare[0][0], " ".join(bare[0][1][:500].split())) if bare else None
    raised = _exception_of(tracebacks[-1], our_folders)
    if tracebacks[1:] and "the direct cause" in stderr[tracebacks[-2].end() : tracebacks[-1].start()]:
        cause = replace(_exception_of(tracebacks[-2], our_folders), place=raised.place)
        # Without words, it would be like any other of its type.
        return replace(raised, cause=cause if words(cause.gist) else None)
    return raised


def _exception_of(traceback: re.Match[str], our_folders: tuple[str, ...]) -> Failure:
    frames = _FRAME.findall(traceback["frames"])
    places = [
        re.split(r"[/\\]", path)[-1] + ":" + line
        for path, line, _ in frames
        if not path.startswith(our_folders) and not path.endswith((".pyx", ".pxi"))
    ]
    # A type keeps its name when it moves to another module.
    name = traceback["type"].rpartition(".")[2]
    path, _, origin = frames[-1] if frames else ("", "", None)
    message = _without_folders(traceback["message"] or "", our_folders)[:500].strip()
    return Failure(
        "exception", name, message, places[-1] if places else None, origin, path.startswith(our_folders)
    )


def _without_folders(message: str, our_folders: tuple[str, ...]) -> str:
    for folder in our_folders:
        message = re.sub(re.escape(folder) + r"(\S*?(?=[/\\]site-packages))?", "…", message)
    return re.sub(r" \(…[^()]*\)", "", message)  # as after "cannot import name 'a' from 'b'"


def _last_words(stdout: str, stderr: str) -> str:
    """Why a program says that it gave up: pytest's first error, or the last line of standard error."""
    if error := _PYTEST_ERROR.search(stdout):
        return (error[3] or f"{error[1].rpartition('.')[2]}: {error[2]}")[:500].strip()
    last = stderr.rstrip().rpartition("\n")[2]
    # An indented line is the source that a warning quotes.
    return "" if last.startswith(" ") or "Warning: " in last else last[:500]
