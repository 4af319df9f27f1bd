"""Text files as people save them, and writes that cannot be left half done."""

import codecs
import hashlib
import uuid
from pathlib import Path

from bisect_core.telling.problems import system_problems

# UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WRITABLE_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def read_bytes(path: Path, field: str | None = None) -> bytes:
    """Return the content of a file, or raise a Problem that blames this field of the request."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise system_problems.cannot_read(str(path), error.strerror, field) from None


def decode(data: bytes, declared: str = "utf-8") -> str:
    """Return text with \\n line ends, from UTF-8, UTF-16 as PowerShell writes it, or else Windows-1252."""
    encoding = _marked_encoding(data) or _unmarked_utf16(data) or declared
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """Return the byte order mark and the codec with which to write a file back as it was."""
    for mark, encoding in _WRITABLE_MARKS.items():
        if data.startswith(mark):
            return mark, encoding
    return b"", _unmarked_utf16(data) or "utf-8"


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that a reader finds either all of the old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def name_for(value: object, length: int = 20) -> str:
    """Return a file name that stands for a value, which must have the same `repr` in every process."""
    return hashlib.sha256(repr(value).encode()).hexdigest()[:length]


def _marked_encoding(data: bytes) -> str | None:
    for mark, encoding in _WIDE_MARKS.items():
        if data.startswith(mark):
            return encoding
    return None


def _unmarked_utf16(data: bytes) -> str | None:
    """Recognise UTF-16 by the zero byte that it gives an ASCII character."""
    if data[:1] == b"\0":
        return "utf-16-be"
    if data[1:2] == b"\0":
        return "utf-16-le"
    return None
