"""Turns what a build command put into an environment into a wheel, which is then handled as any other."""

import csv
import hashlib
import io
import re
import zipfile
from pathlib import Path

from packaging.utils import canonicalize_name

from bisect_core.telling.problems import git_problems
from envs.install import integrity
from envs.install.site_packages import Distribution, installed_in, record_digest

_WRITTEN_BY_INSTALLERS = ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "WHEEL", "uv_cache.json")
_EDITABLE_POINTER = re.compile(r"\.(pth|egg-link)$|editable.*\.py$")
_PLAIN_FILE_MODE = 0o100644


def contents(site: Path) -> set[Path]:
    """Return the files in a site-packages folder, without bytecode."""
    return {Path(path) for path, _ in integrity.walk(site, "__pycache__")}


def pack(site: Path, before: set[Path], name: str, tree: Path, out: Path) -> None:
    """Write a wheel into `out`, of the files that `site` has gained from the source tree since `before`."""
    new_files = contents(site) - before
    if any(_points_into(path, tree) for path in new_files):
        raise git_problems.editable_install()

    new_packages = [package for package in installed_in(site) if package.folder / "RECORD" in new_files]
    own = _project_among(new_packages, name)
    dependencies = [package for package in new_packages if package is not own]
    for package in dependencies:
        new_files -= {site / file.path for file in package.files}

    # A command that only copies files leaves no metadata, so then it is made up.
    info = own.folder.name if own else f"{canonicalize_name(name).replace('-', '_')}-0.dist-info"
    new_files -= {site / info / filename for filename in _WRITTEN_BY_INSTALLERS}
    members = {path.relative_to(site).as_posix(): path.read_bytes() for path in new_files}
    members.setdefault(f"{info}/METADATA", _made_up_metadata(name, dependencies))
    members[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n"
    members[f"{info}/RECORD"] = _record(members, f"{info}/RECORD")

    modes = {path.relative_to(site).as_posix(): path.stat().st_mode for path in new_files}
    with zipfile.ZipFile(out / f"{info.removesuffix('.dist-info')}-py3-none-any.whl", "w") as wheel:
        for path, data in members.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = modes.get(path, _PLAIN_FILE_MODE) << 16
            wheel.writestr(entry, data)


def _points_into(path: Path, tree: Path) -> bool:
    if not _EDITABLE_POINTER.search(path.name):
        return False
    return str(tree) in path.read_text(encoding="utf-8", errors="replace")


def _project_among(packages: list[Distribution], name: str) -> Distribution | None:
    for package in packages:
        is_from_no_index = (package.folder / "direct_url.json").exists()
        if package.name == name or is_from_no_index:
            return package
    return None


def _made_up_metadata(name: str, dependencies: list[Distribution]) -> bytes:
    lines = ["Metadata-Version: 2.1", f"Name: {name}", "Version: 0"]
    lines += [f"Requires-Dist: {package.name}" for package in dependencies]
    return "".join(f"{line}\n" for line in lines).encode()


def _record(members: dict[str, bytes], own_path: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    for path, data in members.items():
        writer.writerow([path, record_digest(hashlib.sha256(data).digest()), len(data)])
    writer.writerow([own_path, "", ""])
    return text.getvalue().encode()
