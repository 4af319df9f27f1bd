"""The flame graph of a slowdown. Callers stand above what they call, as in the chain that is printed."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from bisect_core.model.why.hotspots import Flame
from bisect_core.telling.why import hotspot_words
from kernels_bench.charts import Look

ROW_INCHES = 0.22
_FONT_POINTS = 8
_LETTER_INCHES = 0.6 * _FONT_POINTS / 72  # of a fixed-width font
_FEWEST_LETTERS = 4
_STRONGEST_TINT = 0.62  # the ink must stay readable, on light and on dark


class Box(NamedTuple):
    flame: Flame
    left: float  # in seconds

    @property
    def right(self) -> float:
        return self.left + self.flame.bad_seconds


def lay_out(flames: Sequence[Flame]) -> list[Box]:
    boxes = []
    next_left = {0: 0.0}  # by depth
    for flame in flames:
        box = Box(flame, next_left[flame.depth])
        next_left[flame.depth] = box.right
        next_left[flame.depth + 1] = box.left
        boxes.append(box)
    return boxes


def count_rows(flames: Sequence[Flame]) -> int:
    return 1 + max(flame.depth for flame in flames)


def box_at(boxes: Sequence[Box], seconds: float, row: float) -> Box | None:
    """Return the box at a point of the axes."""
    return next(
        (box for box in boxes if box.flame.depth == row // 1 and box.left <= seconds < box.right), None
    )


def draw_flames(figure: Figure, boxes: Sequence[Box], look: Look, zoomed: Box | None = None) -> None:
    left = zoomed.left if zoomed else 0
    right = zoomed.right if zoomed else max(box.right for box in boxes)
    letters_per_second = figure.get_figwidth() / _LETTER_INCHES / (right - left)
    axes = figure.add_subplot()
    axes.set(xlim=(left, right), ylim=(count_rows([box.flame for box in boxes]), 0))
    axes.set_axis_off()
    for box in boxes:
        start = max(box.left, left)
        width = min(box.right, right) - start
        if width <= 0:
            continue
        colour = _colour(box.flame, look)
        row = box.flame.depth
        axes.add_patch(Rectangle((start, row), width, 1, facecolor=colour, edgecolor=look.paper, lw=0.8))
        room = int(0.97 * width * letters_per_second) - 2
        if room >= _FEWEST_LETTERS:
            name = hotspot_words.flame_name(box.flame)
            axes.text(
                start,
                row + 0.55,
                " " + (name if len(name) <= room else name[: room - 1] + "…"),
                color=look.ink,
                size=_FONT_POINTS,
                family="monospace",
                va="center",
                parse_math=False,
                in_layout=False,
            )


def _colour(flame: Flame, look: Look) -> tuple[float, float, float]:
    """Tint a box by the share of its time that is new, or by the share of the old time that is gone."""
    change = (flame.bad_seconds - flame.good_seconds) / max(flame.bad_seconds, flame.good_seconds)
    tint = _STRONGEST_TINT * abs(change)
    pairs = zip(to_rgb(look.grid), to_rgb(look.bad if change > 0 else look.good), strict=True)
    red, green, blue = (plain + tint * (strong - plain) for plain, strong in pairs)
    return red, green, blue
