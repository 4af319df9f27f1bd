"""Resolves a recipe to exact files."""

import hashlib
import re
import tempfile
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from bisect_core import wording
from bisect_core.model import Package, Recipe
from bisect_core.recipes import Python
from bisect_core.request import Request
from bisect_core.secrets import without_logins
from envs.installer import Installer, Refused

_HIDDEN_BY_CUTOFF = re.compile(r"`([\w.-]+)` was filtered by `exclude-newer")
_WITHOUT_DATE = re.compile(r"`([\w.-]+?)-\d[^`]*` is missing an upload date")


@dataclass(frozen=True)
class Lock:
    """The exact files of an environment, as a pylock.toml, and the Python series that they are for."""

    series: str
    text: str
    notes: tuple[str, ...] = ()
    lasting: bool = False  # resolving again on another day would give the same

    @cached_property
    def _entries(self) -> list[dict[str, Any]]:
        return list(tomllib.loads(self.text).get("packages", []))

    @property
    def packages(self) -> tuple[Package, ...]:
        return tuple(Package(entry["name"], entry.get("version", "")) for entry in self._entries)

    @property
    def names(self) -> set[str]:
        return {package.name for package in self.packages}

    @property
    def built(self) -> list[str]:
        """The packages that have no wheel."""
        return [entry["name"] for entry in self._entries if "sdist" in entry and not entry.get("wheels")]

    @property
    def has_folders(self) -> bool:
        """Whether anything comes from a folder of sources, which can change under the same name."""
        return any("directory" in entry for entry in self._entries)

    def key(self, python: Python) -> str:
        files = [
            [file.get("hashes") or file for file in entry.get("wheels") or [entry.get("sdist") or entry]]
            for entry in self._entries
        ]
        return hashlib.sha256(repr((python.path, python.version, self.packages, files)).encode()).hexdigest()[
            :20
        ]


class Resolver:
    def __init__(self, request: Request, pythons: Mapping[str, Python], installer: Installer) -> None:
        self._request, self._pythons, self._installer = request, pythons, installer

    def resolve(self, recipe: Recipe) -> Lock:
        """Wheels on any of its interpreters if that can be had, and else with something built from source."""
        pythons = [self._pythons[series] for series in recipe.pythons if series in self._pythons]
        if not pythons:
            raise Refused("it has no wheel or source for this platform and the interpreters here")
        attempts = [] if recipe.from_source else [(python, True) for python in pythons]
        refusals = []
        for python, wheels_only in [*attempts, *((python, False) for python in pythons[:2])]:
            try:
                lock = self._as_of_its_day(recipe, python, wheels_only)
                return lock if wheels_only else self._with_later_wheels(lock, python)
            except Refused as refused:
                refusals.append(refused)
        raise refusals[len(attempts)]

    def _as_of_its_day(self, recipe: Recipe, python: Python, wheels_only: bool) -> Lock:
        request = self._request
        wanted = [f"{request.package}==={recipe.version}", *request.requirements, *recipe.undeclared]
        if recipe.cutoff is None:
            return self._compile(python, wanted, wheels_only)
        refused = Refused("")
        for exempt in self._exemptions(recipe, python, wheels_only):
            try:
                return self._despite_missing_dates(python, wanted, wheels_only, recipe.cutoff, exempt)
            except Refused as error:
                refused = error
        raise refused

    def _exemptions(self, recipe: Recipe, python: Python, wheels_only: bool) -> Iterator[set[str]]:
        """The packages to free from the cut-off: as few as will do, but always the user's pins."""
        request = self._request
        pins = [line for line in request.requirements if _is_pin(line)]
        needs = self._needs(python, pins, wheels_only)
        named = {_name(line) for line in [*pins, *filter(_is_pin, request.constraints)]} - {""}
        shared: set[str] = set()
        if needs - named:
            # What the release needs too stays of its day if it can: today's would break an old release.
            alone = [f"{request.package}==={recipe.version}"]
            with suppress(Refused):
                shared = self._compile(python, alone, wheels_only, recipe.cutoff, named).names
        tried = named | (needs - shared)
        yield tried
        if needs - tried:
            yield (tried := tried | needs)
        if wider := self._needs(python, request.requirements, wheels_only) - tried:
            yield tried | wider

    def _needs(self, python: Python, requirements: Sequence[str], wheels_only: bool) -> set[str]:
        return self._compile(python, requirements, wheels_only, alone=True).names if requirements else set()

    def _despite_missing_dates(
        self, python: Python, wanted: Sequence[str], wheels_only: bool, cutoff: datetime, exempt: set[str]
    ) -> Lock:
        """uv hides every file that has no date, so such packages are freed as they turn up."""
        undated: set[str] = set()
        while True:
            try:
                lock = self._compile(python, wanted, wheels_only, cutoff, exempt | undated)
                break
            except Refused as refused:
                dateless = set(map(canonicalize_name, _WITHOUT_DATE.findall(refused.log)))
                hidden = dateless.intersection(_HIDDEN_BY_CUTOFF.findall(refused.log)) - undated
                if not hidden:
                    raise
                undated |= hidden
        note = f"The index gives no dates for {wording.join(sorted(undated))}, so today's was used."
        lasting = not (exempt or undated or lock.has_folders) and cutoff < datetime.now(cutoff.tzinfo)
        return replace(lock, notes=(note,) if undated else (), lasting=lasting)

    def _with_later_wheels(self, lock: Lock, python: Python) -> Lock:
        """A cut-off hides wheels that an old version got later. Keep the versions, and take those."""
        if lock.built and not any("@" in line or not _name(line) for line in self._request.requirements):
            pins = [f"{package.name}==={package.version}" for package in lock.packages]
            lock = replace(lock, text=self._compile(python, pins, False, options=["--no-deps"]).text)
        built = [
            f"{package.name} {package.version}" for package in lock.packages if package.name in lock.built
        ]
        note = f"Built from source, for want of a wheel: {wording.join(built)}."
        return replace(lock, notes=(*lock.notes, note)) if built else lock

    def _compile(
        self,
        python: Python,
        requirements: Sequence[str],
        wheels_only: bool,
        cutoff: datetime | None = None,
        exempt: Collection[str] = (),
        *,
        alone: bool = False,
        options: Sequence[str] = (),
    ) -> Lock:
        """With `alone`, the searched package and what only it needs are left out."""
        options = [*options, *self._installer.index_options, "--python", python.path]
        # A folder or a repository of the user's has to be built whatever the rule for releases.
        if wheels_only and not any(_needs_building(line) for line in requirements):
            options += ["--only-binary", ":all:"]
        if cutoff:
            options += ["--exclude-newer", cutoff.isoformat()]
            for name in {self._request.name, *exempt}:
                options += ["--exclude-newer-package", f"{name}=false"]
        lists = {"": requirements, "--constraints": self._request.constraints}
        lists["--excludes"] = [self._request.name] if alone else []
        with tempfile.TemporaryDirectory(prefix="firstbad-") as folder:
            for number, (option, lines) in enumerate(lists.items()):
                if lines:
                    path = Path(folder, f"{number}.txt")
                    path.write_text("\n".join(lines), encoding="utf-8")
                    options += [option, str(path)] if option else [str(path)]
            text = self._installer.run("pip", "compile", "--format", "pylock.toml", "--no-header", *options)
        return Lock(python.series, without_logins(text))


def _parse(line: str) -> Requirement | None:
    try:
        return Requirement(line)
    except InvalidRequirement:
        return None  # a path or a URL


def _name(line: str) -> str:
    requirement = _parse(line)
    return canonicalize_name(requirement.name) if requirement else ""


def _is_pin(line: str) -> bool:
    requirement = _parse(line)
    return (
        not requirement or bool(requirement.url) or any("==" in one.operator for one in requirement.specifier)
    )


def _needs_building(line: str) -> bool:
    requirement = _parse(line)
    url = requirement.url if requirement else line
    return url is not None and ".whl" not in url
