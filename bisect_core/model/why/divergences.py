"""The first value that differs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Divergence:
    line: int
    name: str
    good: str
    bad: str
