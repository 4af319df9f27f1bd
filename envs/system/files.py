"""Text files as people save them, and writes that cannot be left half done."""

import codecs
import uuid
from pathlib import Path

from bisect_core.model.errors import Problem

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path, field: str | None = None) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Problem(f"cannot read {path}: {(error.strerror or 'unknown error').lower()}", field) from None


def decode(data: bytes, declared: str = "utf-8") -> str:
    """Text with \\n line ends, from UTF-8, UTF-16 as PowerShell writes it, or else Windows-1252."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), declared)
    if encoding == declared and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte order mark and the codec, for a file that is to be written back as it was."""
    marks = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    for mark, encoding in marks.items():
        if data.startswith(mark):
            return mark, encoding
    return b"", "utf-8" if b"\0" not in data[:2] else "utf-16-be" if data[0] == 0 else "utf-16-le"
