"""Lines up the output of two runs."""

from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from typing import NamedTuple

from bisect_core.evidence.transcripts import shortened
from bisect_core.judging.tokens import Printed, are_alike
from bisect_core.telling import wording
from bisect_core.viewing.view import Side

_CONTEXT = 8
_MOST_ROWS = 500
_LONGEST_LINE = 2000


class Row(NamedTuple):
    good: str | None
    bad: str | None
    differs: bool  # in more than a version, a path or a time


def rows(good: Side, bad: Side) -> list[Row]:
    folded: list[Row] = []
    everything = _stream(good, bad, "stdout") + _stream(good, bad, "stderr")
    for differs, group in groupby(everything, lambda row: row.differs):
        stretch = list(group)
        folded += _fold(stretch, _MOST_ROWS if differs else 4 * _CONTEXT)
    return _fold(folded, _MOST_ROWS)


def _stream(good: Side, bad: Side, stream: str) -> list[Row]:
    left, right = (Printed(side.seen, side.build, stream) for side in (good, bad))
    shown = [shortened(getattr(side.seen, stream), side.seen).splitlines() for side in (good, bad)]
    found = []
    for _, start, end, other_start, other_end in SequenceMatcher(None, left.lines, right.lines).get_opcodes():
        for line, other in zip_longest(range(start, end), range(other_start, other_end)):
            texts = [
                None if at is None else side[at][:_LONGEST_LINE]
                for side, at in zip(shown, (line, other), strict=True)
            ]
            alike = texts[0] == texts[1] or (
                None not in texts and are_alike(left.tokens(line), right.tokens(other))
            )
            found.append(Row(texts[0], texts[1], not alike))
    return found


def _fold(stretch: list[Row], most: int) -> list[Row]:
    if len(stretch) <= most:
        return stretch
    kept = most // 4
    gap = f"⋯ {wording.count(len(stretch) - 2 * kept, 'more line')} ⋯"
    return [*stretch[:kept], Row(gap, gap, False), *stretch[-kept:]]
