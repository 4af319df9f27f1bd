"""What a lock file, a freeze or a folder says of an environment, whatever its format."""

import logging
import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from functools import cache
from urllib.parse import unquote

from packaging.markers import Marker
from packaging.utils import canonicalize_name, parse_wheel_filename

from bisect_core.model.environments import Package
from bisect_core.model.secrets import redact, without_logins
from envs.indexes.pip_config import local_path

logger = logging.getLogger(__name__)

ANY_VERSION = ">=0"  # the specifier of a package that a file only names


class Origin(Enum):
    """Where a package came from, which decides whether an index's project of its name is the same thing."""

    INDEX = auto()  # or the pin's URL, if it has one
    OUT_OF_REACH = auto()  # a folder that is gone, or an address that cannot be saved
    CONDA = auto()  # a conda package that is known to be on the index under the pin's name
    CONDA_LIKELY = auto()  # it is the index's project if that has this version
    CONDA_UNLIKELY = auto()  # its build is that of a native library
    CONDA_NATIVE = auto()  # it is known to be no Python package


@dataclass(frozen=True)
class Pin:
    """One package of an environment."""

    name: str
    version: str = ""  # empty where the file gives none
    url: str = ""
    marker: str = ""
    origin: Origin = Origin.INDEX
    specifier: str = ""  # such as >=1.2, where the file allows several versions
    extras: tuple[str, ...] = ()

    @property
    def is_condas(self) -> bool:
        return self.origin not in (Origin.INDEX, Origin.OUT_OF_REACH)


@dataclass(frozen=True)
class Scope:
    """What an environment is wanted for: an interpreter, and some of the file's optional groups."""

    python: str  # its whole version
    groups: frozenset[str] = frozenset()

    def admits(self, marker: str) -> bool:
        return not marker or _holds(marker, self)


@dataclass
class Freeze:
    """What is known of an environment."""

    pins: list[Pin] = field(default_factory=list)  # for every platform, interpreter and group
    unreadable: list[str] = field(default_factory=list)
    index_urls: list[str] = field(default_factory=list)
    find_links: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)  # the extras and groups that are installed on request
    python: str | None = None  # the series that the file itself names
    requires_python: str = ""
    projects_python: str | None = None  # the series in the .python-version beside it
    is_whole: bool = True  # a tool wrote it, and named every package
    is_outline: bool = False  # it is known not to name all that its packages need
    is_for_one_python: bool = False  # as a freeze is, so its backports tell which
    date: datetime | None = None  # of the commit that it was read from

    def select(self, scope: Scope) -> list[Pin]:
        """Return the packages that are installed for this scope on this machine."""
        return [pin for pin in self.pins if scope.admits(pin.marker)]


def pin_at(url: str, name: str, version: str = "", marker: str = "") -> Pin:
    """Return the pin of a package that is on no index, so that no namesake ever stands in for it."""
    if not version and (wheel := wheel_at(url)):
        version = wheel.version
    url = without_logins(url)
    path = local_path(url)
    is_gone = path is not None and not path.exists()
    has_token = redact(url) != url
    if is_gone or has_token:
        return Pin(canonicalize_name(name), version, marker=marker, origin=Origin.OUT_OF_REACH)
    return Pin(canonicalize_name(name), version, url, marker)


def wheel_at(url: str) -> Package | None:
    file_name = url.partition("#")[0].rpartition("/")[2]
    try:
        name, version, _, _ = parse_wheel_filename(unquote(file_name))
    except ValueError:
        return None
    return Package(name, str(version))


def checkout_url(kind: str, repository: str, commit: str | None, subfolder: str | None = None) -> str:
    """Return the address by which pip installs one commit of a repository."""
    url = repository.removeprefix(f"{kind}+")
    if "://" not in url:
        url = "ssh://" + url.replace(":", "/", 1)  # from git@host:path
    if commit:
        url += f"@{commit}"
    return with_subfolder(f"{kind}+{url}", subfolder)


def with_subfolder(url: str, subfolder: str | None) -> str:
    if not subfolder:
        return url
    return f"{url}#subdirectory={subfolder}"


def series_in(text: str) -> str | None:
    """Return the series of the first version of Python in a text, such as 3.11 for cpython@3.11.4."""
    found = re.search(r"(?<![\d.])3\.\d{1,2}(?!\d)", text)
    return found[0] if found else None


@cache
def _holds(marker: str, scope: Scope) -> bool:
    environment: dict[str, str | frozenset[str]] = {
        "python_version": series_in(scope.python) or "",
        "python_full_version": scope.python,
        "implementation_version": scope.python,
        "extras": scope.groups,
        "dependency_groups": scope.groups,
    }
    try:
        parsed = Marker(marker)
        return any(parsed.evaluate({**environment, "extra": extra}) for extra in scope.groups or [""])
    except (ValueError, KeyError) as error:
        logger.debug("Ignoring the marker %s: %s", marker, error)
        return True
