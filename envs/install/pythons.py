"""The interpreters on this machine."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cache
from itertools import count, takewhile
from pathlib import Path

from packaging import tags

from bisect_core.candidates.recipes import Python, release_date_of_python
from bisect_core.model.errors import Problem
from bisect_core.telling import wording
from bisect_core.telling.problems import input_problems
from envs.system.home import data_folder

OLDEST_MINOR = 6
_OLDEST_FETCHABLE = 8
_QUERY = (
    "import sys; print(sys.implementation.name, '%d.%d.%d' % sys.version_info[:3], "
    "getattr(sys, 'abiflags', '') or '-', sys.maxsize, sys.version_info[3])"
)


def fetched_folder() -> Path:
    return data_folder() / "pythons"


def installed() -> list[Python]:
    """One CPython of each series: the one that firstbad runs on, and then from new to old."""
    paths = dict.fromkeys(str(path.resolve()) for path in _likely_paths() if path.is_file())
    with ThreadPoolExecutor(4) as pool:
        found = [python for python in pool.map(_inspect, paths) if python]
    by_series = {python.series: python for python in reversed(found)}
    return sorted(
        by_series.values(), key=lambda python: (python.minor != sys.version_info.minor, -python.minor)
    )


def fetchable() -> list[Python]:
    """The series that uv can download."""
    minors = takewhile(
        lambda minor: release_date_of_python(minor) < datetime.now(UTC), count(_OLDEST_FETCHABLE)
    )
    return [Python(f"3.{minor}.99", _tags(minor, "")) for minor in minors]


def named(spec: str) -> Python | None:
    """The interpreter for a version, a command or a path."""
    if re.fullmatch(r"3\.\d+(\.\d+)?", spec):
        for python in installed():
            if spec in (python.series, python.version):
                return python
    elif path := shutil.which(os.path.expanduser(spec)):  # noqa: PTH111
        return _inspect(str(Path(path).absolute()), any_kind=True)
    from python_discovery import get_interpreter

    found = get_interpreter(spec)
    return _inspect(found.system_executable, any_kind=True) if found and found.system_executable else None


def _likely_paths() -> Iterator[Path]:
    """A version manager's shims are slow and hide most of its interpreters, so look where it keeps them."""
    yield Path(sys.executable)
    home, program = Path.home(), "python.exe" if sys.platform == "win32" else "bin/python3"
    shared = Path(os.environ.get("XDG_DATA_HOME") or os.environ.get("APPDATA") or home / ".local/share")
    collections = [
        fetched_folder(),
        Path(os.environ.get("PYENV_ROOT") or home / ".pyenv") / "versions",
        Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or shared / "uv/python"),
        shared / "mise/installs/python",
        home / ".asdf/installs/python",
        Path("/Library/Frameworks/Python.framework/Versions"),
    ]
    for folder in map(Path, os.get_exec_path()):
        if folder.name != "shims":
            yield from (
                path for path in folder.glob("python3*") if re.fullmatch(r"python3(\.\d+)?", path.name)
            )
    collections += [home / conda / "envs" for conda in (".conda", "miniforge3", "miniconda3", "anaconda3")]
    for collection in collections:
        yield from sorted(collection.glob(f"*/{program}"), reverse=True)
    if sys.platform == "win32":
        from python_discovery import iter_interpreters

        yield from (Path(found.system_executable) for found in iter_interpreters() if found.system_executable)


@cache
def _inspect(path: str, any_kind: bool = False) -> Python | None:
    try:
        answer = subprocess.run([path, "-I", "-S", "-c", _QUERY], capture_output=True, text=True, timeout=20)
        kind, version, flags, largest, level = answer.stdout.split()
        minor = int(version.split(".")[1])
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    usual = flags in ("-", "m") and level == "final"
    if kind != "cpython" or int(largest) != sys.maxsize or minor < OLDEST_MINOR or not (usual or any_kind):
        return None
    return Python(version, _tags(minor, flags.strip("-")), path)


@cache
def _tags(minor: int, flags: str) -> frozenset[tags.Tag]:
    version, platforms = (3, minor), _platforms()
    abi = f"cp3{minor}{flags or 'm' * (minor < 8)}"
    return frozenset(
        [
            *tags.cpython_tags(version, [abi], platforms),
            *tags.compatible_tags(version, f"cp3{minor}", platforms),
        ]
    )


@cache
def _platforms() -> list[str]:
    return list(tags.platform_tags())


def available(spec: str | None) -> dict[str, Python]:
    """By series: the one that was asked for, or else all."""
    if spec is None:
        return {python.series: python for python in installed()}
    if python := named(spec):
        return {python.series: python}
    if any(f"{spec}.".startswith(f"{python.series}.") for python in fetchable()):
        raise input_problems.python_not_installed(spec)
    have = wording.join([python.series for python in installed()], most=12)
    raise Problem(f"{spec} is no CPython of 3.{OLDEST_MINOR} or newer; installed: {have}", "python")
