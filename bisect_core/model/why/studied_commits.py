"""The lines that a script runs, and the commits that changed them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ExecutedFile:
    path: str  # as in the wheel
    ran: tuple[int, ...] = ()  # the lines of its functions, outside any import
    loaded: tuple[int, ...] = ()  # the lines of the module itself


@dataclass(frozen=True)
class Executed:
    """What one run executed of one distribution."""

    files: tuple[ExecutedFile, ...] = ()
    names: tuple[str, ...] = ()  # the globals and attributes that its functions use
    last: tuple[str, int] | None = None  # the last line that ran for the first time


@dataclass(frozen=True)
class Clue:
    """A place that the symptom points to."""

    path: str  # as in the wheel; empty for any file
    function: str = ""
    line: int = 0
    is_hot: bool = False  # the time went into this function, and so into any of its lines


@dataclass(frozen=True)
class Footsteps:
    """All that one side says of where to look."""

    executed: Executed = Executed()
    clues: tuple[Clue, ...] = ()
    quoted: tuple[str, ...] = ()  # the names in its error's message


@dataclass(frozen=True)
class ReleaseNote:
    file: str
    text: str


@dataclass(frozen=True)
class HunkThatRuns:
    file: str  # as in the repository
    function: str  # or the class; empty at the top of a module
    diff_line: int  # where its header is in the commit's diff, counted from 0


@dataclass(frozen=True, kw_only=True)
class StudiedCommit:
    sha: str
    subject: str
    pull_request: int | None = None
    link: str | None = None
    merges: tuple[str, ...] = ()  # those that brought it in, the outermost first
    hunk: HunkThatRuns | None = None
    notes: tuple[ReleaseNote, ...] = ()
