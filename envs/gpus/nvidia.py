"""NVIDIA's cards, through NVML. Any one query may be unsupported, so each is guarded on its own."""

import logging
from dataclasses import replace
from typing import Any

import pynvml

from bisect_core.model.cards import Card, Survey, Vendor
from bisect_core.telling.notes import gpu_notes

logger = logging.getLogger(__name__)

# NVML's reasons for a lowered clock that come from heat or a failing power supply.
# Being idle (0x1) and the software power cap (0x4), which is the ordinary state under load, are none.
_THROTTLING_REASONS = 0x8 | 0x20 | 0x40 | 0x80
_NVML_ERROR_VERSION_MISMATCH = 18
# The names that these queries have with older drivers.
_FORMER_QUERIES = {
    "DeviceGetCurrentClocksEventReasons": "DeviceGetCurrentClocksThrottleReasons",
    "DeviceGetComputeRunningProcesses": "DeviceGetComputeRunningProcesses_v2",
}


class Nvidia:
    def __init__(self) -> None:
        self._failure: Survey | None = None
        self._handles: dict[str, object] = {}  # by UUID
        try:
            pynvml.nvmlInit()
        except pynvml.NVMLError as error:
            logger.debug("NVML does not start: error %d", error.value)
            self._failure = _failed_survey(error.value)

    def survey(self) -> Survey:
        if self._failure:
            return self._failure
        driver = _ask("SystemGetDriverVersion")
        cuda = _cuda_version()
        cards = []
        for index in range(_ask("DeviceGetCount") or 0):
            for card, handle in _usable_parts(index):
                self._handles[card.uuid] = handle
                cards.append(replace(card, driver=driver, cuda=cuda))
        if not cards:
            return Survey(absence=gpu_notes.nvidia_sees_none())
        return Survey(tuple(cards))

    def processes(self, card: Card) -> dict[int, int | None]:
        running = _ask("DeviceGetComputeRunningProcesses", self._handles[card.uuid]) or ()
        return {process.pid: process.usedGpuMemory for process in running}

    def memory_used(self, card: Card) -> int:
        return getattr(_ask("DeviceGetMemoryInfo", self._handles[card.uuid]), "used", 0)

    def lists_graphics(self, card: Card) -> bool:
        running = _ask("DeviceGetGraphicsRunningProcesses", self._handles[card.uuid]) or ()
        return any(process.usedGpuMemory for process in running)

    def close(self) -> None:
        if self._failure is None:
            _ask("Shutdown")


def _failed_survey(code: int) -> Survey:
    if code == pynvml.NVML_ERROR_LIBRARY_NOT_FOUND:
        return Survey(absence=gpu_notes.nvidia_not_installed())
    if code == pynvml.NVML_ERROR_DRIVER_NOT_LOADED:
        return Survey(absence=gpu_notes.nvidia_not_loaded())
    if code == _NVML_ERROR_VERSION_MISMATCH:
        return Survey(absence=gpu_notes.nvidia_version_mismatch(), is_faulty=True)
    if code == pynvml.NVML_ERROR_NO_PERMISSION:
        return Survey(absence=gpu_notes.nvidia_forbidden(), is_faulty=True)
    return Survey(absence=gpu_notes.nvidia_silent(code), is_faulty=True)


def _cuda_version() -> str | None:
    """Return the newest CUDA that the driver supports. NVML gives 12.4 as 12040."""
    number = _ask("SystemGetCudaDriverVersion")
    if not number:
        return None
    return f"{number // 1000}.{number % 1000 // 10}"


def _usable_parts(index: int) -> list[tuple[Card, object]]:
    """Return the card at an index with its handle, or its instances if MIG has split it."""
    handle = _ask("DeviceGetHandleByIndex", index)
    whole = _card(index, handle)
    if whole is None:
        return []
    instances: list[tuple[Card, object]] = []
    for number in range(_ask("DeviceGetMaxMigDeviceCount", handle) or 0):
        own_handle = _ask("DeviceGetMigDeviceHandleByIndex", handle, number)
        if part := _card(index, own_handle):
            part = replace(part, instance=number, parent=whole.uuid, is_throttled=whole.is_throttled)
            instances.append((part, own_handle))
    return instances or [(whole, handle)]


def _card(index: int, handle: object) -> Card | None:
    """Return what a handle stands for, or None if it cannot be addressed."""
    if handle is None:
        return None
    uuid = _ask("DeviceGetUUID", handle)
    if not uuid:
        return None
    memory = _ask("DeviceGetMemoryInfo", handle)
    utilization = _ask("DeviceGetUtilizationRates", handle)
    clock_reasons = _ask("DeviceGetCurrentClocksEventReasons", handle) or 0
    return Card(
        index=index,
        name=_ask("DeviceGetName", handle) or "NVIDIA GPU",
        uuid=uuid,
        vendor=Vendor.NVIDIA,
        memory=getattr(memory, "total", None),
        used=getattr(memory, "used", None),
        load=getattr(utilization, "gpu", None),
        is_throttled=bool(clock_reasons & _THROTTLING_REASONS),
    )


def _ask(query: str, *arguments: object) -> Any:
    """Return the answer of the untyped function `nvml<query>`, or None if that is not supported."""
    try:
        answer = getattr(pynvml, f"nvml{query}")(*arguments)
    except (pynvml.NVMLError, AttributeError):
        if query in _FORMER_QUERIES:
            return _ask(_FORMER_QUERIES[query], *arguments)
        return None  # not logged, since the cards are polled a hundred times a second
    if isinstance(answer, bytes):
        return answer.decode()
    return answer
