"""The files that a run wrote in its view of the user's folder and home."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

LARGEST_KEPT_FILE = 16 * 2**20  # bytes
MOST_KEPT_OF_A_HUNT = 256 * 2**20
SAMPLED_DIGEST = "-sampled"  # ends the digest of a file that was too large to read whole


class FileKind(StrEnum):
    TABLE = "table"
    ARRAY = "array"
    IMAGE = "image"
    JSON = "json"
    TEXT = "text"
    LOG = "log"
    OTHER = "other"  # such as a checkpoint or a cache, whose bytes say nothing by themselves


@dataclass(frozen=True)
class WrittenFile:
    path: str  # with forward slashes: relative to the folder of the run, or from "~/" in the home
    kind: FileKind
    size: int
    digest: str  # of its bytes
    rendition: str = ""  # its content as lines of text, which are compared as printed ones are
    # The bytes travel with the run as far as the store, which keeps them apart from it.
    content: bytes | None = field(default=None, compare=False, repr=False)

    @property
    def is_a_result(self) -> bool:
        """Whether it can be a symptom without being asked for. Hidden folders hold caches and settings."""
        return not is_hidden(self.path) and self.kind not in (FileKind.LOG, FileKind.OTHER)


def is_sampled(digest: str) -> bool:
    return digest.endswith(SAMPLED_DIGEST)


def is_hidden(path: str) -> bool:
    return any(part.startswith(".") and part != ".." for part in path.split("/"))


@dataclass(frozen=True)
class Bulk:
    """A large file or folder that a run wrote."""

    path: str  # named as a written file is
    size: int
    digest: str  # of samples of its content


@dataclass(frozen=True)
class Footprint:
    """What a run had in common with other runs and with the user's files, in spite of its mirror."""

    inherited: tuple[str, ...] = ()  # files outside the mirror that it used, and an earlier run wrote
    bulk: tuple[Bulk, ...] = ()
    linked: tuple[str, ...] = ()  # the first few parts of the user's folder that were too large to copy


@dataclass(frozen=True)
class ListedFile:
    """One version of a file, among those that a candidate's runs wrote."""

    file: WrittenFile
    runs: tuple[int, ...]  # those that wrote it, counted from 1
    is_kept: bool


def portable_path(path: str) -> str:
    """Return a relative path under which a file can be saved on any system, and which leads nowhere else."""
    stand_ins = {"~": "_home", "..": "_parent"}
    parts = [stand_ins.get(part, part) for part in path.split("/") if part not in ("", ".")]
    return re.sub(r'[\\:*?"<>|\x00-\x1f]', "_", "/".join(parts))
