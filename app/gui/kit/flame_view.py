"""A flame graph that names the box under the pointer, and zooms to one that is clicked."""

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from app.gui.kit.chart import Chart
from app.gui.kit.widgets import column, label
from bisect_core.model.why.hotspots import Flame
from bisect_core.telling.why import hotspot_words
from bisect_core.telling.why.section import SideLabels
from kernels_bench import flame_graph
from kernels_bench.flame_graph import Box

if TYPE_CHECKING:
    from matplotlib.backend_bases import MouseEvent

_ROW_PIXELS = 21
_MARGIN_PIXELS = 10


class FlameView(QWidget):
    def __init__(self, flames: Sequence[Flame], labels: SideLabels) -> None:
        super().__init__()
        self._labels = labels
        self._boxes = flame_graph.lay_out(flames)
        self.chart = Chart(is_on_a_card=True)
        self.chart.setAccessibleName("Flame graph")
        self.chart.setFixedHeight(_ROW_PIXELS * flame_graph.count_rows(flames) + _MARGIN_PIXELS)
        self.chart.pointed.connect(self._name_box)
        self.chart.clicked.connect(self._zoom_to_box)
        self.details = label(hotspot_words.HOW_TO_ZOOM, "muted", wrap=True)
        legend = label(hotspot_words.flame_legend(labels), "muted", wrap=True)
        self.setLayout(column(self.details, self.chart, legend, spacing=4))
        self._draw(None)

    def _draw(self, zoomed: Box | None) -> None:
        self.chart.show_drawing(
            lambda figure, look: flame_graph.draw_flames(figure, self._boxes, look, zoomed)
        )

    def _box_under(self, event: "MouseEvent") -> Box | None:
        if event.xdata is None or event.ydata is None:
            return None
        return flame_graph.box_at(self._boxes, event.xdata, event.ydata)

    def _name_box(self, event: "MouseEvent") -> None:
        box = self._box_under(event)
        text = hotspot_words.flame_details(box.flame, self._labels) if box else hotspot_words.HOW_TO_ZOOM
        self.details.setText(text)
        # That line may be scrolled out of sight.
        self.chart.setToolTip(f"<p>{html.escape(text)}</p>" if box else "")

    def _zoom_to_box(self, event: "MouseEvent") -> None:
        box = self._box_under(event)
        self._draw(box if box and box.flame.depth else None)
