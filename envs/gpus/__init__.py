"""The GPUs of this machine, of either vendor. A driver that fails gives an empty survey, never an error."""

from typing import Protocol, Self

from bisect_core.model.cards import Card, Survey
from envs.gpus.amd import Amd
from envs.gpus.masks import masked
from envs.gpus.nvidia import Nvidia


class Driver(Protocol):
    """What firstbad asks of a vendor's library."""

    def survey(self) -> Survey: ...

    def processes(self, card: Card) -> dict[int, int | None]: ...

    def memory_used(self, card: Card) -> int: ...

    def lists_graphics(self, card: Card) -> bool: ...

    def close(self) -> None: ...


class Gpus:
    """An open connection to the driver of whichever vendor has cards here."""

    def __init__(self) -> None:
        self._driver: Driver = Nvidia()
        if not self._driver.survey().cards and Amd.is_installed():
            self._driver.close()
            self._driver = Amd()

    def survey(self) -> Survey:
        """Return the cards as they are now."""
        return masked(self._driver.survey())

    def processes(self, card: Card) -> dict[int, int | None]:
        """Return the bytes that each process has on a card, by process ID."""
        return self._driver.processes(card)

    def memory_used(self, card: Card) -> int:
        """Return the bytes in use on the whole card, or 0 if it does not say."""
        return self._driver.memory_used(card)

    def lists_graphics(self, card: Card) -> bool:
        """Tell whether the driver gives the memory of some process that draws with the card."""
        return self._driver.lists_graphics(card)

    def close(self) -> None:
        self._driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def survey() -> Survey:
    """Return the cards as they are now, without keeping the driver open."""
    with Gpus() as gpus:
        return gpus.survey()
