"""The GPUs of this machine, of either vendor. No failure of a driver is more than a sentence."""

import sys
from typing import Protocol, Self

from bisect_core.model.cards import Card, Survey
from envs.gpus.amd import Amd
from envs.gpus.nvidia import Nvidia


class Driver(Protocol):
    def survey(self) -> Survey: ...

    def processes(self, card: Card) -> dict[int, int | None]:
        """The bytes that each process has on the card."""

    def close(self) -> None: ...


class Gpus:
    def __init__(self) -> None:
        nvidia = Nvidia()
        self._driver: Driver = nvidia
        if not nvidia.survey().cards and Amd.is_installed():
            nvidia.close()
            self._driver = Amd()
        self.survey, self.processes, self.close = (
            self._driver.survey,
            self._driver.processes,
            self._driver.close,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def survey() -> Survey:
    with Gpus() as gpus:
        return gpus.survey()


def pinned(variables: dict[str, str], cards: list[Card]) -> dict[str, str]:
    """The variables with which a process sees these cards alone; by UUID, as CUDA's order is not NVML's."""
    if cards[0].vendor == "nvidia":
        return variables | {"CUDA_VISIBLE_DEVICES": ",".join(card.uuid for card in cards)}
    others = {name: value for name, value in variables.items() if not name.endswith("_VISIBLE_DEVICES")}
    if sys.platform == "win32":
        return others | {"HIP_VISIBLE_DEVICES": ",".join(str(card.index) for card in cards)}
    names = (card.uuid if card.uuid.startswith("GPU-") else str(card.index) for card in cards)
    return others | {"ROCR_VISIBLE_DEVICES": ",".join(names)}
