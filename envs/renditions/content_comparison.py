"""Compares two files of any kind, by their bytes if those were kept, and otherwise by their renditions."""

import io
import logging
from dataclasses import replace

from bisect_core.evidence.file_differences import Aspect, ContentDifference, Mismatch, Telltale
from bisect_core.findings.signs import Edit
from bisect_core.model.written_files import FileKind, WrittenFile
from bisect_core.telling.notes.rendition_notes import DAMAGED_FILE
from envs.renditions import file_kinds, json_files, table_files, text_files, value_differences
from envs.renditions.rendering import unpacked
from envs.system.files import decode

logger = logging.getLogger(__name__)


def compare(good: WrittenFile, bad: WrittenFile, again: WrittenFile, edit: Edit | None) -> ContentDifference:
    """`again` is from another run of the good side, and `edit` is the symptom if it is in this file."""
    if _is_readable(good) and _is_readable(bad):
        if not _is_readable(again):
            again = good
        if found := _compare_contents(good, bad, again, edit):
            return found

    lines = [file.rendition.splitlines() for file in (good, bad, again)]
    found = value_differences.compare_lines(lines[0], lines[1], lines[2], edit)
    # A rendition's lines say themselves where they are, and their count would mislead.
    mismatches = tuple(replace(mismatch, place="") for mismatch in found.mismatches)
    return replace(found, differing=0, total=0, mismatches=mismatches)


def _is_readable(file: WrittenFile) -> bool:
    return file.content is not None and file.kind is not FileKind.OTHER and file.rendition != DAMAGED_FILE


def _plain(file: WrittenFile) -> bytes:
    data = file.content or b""
    return unpacked(data) if file_kinds.is_gzipped(file.path) else data


def _compare_contents(
    good: WrittenFile, bad: WrittenFile, again: WrittenFile, edit: Edit | None
) -> ContentDifference | None:
    logger.debug("Comparing the two sides' %s", good.path)
    suffix = file_kinds.suffix_of(good.path)
    contents = [_plain(file) for file in (good, bad, again)]
    match good.kind:
        case FileKind.TABLE:
            return _compare_tables([table_files.read_sheets(data, suffix) for data in contents], edit)
        case FileKind.JSON:
            before, after, repeated = map(json_files.read_values, contents)
            return value_differences.compare_json(before, after, repeated, edit)
        case FileKind.ARRAY | FileKind.IMAGE:
            return _compare_numbers(good.kind, contents, suffix)
    old, new, other = (text_files.text_lines(data, suffix) for data in contents)
    found = value_differences.compare_lines(old, new, other, edit)
    return replace(found, telltale=_phrase(found.mismatches, decode(contents[0]), decode(contents[1])))


def _compare_tables(books: list[list[table_files.Sheet]], edit: Edit | None) -> ContentDifference | None:
    """Compare the first sheet that differs in more than noise. Workbooks with other sheets give None."""
    if len({tuple(sheet.name for sheet in book) for book in books}) > 1:
        return None
    found = [
        value_differences.compare_sheets(good, bad, again, edit)
        for good, bad, again in zip(*books, strict=True)
    ]
    return min(found, key=lambda one: (not one.mismatches, one.is_only_noise), default=None)


def _compare_numbers(kind: FileKind, contents: list[bytes], suffix: str) -> ContentDifference:
    from envs.renditions import array_differences, array_files, image_files  # numpy is slow to import

    streams = map(io.BytesIO, contents)
    if kind is FileKind.IMAGE:
        return array_differences.compare_pictures(*map(image_files.read_frames, streams))
    return array_differences.compare_arrays(*(array_files.read_arrays(one, suffix) for one in streams))


def _phrase(mismatches: tuple[Mismatch, ...], good: str, bad: str) -> Telltale | None:
    """Find a line that differs, and that one of the texts as they were written holds more often."""
    for mismatch in mismatches:
        for phrase in filter(None, (mismatch.good, mismatch.bad)):
            if good.count(phrase) != bad.count(phrase):
                return Telltale(Aspect.PHRASE, (phrase,), good.count(phrase), bad.count(phrase))
    return None
