"""Results as rows of text, headings first, for the terminal, the window and the report alike."""

from collections.abc import Sequence

from bisect_core.model.result import Difference, Grid, Kernel, KernelResult, KernelVerdict, Suspicion
from bisect_core.telling import wording

_WIDEST_SHOWN_INTERVAL = 1000


def kernels(measured: Sequence[Kernel], *, is_running: bool = False) -> list[list[str]]:
    rows = [["Kernel", "Version", "Time", "Ratio (99%)", "Verdict", "Rate", "First call", "Notes"]]
    for kernel in measured:
        name = f"{kernel.key} ({kernel.device})" if kernel.device else kernel.key
        for result in kernel.results:
            rows.append([name, *_kernel_cells(result, is_running)])
            name = ""  # only its first row names a kernel
    return rows


def ratio(result: KernelResult) -> str:
    if result.verdict is KernelVerdict.BASELINE or not (result.ratio and result.interval):
        return ""
    low, high = result.interval
    if high >= _WIDEST_SHOWN_INTERVAL:
        return f"{result.ratio:.2f}×"
    return f"{result.ratio:.2f}× ({low:.2f}–{high:.2f})"


def rate(result: KernelResult) -> str:
    rates = ((result.tflops, "TFLOP/s"), (result.gb_per_second, "GB/s"))
    return ", ".join(f"{amount:.3g} {unit}" for amount, unit in rates if amount)


def grid(varied: Grid) -> list[list[str]]:
    rows = [["Conditions", varied.good, varied.bad, ""]]
    for row in varied.rows:
        rows.append([row.title, row.good or "…", row.bad or "…", row.reason or ""])
    return rows


def differences(found: Sequence[Difference]) -> list[list[str]]:
    """Return the packages that differ, the suspects first."""
    rows = [["Package", "Good", "Bad", ""]]
    for one in sorted(found, key=lambda one: one.state is Suspicion.CLEARED):
        rows.append([one.package, one.good or "–", one.bad or "–", one.state])
    return rows


def _kernel_cells(result: KernelResult, is_running: bool) -> list[str]:
    is_awaited = is_running and result.verdict is KernelVerdict.UNSURE and result.ratio is None
    notes = [*result.notes, result.reason] if result.reason else result.notes
    return [
        result.candidate,
        _time(result.seconds),
        ratio(result),
        "…" if is_awaited else result.verdict,
        rate(result),
        _time(result.first_call),
        ", ".join(notes),
    ]


def _time(seconds: float | None) -> str:
    return wording.seconds(seconds) if seconds else ""
