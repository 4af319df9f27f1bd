"""What is said to a worker on another machine, and what it answers. Each is one line of JSON.

A conversation goes as follows. `Done` comes last among the answers to every message.

    Hello           MachineInfo
    FindUpload      Stored, if the worker has those files already
    UploadChunk     Stored, after the last chunk
    BeginHunt       CachedRecipes
    Task            any number of Activity, Output, Build and Observation
"""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import TypeAlias, cast, get_args

import msgspec

from app.workers import Progress, Task
from bisect_core.model.cards import Survey
from bisect_core.model.environments import Recipe
from bisect_core.model.request import Request

SOURCE_ROOT = Path(__file__).parents[2]
HEARTBEAT_SECONDS = 10
LONGEST_SILENCE = 90  # seconds until a worker gives up on the hunt, since a closed laptop says no goodbye

_WORKER_FOLDERS = ("bisect_core", "envs", "app/workers", "kernels_bench/inside")
_WORKER_FILES = ("app/__init__.py", "app/events.py", "kernels_bench/__init__.py")


@dataclass(frozen=True)
class Hello:
    python: str | None  # the interpreter that the user asked for


@dataclass(frozen=True)
class MachineInfo:
    platform: str
    pythons: dict[str, tuple[str, ...]]  # the wheel tags of each version
    gpus: Survey


@dataclass(frozen=True)
class FindUpload:
    """Asks whether the worker has a file or a folder already."""

    digest: str
    shared_path: str | None = None  # where it may see the very same, as on a network drive


@dataclass(frozen=True)
class UploadChunk:
    """A part of a tar file. An empty one is the last."""

    digest: str
    data: bytes
    is_scratch: bool  # the script may write there, so it is not kept for later hunts


@dataclass(frozen=True)
class Stored:
    """Where an upload is on the worker's machine."""

    path: str
    url: str

    @classmethod
    def at(cls, path: Path) -> "Stored":
        return cls(str(path), path.as_uri())


@dataclass(frozen=True)
class BeginHunt:
    name: str  # of the worker
    request: Request  # with the worker's own paths
    moved: dict[str, str]  # the URL there for each URL here, since recipes keep the latter


@dataclass(frozen=True)
class CachedRecipes:
    recipes: tuple[Recipe, ...]


@dataclass(frozen=True)
class Done:
    problem: str | None = None
    is_transient: bool = False  # the machine is at fault, and not the request


Message: TypeAlias = Hello | FindUpload | UploadChunk | BeginHunt | Task
Answer: TypeAlias = MachineInfo | Stored | CachedRecipes | Progress | Done


def encode(content: Message | Answer) -> bytes:
    """Return a line with the name of the type and the fields. msgspec tags only its own Structs."""
    return msgspec.json.encode((type(content).__name__, content)) + b"\n"


def decode_message(line: bytes) -> Message:
    return cast(Message, _decode(line, Message))


def decode_answer(line: bytes) -> Answer:
    return cast(Answer, _decode(line, Answer))


def _decode(line: bytes, union: UnionType) -> object:
    types = {member.__name__: member for member in get_args(union)}
    name, fields = msgspec.json.decode(line, type=tuple[str, msgspec.Raw])
    return msgspec.json.decode(fields, type=types[name])


def sources() -> list[Path]:
    """Return the files of firstbad that a worker needs, in the same order on every system."""
    paths = [SOURCE_ROOT / name for name in _WORKER_FILES]
    for folder in _WORKER_FOLDERS:
        paths += [path for path in (SOURCE_ROOT / folder).rglob("*") if path.suffix in (".py", ".toml")]
    return sorted(paths, key=Path.as_posix)


@cache
def fingerprint() -> str:
    """Return a digest of the worker's code. Messages have no version, so both ends must have the same."""
    digest = hashlib.sha256()
    for path in sources():
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]
