"""Makes the rendition of a file of any kind."""

import gzip
import io
import logging
import zlib
from collections.abc import Iterable
from dataclasses import replace

from bisect_core.model.written_files import FileKind, WrittenFile
from bisect_core.telling.notes.rendition_notes import DAMAGED_FILE
from envs.renditions import file_kinds, json_files, table_files, text_files
from envs.renditions.summaries import fitted

logger = logging.getLogger(__name__)

UNREADABLE = (OSError, EOFError, zlib.error, MemoryError)  # what `unpacked` raises

_LARGEST_UNPACKED = 32 * 2**20


def rendered(file: WrittenFile, data: bytes, room: int) -> WrittenFile | None:
    """Add a rendition of at most `room` characters. Return None if the content is too large or pickled."""
    suffix = file_kinds.suffix_of(file.path)
    try:
        if file_kinds.is_gzipped(file.path):
            data = unpacked(data)
        lines = list(_lines(file.kind, suffix, data, room))
    except (MemoryError, file_kinds.Pickled):
        return None
    except ImportError:
        raise
    except Exception as error:
        # Each parser has errors of its own, and no file may end a hunt.
        logger.debug("%s cannot be parsed: %s", file.path, type(error).__name__)
        return replace(file, rendition=DAMAGED_FILE)

    if file.kind is FileKind.TEXT and file_kinds.reads_like_a_log(lines):
        file = replace(file, kind=FileKind.LOG)
    # JSON can spell half a character, which the store could not save.
    return replace(file, rendition=fitted(lines, room).encode(errors="replace").decode())


def unpacked(data: bytes) -> bytes:
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        plain = stream.read(_LARGEST_UNPACKED + 1)
    if len(plain) > _LARGEST_UNPACKED:
        raise MemoryError
    return plain


def _lines(kind: FileKind, suffix: str, data: bytes, room: int) -> Iterable[str]:
    match kind:
        case FileKind.TABLE:
            return table_files.table_lines(table_files.read_sheets(data, suffix), room)
        case FileKind.JSON:
            return json_files.json_lines(json_files.read_values(data), room)
        case FileKind.ARRAY:
            from envs.renditions import array_files  # numpy is slow to import

            return array_files.array_lines(array_files.read_arrays(io.BytesIO(data), suffix), room)
        case FileKind.IMAGE:
            from envs.renditions import image_files

            return image_files.image_lines(image_files.read_frames(io.BytesIO(data)), room)
    return text_files.text_lines(data, suffix)
