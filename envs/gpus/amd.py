"""AMD's cards, through amdsmi, which is an extra. The library is untyped, and so are its answers here."""

import importlib
import importlib.util
import io
import logging
from contextlib import redirect_stdout
from typing import Any

from bisect_core.model.cards import Card, Survey, Vendor
from bisect_core.telling.notes import gpu_notes

logger = logging.getLogger(__name__)

# amdsmi's one flag is also set by the ordinary power cap, and on some Radeons always. Heat tells them apart.
_THROTTLING_CELSIUS = 100


class Amd:
    @staticmethod
    def is_installed() -> bool:
        return importlib.util.find_spec("amdsmi") is not None

    def __init__(self) -> None:
        self._handles: list[object] = []
        try:
            with redirect_stdout(io.StringIO()):  # it prints its complaints
                self._smi = importlib.import_module("amdsmi")
            self._smi.amdsmi_init()
            self._handles = self._smi.amdsmi_get_processor_handles()
        except Exception as error:  # without ROCm, even the import raises KeyError
            logger.debug("amdsmi does not start: %r", error)

    def survey(self) -> Survey:
        if not self._handles:
            return Survey(absence=gpu_notes.neither_vendor_sees_any())
        return Survey(tuple(self._card(index, handle) for index, handle in enumerate(self._handles)))

    def processes(self, card: Card) -> dict[int, int | None]:
        used = {}
        for process in self._ask("process_list", self._handles[card.index]) or ():
            if isinstance(process, dict):  # old versions list bare handles
                used[process["pid"]] = _look_up(process, "memory_usage", "vram_mem")
        return used

    def memory_used(self, card: Card) -> int:
        return _in_bytes(self._ask("vram_usage", self._handles[card.index], "vram_used")) or 0

    def lists_graphics(self, card: Card) -> bool:
        return any(self.processes(card).values())  # one list holds both kinds

    def close(self) -> None:
        if self._handles:
            self._smi.amdsmi_shut_down()

    def _card(self, index: int, handle: object) -> Card:
        uuid = self._ask("enumeration_info", handle, "hip_uuid") or self._ask("device_uuid", handle)
        metrics = self._ask("metrics_info", handle)
        is_hot = (_look_up(metrics, "temperature_hotspot") or 0) >= _THROTTLING_CELSIUS
        return Card(
            index=index,
            name=self._ask("asic_info", handle, "market_name") or "AMD GPU",
            uuid=uuid or f"amd-{index}",
            vendor=Vendor.AMD,
            driver=self._ask("driver_info", handle, "driver_version"),
            memory=_in_bytes(self._ask("vram_usage", handle, "vram_total")),
            used=_in_bytes(self._ask("vram_usage", handle, "vram_used")),
            load=self._ask("activity", handle, "gfx_activity"),
            is_throttled=is_hot and bool(_look_up(metrics, "throttle_status")),
        )

    def _ask(self, query: str, handle: object, *keys: str) -> Any:
        """Return a part of the answer to `amdsmi_get_gpu_<query>`, or None if that is not supported."""
        try:
            answer = getattr(self._smi, f"amdsmi_get_gpu_{query}")(handle)
        except (self._smi.AmdSmiException, AttributeError):
            return None  # not logged, since the cards are polled a hundred times a second
        return _look_up(answer, *keys)


def _look_up(answer: Any, *keys: str) -> Any:
    """Return what nested dictionaries hold under these keys, or None if they do not say."""
    for key in keys:
        if not isinstance(answer, dict):
            return None
        answer = answer.get(key)
    if answer == "N/A":
        return None
    return answer


def _in_bytes(mebibytes: int | None) -> int | None:
    if mebibytes is None:
        return None
    return mebibytes * 2**20
