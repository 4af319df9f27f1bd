"""The GPUs of a machine, as plain data."""

from dataclasses import dataclass
from enum import StrEnum


class Vendor(StrEnum):
    NVIDIA = "nvidia"
    AMD = "amd"


@dataclass(frozen=True)
class Card:
    """One GPU at one moment. What the card does not report is None."""

    index: int  # as the vendor's own tool counts
    name: str
    uuid: str
    vendor: Vendor
    driver: str | None = None
    cuda: str | None = None  # the newest version that the driver supports
    memory: int | None = None  # bytes
    used: int | None = None  # bytes
    load: int | None = None  # per cent
    is_throttled: bool = False


@dataclass(frozen=True)
class Survey:
    """The cards that a machine's driver reports."""

    cards: tuple[Card, ...] = ()
    absence: str = ""  # why there is none
    is_faulty: bool = False  # a driver is installed, but does not work
