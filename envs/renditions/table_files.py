"""Tables: CSV, TSV and Excel workbooks."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from xml.etree import ElementTree

from envs.renditions.summaries import VALUE_WIDTH, column_summaries, shortened
from envs.system.files import decode

_LARGEST_WORKBOOK = 64 * 2**20  # bytes, unpacked
_LONGEST_CELL = 2**30
_RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


@dataclass(frozen=True)
class Sheet:
    name: str  # empty unless the file is a workbook
    header: list[str]  # empty if the first row is data already
    rows: list[list[str]]

    def column_name(self, index: int) -> str:
        if index < len(self.header) and self.header[index]:
            return shortened(self.header[index])
        return f"column {index + 1}"

    def row_text(self, index: int) -> str:
        cells = enumerate(self.rows[index])
        return ", ".join(f"{self.column_name(column)}={shortened(cell)}" for column, cell in cells)


def read_sheets(data: bytes, suffix: str) -> list[Sheet]:
    if suffix == ".xlsx":
        return list(_workbook_sheets(data))
    text = decode(data)
    first_line = text.partition("\n")[0]
    delimiter = "\t" if suffix == ".tsv" else max(",;\t", key=first_line.count)
    csv.field_size_limit(_LONGEST_CELL)
    rows = [row for row in csv.reader(io.StringIO(text), delimiter=delimiter) if row]
    return [_sheet("", rows)]


def table_lines(sheets: list[Sheet], room: int) -> Iterator[str]:
    for sheet in sheets:
        prefix = f"{sheet.name}: " if sheet.name else ""
        for line in _sheet_lines(sheet, room // len(sheets)):
            yield prefix + line


def _sheet_lines(sheet: Sheet, room: int) -> Iterator[str]:
    if sheet.header:
        yield "columns " + ", ".join(map(shortened, sheet.header))
    yield f"rows {len(sheet.rows)}"

    width = max(map(len, sheet.rows), default=1) or 1
    most_rows = room // VALUE_WIDTH // width
    is_whole = len(sheet.rows) <= most_rows
    shown = len(sheet.rows) if is_whole else most_rows // 4
    for index in range(shown):
        yield f"row {index + 1}: {sheet.row_text(index)}"
    if is_whole:
        return

    columns: dict[str, tuple[str, ...]] = {}
    for index, cells in enumerate(zip_longest(*sheet.rows, fillvalue="")):
        name = sheet.column_name(index)
        if name in columns:
            name = f"{name} ({index + 1})"
        columns[name] = cells
    yield from column_summaries(columns, "rows", room * 3 // 4)


def _sheet(name: str, rows: list[list[str]]) -> Sheet:
    # A fraction is no name of a column, and its noise must not get into the label of every row.
    has_header = rows and not any(re.fullmatch(r"\s*-?\d*\.\d+([eE][-+]?\d+)?", cell) for cell in rows[0])
    if has_header:
        return Sheet(name, rows[0], rows[1:])
    return Sheet(name, [], rows)


def _workbook_sheets(data: bytes) -> Iterator[Sheet]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_WORKBOOK:
            raise MemoryError

        def parsed(name: str) -> ElementTree.Element:
            return ElementTree.fromstring(archive.read(name))

        strings = []
        if "xl/sharedStrings.xml" in archive.namelist():
            strings = [_text_in(item) for item in parsed("xl/sharedStrings.xml")]
        targets = {link.attrib["Id"]: link.attrib["Target"] for link in parsed("xl/_rels/workbook.xml.rels")}
        for sheet in parsed("xl/workbook.xml").iterfind(".//{*}sheet"):
            target = targets[sheet.attrib[_RELATION_ID]].removeprefix("/xl/")
            rows = [_workbook_row(row, strings) for row in parsed(f"xl/{target}").iterfind(".//{*}row")]
            yield _sheet(sheet.attrib["name"], [row for row in rows if row])


def _workbook_row(row: ElementTree.Element, strings: list[str]) -> list[str]:
    cells: list[str] = []
    for cell in row.iterfind("{*}c"):
        if value := _cell_value(cell, strings):
            cells += [""] * (_column_index(cell.get("r", "")) - len(cells))
            cells.append(value)
    return cells


def _cell_value(cell: ElementTree.Element, strings: list[str]) -> str:
    if formula := cell.findtext("{*}f"):
        return f"={formula}"
    value = cell.findtext("{*}v", "")
    match cell.get("t", "n"):
        case "s":
            return strings[int(value)]
        case "inlineStr":
            return _text_in(cell)
        case "n" if value:
            return str(float(value)).removesuffix(".0")
    return value


def _column_index(reference: str) -> int:
    """Return 27 for the cell AB3."""
    number = 0
    for letter in reference.rstrip("0123456789")[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _text_in(element: ElementTree.Element) -> str:
    return "".join(part.text or "" for part in element.iterfind(".//{*}t"))
