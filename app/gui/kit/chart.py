"""A matplotlib figure that draws itself when it is seen, and not too often."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from app.gui.kit import theme
from app.gui.kit.widgets import column

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kernels_bench.charts import Look

Drawing = Callable[["Figure", "Look"], None]


class Chart(QWidget):
    pointed = Signal(object)  # matplotlib's events
    clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._drawing: Drawing | None = None
        self.canvas: Any = None
        self._layout = column()
        self.setLayout(self._layout)
        # Drawing takes the window's time, and time from a run that is being measured.
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._draw)

    def show_drawing(self, drawing: Drawing, *, at_once: bool = True) -> None:
        self._drawing = drawing
        if at_once or not self._soon.isActive():
            self._soon.start(0 if at_once or self.canvas is None else 2000)

    def showEvent(self, event: QShowEvent) -> None:
        self._soon.start(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._soon.start(100)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._drawing:
            self._soon.start(0)

    def _draw(self) -> None:
        if not (self._drawing and self.isVisible()):
            return
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
        from matplotlib.figure import Figure

        from kernels_bench.charts import Look

        if self.canvas is None:
            self.canvas = FigureCanvasQTAgg(Figure(layout="constrained"))  # type: ignore[no-untyped-call]
            self.canvas.mpl_connect("motion_notify_event", self.pointed.emit)
            self.canvas.mpl_connect("button_release_event", self.clicked.emit)
            self._layout.addWidget(self.canvas)
            self.canvas.resize(self.size())
            self.canvas.show()
        colours, figure = theme.colours(), self.canvas.figure
        figure.clear()
        self._drawing(
            figure, Look(colours.window, colours.text, colours.unknown, colours.good_text, colours.bad_text)
        )
        figure.set_facecolor(colours.window)
        self.canvas.draw_idle()
