"""Charts as PNG or SVG, and a benchmark's data as CSV or JSON."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from matplotlib.figure import Figure

from bisect_core.model.errors import Problem
from bisect_core.model.result import Result
from bisect_core.viewing.view import View
from kernels_bench import SAVED_AS
from kernels_bench.charts import Look, draw_numbers
from kernels_bench.kernel_charts import CHARTS, Choice

_COLUMNS = ("candidate", "seconds", "ratio", "verdict", "first_call", "tflops", "gb_per_second")


def save(
    view: View,
    path: Path,
    kind: str | None = None,
    choice: Choice | None = None,
    scrub: Callable[[str], str] = str,
) -> None:
    """With no `kind`, the ratios above the times."""
    result, suffix = view.result, path.suffix.lower()
    has_numbers = any(cell.values for cell in view.cells)
    if result is None or not (result.kernels or (has_numbers and suffix in SAVED_AS[:2])):
        raise Problem(f"there is nothing measured to save as {path.name}")
    path.parent.mkdir(parents=True, exist_ok=True)
    if suffix == ".json":
        path.write_text(
            scrub(msgspec.json.format(msgspec.json.encode(result.as_benchmark())).decode()), encoding="utf-8"
        )
    elif suffix == ".csv":
        _save_table(result, path)
    else:
        _figure(view, result, kind, choice or Choice()).savefig(path, dpi=130, facecolor=Look().paper)


def _save_table(result: Result, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["kernel", "size", "device", *_COLUMNS, "low", "high", "notes"])
        for kernel in result.kernels:
            for one in kernel.results:
                own = [getattr(one, column) for column in _COLUMNS]
                table.writerow(
                    [
                        kernel.name,
                        kernel.size,
                        kernel.device,
                        *own,
                        *(one.interval or ("", "")),
                        " ".join(one.notes),
                    ]
                )


def _figure(view: View, result: Result, kind: str | None, choice: Choice) -> Figure:
    kernels = result.kernels
    width = max(9, 3 + 0.6 * len(kernels[0].results)) if kernels else 9
    ratios, panels = 1.2 + 0.3 * len(kernels), 2.6 if len(kernels) < 4 else 6.5
    height = 4.5 if not kernels else {None: ratios + panels, "ratios": ratios}.get(kind, panels) + 0.5
    figure = Figure((width, height), layout="constrained")
    figure.suptitle(result.headline.removesuffix("."), color=Look().ink, size=12, parse_math=False)
    if not kernels:
        draw_numbers(figure, view, Look())
    elif kind:
        CHARTS[kind](figure, kernels, choice)
    else:
        parts: Any = figure.subfigures(2, 1, height_ratios=(ratios, panels))
        CHARTS["ratios"](parts[0], kernels, choice)
        CHARTS["versions"](parts[1], kernels, choice)
    return figure
