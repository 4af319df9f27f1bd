"""The numbers that a hunt can judge by."""

import re

from bisect_core.evidence.number_templates import PRINTED_NUMBER, parse_template
from bisect_core.model.environments import Build
from bisect_core.model.runs import Observation, Probe

IN_BYTES = ("memory", "gpu-memory", "size")
BUILT_IN = ("time", *IN_BYTES)


def printed_pattern(name: str) -> str:
    """Return a pattern for a template, or for `NAME: 1.23`, `NAME=1.23` and `'NAME': tensor(1.23)`."""
    if template := parse_template(name):
        return template.pattern
    return rf"(?<![\w.-]){re.escape(name)}['\"]?[ \t]*[:=][ \t]*(?:[\w.]+\()?((?i:{PRINTED_NUMBER}))"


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
    if template := parse_template(name):
        return template.read(_both_streams(seen))
    for stream in (seen.stdout, seen.stderr):
        if printed := re.findall(printed_pattern(name), stream):
            return float(printed[-1].replace(",", ""))
    return None


def read_all(name: str, seen: Observation) -> list[float | None]:
    """Return the number of every match of a template."""
    template = parse_template(name)
    return template.values(_both_streams(seen)) if template else []


def is_timed(name: str | None) -> bool:
    """Return whether other work on the machine could move the number. A printed one may be a timing."""
    return name is not None and name not in IN_BYTES


def is_timed_probe(probe: Probe, name: str | None) -> bool:
    """Return whether a probe needs the machine to itself. With no name, the hunt has chosen the number."""
    return probe.reference is not None and name not in IN_BYTES


def _both_streams(seen: Observation) -> str:
    return f"{seen.stderr}\n{seen.stdout}"
