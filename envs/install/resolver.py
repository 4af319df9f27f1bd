"""Resolves a recipe to exact files."""

import re
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Recipe
from bisect_core.model.request import Request
from bisect_core.model.secrets import without_logins
from bisect_core.telling import wording
from envs import projects
from envs.install.installer import Installer, Refused, as_of
from envs.install.pylock import Lock

_HIDDEN_BY_CUTOFF = re.compile(r"`([\w.-]+)` was filtered by `exclude-newer")
_WITHOUT_DATE = re.compile(r"`([\w.-]+?)-\d[^`]*` is missing an upload date")


class Resolver:
    """`wheel` is the URL of the file to test, where that is on no index."""

    def __init__(self, request: Request, recipe: Recipe, installer: Installer, wheel: str = "") -> None:
        self._request, self._recipe, self._installer = request, recipe, installer
        self.subject = name_of_wheel(wheel) if wheel else recipe.package or request.name
        named = request.target.package if self.subject == request.name else self.subject
        # On the index of a variant, ==2.5.1 is 2.5.1+cu124.
        release = f"{named}{'==' if recipe.index else '==='}{recipe.version}"
        self._own = [f"{named} @ {wheel}"] if wheel else [release] if recipe.version else []
        companions = projects.known(self.subject).companions if recipe.version else ()
        self._constraints = [
            *(request.setup.constraints if not recipe.held else ()),
            *(
                line.replace("{version}", recipe.version.partition("+")[0])
                for line in companions
                if "{" in line or "dev" in recipe.version
            ),
        ]

    def resolve(self, interpreters: Mapping[str, Python]) -> Lock:
        """Wheels on any of its interpreters if that can be had, and else with something built from source."""
        recipe = self._recipe
        pythons = [interpreters[series] for series in recipe.pythons if series in interpreters]
        if not pythons:
            raise Refused("it has no wheel or source for this platform and the interpreters here")
        attempts = [] if recipe.from_source and not recipe.commit else [(python, True) for python in pythons]
        refusals = []
        for python, wheels_only in [*attempts, *((python, False) for python in pythons[:2])]:
            try:
                lock = (self._holding if recipe.held else self._as_of_its_day)(recipe, python, wheels_only)
                return lock if wheels_only else self._with_later_wheels(lock, python)
            except Refused as refused:
                refusals.append(refused)
        raise refusals[len(attempts)]

    def wheels_only(self, python: Python) -> Lock:
        return self._as_of_its_day(self._recipe, python, True)

    def _holding(self, recipe: Recipe, python: Python, wheels_only: bool) -> Lock:
        """What is held is installed whether or not it fits together, as it was on the user's machine."""
        held = {package.name: package.requirement for package in recipe.held}
        more = [line for line in self._request.setup.requirements if _name(line) not in (*held, "")]
        if wanted := [*self._own, *(name for name in recipe.undeclared if name not in held), *more]:
            needed = self._preferring(held, python, wanted, wheels_only)
            held = held | {
                name: line
                for name, line in needed.items()
                if name == self.subject or "@" not in held.get(name, "")
            }
        pins = [line if "@" in line else line.replace("==", "===") for line in held.values()]
        lock = self._compile(python, pins, wheels_only, options=["--no-deps"])
        return replace(lock, lasting=not wanted and not any("@" in line for line in pins))

    def _preferring(
        self, held: dict[str, str], python: Python, wanted: list[str], wheels_only: bool
    ) -> dict[str, str]:
        """The needs of `wanted`: as held where they allow it, and else as of the cut-off if possible."""

        def attempt(cutoff: datetime | None, exempt: Collection[str]) -> dict[str, str]:
            preferred = [line for line in held.values() if "@" not in line]
            lines = self._run(python, wanted, wheels_only, cutoff, exempt, preferred=preferred).splitlines()
            return {_name(line): line for line in lines if _name(line)}

        needed = attempt(None, ())
        kept = {name for name, line in needed.items() if held.get(name) == line}
        if self._recipe.cutoff and needed.keys() - kept - {self.subject}:
            with suppress(Refused):
                return attempt(self._recipe.cutoff, kept)
        return needed

    def _as_of_its_day(self, recipe: Recipe, python: Python, wheels_only: bool) -> Lock:
        request = self._request
        wanted = [*self._own, *request.setup.requirements, *recipe.undeclared]
        if recipe.cutoff is None:
            return self._compile(python, wanted, wheels_only)
        refused = Refused("")
        for exempt in self._exemptions(recipe, python, wheels_only):
            try:
                return self._despite_missing_dates(python, wanted, wheels_only, recipe.cutoff, exempt)
            except Refused as error:
                refused = error
        if recipe.commit:  # it may need what was released only later
            return self._compile(python, wanted, wheels_only)
        raise refused

    def _exemptions(self, recipe: Recipe, python: Python, wheels_only: bool) -> Iterator[set[str]]:
        """The packages to free from the cut-off: as few as will do, but always the user's pins."""
        request = self._request
        pins = [line for line in request.setup.requirements if _is_pin(line)]
        needs = self._needs(python, pins, wheels_only)
        named = {_name(line) for line in [*pins, *filter(_is_pin, request.setup.constraints)]} - {""}
        shared: set[str] = set()
        if self._own and needs - named:
            # What the release needs too stays of its day if it can: today's would break an old release.
            with suppress(Refused):
                shared = self._compile(python, self._own, wheels_only, recipe.cutoff, named).names
        tried = named | (needs - shared)
        yield tried
        if needs - tried:
            yield (tried := tried | needs)
        if wider := self._needs(python, request.setup.requirements, wheels_only) - tried:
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
        lasting = not (
            exempt or undated or any(package.url for package in lock.packages)
        ) and cutoff < datetime.now(cutoff.tzinfo)
        return replace(lock, notes=(note,) if undated else (), lasting=lasting)

    def _with_later_wheels(self, lock: Lock, python: Python) -> Lock:
        """A cut-off hides wheels that an old version got later. Keep the versions, and take those."""
        if lock.built and not any(package.url for package in lock.packages):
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
        options = [*options, "--format", "pylock.toml"]
        text = self._run(python, requirements, wheels_only, cutoff, exempt, alone=alone, options=options)
        return Lock(python.series, without_logins(text))

    def _run(
        self,
        python: Python,
        requirements: Sequence[str],
        wheels_only: bool,
        cutoff: datetime | None,
        exempt: Collection[str],
        *,
        alone: bool = False,
        options: Sequence[str] = (),
        preferred: Sequence[str] | None = None,
    ) -> str:
        """With `alone`, the searched package and what only it needs are left out."""
        options = [*options, *self._installer.index_options, "--python", python.path]
        # A folder or a repository of the user's has to be built whatever the rule for releases.
        if wheels_only and not any(_needs_building(line) for line in requirements):
            options += ["--only-binary", ":all:"]
        if cutoff:
            options += as_of(cutoff, {self.subject, *exempt} - {""})
        lists = {"": requirements, "--constraints": self._constraints}
        lists["--excludes"] = [self.subject] if alone and self.subject else []
        if preferred is not None:
            lists["--output-file"] = ["", *preferred]  # uv keeps to what the file held, where it can
            options += ["--no-annotate"]
        with tempfile.TemporaryDirectory(prefix="firstbad-") as folder:
            for number, (option, lines) in enumerate(lists.items()):
                if lines or not option:
                    path = Path(folder, f"{number}.txt")
                    path.write_text("\n".join(lines), encoding="utf-8")
                    options += [option, str(path)] if option else [str(path)]
            return self._installer.run("pip", "compile", "--no-header", *options)


def name_of_wheel(url: str) -> str:
    return parse_wheel_filename(unquote(urlsplit(url).path.rpartition("/")[2]))[0]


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
