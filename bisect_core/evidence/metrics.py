"""The numbers that a hunt can judge by."""

import re

from bisect_core.model.environments import Build
from bisect_core.model.runs import Observation

IN_BYTES = ("memory", "gpu-memory", "size")
BUILT_IN = ("time", *IN_BYTES)
_PRINTED_NUMBER = (
    r"[-+]?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d*)?(?:e[-+]?\d+)?|\.\d+|nan\b|inf(?:inity)?\b)"
)


def printed_pattern(name: str) -> str:
    """Return a pattern for `NAME: 1.23` and `NAME=1.23`. It also takes `'NAME': tensor(1.23)`."""
    return rf"(?<![\w.-]){re.escape(name)}['\"]?[ \t]*[:=][ \t]*(?:[\w.]+\()?((?i:{_PRINTED_NUMBER}))"


def read(name: str, seen: Observation, build: Build) -> float | None:
    """Return the run's number. Of several printed ones the last counts, as for a training loop's loss."""
    match name:
        case "time" if seen.timings:
            return sum(timing.seconds or 0 for timing in seen.timings)
        case "time":
            return seen.seconds
        case "memory" if seen.timings:
            return sum(timing.memory or 0 for timing in seen.timings)
        case "memory":
            return seen.peak_memory
        case "gpu-memory":
            return seen.gpu_memory
        case "size":
            return build.size
    for stream in (seen.stdout, seen.stderr):
        if printed := re.findall(printed_pattern(name), stream):
            return float(printed[-1].replace(",", ""))
    return None


def is_timed(name: str | None) -> bool:
    """Return whether other work on the machine could move the number. A printed one may be a timing."""
    return name is not None and name not in IN_BYTES
