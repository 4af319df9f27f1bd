"""Tells what a file holds from its name, and a log also from its first lines."""

import re
from pathlib import PurePosixPath

from bisect_core.model.written_files import FileKind

_SUFFIXES_BY_KIND = {
    FileKind.TABLE: ".csv .tsv .xlsx",
    FileKind.ARRAY: ".npy .npz .safetensors",
    FileKind.IMAGE: ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .ppm .pgm .pbm .ico",
    FileKind.JSON: ".json .jsonl .ndjson .geojson",
    FileKind.TEXT: ".txt .md .rst .tex .html .htm .xml .svg .yaml .yml .toml .ini .cfg .sql .dot .out",
    FileKind.LOG: ".log .err",
}
_LOG_NAME = re.compile(r"(?i)(?:^|[/_.-])logs?(?:$|[/_.\d-])")
_STARTS_WITH_TIME = re.compile(
    r"""\W{0,2}(?:(?:DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL)\W{1,4})?
        (?: (?:\d{4}[-/]\d\d[-/]\d\d[T\ ]|(?:[A-Z][a-z]{2}\ +){1,2}\d\d?\ )?\d\d:\d\d:\d\d
          | 1\d{9}\b )""",
    re.VERBOSE,
)
_LINES_THAT_TELL_A_LOG = 100


class Pickled(Exception):
    """The array holds Python objects, and to read them would run their code."""


def suffix_of(name: str) -> str:
    """Return the suffix in lower case. That of `rows.csv.gz` is `.csv`."""
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def is_gzipped(name: str) -> bool:
    return name.lower().endswith(".gz")


def kind_by_name(name: str) -> FileKind:
    suffix = suffix_of(name)
    kinds = (kind for kind, suffixes in _SUFFIXES_BY_KIND.items() if suffix in suffixes.split())
    kind = next(kinds, FileKind.OTHER)
    if is_gzipped(name) and kind in (FileKind.ARRAY, FileKind.IMAGE):
        return FileKind.OTHER

    # A table called log_returns.csv is still a table.
    is_plain_text = suffix in ("", ".txt", ".out") or suffix[1:].isdigit()
    if is_plain_text and _LOG_NAME.search(name):
        return FileKind.LOG
    return kind


def reads_like_a_log(lines: list[str]) -> bool:
    first = [line for line in lines[:_LINES_THAT_TELL_A_LOG] if line]
    timed = [line for line in first if _STARTS_WITH_TIME.match(line)]
    return len(timed) > len(first) / 2
