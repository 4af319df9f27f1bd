"""Results as rows of text, headings first, for the terminal, the window and the report alike."""

from collections.abc import Sequence

from bisect_core.model.result import Difference, Grid, Kernel, KernelResult
from bisect_core.telling import wording


def kernels(measured: Sequence[Kernel]) -> list[list[str]]:
    rows = [["Kernel", "Version", "Time", "Ratio (99%)", "Verdict", "Rate", "First call", "Notes"]]
    for kernel in measured:
        for place, result in enumerate(kernel.results):
            name = "" if place else kernel.key + (f" ({kernel.device})" if kernel.device else "")
            seconds, first_call = (
                wording.seconds(one) if one else "" for one in (result.seconds, result.first_call)
            )
            notes = ", ".join(filter(None, [*result.notes, result.reason]))
            rows.append(
                [
                    name,
                    result.candidate,
                    seconds,
                    ratio(result),
                    result.verdict,
                    rate(result),
                    first_call,
                    notes,
                ]
            )
    return rows


def ratio(result: KernelResult) -> str:
    if result.verdict == "baseline" or not (result.ratio and result.interval):
        return ""
    low, high = result.interval
    return f"{result.ratio:.2f}× ({low:.2f}–{high:.2f})" if high < 1000 else f"{result.ratio:.2f}×"


def rate(result: KernelResult) -> str:
    amounts = ((result.tflops, "TFLOP/s"), (result.gb_per_second, "GB/s"))
    return ", ".join(f"{amount:.3g} {unit}" for amount, unit in amounts if amount)


def grid(varied: Grid) -> list[list[str]]:
    rows = [[row.title, row.good or "…", row.bad or "…", row.reason or ""] for row in varied.rows]
    return [["Conditions", varied.good, varied.bad, ""], *rows]


def differences(found: Sequence[Difference]) -> list[list[str]]:
    """The suspects first."""
    ordered = sorted(found, key=lambda one: one.state == "cleared")
    return [
        ["Package", "Good", "Bad", ""],
        *([one.package, one.good or "–", one.bad or "–", one.state] for one in ordered),
    ]
