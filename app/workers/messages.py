"""What is said to a worker on another machine, and what it answers: one line of JSON each."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from app.events import Activity, Output
from app.workers import Task
from bisect_core.model.cards import Survey
from bisect_core.model.environments import Build, Recipe
from bisect_core.model.request import Request
from bisect_core.model.runs import Observation

ROOT = Path(__file__).parents[2]
HEARTBEAT_SECONDS, LONGEST_SILENCE = 10, 90  # a closed laptop says no goodbye


@dataclass(frozen=True)
class Hello:
    python: str | None


@dataclass(frozen=True)
class Advert:
    platform: str
    pythons: dict[str, tuple[str, ...]]  # the wheel tags of each version
    gpus: Survey


@dataclass(frozen=True)
class Offer:
    """A file or a folder. `twin` is a path at which the worker may have the same already."""

    digest: str
    twin: str | None = None


@dataclass(frozen=True)
class Chunk:
    """Of a tar file of what was offered. An empty one is the last."""

    digest: str
    data: bytes
    is_scratch: bool  # the script may write there, so it is not kept


@dataclass(frozen=True)
class Placed:
    path: str
    url: str


@dataclass(frozen=True)
class Begin:
    name: str
    request: Request
    moved: dict[str, str]


@dataclass(frozen=True)
class Ready:
    recipes: tuple[Recipe, ...]


@dataclass(frozen=True)
class Done:
    """Ends the answers to every message."""

    problem: str | None = None
    is_passing: bool = False


_KINDS = (Hello, Advert, Offer, Chunk, Placed, Begin, Ready, Task, Activity, Output, Build, Observation, Done)


def encode(message: object) -> bytes:
    return msgspec.json.encode((type(message).__name__, message)) + b"\n"


def decode(line: bytes) -> object:
    name, body = msgspec.json.decode(line, type=tuple[str, msgspec.Raw])
    return msgspec.json.decode(body, type=next(kind for kind in _KINDS if kind.__name__ == name))


def sources() -> list[Path]:
    """All of ours that a worker needs."""
    folders = ("bisect_core", "envs", "app/workers", "kernels_bench/inside")
    found = [
        path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".toml")
    ]
    return sorted(
        [*found, *(ROOT / name for name in ("app/__init__.py", "app/events.py", "kernels_bench/__init__.py"))]
    )


@cache
def fingerprint() -> str:
    """Both ends must run the very same code."""
    texts = (path.read_bytes().replace(b"\r\n", b"\n") for path in sorted(sources(), key=Path.as_posix))
    return hashlib.sha256(b"".join(texts)).hexdigest()[:12]
