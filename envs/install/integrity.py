"""Notices when an environment is no longer as it was installed."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from envs.install import uv_cache
from envs.install.site_packages import Distribution, installed_in, record_digest
from envs.system.inside.janitor import long_form


def walk(folder: Path | str, skip: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Yield the path and the status of each file below a folder, but not in subfolders named `skip`."""
    start = f"{folder}{os.sep}"
    with os.scandir(long_form(str(folder))) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield start + entry.name, entry.stat(follow_symlinks=False)
            elif entry.name != skip:
                yield from walk(start + entry.name, skip)


def fingerprint(folder: Path) -> str:
    """Return a digest that changes when any file but bytecode is added, removed or written to."""
    files = [(path, status.st_size, status.st_mtime_ns) for path, status in walk(folder, "__pycache__")]
    return hashlib.sha256(repr(sorted(files)).encode()).hexdigest()


def altered_packages(site: Path) -> list[str]:
    """Return the packages whose files are not those of their wheel.

    Files are links into uv's cache, so a script that wrote to one has changed it for every later
    install. Only files written after their wheel was unpacked need to be read to find that out.
    """
    unrecorded = [folder for folder in site.glob("*.dist-info") if not (folder / "RECORD").exists()]
    if unrecorded:
        return [folder.name.partition("-")[0] for folder in unrecorded]
    return [package.name for package in installed_in(site) if _is_altered(site, package)]


def _time_of_unpacking(package: Distribution) -> int:
    """Return a time by which its wheel was being unpacked, and if possible the time when that ended."""
    marker = package.folder / "WHEEL"
    for index in ("pypi", "*/*"):
        # uv makes this link last of all.
        for link in uv_cache.folder().glob(f"wheels-v*/{index}/{package.name}/*"):
            with suppress(OSError):  # most entries are no such link
                if marker.samefile(link / package.folder.name / marker.name):
                    return link.lstat().st_mtime_ns
    return marker.stat().st_mtime_ns


def _is_altered(site: Path, package: Distribution) -> bool:
    unpacked = _time_of_unpacking(package)
    for file in package.files:
        is_content = file.is_in_site and ".dist-info/" not in file.path
        if not is_content or not file.digest.startswith("sha256="):
            continue
        path = long_form(f"{site}{os.sep}{file.path}")
        try:
            is_newer = os.stat(path).st_mtime_ns > unpacked  # noqa: PTH116 - Path would take most of the time
            if is_newer and _digest(Path(path)) != file.digest:
                return True
        except FileNotFoundError:
            continue  # some wheels record files that they do not have
    return False


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return record_digest(hashlib.file_digest(file, "sha256").digest())
