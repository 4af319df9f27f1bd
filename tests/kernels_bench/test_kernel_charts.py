"""The charts of a benchmark."""

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from bisect_core.model.result import Kernel, KernelResult
from kernels_bench.kernel_charts import CHARTS, Choice


@pytest.mark.slow
@pytest.mark.parametrize("kind", CHARTS)
def test_charts_hold_30_kernels_by_20_versions(kind):
    results = tuple(
        KernelResult(
            f"2.{minor}.0", 1e-3 + minor / 1e4, 1 + minor / 10, (1, 3), "slower", samples=(1e-3, 2e-3, 3e-3)
        )
        for minor in range(20)
    )
    kernels = [
        Kernel(f"$kernel_{n // 3}$", n % 3, "cpu", f"$kernel_{n // 3}$[{n % 3}]", results) for n in range(30)
    ]
    figure = Figure((14, 9), layout="constrained")
    spots = CHARTS[kind](figure, kernels, Choice())
    FigureCanvasAgg(figure).draw()
    assert "in 2.19.0\n2.9 ms · 2.90×" in spots[-1].text
    for axes in figure.axes:
        for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
            boxes = [label.get_window_extent() for label in labels]
            assert not any(map(lambda one, other: one.overlaps(other), boxes, boxes[1:]))
