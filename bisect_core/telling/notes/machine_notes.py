"""What is said about this machine and others: by the workers, by `doctor`, and before a shell or a window."""

from collections.abc import Sequence

from bisect_core.model.errors import Problem
from bisect_core.model.secrets import redact
from bisect_core.telling import wording

_DEBIAN_PACKAGES = (
    "libglib2.0-0 libegl1 libgl1 libxkbcommon0 libfontconfig1 libdbus-1-3 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)

# Workers


def installing_worker(host: str) -> str:
    return f"Installing the worker on {host}…"


def machine_left_out(problem: Problem) -> str:
    return f"Left out: {problem}."


def other_platform(name: str, platform: str) -> str:
    return f"{name} is left out, being another platform ({platform})."


# The checks of `doctor`


def interpreter(version: str, path: str) -> str:
    return f"{version} at {path}"


def no_git() -> str:
    return "git is not on PATH; a search of commits needs it"


def index_answers(url: str, *, is_undated: bool) -> str:
    if is_undated:
        return f"{redact(url)} answers, without upload dates"
    return f"{redact(url)} answers"


def index_is_missing(path: str) -> str:
    return f"{path} does not exist"


def cache_use(size: int, limit: int) -> str:
    return f"{wording.size(size)} of {wording.size(limit)}"


def cache_state(size: int, limit: int, folder: str, free: int) -> str:
    return f"{cache_use(size, limit)} in {folder}; {wording.size(free)} free"


def hunts_saved(count: int, folder: str) -> str:
    return f"{count} saved in {folder}"


def worker_state(platform: str, series: Sequence[str]) -> str:
    return f"{platform}, Python {wording.join(series, most=12)}"


# The window


def window_can_open() -> str:
    return "it can be opened"


def no_qt() -> str:
    return "PySide6 is not installed, so there is no window"


def no_display() -> str:
    return "there is no display for the window; `firstbad run` does the same in the terminal"


def missing_library(library: str) -> str:
    return f"the window needs the library {library}; on Debian or Ubuntu: apt install {_DEBIAN_PACKAGES}"


def silent_display(display: str) -> str:
    return f"the display {display} does not answer, so there is no window"


# A shell


def shell_greeting(project: str, label: str, python: str | None) -> str:
    return f"This shell has {project} {label} on Python {python}, in a copy that goes with it."
