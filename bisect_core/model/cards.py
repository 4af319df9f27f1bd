"""The GPUs of a machine, as plain data."""

from dataclasses import dataclass
from enum import StrEnum


class Vendor(StrEnum):
    NVIDIA = "nvidia"
    AMD = "amd"


class CardNote(StrEnum):
    """What a run's notes can say of its cards."""

    BUSY = "gpu-busy"
    THROTTLED = "gpu-throttled"
    WHOLE_CARD = "gpu-whole-card"  # the driver did not give the run's own memory


@dataclass(frozen=True)
class Card:
    """One GPU, or one MIG instance of it, at one moment. What the card does not report is None."""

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
    instance: int | None = None  # a MIG instance's number within its card
    parent: str | None = None  # the UUID of that card

    @property
    def label(self) -> str:
        """Its short name for --gpu, such as 1, or 1.0 for a MIG instance."""
        if self.instance is None:
            return str(self.index)
        return f"{self.index}.{self.instance}"


@dataclass(frozen=True)
class Survey:
    """The cards that a machine's driver reports."""

    cards: tuple[Card, ...] = ()  # those that a run may use
    absence: str = ""  # why there is none
    is_faulty: bool = False  # a driver is installed, but does not work
    withheld: tuple[Card, ...] = ()  # those that the mask hides
    mask: str = ""  # such as CUDA_VISIBLE_DEVICES=1
    is_renumbered: bool = False  # the mask has indices, and they are not the cards' own
