"""Finds where two tables, two JSON files or two texts differ."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from bisect_core.evidence.file_differences import (
    MOST_MISMATCHES,
    Address,
    Aspect,
    ContentDifference,
    Mismatch,
    NumericGap,
    Telltale,
    Unit,
)
from bisect_core.findings.signs import Edit
from bisect_core.telling.notes import rendition_notes
from envs.renditions.json_files import JsonPath, path_label, value_text
from envs.renditions.summaries import shortened
from envs.renditions.table_files import Sheet

ABSENT = Ellipsis  # stands for a value that a side lacks, since JSON has a use for None

_MOST_ALIGNED_LINES = 2000  # it takes quadratic time
_MOST_COMPARED_CHANGES = 200_000
_WIDEST_WHOLE_ROW = 6  # columns


class _Change(NamedTuple):
    address: Address
    group: str  # its column, or its path without the indices
    good: object
    bad: object


@dataclass(frozen=True)
class _Ranking:
    changes: list[_Change]
    omits_noise: bool
    is_only_noise: bool


def compare_json(
    good: dict[JsonPath, object],
    bad: dict[JsonPath, object],
    again: dict[JsonPath, object],
    edit: Edit | None,
) -> ContentDifference:
    """`again` is from another run of the good side, and `edit` is the symptom if it is in this file."""
    ranking = _rank(list(_json_changes(good, bad)), {one.address for one in _json_changes(good, again)}, edit)
    changes = ranking.changes
    mismatches = [
        Mismatch(path_label(one.address), _json_text(one.good), _json_text(one.bad))
        for one in changes[:MOST_MISMATCHES]
    ]
    widest = _widest(changes)
    return ContentDifference(
        unit=Unit.VALUE,
        differing=len(changes),
        total=len(good.keys() | bad.keys()),
        mismatches=tuple(mismatches),
        gap=_gap(path_label(widest.address), widest) if widest else None,
        telltale=_first_value(changes),
        omits_noise=ranking.omits_noise,
        is_only_noise=ranking.is_only_noise,
    )


def compare_sheets(good: Sheet, bad: Sheet, again: Sheet, edit: Edit | None) -> ContentDifference:
    pairs = list(_aligned(list(map(tuple, good.rows)), list(map(tuple, bad.rows))))
    repeats = [(row, row) for row in range(min(len(good.rows), len(again.rows)))]
    noise = {one.address for one in _cell_changes(good, again, repeats)}
    ranking = _rank(list(_cell_changes(good, bad, pairs)), noise, edit)

    columns_by_row: dict[object, list[int]] = {}
    for change in ranking.changes:
        columns_by_row.setdefault(change.address[0], []).append(int(change.address[1]))
    mismatches = []
    if good.header != bad.header:
        mismatches.append(Mismatch("columns", _joined(good.header), _joined(bad.header)))
    lone = [pair for pair in pairs if None in pair]
    mismatches += [_row_mismatch(good, bad, pair, []) for pair in lone[:MOST_MISMATCHES]]
    partners = dict(pairs)
    for row, columns in list(columns_by_row.items())[:MOST_MISMATCHES]:
        assert isinstance(row, int)
        mismatches.append(_row_mismatch(good, bad, (row, partners[row]), sorted(columns)))

    widest = _widest(ranking.changes)
    is_only_noise = ranking.is_only_noise and not lone and good.header == bad.header
    return ContentDifference(
        unit=Unit.ROW,
        differing=len(lone) + len(columns_by_row),
        total=max(len(good.rows), len(bad.rows), len(lone) + len(columns_by_row)),
        mismatches=tuple(mismatches[:MOST_MISMATCHES]),
        gap=_gap(f"row {int(widest.address[0]) + 1}, {widest.group}", widest) if widest else None,
        telltale=_sheet_telltale(good, bad, ranking.changes),
        omits_noise=ranking.omits_noise,
        is_only_noise=is_only_noise,
    )


def compare_lines(good: list[str], bad: list[str], again: list[str], edit: Edit | None) -> ContentDifference:
    changes = []
    for old, new in _aligned(good, bad):
        before = ABSENT if old is None else good[old]
        after = ABSENT if new is None else bad[new]
        if before != after:
            address = (new or 0, "new") if old is None else (old,)
            changes.append(_Change(address, "", before, after))
    steady = set(again)
    noise: set[Address] = {(number,) for number, line in enumerate(good) if line not in steady}
    ranking = _rank(changes, noise, edit)
    mismatches = [
        Mismatch(f"line {int(one.address[0]) + 1}", _line_text(one.good), _line_text(one.bad))
        for one in ranking.changes[:MOST_MISMATCHES]
    ]
    return ContentDifference(
        unit=Unit.LINE,
        differing=len(ranking.changes),
        total=max(len(good), len(bad), len(ranking.changes)),
        mismatches=tuple(mismatches),
        omits_noise=ranking.omits_noise,
        is_only_noise=ranking.is_only_noise,
    )


def _rank(changes: list[_Change], noise: set[Address], edit: Edit | None) -> _Ranking:
    """Leave out the noise, and put the symptom first.

    Next come the groups with the fewest changes, since a stamp such as a version changes in every row.
    """
    steady = [change for change in changes if change.address not in noise]
    shown = steady or changes
    group_sizes = Counter(change.group for change in shown)
    if len(shown) <= _MOST_COMPARED_CHANGES:
        shown = sorted(shown, key=lambda one: (not _shows(one, edit), group_sizes[one.group]))
    return _Ranking(
        shown, omits_noise=0 < len(steady) < len(changes), is_only_noise=bool(changes) and not steady
    )


def _shows(change: _Change, edit: Edit | None) -> bool:
    """Return whether this is the change that the symptom quotes, perhaps with a label."""
    if edit is None:
        return False
    sides = ((str(change.good), edit.before or ""), (str(change.bad), edit.after))
    return all(value in quoted or quoted in value for value, quoted in sides)


def _aligned(good: Sequence[object], bad: Sequence[object]) -> Iterator[tuple[int | None, int | None]]:
    """Pair the places of the items that differ. An item that was added or removed has no partner."""
    start = 0
    while start < min(len(good), len(bad)) and good[start] == bad[start]:
        start += 1
    good_end = len(good)
    bad_end = len(bad)
    while start < min(good_end, bad_end) and good[good_end - 1] == bad[bad_end - 1]:
        good_end -= 1
        bad_end -= 1
    if max(good_end, bad_end) - start > _MOST_ALIGNED_LINES or len(good) == len(bad):
        yield from zip_longest(range(start, good_end), range(start, bad_end))
        return
    matcher = SequenceMatcher(None, good[start:good_end], bad[start:bad_end])
    for tag, old, old_end, new, new_end in matcher.get_opcodes():
        if tag != "equal":
            yield from zip_longest(range(start + old, start + old_end), range(start + new, start + new_end))


def _json_changes(good: dict[JsonPath, object], bad: dict[JsonPath, object]) -> Iterator[_Change]:
    for path in good | bad:
        before = good.get(path, ABSENT)
        after = bad.get(path, ABSENT)
        # Python takes 1, 1.0 and true for equal, and NaN for unlike itself.
        if repr(before) != repr(after):
            yield _Change(path, path_label(path, with_indices=False), before, after)


def _cell_changes(
    good: Sheet, bad: Sheet, pairs: Sequence[tuple[int | None, int | None]]
) -> Iterator[_Change]:
    for old, new in pairs:
        if old is None or new is None or good.rows[old] == bad.rows[new]:
            continue
        for column, (before, after) in enumerate(
            zip_longest(good.rows[old], bad.rows[new], fillvalue=ABSENT)
        ):
            if before != after:
                yield _Change((old, column), good.column_name(column), before, after)


def _row_mismatch(
    good: Sheet, bad: Sheet, pair: tuple[int | None, int | None], columns: list[int]
) -> Mismatch:
    old, new = pair
    number = (new or 0) if old is None else old
    place = rendition_notes.row_of(good.name, number + 1)
    return Mismatch(place, _row_part(good, old, columns), _row_part(bad, new, columns))


def _row_part(sheet: Sheet, row: int | None, columns: list[int]) -> str | None:
    """Give a narrow row whole. Of a wide one, give the first cell and those that differ."""
    if row is None:
        return None
    cells = sheet.rows[row]
    if len(cells) <= _WIDEST_WHOLE_ROW or not columns:
        return sheet.row_text(row)
    shown = [column for column in dict.fromkeys([0, *columns]) if column < len(cells)]
    return ", ".join(f"{sheet.column_name(column)}={shortened(cells[column])}" for column in shown)


def _sheet_telltale(good: Sheet, bad: Sheet, changes: list[_Change]) -> Telltale | None:
    """A test counts the header as a row."""
    header_rows = 1 if good.header else 0
    if len(good.rows) != len(bad.rows):
        return Telltale(Aspect.SHAPE, (), len(good.rows) + header_rows, len(bad.rows) + header_rows)
    if good.header and good.header != bad.header:
        return Telltale(Aspect.VALUE, (0,), good.header, bad.header)
    if not changes:
        return None
    row, column = changes[0].address
    return Telltale(Aspect.VALUE, (int(row) + header_rows, column), changes[0].good, changes[0].bad)


def _first_value(changes: list[_Change]) -> Telltale | None:
    if not changes:
        return None
    return Telltale(Aspect.VALUE, changes[0].address, changes[0].good, changes[0].bad)


def _widest(changes: list[_Change]) -> _Change | None:
    def distance(change: _Change) -> float:
        return abs(_number(change.bad) - _number(change.good))

    return max((one for one in changes if 0 < distance(one) < math.inf), key=distance, default=None)


def _gap(place: str, change: _Change) -> NumericGap:
    return NumericGap(place, _number(change.good), _number(change.bad))


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def _joined(header: list[str]) -> str:
    return ", ".join(map(shortened, header))


def _json_text(value: object) -> str | None:
    return None if value is ABSENT else shortened(value_text(value))


def _line_text(line: object) -> str | None:
    return None if line is ABSENT else str(line)
