"""Notices when an environment is no longer as it was installed."""

import base64
import csv
import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from email.parser import HeaderParser
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bisect_core.model.environments import Metadata
from bisect_core.model.secrets import redact

_NEVER_THE_PACKAGE = {"test", "tests", "docs", "doc", "examples", "benchmarks", "scripts", "tools", "utils"}


def walk(folder: Path | str, skip: str = "") -> Iterator[tuple[str, os.stat_result]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield entry.path, entry.stat(follow_symlinks=False)
            elif entry.name != skip:
                yield from walk(entry.path, skip)


def fingerprint(folder: Path) -> str:
    """Changes when any file but bytecode is added, removed or written to."""
    files = sorted((path, status.st_size, status.st_mtime_ns) for path, status in walk(folder, "__pycache__"))
    return hashlib.sha256(repr(files).encode()).hexdigest()


def records(site: Path) -> Iterator[tuple[str, Path, list[list[str]]]]:
    """Each installed package's name, its metadata folder, and the rows of its RECORD."""
    for folder in site.glob("*.dist-info"):
        rows = csv.reader((folder / "RECORD").read_text(encoding="utf-8", errors="replace").splitlines())
        yield canonicalize_name(folder.name.partition("-")[0]), folder, [row for row in rows if len(row) == 3]


def altered_packages(site: Path) -> list[str]:
    """Packages whose files are not those of their wheel.

    Files are links into uv's cache, so a script that wrote to one has changed it for every later
    install. Only files written after their wheel was unpacked need to be read to find that out.
    """
    return [name for name, folder, rows in records(site) if _is_altered(site, folder, rows)]


def _is_altered(site: Path, metadata: Path, rows: list[list[str]]) -> bool:
    unpacked = (metadata / "WHEEL").stat().st_mtime_ns
    for path, digest, _ in rows:
        if digest.startswith("sha256=") and not path.startswith("..") and ".dist-info/" not in path:
            with suppress(FileNotFoundError):
                if (site / path).stat().st_mtime_ns > unpacked and _digest(site / path) != digest[7:]:
                    return True
    return False


def modules_of(name: str, rows: list[list[str]]) -> list[str]:
    """The modules by which a script imports a package: its outermost ones, inside any namespace."""
    found: set[tuple[str, ...]] = set()
    for path, _, _ in rows:
        *folders, file = path.split("/")
        stem = file.partition(".")[0]
        module = (*folders, *([] if stem == "__init__" else [stem]))
        if file.endswith((".py", ".so", ".pyd")) and module and all(map(str.isidentifier, module)):
            found.add(module)
    outermost = {
        module for module in found if not any(module[:depth] in found for depth in range(1, len(module)))
    }
    # Some wheels ship a stray tests/ or utils/, and the user's own of that name must stay importable.
    return sorted(".".join(module) for module in outermost if module[0] not in _NEVER_THE_PACKAGE - {name})


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return base64.urlsafe_b64encode(hashlib.file_digest(file, "sha256").digest()).decode().rstrip("=")


def metadata_of(folder: Path, python_version: str) -> Metadata:
    """`folder` is a package's .dist-info."""
    headers = HeaderParser().parsestr((folder / "METADATA").read_text(encoding="utf-8", errors="replace"))
    setting = {
        "python_version": ".".join(python_version.split(".")[:2]),
        "python_full_version": python_version,
        "extra": "",
    }
    requires = []
    for line in headers.get_all("Requires-Dist", []):
        with suppress(ValueError):
            requirement = Requirement(line)
            if requirement.marker is None or requirement.marker.evaluate(setting):
                requires.append(f"{requirement.name}{requirement.specifier}")
    links = [line.partition(",")[::2] for line in headers.get_all("Project-URL", [])]
    links += [("homepage", url) for url in headers.get_all("Home-page", [])]
    return Metadata(tuple(requires), {label.strip().lower(): redact(url.strip()) for label, url in links})
