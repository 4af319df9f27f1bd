"""The GPUs of a machine. What a card does not report is None."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bisect_core.model.errors import Problem
from bisect_core.telling import wording


@dataclass(frozen=True)
class Card:
    index: int  # as the vendor's own tool counts
    name: str
    uuid: str
    vendor: str  # nvidia or amd
    driver: str | None = None
    cuda: str | None = None  # the newest version that the driver supports
    memory: int | None = None
    used: int | None = None
    load: int | None = None  # per cent
    is_throttled: bool = False

    @property
    def title(self) -> str:
        driver = f", driver {self.driver}" if self.driver else ""
        return f"GPU {self.index}: {self.name}{driver}" + (f", CUDA {self.cuda}" if self.cuda else "")

    @property
    def state(self) -> str:
        memory = "memory not reported"
        if self.memory is not None and self.used is not None:
            memory = f"{self.used >> 20} of {self.memory >> 20} MiB"
        load = "load not reported" if self.load is None else f"load {self.load}%"
        return ", ".join([memory, load, *["throttled"] * self.is_throttled])


@dataclass(frozen=True)
class Survey:
    cards: tuple[Card, ...] = ()
    absence: str = ""  # why there is none
    is_faulty: bool = False

    def find(self, choice: str) -> list[Card]:
        """The cards that indices or starts of UUIDs name, such as "1" or "0,1"."""
        if not self.cards:
            raise Problem(f"GPU {choice} cannot be used: {self.absence}", "gpu")
        return [self._find(part.strip()) for part in choice.split(",")]

    def _find(self, text: str) -> Card:
        matches = [
            card
            for card in self.cards
            if text == str(card.index) or (not text.isdigit() and card.uuid.lower().startswith(text.lower()))
        ]
        if len(matches) != 1 or not text:
            known = wording.join([f"{card.index} ({card.name})" for card in self.cards], most=8)
            raise Problem(f"{text!r} is not one GPU's index or UUID; there are {known}", "gpu")
        return matches[0]


def suggested_variant(variants: Iterable[str], cards: Sequence[Card]) -> str | None:
    """The newest build, of such as cu124, rocm6.2 and cpu, that the driver supports."""
    offered = {name: tuple(map(int, re.findall(r"\d+", name))) for name in variants}
    fitting = list[str]()
    if cards and cards[0].vendor == "amd":
        fitting = [name for name in offered if name.startswith("rocm")]
    elif cards and cards[0].cuda:
        newest = int(cards[0].cuda.replace(".", ""))
        fitting = [name for name in offered if re.fullmatch(r"cu\d+", name) and offered[name][0] <= newest]
    return max(fitting, key=offered.__getitem__, default="cpu" if "cpu" in offered else None)
