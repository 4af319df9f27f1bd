"""Saves charts as PNG or SVG, and a benchmark's data as CSV or JSON."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from matplotlib.figure import Figure

from bisect_core.model.result import Kernel, KernelResult, Result
from bisect_core.telling.problems import report_problems
from bisect_core.telling.why import hotspot_words, why_problems
from bisect_core.viewing.view import View
from kernels_bench import FLAME_GRAPH, flame_graph
from kernels_bench.charts import Look, draw_numbers
from kernels_bench.kernel_charts import CHARTS, Choice

_CSV_FIELDS = ("candidate", "seconds", "ratio", "verdict", "first_call", "tflops", "gb_per_second")
_STEP_HEADINGS = ("step_against", "step_ratio", "step_low", "step_high", "step_verdict")
# These stand last, so that the released columns keep their places.
_LATER_HEADINGS = ("against", "within", *_STEP_HEADINGS, "memory")
_PICTURE_SUFFIXES = (".png", ".svg")
_FIGURE_INCHES = 9  # the least width
_TITLE_INCHES = 0.5


def save(
    view: View,
    path: Path,
    kind: str | None = None,
    choice: Choice | None = None,
    scrub: Callable[[str], str] = str,
) -> None:
    """Write the file that the path's suffix asks for.

    With no `kind`, the picture of a benchmark has the ratios above the times. A hunt for a number has
    a picture, and no table.
    """
    if kind == FLAME_GRAPH:
        _save_flame_graph(view, path, scrub)
        return
    result = view.result
    suffix = path.suffix.lower()
    can_draw_numbers = suffix in _PICTURE_SUFFIXES and any(cell.values for cell in view.cells)
    if result is None or not (result.kernels or can_draw_numbers):
        raise report_problems.nothing_measured(path.name)

    path.parent.mkdir(parents=True, exist_ok=True)
    if suffix == ".json":
        data = msgspec.json.format(msgspec.json.encode(result.as_benchmark()))
        path.write_text(scrub(data.decode()), encoding="utf-8")
    elif suffix == ".csv":
        _save_table(result, path)
    else:
        figure = _picture(view, result, kind, choice or Choice())
        figure.savefig(path, dpi=130, facecolor=Look().paper)


def _save_flame_graph(view: View, path: Path, scrub: Callable[[str], str]) -> None:
    section = next((section for section in view.why_sections if section.flames), None)
    labels = view.side_labels
    if not (section and labels):
        raise why_problems.no_flame_graph(path.name)
    if path.suffix.lower() not in _PICTURE_SUFFIXES:
        raise why_problems.flame_graph_is_a_picture(path.name)

    flames = [replace(one, function=scrub(one.function), file=scrub(one.file)) for one in section.flames]
    height = flame_graph.ROW_INCHES * (flame_graph.count_rows(flames) + 1)
    figure = _titled_figure(section.title, _FIGURE_INCHES, height)
    legend = scrub(hotspot_words.flame_legend(labels))
    figure.supxlabel(legend, color=Look().ink, size=9, parse_math=False)
    flame_graph.draw_flames(figure, flame_graph.lay_out(flames), Look())
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130, facecolor=Look().paper)


def _save_table(result: Result, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["kernel", "size", "device", *_CSV_FIELDS, "low", "high", "notes", *_LATER_HEADINGS])
        for kernel in result.kernels:
            for timed in kernel.results:
                fields = [getattr(timed, name) for name in _CSV_FIELDS]
                interval = timed.interval or ("", "")
                notes = " ".join(timed.notes)
                table.writerow(
                    [kernel.name, kernel.size, kernel.device, *fields, *interval, notes, *_later_cells(timed)]
                )


def _later_cells(timed: KernelResult) -> list[object]:
    cells: list[object] = [timed.against, timed.within]
    step = timed.step
    if step is None:
        return cells + [""] * len(_STEP_HEADINGS) + [timed.memory]
    return [*cells, step.against, step.ratio, *(step.interval or ("", "")), step.verdict, timed.memory]


def _picture(view: View, result: Result, kind: str | None, choice: Choice) -> Figure:
    if result.kernels:
        return _benchmark_picture(result.headline, result.kernels, kind, choice)
    figure = _titled_figure(result.headline, _FIGURE_INCHES, 4)
    draw_numbers(figure, view, Look())
    return figure


def _benchmark_picture(title: str, kernels: Sequence[Kernel], kind: str | None, choice: Choice) -> Figure:
    width = max(_FIGURE_INCHES, 3 + 0.6 * len(kernels[0].results))
    ratios_height = 1.2 + 0.3 * len(kernels)
    panels_height = 2.6 if len(kernels) < 4 else 6.5  # fewer than four stand in one row
    if kind:
        height = ratios_height if kind == "ratios" else panels_height
        figure = _titled_figure(title, width, height)
        CHARTS[kind](figure, kernels, choice)
        return figure

    figure = _titled_figure(title, width, ratios_height + panels_height)
    halves: Any = figure.subfigures(2, 1, height_ratios=(ratios_height, panels_height))
    CHARTS["ratios"](halves[0], kernels, choice)
    CHARTS["versions"](halves[1], kernels, choice)
    return figure


def _titled_figure(title: str, width: float, height: float) -> Figure:
    figure = Figure((width, height + _TITLE_INCHES), layout="constrained")
    figure.suptitle(title.removesuffix("."), color=Look().ink, size=12, parse_math=False)
    return figure
