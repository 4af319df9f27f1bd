"""Turns what a build command put into an environment into a wheel, which is then handled as any other."""

import base64
import csv
import hashlib
import io
import re
import zipfile
from pathlib import Path

from packaging.utils import canonicalize_name

from bisect_core.model.errors import Problem
from envs.install import integrity

_OF_THE_INSTALLER = ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "WHEEL", "uv_cache.json")


def contents(site: Path) -> set[Path]:
    return {Path(path) for path, _ in integrity.walk(site, "__pycache__")}


def pack(site: Path, before: set[Path], name: str, tree: Path, out: Path) -> None:
    new = contents(site) - before
    if any(_points_into(path, tree) for path in new):
        raise Problem(
            "the build command installs in editable mode, so every commit would be the same; drop -e", "repo"
        )
    own, dependencies = None, []
    for package, folder, rows in integrity.records(site):
        if (
            folder / "RECORD" in new
            and own is None
            and (package == name or (folder / "direct_url.json").exists())
        ):
            own = folder
        elif folder / "RECORD" in new:
            new -= {site / path for path, _, _ in rows}
            dependencies.append(f"Requires-Dist: {package}\n")
    info = own.name if own else f"{canonicalize_name(name).replace('-', '_')}-0.dist-info"
    files = {path.relative_to(site).as_posix(): path.read_bytes() for path in new}
    files = {
        path: data for path, data in files.items() if path.removeprefix(f"{info}/") not in _OF_THE_INSTALLER
    }
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 0\n{''.join(dependencies)}"
    files.setdefault(f"{info}/METADATA", metadata.encode())
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n"
    record = io.StringIO()
    csv.writer(record).writerows(
        [*((path, _digest(data), len(data)) for path, data in files.items()), (f"{info}/RECORD", "", "")]
    )
    with zipfile.ZipFile(out / f"{info.removesuffix('.dist-info')}-py3-none-any.whl", "w") as wheel:
        for path, data in {**files, f"{info}/RECORD": record.getvalue().encode()}.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = ((site / path).stat().st_mode if site / path in new else 0o100644) << 16
            wheel.writestr(entry, data)


def _points_into(path: Path, tree: Path) -> bool:
    is_pointer = re.search(r"\.(pth|egg-link)$|editable.*\.py$", path.name)
    return bool(is_pointer) and str(tree) in path.read_text(encoding="utf-8", errors="replace")


def _digest(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
