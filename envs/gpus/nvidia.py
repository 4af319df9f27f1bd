"""NVIDIA's cards, through NVML. Any one query may be unsupported, so each is guarded on its own."""

from typing import Any

import pynvml

from bisect_core.model.cards import Card, Survey

_THROTTLED = 0x4 | 0x8 | 0x20 | 0x40 | 0x80  # power and heat; being idle sets a bit too
_NOT_THERE = {
    pynvml.NVML_ERROR_LIBRARY_NOT_FOUND: "no GPU was found, since no NVIDIA driver is installed",
    pynvml.NVML_ERROR_DRIVER_NOT_LOADED: "no GPU was found, since the NVIDIA driver is not loaded",
}
_FAULTS = {
    18: "the NVIDIA driver and its library do not match (a version mismatch); a reboot usually cures that",
    pynvml.NVML_ERROR_NO_PERMISSION: "this user may not talk to the NVIDIA driver",
}


class Nvidia:
    def __init__(self) -> None:
        self._absent: Survey | None = None
        try:
            pynvml.nvmlInit()
        except pynvml.NVMLError as error:
            fault = _FAULTS.get(error.value, f"the NVIDIA driver does not answer (NVML error {error.value})")
            self._absent = Survey((), _NOT_THERE.get(error.value, fault), error.value not in _NOT_THERE)

    def survey(self) -> Survey:
        if self._absent:
            return self._absent
        driver, cuda = _ask("SystemGetDriverVersion"), _ask("SystemGetCudaDriverVersion")
        cuda = cuda and f"{cuda // 1000}.{cuda % 1000 // 10}"
        cards = []
        for index in range(_ask("DeviceGetCount") or 0):
            handle = _ask("DeviceGetHandleByIndex", index)
            if handle is not None and (uuid := _ask("DeviceGetUUID", handle)):
                memory, load = _ask("DeviceGetMemoryInfo", handle), _ask("DeviceGetUtilizationRates", handle)
                reasons = _ask(
                    "DeviceGetCurrentClocksEventReasons DeviceGetCurrentClocksThrottleReasons", handle
                )
                name = _ask("DeviceGetName", handle) or "NVIDIA GPU"
                state = (memory and memory.total, memory and memory.used, load and load.gpu)
                cards.append(
                    Card(index, name, uuid, "nvidia", driver, cuda, *state, bool((reasons or 0) & _THROTTLED))
                )
        return Survey(tuple(cards), "" if cards else "the NVIDIA driver sees no GPU")

    def processes(self, card: Card) -> dict[int, int | None]:
        handle = _ask("DeviceGetHandleByIndex", card.index)
        queries = "DeviceGetComputeRunningProcesses DeviceGetComputeRunningProcesses_v2"
        return {process.pid: process.usedGpuMemory for process in (handle and _ask(queries, handle)) or ()}

    def close(self) -> None:
        if self._absent is None:
            _ask("Shutdown")


def _ask(queries: str, *arguments: object) -> Any:
    """The first answer, of a query and its older names."""
    for query in queries.split():
        try:
            answer = getattr(pynvml, f"nvml{query}")(*arguments)
        except (pynvml.NVMLError, AttributeError):
            continue
        return answer.decode() if isinstance(answer, bytes) else answer
    return None
