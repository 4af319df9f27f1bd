"""Sums up what is too long to give whole, so that a change anywhere in it still shows.

Numbers are summed rather than hashed, so that noise and last digits can be told from a changed value.
"""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bisect_core.telling.notes import rendition_notes

if TYPE_CHECKING:
    from numpy.typing import NDArray

SUMMARY_WIDTH = 150  # about how many characters a line of sums takes
VALUE_WIDTH = 30  # and one value with its label

_LONGEST_VALUE = 200
_NUMBER_IN_TEXT = re.compile(r"-?\d+\.\d+(?:[eE][-+]?\d+)?")
_GOLDEN_RATIO = 0.6180339887498949  # its multiples give each place a weight unlike that of any other


def blocks(count: int, most: int) -> Iterator[slice]:
    """Cut `count` items into at most so many blocks, whose bounds seldom move when the count does."""
    size = 1
    while size * max(most, 1) < count:
        size *= 2
    for start in range(0, count, size):
        yield slice(start, min(start + size, count))


def sums(values: "NDArray[Any] | Sequence[float]") -> str:
    """Sum up numbers. The signs are kept apart, as a sum near zero would magnify the last digits."""
    import numpy as np

    numbers = np.asarray(values, dtype=np.float64)
    weights = np.arange(1, len(numbers) + 1) * _GOLDEN_RATIO
    weights -= np.floor(weights)
    is_finite = np.isfinite(numbers)
    above = np.where(is_finite & (numbers > 0), numbers, 0)
    below = np.where(is_finite & (numbers < 0), numbers, 0)
    with np.errstate(over="ignore"):
        parts = [f"sum {float(above.sum())}"]
        if below.any():
            parts.append(f"negative {float(below.sum())}")
        parts.append(
            rendition_notes.weighted_by_place(float((above * weights - below * (1 - weights)).sum()))
        )

    if not is_finite.all():
        for name, is_it in (("nan", np.isnan), ("inf", np.isposinf), ("-inf", np.isneginf)):
            places = np.flatnonzero(is_it(numbers))
            if len(places):
                parts.append(f"{name} ×{len(places)} {rendition_notes.weighted_by_place(places.sum())}")
    return ", ".join(parts)


def checksum(data: bytes) -> str:
    # The letter keeps it from being read as a number, whose last digits would hardly count.
    return f"checksum x{zlib.crc32(data):08x}"


def text_summary(text: str) -> str:
    wording = checksum(_NUMBER_IN_TEXT.sub("#", text).encode(errors="replace"))
    numbers = [float(number) for number in _NUMBER_IN_TEXT.findall(text)]
    if not numbers:
        return wording
    return f"{wording}, {sums(numbers)}"


def shortened(value: str) -> str:
    """Return a value on one line of a bounded length."""
    line = value.replace("\n", "\\n")
    if len(line) <= _LONGEST_VALUE:
        return line
    return f"{line[: _LONGEST_VALUE // 2]}… {text_summary(line)}"


def column_summaries(columns: Mapping[str, Sequence[str]], noun: str, room: int) -> Iterator[str]:
    """Sum up each column on its own, so that a noisy one hides nothing in the others."""
    most_blocks = room // SUMMARY_WIDTH // max(len(columns), 1)
    for name, cells in columns.items():
        for block in blocks(len(cells), most_blocks):
            span = rendition_notes.span(block.start + 1, block.stop)
            yield f"{name}, {noun} {span}: {_cells_summary(cells[block])}"


def fitted(lines: Sequence[str], room: int) -> str:
    """Join the lines if they fit. Otherwise give the first ones, and sum up the rest in blocks."""
    whole = "\n".join(lines)
    if len(whole) <= room:
        return whole
    shown = room // 2 // _LONGEST_VALUE
    parts = list(map(shortened, lines[:shown]))
    rest = lines[shown:]
    for block in blocks(len(rest), room // 2 // SUMMARY_WIDTH):
        summary = text_summary("\n".join(rest[block]))
        span = rendition_notes.span(shown + block.start + 1, shown + block.stop)
        parts.append(f"lines {span}: {summary}")
    return "\n".join(parts)


def _cells_summary(cells: Sequence[str]) -> str:
    if len(set(cells)) == 1:
        # It may be a version or today's date, which can be masked only if it is spelled out.
        return f"all {shortened(cells[0])}"
    try:
        return sums([float(cell or "nan") for cell in cells])
    except ValueError:
        return text_summary("\n".join(cells))
