"""Reads what an environment had: from `pip freeze` as people save it, or from the environment's folder."""

import json
import logging
import re
import tomllib
from dataclasses import dataclass, field
from importlib.metadata import Distribution, distributions
from pathlib import Path
from urllib.parse import unquote

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from bisect_core.editing.requirement_lines import (
    IncludeLine,
    IndexLine,
    IndexOption,
    LocationLine,
    PackageLine,
    RequirementLine,
    UnreadableLine,
    read_lines,
)
from bisect_core.model.environments import Package
from bisect_core.model.secrets import redact, without_logins
from bisect_core.telling.problems import input_problems
from envs.indexes.pip_config import local_path
from envs.system import files

logger = logging.getLogger(__name__)

# `pip freeze` writes this above an editable install that is not under version control.
_EDITABLE_COMMENT = re.compile(
    r"^#\sEditable.*\((?P<name>[\w.-]+)==(?P<version>[^)]+)\).*\s*\Z", re.MULTILINE
)
# These two are for the tables that `pip list` and `conda list` print.
_LIST_HEADING = re.compile(r"Package\s+Version")
_LIST_ROW = re.compile(r"(?P<name>[A-Za-z][\w.-]*)(?:\s+|=)(?P<version>\d[\w.!+]*)(?:[\s=].*)?")
_EGG_FRAGMENT = re.compile(r"(?<=[#&])egg=(?P<name>[\w.-]+)&?")
_NEVER_IMPORTED = ("pip", "python")


@dataclass(frozen=True)
class Pin:
    """One package of an environment."""

    name: str
    version: str = ""  # empty where the line gives none
    url: str = ""
    marker: Marker | None = None


@dataclass
class Freeze:
    """What is known of an environment."""

    pins: list[Pin] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    index_urls: list[str] = field(default_factory=list)
    python: str | None = None  # its series, which only a folder tells


def is_one(end: str, folder: str) -> bool:
    """Return whether an end names a file or an environment, rather than a version or a date."""
    path = Path(folder, Path(end).expanduser())
    return path.is_file() or _site_packages(path) is not None or end.endswith((".txt", ".lock"))


def read(end: str, folder: str, side: str) -> Freeze:
    """Read the file or the environment that an end names. `side` is "good" or "bad"."""
    path = Path(folder, Path(end).expanduser())
    logger.debug("Reading the %s environment from %s", side, path)
    if path.is_dir():
        freeze = _read_folder(path, side)
    else:
        freeze = Freeze()
        _add_file(freeze, path, side, files_read=set())

    freeze.pins = [pin for pin in freeze.pins if pin.name not in _NEVER_IMPORTED]
    if not freeze.pins:
        raise input_problems.empty_freeze(end, side)
    return freeze


def _add_file(freeze: Freeze, path: Path, side: str, files_read: set[Path]) -> None:
    if path.resolve() in files_read:
        return
    files_read.add(path.resolve())

    text = files.decode(files.read_bytes(path, side))
    previous_end = 0
    for line in read_lines(text):
        match line:
            case IncludeLine():
                _add_file(freeze, path.parent / line.path, side, files_read)
            case IndexLine(option=IndexOption.INDEX_URL | IndexOption.EXTRA_INDEX_URL):
                freeze.index_urls.append(line.value)
            case RequirementLine() | LocationLine() | UnreadableLine() if not _LIST_HEADING.match(line.text):
                comments, _, _ = text[previous_end : line.place.start].rpartition("\n")
                if pin := _pin_of_line(line, path.parent, comments):
                    freeze.pins.append(pin)
                else:
                    freeze.unreadable.append(redact(line.text))
        previous_end = line.place.end


def _pin_of_line(line: PackageLine, folder: Path, comments_above: str) -> Pin | None:
    if row := _LIST_ROW.fullmatch(line.text):
        return Pin(canonicalize_name(row["name"]), row["version"])
    if isinstance(line, RequirementLine):
        return _pin_of_requirement(line.requirement)
    if "://" in line.text:
        return _pin_of_url(line.text, comments_above)
    return _pin_of_url((folder / line.text).resolve().as_uri(), comments_above)


def _pin_of_requirement(requirement: Requirement) -> Pin:
    if requirement.url:
        return _pin_at(requirement.url, requirement.name, "", requirement.marker)
    name = canonicalize_name(requirement.name)
    for clause in requirement.specifier:
        if clause.operator in ("==", "===") and "*" not in clause.version:
            return Pin(name, clause.version, marker=requirement.marker)
    return Pin(name, marker=requirement.marker)


def _pin_of_url(url: str, comments_above: str) -> Pin | None:
    """Return the pin for a bare URL, or None if nothing says which package it holds."""
    editable = _EDITABLE_COMMENT.search(comments_above)
    version = editable["version"] if editable else ""
    if egg := _EGG_FRAGMENT.search(url):
        return _pin_at(_EGG_FRAGMENT.sub("", url).rstrip("#&"), egg["name"], version)
    if editable:
        return _pin_at(url, editable["name"], version)
    if wheel := _wheel_at(url):
        return _pin_at(url, wheel.name, wheel.version)
    if name := _project_name_at(url):
        return _pin_at(url, name, "")
    return None


def _pin_at(url: str, name: str, version: str, marker: Marker | None = None) -> Pin:
    if not version and (wheel := _wheel_at(url)):
        version = wheel.version
    # Conda's packages name a path on the machine that built them. Only a version in it is of use here.
    path = local_path(url)
    if path and not path.exists():
        url = ""
    return Pin(name=canonicalize_name(name), version=version, url=without_logins(url), marker=marker)


def _wheel_at(url: str) -> Package | None:
    file_name = url.partition("#")[0].rpartition("/")[2]
    try:
        name, version, _, _ = parse_wheel_filename(unquote(file_name))
    except ValueError:
        return None
    return Package(name, str(version))


def _project_name_at(url: str) -> str | None:
    folder = local_path(url)
    if folder is None:
        return None
    try:
        settings = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8-sig"))
        return str(settings["project"]["name"])
    except (OSError, ValueError, KeyError) as error:
        logger.debug("A location in a freeze has no named project: %s", type(error).__name__)
        return None


def _read_folder(folder: Path, side: str) -> Freeze:
    site = _site_packages(folder)
    if site is None:
        raise input_problems.not_an_environment(str(folder), side)
    # An interrupted uninstall can leave a .dist-info folder without its metadata.
    installed = [one for one in distributions(path=[str(site)]) if one.metadata and "Name" in one.metadata]
    return Freeze(
        pins=[_pin_of_distribution(one) for one in installed],
        unreadable=[link.stem for link in site.glob("*.egg-link")],
        python=_python_series(folder, site),
    )


def _site_packages(folder: Path) -> Path | None:
    for pattern in ("lib/python3*/site-packages", "Lib/site-packages"):
        if found := sorted(folder.glob(pattern), key=Path.is_symlink):
            return found[0]
    return None


def _python_series(folder: Path, site: Path) -> str | None:
    """Return the series that a virtual environment's settings, conda's records or the layout name."""
    clues = []
    settings = folder / "pyvenv.cfg"
    if settings.is_file():
        clues += re.findall(r"(?m)^version\w* *= *(\S+)", settings.read_text(errors="replace"))
    clues += [record.name for record in folder.glob("conda-meta/python-3*.json")]
    clues.append(site.resolve().parent.name)
    series = re.search(r"3\.\d+", " ".join(clues))
    return series[0] if series else None


def _pin_of_distribution(distribution: Distribution) -> Pin:
    if url := _direct_url(distribution):
        return _pin_at(url, distribution.name, distribution.version)
    return Pin(canonicalize_name(distribution.name), distribution.version)


def _direct_url(distribution: Distribution) -> str | None:
    """Return where a package came from, if that was not an index (PEP 610)."""
    record = distribution.read_text("direct_url.json")
    if record is None:
        return None
    try:
        origin = json.loads(record)
        if checkout := origin.get("vcs_info"):
            return f"{checkout['vcs']}+{origin['url']}@{checkout['commit_id']}"
        return str(origin["url"])
    except (ValueError, KeyError) as error:
        logger.debug("Ignoring the direct_url.json of %s: %r", distribution.name, error)
        return None
