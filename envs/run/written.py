"""Describes the files that a run wrote, with a bounded amount of work."""

import gzip
import hashlib
import io
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bisect_core.model.secrets import HIDDEN, redact
from bisect_core.model.written_files import (
    LARGEST_KEPT_FILE,
    SAMPLED_DIGEST,
    FileKind,
    WrittenFile,
    is_hidden,
)
from envs.renditions import file_kinds, rendering
from envs.system.files import decode, encoding_of

logger = logging.getLogger(__name__)

MOST_FILES = 1000
_FILES_IN_FULL = 20  # the others get a brief rendition
_FULL_ROOM = 60_000  # characters
_BRIEF_ROOM = 1500
_MOST_KEPT_OF_A_RUN = 32 * 2**20
_MOST_TEXT_READ = 32 * 2**20  # bytes of a run's tables, JSON and text, which are slow to parse
_MOST_BINARY_READ = 512 * 2**20
_SAMPLE_COUNT = 16
_SAMPLE_BYTES = 4096
_TEXT_KINDS = (FileKind.TABLE, FileKind.JSON, FileKind.TEXT, FileKind.LOG)


def describe(files: Iterable[tuple[str, Path]], secrets: Sequence[str] = ()) -> tuple[WrittenFile, ...]:
    """Describe files, given the name and the real path of each. Likely results come first.

    A file that is gone, or is no plain file, is left out, and so are all after the first `MOST_FILES`.
    """
    reader = _RunReader(secrets)
    described = []
    for name, path in sorted(files, key=lambda file: _precedence(file[0]))[:MOST_FILES]:
        try:
            if path.is_file() and not path.is_symlink():
                described.append(reader.describe(_storable(name, secrets), path))
        except OSError as error:
            logger.info("A file that the run wrote cannot be read: %s", error.strerror)
    return tuple(described)


@dataclass
class _Allowance:
    left: int

    def take(self, amount: int) -> bool:
        """Use up this much if there is enough left, and return whether there was."""
        if amount > self.left:
            return False
        self.left -= amount
        return True


class _RunReader:
    """Reads the files of one run until its allowances are used up. The rest count as `OTHER`."""

    def __init__(self, secrets: Sequence[str]) -> None:
        self._secrets = secrets
        self._text_bytes = _Allowance(_MOST_TEXT_READ)
        self._binary_bytes = _Allowance(_MOST_BINARY_READ)
        self._kept_bytes = _Allowance(_MOST_KEPT_OF_A_RUN)
        self._full_renditions = _Allowance(_FILES_IN_FULL)

    def describe(self, name: str, path: Path) -> WrittenFile:
        size = path.stat().st_size
        if not self._binary_bytes.take(size):
            return _opaque(name, size, _sampled_digest(path, size))
        data = path.read_bytes()
        # Programs keep their logins there, in forms that we cannot know.
        if name.startswith("~/.") or path.name == ".env":
            return _opaque(name, size, hashlib.sha256(data).hexdigest())

        if size <= _MOST_TEXT_READ:
            data = self._redacted(name, data)
        file = self._rendered(_opaque(name, len(data), hashlib.sha256(data).hexdigest()), data)
        may_be_kept = file.size <= LARGEST_KEPT_FILE and not self._holds_a_secret(file, data)
        if may_be_kept and self._kept_bytes.take(file.size):
            file = replace(file, content=data)
        return replace(file, rendition=redact(file.rendition, self._secrets))

    def _rendered(self, file: WrittenFile, data: bytes) -> WrittenFile:
        kind = file_kinds.kind_by_name(file.path)
        if kind is FileKind.OTHER:
            return file
        if kind in _TEXT_KINDS and not self._text_bytes.take(file.size):
            return file
        room = _FULL_ROOM if self._full_renditions.take(1) else _BRIEF_ROOM
        return rendering.rendered(replace(file, kind=kind), data, room) or file

    def _redacted(self, name: str, data: bytes) -> bytes:
        """Return the bytes as they are, unless they are text with a credential in it."""
        if file_kinds.is_gzipped(name):
            return self._redacted_gzip(name, data)
        is_wide = encoding_of(data)[1] != "utf-8"
        is_binary = b"\0" in data[:_SAMPLE_BYTES] and not is_wide
        if is_binary:
            return data
        text = decode(data)
        redacted = redact(text, self._secrets)
        return data if redacted == text else redacted.encode()

    def _redacted_gzip(self, name: str, data: bytes) -> bytes:
        try:
            plain = rendering.unpacked(data)
        except rendering.UNREADABLE:
            return data
        redacted = self._redacted(name[: -len(".gz")], plain)
        return data if redacted == plain else gzip.compress(redacted, mtime=0)

    def _holds_a_secret(self, file: WrittenFile, data: bytes) -> bool:
        """A credential cannot be cut out of a binary file, so such a file is not kept."""
        if redact(file.rendition, self._secrets).count(HIDDEN) > file.rendition.count(HIDDEN):
            return True
        return any(secret.encode(errors="replace") in data for secret in self._secrets)


def _precedence(name: str) -> tuple[bool, bool, int, str]:
    is_no_result = file_kinds.kind_by_name(name) in (FileKind.LOG, FileKind.OTHER)
    return is_hidden(name), is_no_result, name.count("/"), name


def _storable(name: str, secrets: Sequence[str]) -> str:
    """A name on disk need not be valid Unicode, but one in the store must."""
    return redact(name.encode(errors="replace").decode(), secrets)


def _opaque(name: str, size: int, digest: str) -> WrittenFile:
    return WrittenFile(name, FileKind.OTHER, size, digest, f"size {size} bytes\ndigest x{digest[:16]}")


def _sampled_digest(path: Path, size: int) -> str:
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as stream:
        for sample in range(_SAMPLE_COUNT):
            stream.seek(max(size - _SAMPLE_BYTES, 0) * sample // (_SAMPLE_COUNT - 1), io.SEEK_SET)
            digest.update(stream.read(_SAMPLE_BYTES))
    return digest.hexdigest() + SAMPLED_DIGEST
