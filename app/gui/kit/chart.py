"""A matplotlib figure that draws itself when it is seen, and not too often."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from app.gui.kit import theme
from app.gui.kit.widgets import column

# matplotlib takes a second to load, so it is imported only when there is something to draw.
if TYPE_CHECKING:
    from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
    from matplotlib.figure import Figure

    from kernels_bench.charts import Look

Drawing = Callable[["Figure", "Look"], None]

# Drawing takes the window's time, and time from a run that is being measured.
_LIVE_DELAY_MS = 2000
_RESIZE_DELAY_MS = 100


class Chart(QWidget):
    # Each carries a MouseEvent of matplotlib.
    pointed = Signal(object)
    clicked = Signal(object)

    def __init__(self, *, is_on_a_card: bool = False) -> None:
        super().__init__()
        self._is_on_a_card = is_on_a_card
        self.canvas: FigureCanvasQTAgg | None = None
        self._drawing: Drawing | None = None
        self._layout = column()
        self.setLayout(self._layout)
        self._delay = QTimer(self, singleShot=True)
        self._delay.timeout.connect(self._draw)

    def show_drawing(self, drawing: Drawing, *, at_once: bool = True) -> None:
        self._drawing = drawing
        if at_once or self.canvas is None:
            self._delay.start(0)
        elif not self._delay.isActive():
            self._delay.start(_LIVE_DELAY_MS)

    def showEvent(self, event: QShowEvent) -> None:
        self._delay.start(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._delay.start(_RESIZE_DELAY_MS)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._drawing:
            self._delay.start(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Pass the wheel on to the page around the chart, since the canvas would swallow it."""
        is_wheel = event.type() == QEvent.Type.Wheel
        if is_wheel:
            event.ignore()
        return is_wheel

    def _draw(self) -> None:
        if self._drawing is None or not self.isVisible():
            return
        if self.canvas is None:
            self.canvas = self._add_canvas()
        figure = self.canvas.figure
        figure.clear()
        paper = theme.colours().field if self._is_on_a_card else theme.colours().window
        self._drawing(figure, _look(paper))
        figure.set_facecolor(paper)
        self.canvas.draw_idle()  # type: ignore[no-untyped-call]

    def _add_canvas(self) -> "FigureCanvasQTAgg":
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
        from matplotlib.figure import Figure

        canvas = FigureCanvasQTAgg(Figure(layout="constrained"))  # type: ignore[no-untyped-call]
        canvas.mpl_connect("motion_notify_event", self.pointed.emit)
        canvas.mpl_connect("button_release_event", self.clicked.emit)
        if self._is_on_a_card:
            canvas.installEventFilter(self)
        self._layout.addWidget(canvas)
        canvas.resize(self.size())
        canvas.show()
        return canvas


def _look(paper: str) -> "Look":
    from kernels_bench.charts import Look

    colours = theme.colours()
    return Look(
        paper=paper,
        ink=colours.text,
        grid=colours.unknown,
        good=colours.good_text,
        bad=colours.bad_text,
    )
