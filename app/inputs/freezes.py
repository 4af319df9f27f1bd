"""Reads what an environment had: from `pip freeze` as people save it, or from the environment's folder."""

import json
import os
import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from bisect_core.model.errors import Problem
from bisect_core.model.secrets import redact, without_logins
from envs.indexes.pip_config import local_path
from envs.system import files

_EDITABLE_NAME = re.compile(r"# Editable.*\(([\w.-]+)==([^)]+)\)")
_LISTED = re.compile(r"([A-Za-z][\w.-]*)(?:\s+|=)(\d[\w.!+]*)(?:[\s=].*)?")  # by `pip list` or `conda list`
_INDEX = re.compile(r"(?:-i|--index-url|--extra-index-url)[\s=]+(\S+)")
_NEVER_IMPORTED = ("pip", "python")


@dataclass(frozen=True)
class Pin:
    name: str
    version: str = ""  # empty where the line gives none
    url: str = ""
    marker: Marker | None = None


@dataclass
class Freeze:
    pins: list[Pin] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    index_urls: list[str] = field(default_factory=list)
    python: str | None = None


def is_one(text: str, folder: str) -> bool:
    """Whether an end names a file or an environment, rather than a version or a date."""
    path = Path(folder, Path(text).expanduser())
    return path.is_file() or bool(_site(path)) or text.endswith((".txt", ".lock"))


def read(text: str, folder: str, side: str) -> Freeze:
    path = Path(folder, Path(text).expanduser())
    freeze = _from_folder(path, side) if path.is_dir() else _from_file(path, side, Freeze(), set())
    freeze.pins = [pin for pin in freeze.pins if pin.name not in _NEVER_IMPORTED]
    if not freeze.pins:
        raise Problem(f"{text} names no package", side)
    return freeze


def _from_file(path: Path, side: str, freeze: Freeze, seen: set[Path]) -> Freeze:
    seen.add(path.resolve())
    hint = None
    for raw in files.decode(files.read_bytes(path, side)).replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", raw).strip()
        if included := re.fullmatch(r"(?:-r|--requirement)[\s=]*(.+)", line):
            if (path.parent / included[1]).resolve() not in seen:
                _from_file(path.parent / included[1], side, freeze, seen)
        elif index := _INDEX.fullmatch(line):
            freeze.index_urls.append(index[1])
        elif line and not re.match(r"--(?!editable)|-f\b|Package\s+Version", line):
            pin = _pin(re.sub(r"^(-e|--editable)[\s=]*", "", line), path.parent, hint)
            freeze.pins += [pin] if pin else []
            freeze.unreadable += [] if pin else [redact(line)]
        hint = _EDITABLE_NAME.match(raw) or (None if line else hint)
    return freeze


def _pin(line: str, folder: Path, hint: re.Match[str] | None) -> Pin | None:
    if listed := _LISTED.fullmatch(line):
        return Pin(canonicalize_name(listed[1]), listed[2])
    try:
        requirement = Requirement(line)
    except InvalidRequirement:
        url = line if "://" in line else Path(folder, line).resolve().as_uri()
        egg, wheel = re.search(r"[#&]egg=([\w.-]+)", url), _wheel(url)
        name = egg[1] if egg else hint[1] if hint else wheel[0] if wheel else _name_in(local_path(url))
        return (
            _located(name, re.sub(r"egg=[\w.-]+&?", "", url).rstrip("#"), hint[2] if hint else "")
            if name
            else None
        )
    if requirement.url:
        return _located(requirement.name, requirement.url, "", requirement.marker)
    exact = [
        one.version
        for one in requirement.specifier
        if one.operator in ("==", "===") and "*" not in one.version
    ]
    return Pin(canonicalize_name(requirement.name), "".join(exact[:1]), marker=requirement.marker)


def _located(name: str, url: str, version: str, marker: Marker | None = None) -> Pin:
    """A path of the machine that built a conda package is of no use here, but a version in it is."""
    path, wheel = local_path(url), _wheel(url)
    version = version or (wheel[1] if wheel else "")
    return Pin(
        canonicalize_name(name), version, "" if path and not path.exists() else without_logins(url), marker
    )


def _wheel(url: str) -> tuple[str, str] | None:
    with suppress(ValueError):
        name, version, *_ = parse_wheel_filename(url.partition("#")[0].rpartition("/")[2].replace("%2B", "+"))
        return name, str(version)
    return None


def _name_in(folder: Path | None) -> str | None:
    with suppress(OSError, ValueError, KeyError):
        if folder:
            return str(
                tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8-sig"))["project"]["name"]
            )
    return None


def _site(folder: Path) -> Path | None:
    return next(
        (
            site
            for form in ("lib/python3*/site-packages", "Lib/site-packages")
            for site in sorted(folder.glob(form), key=os.path.islink)
        ),
        None,
    )


def _from_folder(folder: Path, side: str) -> Freeze:
    site = _site(folder)
    if site is None:
        raise Problem(f"{folder} is not the folder of a virtual or conda environment", side)
    config = folder / "pyvenv.cfg"
    clues = [
        *re.findall(
            r"(?m)^version\w* *= *(\S+)", config.read_text(errors="replace") if config.is_file() else ""
        ),
        *(path.name for path in folder.glob("conda-meta/python-3*.json")),
        site.resolve().parent.name,
    ]
    python = re.search(r"3\.\d+", " ".join(clues))
    pins = [
        _installed(one) for one in distributions(path=[str(site)]) if one.metadata and "Name" in one.metadata
    ]
    return Freeze(pins, [path.stem for path in site.glob("*.egg-link")], python=python[0] if python else None)


def _installed(distribution: Distribution) -> Pin:
    with suppress(ValueError, KeyError):
        origin = json.loads(distribution.read_text("direct_url.json") or "")
        vcs = origin.get("vcs_info")
        url = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
        return _located(distribution.name, url, distribution.version)
    return Pin(canonicalize_name(distribution.name), distribution.version)
