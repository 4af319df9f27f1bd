"""The numbers of a hunt, as a chart."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.gui import theme
from app.gui.widgets import column
from bisect_core.model import Verdict
from bisect_core.view import View

if TYPE_CHECKING:
    from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg


class NumbersChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._view: View | None = None
        self._canvas: FigureCanvasQTAgg | None = None
        self._layout = column()
        self.setLayout(self._layout)
        # Drawing takes the window's time, and time from a run that is being measured.
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._draw)

    def show_view(self, view: View) -> None:
        self._view = view
        if view.result or not self._soon.isActive():
            self._soon.start(0 if view.result else 2000)

    def showEvent(self, event: QShowEvent) -> None:
        self._soon.start(0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._view:
            self._soon.start(0)

    def _draw(self) -> None:
        if not (self._view and self.isVisible() and any(cell.values for cell in self._view.cells)):
            return
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
        from matplotlib.figure import Figure

        from kernels_bench.charts import draw_numbers

        if self._canvas is None:
            self._canvas = FigureCanvasQTAgg(Figure(layout="constrained"))  # type: ignore[no-untyped-call]
            self._layout.addWidget(self._canvas)
        colours = theme.colours()
        tints = {
            Verdict.GOOD: colours.good_text,
            Verdict.BAD: colours.bad_text,
            Verdict.SKIP: colours.muted,
            None: colours.muted,
        }
        draw_numbers(self._canvas.figure, self._view, tints, colours.text, colours.unknown)
        self._canvas.figure.set_facecolor(colours.window)
        self._canvas.draw_idle()  # type: ignore[no-untyped-call]
