"""The numbers that a hunt can judge by."""

import re

from bisect_core.model.environments import Build
from bisect_core.model.runs import Observation

BUILT_IN = ("time", "memory", "gpu-memory", "size")
IN_BYTES = BUILT_IN[1:]
_NUMBER = r"[-+]?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d*)?(?:e[-+]?\d+)?|\.\d+|nan\b|inf(?:inity)?\b)"


def printed_pattern(name: str) -> str:
    """Matches `NAME: 1.23` and `NAME=1.23`, also with the name quoted or the number in `tensor(…)`."""
    return rf"(?<![\w.-]){re.escape(name)}['\"]?[ \t]*[:=][ \t]*(?:[\w.]+\()?((?i:{_NUMBER}))"


def read(name: str, observation: Observation, build: Build) -> float | None:
    """The run's number. Of several printed ones the last counts, as for the loss of a training loop."""
    match name:
        case "time" | "memory" if observation.timings:
            return sum((one.seconds if name == "time" else one.memory) or 0 for one in observation.timings)
        case "time":
            return observation.seconds
        case "gpu-memory":
            return observation.gpu_memory
        case "memory":
            return observation.peak_memory
        case "size":
            return build.size
    for stream in (observation.stdout, observation.stderr):
        if printed := re.findall(printed_pattern(name), stream):
            return float(printed[-1].replace(",", ""))
    return None


def is_timed(name: str | None) -> bool:
    """Whether other work on the machine could move the number. A printed one may well be a timing."""
    return name is not None and name not in IN_BYTES
