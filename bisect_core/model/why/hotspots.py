"""Where the time went."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hotspot:
    function: str
    file: str
    share: float  # of the growth
    chain: tuple[str, ...]  # the outermost call first
