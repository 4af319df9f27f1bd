"""Works out which interpreter each of two environments was made for.

What a file says comes first. Then come the facts that rule interpreters out: the pins' Requires-Python,
the backports that are missing, and the wheels. Among those that remain, both ends get the same one.
"""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from app.inputs.freezes import environment_folders
from app.inputs.freezes.pins import Freeze, Scope
from app.inputs.ranges.freeze_contents import ReleasesByName, chosen_pins, release_of
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release
from bisect_core.model.environments import Package

# Given wheels and an interpreter that takes them, it returns what each requires, as far as it can tell.
NeedsReader = Callable[[Sequence[Package], Python], Mapping[str, Sequence[str]]]

_LARGEST_WHEEL_TO_READ = 5_000_000  # bytes
_LAG_OF_AN_ENVIRONMENT = timedelta(days=2 * 365)  # how long after its newest package it may have been made
# `pip freeze` hides the first three, and almost everything has the last whatever its Python.
_NO_EVIDENCE = frozenset(["pip", "setuptools", "wheel", "typing-extensions"])


@dataclass(frozen=True)
class Evidence:
    """What is known of two environments, besides what their files say."""

    known: ReleasesByName
    wanted: Collection[str]  # what the script imports, or the user has asked for
    vouched: Collection[str]  # those of them whose project on an index is no mere namesake
    read_needs: NeedsReader
    folder: str

    def releases(self, freeze: Freeze, python: Python) -> list[Release]:
        pins = chosen_pins(freeze, python.version, self.wanted)
        return [release for pin in pins if (release := release_of(pin, self.known))]

    def without_wheels(self, freeze: Freeze, python: Python) -> int:
        releases = self.releases(freeze, python)
        with_wheels, _ = recipes.suitability(python, releases)
        return len(releases) - with_wheels


def likeliest(ends: Sequence[Freeze], pythons: Sequence[Python], evidence: Evidence) -> list[Python]:
    """Return one of the interpreters for each end. Those that are installed come first in `pythons`."""
    choices = [_possible(freeze, pythons, evidence) for freeze in ends]
    common = [python for python in pythons if all(python in possible for possible in choices)]
    users_own = _users_series(evidence.folder)
    made_by = min(filter(None, (_newest_upload(freeze, evidence) for freeze in ends)), default=None)

    def doubt(python: Python) -> tuple[bool, bool, timedelta]:
        too_new = timedelta(0)
        if made_by:
            too_new = recipes.release_date_of_python(python.minor) - made_by - _LAG_OF_AN_ENVIRONMENT
        is_to_be_fetched = not python.path
        return is_to_be_fetched, python.series != users_own, max(too_new, timedelta(0))

    return [min(common or possible, key=doubt) for possible in choices]


def _possible(freeze: Freeze, pythons: Sequence[Python], evidence: Evidence) -> list[Python]:
    if freeze.python:
        minor = int(freeze.python.split(".")[1])
        return _least(pythons, lambda python: abs(python.minor - minor))

    left = _least(pythons, lambda python: not admits_series(freeze.requires_python, python))
    left = _least(left, lambda python: not freeze.select(Scope(python.version)))
    left = _least(left, lambda python: _count_refusing(python, evidence.releases(freeze, python)))
    backports = _Backports(freeze, left, evidence)
    left = _least(left, backports.missing)
    left = _least(left, lambda python: python.series != freeze.projects_python)
    # A download is worth it for a fact, such as those above, and not for a guess.
    left = _least(left, lambda python: not python.path)
    left = _least(left, lambda python: evidence.without_wheels(freeze, python))
    return _least(left, backports.unexplained)


def admits_series(requires_python: str, python: Python) -> bool:
    """Return whether any patch of the series would do, whichever one is installed."""
    return any(recipes.admits(requires_python, f"{python.series}.{patch}") for patch in (*range(30), 99))


def _least(pythons: Sequence[Python], fault: Callable[[Python], int]) -> list[Python]:
    if len(pythons) == 1:
        return list(pythons)
    faults = list(map(fault, pythons))
    return [python for python, count in zip(pythons, faults, strict=True) if count == min(faults)]


def _count_refusing(python: Python, releases: Sequence[Release]) -> int:
    """Return how many of the releases have no file that the interpreter could install or build."""
    count = 0
    for release in releases:
        files = [file for file in release.files if not file.tags or not file.tags.isdisjoint(python.tags)]
        count += not any(recipes.admits(file.requires_python or "", python.version) for file in files)
    return count


class _Backports:
    """What a freeze's packages need on some interpreters alone, as pytest does tomli before 3.11."""

    def __init__(self, freeze: Freeze, pythons: Sequence[Python], evidence: Evidence) -> None:
        self._present = {pin.name for pin in freeze.pins}
        self._needs: set[tuple[str, str]] = set()  # each is a name and a marker
        if freeze.is_for_one_python and len(pythons) > 1:
            for lines in evidence.read_needs(_small_pure_wheels(freeze, evidence.known), pythons[0]).values():
                self._needs.update(filter(None, map(_name_and_marker, lines)))
        # A list that a person wrote lacks much, and then says nothing by lacking a backport.
        always_missing = set.intersection(*(self._needed(python) - self._present for python in pythons))
        if freeze.is_outline and always_missing:
            self._needs.clear()

    def missing(self, python: Python) -> int:
        return len(self._needed(python) - self._present)

    def unexplained(self, python: Python) -> int:
        return len(self._present - self._needed(python))

    def _needed(self, python: Python) -> set[str]:
        scope = Scope(python.version)
        return {name for name, marker in self._needs if scope.admits(marker)} - _NO_EVIDENCE


def _small_pure_wheels(freeze: Freeze, known: ReleasesByName) -> list[Package]:
    """Return the packages whose one wheel will be downloaded in any case, and soon."""
    found = {}
    for pin in freeze.pins:
        release = release_of(pin, known)
        wheels = [file for file in release.files if file.tags] if release else []
        is_pure = all(tag.platform == "any" for wheel in wheels for tag in wheel.tags)
        if release and wheels and is_pure and (wheels[0].size or 0) <= _LARGEST_WHEEL_TO_READ:
            found[pin.name] = Package(pin.name, str(release.version))
    return list(found.values())


def _name_and_marker(line: str) -> tuple[str, str] | None:
    try:
        requirement = Requirement(line)
    except InvalidRequirement:
        return None
    return canonicalize_name(requirement.name), str(requirement.marker or "")


def _newest_upload(freeze: Freeze, evidence: Evidence) -> datetime | None:
    releases = (release_of(pin, evidence.known) for pin in freeze.pins)
    return max((release.date for release in releases if release and release.date), default=None)


def _users_series(folder: str) -> str | None:
    """Return the series of the environment that is active, or else of the project's own."""
    nearby = [place / ".venv" for place in (Path(folder), Path(folder).parent)]
    for place in (os.environ.get("VIRTUAL_ENV"), *nearby, os.environ.get("CONDA_PREFIX")):
        if place and (series := environment_folders.python_of(Path(place))):
            return series
    return None
