"""A benchmark's charts and its table. A slow cell leads straight into a hunt."""

import math
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QComboBox, QFileDialog, QStackedWidget, QToolTip, QTreeWidgetItem, QWidget

from app.gui.kit.chart import Chart
from app.gui.kit.widgets import STRETCH, button, combo, fill_table, label, row, tab_column, table, tooltip
from bisect_core.findings.remedies import Remedy
from bisect_core.model.errors import Problem
from bisect_core.model.request import PREVIOUS
from bisect_core.model.result import Kernel, KernelResult
from bisect_core.telling import tables
from bisect_core.telling.notes import window_notes
from bisect_core.telling.problems import window_problems
from bisect_core.viewing.view import View
from kernels_bench import SAVED_AS

# These import matplotlib, which is slow, so the methods import them when they are called.
if TYPE_CHECKING:
    from matplotlib.backend_bases import MouseEvent
    from matplotlib.figure import Figure

    from kernels_bench.charts import Look
    from kernels_bench.kernel_charts import Choice, Spot

# How near to a point the pointer must be.
_REACH_PIXELS = 20
_SUFFIX_BY_FILTER = {f"{suffix[1:].upper()} (*{suffix})": suffix for suffix in SAVED_AS}


class _Display(StrEnum):
    RATIOS = "Ratios"
    VERSIONS = "Time by version"
    SIZES = "Time by size"
    DISTRIBUTIONS = "Distributions"
    TABLE = "Table"


_CHART_BY_DISPLAY = {
    _Display.RATIOS: "ratios",
    _Display.VERSIONS: "versions",
    _Display.SIZES: "sizes",
    _Display.DISTRIBUTIONS: "distributions",
}


class KernelPanel(QWidget):
    # It carries a Remedy.
    remedy_chosen = Signal(object)
    # It carries a Problem.
    failed = Signal(object)
    # It carries a version's label, or PREVIOUS.
    baseline_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._view: View | None = None
        self.spots: list[Spot] = []
        self.kind = self._chooser("View")
        self.kind.addItems(list(_Display))
        self.kernel = self._chooser("Kernel")
        self.versions = (self._chooser("Version"), self._chooser("Other version"))
        self.baseline = combo()
        self.baseline.setAccessibleName("Baseline")
        self.baseline.setMinimumWidth(160)
        self.baseline.activated.connect(lambda: self.baseline_chosen.emit(self.baseline.currentData()))
        self.export_button = button("Export…", self._export)

        self.chart = Chart()
        self.chart.pointed.connect(self._describe)
        self.chart.clicked.connect(self._follow_spot)
        self.table = table()
        self.table.itemActivated.connect(self._follow_row)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.chart)
        self._pages.addWidget(self.table)

        controls = row(
            self.kind,
            self.kernel,
            *self.versions,
            STRETCH,
            label("Against", "muted"),
            self.baseline,
            self.export_button,
        )
        self.setLayout(tab_column(controls, self._pages))

    def show_view(self, view: View) -> None:
        has_changed = self._view is None or self._view.kernels != view.kernels
        self._view = view
        labels = [cell.label for cell in view.cells]
        keys = [kernel.key for kernel in view.kernels]
        _offer(self.kernel, ["All kernels", *keys], chosen=0)
        _offer(self.versions[0], labels, chosen=0)
        _offer(self.versions[1], labels, chosen=len(labels) - 1)
        if not self.baseline.count():
            self._offer_baselines(labels, view.request.target.baseline or labels[0])
        self.export_button.setEnabled(view.result is not None)
        if has_changed:
            self._redraw(at_once=view.result is not None)

    @property
    def _display(self) -> _Display:
        return _Display(self.kind.currentText())

    def _chooser(self, name: str) -> QComboBox:
        box = combo()
        box.setAccessibleName(name)
        box.setMinimumWidth(140)
        box.activated.connect(lambda: self._redraw())
        return box

    def _offer_baselines(self, labels: list[str], chosen: str) -> None:
        self.baseline.addItem("the version before", PREVIOUS)
        for version in labels:
            self.baseline.addItem(version, version)
        self.baseline.setCurrentIndex(self.baseline.findData(chosen))

    def _redraw(self, *, at_once: bool = True) -> None:
        display = self._display
        self._pages.setCurrentWidget(self.table if display is _Display.TABLE else self.chart)
        self.kernel.setVisible(display not in (_Display.RATIOS, _Display.TABLE))
        for box in self.versions:
            box.setVisible(display is _Display.DISTRIBUTIONS)
        if self._view and self._view.kernels:
            fill_table(self.table, tables.kernels(self._view.kernels))
            self.chart.show_drawing(self._draw, at_once=at_once)

    def _choice(self) -> "Choice":
        from kernels_bench.kernel_charts import Choice

        first, second = self.versions
        return Choice(self.kernel.currentText(), (first.currentIndex(), second.currentIndex()))

    def _draw(self, figure: "Figure", look: "Look") -> None:
        from kernels_bench.kernel_charts import CHARTS

        if self._view is None or self._display is _Display.TABLE:
            return
        draw = CHARTS[_CHART_BY_DISPLAY[self._display]]
        self.spots = draw(figure, self._view.kernels, replace(self._choice(), look=look))

    def _spot_at(self, event: "MouseEvent") -> "Spot | None":
        if event.xdata is None or event.ydata is None:
            return None
        in_axes = [spot for spot in self.spots if spot.axes is event.inaxes]
        if self._display is _Display.RATIOS:
            # This chart is a grid, in which the whole of a cell counts.
            cell = (round(event.xdata), round(event.ydata))
            return next((spot for spot in in_axes if (spot.x, spot.y) == cell), None)
        near = [spot for spot in in_axes if _distance(spot, event) < _REACH_PIXELS]
        return min(near, key=lambda spot: _distance(spot, event), default=None)

    def _describe(self, event: "MouseEvent") -> None:
        spot = self._spot_at(event)
        if spot is None:
            self._point("", Qt.CursorShape.ArrowCursor)
        elif self._remedy_for(spot.kernel, spot.result):
            self._point(tooltip(window_notes.slow_spot(spot.text)), Qt.CursorShape.PointingHandCursor)
        else:
            self._point(tooltip(spot.text), Qt.CursorShape.ArrowCursor)

    def _point(self, tip: str, shape: Qt.CursorShape) -> None:
        if self.chart.canvas:
            self.chart.canvas.setCursor(shape)
        QToolTip.showText(QCursor.pos(), tip, self.chart)

    def _follow_spot(self, event: "MouseEvent") -> None:
        spot = self._spot_at(event)
        if spot:
            self._bisect(spot.kernel, spot.result)

    def _follow_row(self, item: QTreeWidgetItem) -> None:
        kernel, result = self._rows()[self.table.indexOfTopLevelItem(item)]
        self._bisect(kernel, result)

    def _rows(self) -> list[tuple[Kernel, KernelResult]]:
        """Return every result with its kernel, in the order of the table."""
        rows = []
        for kernel in self._view.kernels if self._view else ():
            rows += [(kernel, result) for result in kernel.results]
        return rows

    def _remedy_for(self, kernel: Kernel, result: KernelResult) -> Remedy | None:
        assert self._view
        return self._view.conclusion.kernel_hunt(kernel, result)

    def _bisect(self, kernel: Kernel, result: KernelResult) -> None:
        if remedy := self._remedy_for(kernel, result):
            self.remedy_chosen.emit(remedy)

    def _export(self) -> None:
        from kernels_bench import exports

        assert self._view
        suggested = str(Path(self._view.request.workload.folder, "kernels.png"))
        name, chosen_filter = QFileDialog.getSaveFileName(
            self, "Export", suggested, ";;".join(_SUFFIX_BY_FILTER)
        )
        if not name:
            return
        if Path(name).suffix.lower() not in SAVED_AS:
            name += _SUFFIX_BY_FILTER.get(chosen_filter, ".png")
        try:
            exports.save(self._view, Path(name), _CHART_BY_DISPLAY.get(self._display), self._choice())
        except (OSError, Problem) as error:
            self.failed.emit(window_problems.cannot_save(name, str(error)))


def _distance(spot: "Spot", event: "MouseEvent") -> float:
    """Return how many pixels lie between a point of a chart and the pointer."""
    position = spot.axes.transData.transform((spot.x, spot.y))
    return math.dist(position, (event.x, event.y))


def _offer(box: QComboBox, items: list[str], chosen: int) -> None:
    """Replace the items of a list. If they are the same, the user's choice stays."""
    present = [box.itemText(place) for place in range(box.count())]
    if items != present:
        box.clear()
        box.addItems(items)
        box.setCurrentIndex(chosen)
