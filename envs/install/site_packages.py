"""What the packages that are installed in an environment say of themselves."""

import base64
import csv
import logging
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from email.message import Message
from email.parser import HeaderParser
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bisect_core.model.environments import Metadata
from bisect_core.model.secrets import redact

logger = logging.getLogger(__name__)

# Some wheels ship a stray tests/ or utils/, and the user's own of that name must stay importable.
_NEVER_THE_PACKAGE = {"test", "tests", "docs", "doc", "examples", "benchmarks", "scripts", "tools", "utils"}


class RecordedFile(NamedTuple):
    """One row of a RECORD file."""

    path: str
    digest: str
    size: str

    @property
    def is_in_site(self) -> bool:
        """Whether it is in site-packages. A package's scripts are not."""
        return not self.path.startswith("..")


@dataclass(frozen=True)
class Distribution:
    """One installed package."""

    name: str
    folder: Path  # its .dist-info
    files: list[RecordedFile]

    def size(self) -> int:
        """Return its bytes. Scripts hold the environment's path, so they are left out."""
        return sum(int(file.size) for file in self.files if file.is_in_site and file.size.isdigit())

    def modules(self) -> list[str]:
        """Return the modules by which a script imports it: its outermost ones, inside any namespace."""
        return modules_among((file.path for file in self.files), _NEVER_THE_PACKAGE - {self.name})

    def metadata(self, python_version: str) -> Metadata:
        """Return its links, and what it requires on this version of Python."""
        headers = HeaderParser().parsestr(_read(self.folder / "METADATA"))
        return Metadata(_requirements(headers, python_version), _links(headers))


def installed_in(site: Path) -> Iterator[Distribution]:
    """Yield the packages in a site-packages folder."""
    for folder in site.glob("*.dist-info"):
        rows = csv.reader(_read(folder / "RECORD").splitlines())
        files = [RecordedFile(*row) for row in rows if len(row) == len(RecordedFile._fields)]
        yield Distribution(canonicalize_name(folder.name.partition("-")[0]), folder, files)


def modules_among(paths: Iterable[str], strays: Collection[str] = _NEVER_THE_PACKAGE) -> list[str]:
    """Return the outermost modules that the files of a wheel make, but for those called as a stray."""
    modules = {_module_at(path) for path in paths} - {()}
    outermost = []
    for module in modules:
        is_inside_another = any(module[:depth] in modules for depth in range(1, len(module)))
        if not is_inside_another and module[0] not in strays:
            outermost.append(".".join(module))
    return sorted(outermost)


def record_digest(sha256: bytes) -> str:
    """Return a SHA-256 digest as a RECORD file spells it."""
    return "sha256=" + base64.urlsafe_b64encode(sha256).decode().rstrip("=")


def _module_at(path: str) -> tuple[str, ...]:
    """Return the parts of the name of the module in a file. There are none if it cannot be imported."""
    if not path.endswith((".py", ".so", ".pyd")):
        return ()
    *parts, filename = path.split("/")
    stem = filename.partition(".")[0]
    if stem != "__init__":
        parts.append(stem)
    if not all(part.isidentifier() for part in parts):
        return ()
    return tuple(parts)


def _requirements(headers: Message, python_version: str) -> tuple[str, ...]:
    marker_values = {
        "python_version": ".".join(python_version.split(".")[:2]),
        "python_full_version": python_version,
        "extra": "",
    }
    requirements = []
    for line in headers.get_all("Requires-Dist", []):
        try:
            requirement = Requirement(line)
            applies = requirement.marker is None or requirement.marker.evaluate(marker_values)
        except ValueError:
            logger.debug("Skipping the invalid requirement %s", redact(line))
            continue
        if applies:
            requirements.append(f"{requirement.name}{requirement.specifier}")
    return tuple(requirements)


def _links(headers: Message) -> dict[str, str]:
    links = {}
    for line in headers.get_all("Project-URL", []):
        label, _, url = line.partition(",")
        links[label.strip().lower()] = redact(url.strip())
    for url in headers.get_all("Home-page", []):
        links["homepage"] = redact(url.strip())
    return links


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
