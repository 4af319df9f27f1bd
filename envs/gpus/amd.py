"""AMD's cards, through amdsmi, which is an extra."""

import importlib
import importlib.util
import io
from contextlib import redirect_stdout
from typing import Any

from bisect_core.model.cards import Card, Survey

_MIB = 2**20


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
        except Exception:  # without ROCm, even the import raises KeyError
            return

    def survey(self) -> Survey:
        cards = tuple(self._card(index, handle) for index, handle in enumerate(self._handles))
        return Survey(cards, "" if cards else "no GPU was found, by NVIDIA's driver or by AMD's")

    def processes(self, card: Card) -> dict[int, int | None]:
        listed = self._ask("process_list", self._handles[card.index]) or ()
        return {one["pid"]: _part(one, "memory_usage", "vram_mem") for one in listed if isinstance(one, dict)}

    def close(self) -> None:
        if self._handles:
            self._smi.amdsmi_shut_down()

    def _card(self, index: int, handle: object) -> Card:
        total, used = (self._ask("vram_usage", handle, part) for part in ("vram_total", "vram_used"))
        return Card(
            index,
            self._ask("asic_info", handle, "market_name") or "AMD GPU",
            self._ask("enumeration_info", handle, "hip_uuid")
            or self._ask("device_uuid", handle)
            or f"amd-{index}",
            "amd",
            driver=self._ask("driver_info", handle, "driver_version"),
            memory=total and total * _MIB,
            used=used and used * _MIB,
            load=self._ask("activity", handle, "gfx_activity"),
            is_throttled=bool(self._ask("metrics_info", handle, "throttle_status")),
        )

    def _ask(self, query: str, handle: object, *path: str) -> Any:
        try:
            return _part(getattr(self._smi, f"amdsmi_get_gpu_{query}")(handle), *path)
        except (self._smi.AmdSmiException, AttributeError):
            return None


def _part(answer: Any, *path: str) -> Any:
    for key in path:
        answer = answer.get(key) if isinstance(answer, dict) else None
    return None if answer == "N/A" else answer
