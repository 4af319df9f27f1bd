"""A benchmark's charts and its table. A slow cell leads straight into a hunt."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QComboBox, QFileDialog, QStackedWidget, QToolTip, QTreeWidgetItem, QWidget

from app.gui.kit.chart import Chart
from app.gui.kit.widgets import STRETCH, button, column, combo, fill_table, row, table, tooltip
from bisect_core.model.errors import Problem
from bisect_core.model.result import Kernel, KernelResult
from bisect_core.telling import tables
from bisect_core.viewing.view import View
from kernels_bench import CHART_KINDS, SAVED_AS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kernels_bench.charts import Look
    from kernels_bench.kernel_charts import Choice, Spot

_VIEWS = ("Ratios", "Time by version", "Time by size", "Distributions", "Table")
_REACH = 20  # pixels


class KernelPanel(QWidget):
    bisect_asked = Signal(str, str, str)  # the kernel, the good version and the bad one
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._view: View | None = None
        self.spots: list[Spot] = []
        self.kind, self.kernel, self.versions = combo(_VIEWS), combo(), (combo(), combo())
        self.chart, self.table, self._pages = Chart(), table(), QStackedWidget()
        self._pages.addWidget(self.chart)
        self._pages.addWidget(self.table)
        self.find_button = button("Find where it got slower", self._bisect_worst)
        self.export_button = button("Export…", self._export)
        for box, name in zip(
            (self.kind, self.kernel, *self.versions),
            ("View", "Kernel", "Version", "Other version"),
            strict=True,
        ):
            box.setAccessibleName(name)
            box.setMinimumWidth(160)
            box.activated.connect(lambda: self._redraw())
        controls = row(self.kind, self.kernel, *self.versions, STRETCH, self.find_button, self.export_button)
        self.setLayout(layout := column(controls, self._pages))
        layout.setContentsMargins(0, 12, 0, 0)
        self.chart.pointed.connect(self._describe)
        self.chart.clicked.connect(self._follow)
        self.table.itemActivated.connect(self._follow_row)

    def show_view(self, view: View) -> None:
        is_news = self._view is None or self._view.kernels != view.kernels
        self._view = view
        _offer(self.kernel, ["All kernels", *(kernel.key for kernel in view.kernels)], 0)
        for box, place in zip(self.versions, (0, len(view.cells) - 1), strict=True):
            _offer(box, [cell.label for cell in view.cells], place)
        self.find_button.setEnabled(bool(self._slow()))
        self.export_button.setEnabled(view.result is not None)
        if is_news:
            self._redraw(at_once=view.result is not None)

    def _redraw(self, *, at_once: bool = True) -> None:
        kind = self.kind.currentText()
        self._pages.setCurrentWidget(self.table if kind == "Table" else self.chart)
        self.kernel.setVisible(kind not in ("Ratios", "Table"))
        for box in self.versions:
            box.setVisible(kind == "Distributions")
        if self._view and self._view.kernels:
            fill_table(self.table, tables.kernels(self._view.kernels))
            self.chart.show_drawing(self._draw, at_once=at_once)

    def _choice(self) -> "Choice":
        from kernels_bench.kernel_charts import Choice

        return Choice(
            self.kernel.currentText(), (self.versions[0].currentIndex(), self.versions[1].currentIndex())
        )

    def _chart_kind(self) -> str | None:
        return dict(zip(_VIEWS, CHART_KINDS, strict=False)).get(self.kind.currentText())

    def _draw(self, figure: "Figure", look: "Look") -> None:
        from kernels_bench.kernel_charts import CHARTS

        if self._view and (kind := self._chart_kind()):
            self.spots = CHARTS[kind](figure, self._view.kernels, replace(self._choice(), look=look))

    def _spot_at(self, event: Any) -> "Spot | None":
        def distance(spot: "Spot") -> float:
            return math.dist(spot.axes.transData.transform((spot.x, spot.y)), (event.x, event.y))

        here = [spot for spot in self.spots if spot.axes is event.inaxes]
        if self._chart_kind() == "ratios":
            return next(
                (spot for spot in here if (spot.x, spot.y) == (round(event.xdata), round(event.ydata))), None
            )
        return min((spot for spot in here if distance(spot) < _REACH), key=distance, default=None)

    def _describe(self, event: Any) -> None:
        spot = self._spot_at(event)
        is_slow = spot is not None and spot.result.verdict == "slower"
        self.chart.canvas.setCursor(
            Qt.CursorShape.PointingHandCursor if is_slow else Qt.CursorShape.ArrowCursor
        )
        text = tooltip(spot.text + "\nClick to find where it got slower." * is_slow) if spot else ""
        QToolTip.showText(QCursor.pos(), text, self.chart)

    def _follow(self, event: Any) -> None:
        if spot := self._spot_at(event):
            self._bisect(spot.kernel, spot.result)

    def _follow_row(self, item: QTreeWidgetItem) -> None:
        self._bisect(*self._cells()[self.table.indexOfTopLevelItem(item)])

    def _cells(self) -> list[tuple[Kernel, KernelResult]]:
        return [
            (kernel, result)
            for kernel in (self._view.kernels if self._view else ())
            for result in kernel.results
        ]

    def _slow(self) -> list[tuple[Kernel, KernelResult]]:
        return [cell for cell in self._cells() if cell[1].verdict == "slower"]

    def _bisect_worst(self) -> None:
        self._bisect(*max(self._slow(), key=lambda cell: cell[1].ratio or 0))

    def _bisect(self, kernel: Kernel, result: KernelResult) -> None:
        if result.verdict == "slower":
            self.bisect_asked.emit(kernel.key, kernel.results[0].candidate, result.candidate)

    def _export(self) -> None:
        from kernels_bench import exports

        assert self._view
        kinds = ";;".join(f"{suffix[1:].upper()} (*{suffix})" for suffix in SAVED_AS)
        name, kind = QFileDialog.getSaveFileName(
            self, "Export", str(Path(self._view.request.workload.folder, "kernels.png")), kinds
        )
        try:
            if name:
                path = Path(
                    name
                    if Path(name).suffix.lower() in SAVED_AS
                    else f"{name}.{kind[:4].strip().lower() or 'png'}"
                )
                exports.save(self._view, path, self._chart_kind(), self._choice())
        except (OSError, Problem) as error:
            self.failed.emit(Problem(f"cannot save {name}: {error}"))


def _offer(box: QComboBox, items: list[str], first: int) -> None:
    if items != [box.itemText(place) for place in range(box.count())]:
        box.clear()
        box.addItems(items)
        box.setCurrentIndex(first)
