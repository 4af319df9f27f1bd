"""Where the time went: how a run is sampled, what py-spy saw of it, and what the two sides' samples show."""

from dataclasses import dataclass
from enum import StrEnum


class Look(StrEnum):
    """Which stacks are sampled."""

    MAIN = "main"  # the script's main thread, working or waiting, so the samples add up to the time taken
    BUSY = "busy"  # every thread and child process, while it works
    NATIVE = "native"  # the main thread, with the frames of compiled code


@dataclass(frozen=True)
class Sampling:
    look: Look
    package: str  # whose functions count as its own
    rate: int  # samples a second
    duration: int | None = None  # the seconds after which a run that hangs is ended


@dataclass(frozen=True)
class Function:
    name: str  # with its class, from Python 3.11 on
    file: str  # without the folders of this machine
    is_own: bool = False  # it belongs to the package that is to blame

    @property
    def bare_name(self) -> str:
        return self.name.rpartition(".")[2] if self.file.endswith(".py") else self.name


@dataclass(frozen=True)
class Stack:
    calls: tuple[int, ...]  # places among the profile's functions, the outermost first and each only once
    samples: int
    seconds: float  # of the run, or of one call of a kernel
    is_import: bool = False


class Hindrance(StrEnum):
    NOT_INSTALLED = "not-installed"
    NOT_PERMITTED = "not-permitted"
    NEEDS_ROOT = "needs-root"
    UNKNOWN_PYTHON = "unknown-python"
    FAILED = "failed"


@dataclass(frozen=True)
class Refusal:
    """Why py-spy could not run."""

    hindrance: Hindrance
    message: str = ""  # its own
    machine: str = ""  # where there is a choice


@dataclass(frozen=True)
class Profile:
    """The samples of one run. Of one that was ended at its duration, it holds only the later half."""

    functions: tuple[Function, ...] = ()
    stacks: tuple[Stack, ...] = ()
    has_helpers: bool = False  # other threads or processes ran Python too
    was_ended: bool = False
    refusal: Refusal | None = None


@dataclass(frozen=True)
class Hotspot:
    function: str
    file: str
    share: float  # of the growth, or of a hang's samples
    chain: tuple[str, ...]  # the outermost call first
    files: tuple[str, ...] = ()  # one for each call of the chain
    good_seconds: float = 0  # with all that it calls
    bad_seconds: float = 0
    is_new: bool = False  # the good side has no sample of it, and its seconds are those of what it replaces
    is_spread_below: bool = False  # most of its growth is in several other functions of the package


@dataclass(frozen=True)
class Flame:
    """One box of the flame graph. It was called by the last box before it that is less deep."""

    depth: int
    function: str
    file: str
    good_seconds: float
    bad_seconds: float


class Showing(StrEnum):
    """What the profiles came to."""

    HOTSPOT = "hotspot"
    STUCK = "stuck"
    SPREAD = "spread"  # the growth is clear, and no one function holds it
    NOISE = "noise"  # no growth stands clear of the noise, or it is not the one that the hunt measured
    NO_HANG = "no-hang"
    REFUSED = "refused"


@dataclass(frozen=True)
class Profiled:
    shows: Showing
    runs: int = 0  # of each side that was sampled
    samples: int = 0
    look: Look = Look.MAIN
    is_per_call: bool = False
    flames: tuple[Flame, ...] = ()
    refusal: Refusal | None = None
