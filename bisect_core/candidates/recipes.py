"""Gives each release the interpreter and the dependencies of its own time."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag

from bisect_core.candidates.releases import File, Release, is_before
from bisect_core.model.environments import Candidate, Listing, Recipe
from bisect_core.model.errors import MissingPython
from bisect_core.model.request import Request

DEPENDENCY_WINDOW = timedelta(days=7)
_ADOPTION = timedelta(days=60)  # a package can hardly support a Python that came out last week
_SUPPORT = timedelta(days=6 * 365)


@dataclass(frozen=True, eq=False)
class Python:
    version: str
    tags: frozenset[Tag]
    path: str = ""  # none for one that could be downloaded

    @property
    def series(self) -> str:
        return ".".join(self.version.split(".")[:2])

    @property
    def minor(self) -> int:
        return int(self.version.split(".")[1])


def release_date_of_python(minor: int) -> datetime:
    earlier = {6: datetime(2016, 12, 23, tzinfo=UTC), 7: datetime(2018, 6, 27, tzinfo=UTC)}
    return earlier.get(minor) or datetime(2011 + minor, 10, 15, tzinfo=UTC)  # each October since 3.8


def make_listing(releases: Sequence[Release], request: Request, pythons: Sequence[Python]) -> Listing:
    """`pythons` come in the order to prefer where a release has no date, with the user's own first."""
    # One interpreter should serve the whole range. Looking back, the recent releases count most.
    coverage = Counter[Python]()
    for age, release in enumerate(reversed(releases), 1):
        for python in pythons:
            coverage[python] += _suits(python, release) * (1000 if request.target.good else 1000 // age)
    candidates = tuple(_candidate(release, request, pythons, coverage) for release in releases)
    notes = []
    if request.setup.dated and not (releases[0].date and releases[-1].date):
        notes.append("The index gives no release dates, so today's dependencies were used.")
    seeks_fix = is_before(releases[-1], releases[0])
    return Listing(candidates, seeks_fix, tuple(notes), users_python=pythons[0].series)


def pythons_for_dates(first: datetime, last: datetime, pythons: Sequence[Python]) -> tuple[str, ...]:
    """For commits, which have no wheels to go by: those of their time first, and then the nearest."""

    def distance(python: Python) -> tuple[float, float]:
        released = release_date_of_python(python.minor)
        return max((released + _ADOPTION - first).days, 0), max((last - released - _SUPPORT).days, 0)

    return tuple(python.series for python in sorted(pythons, key=lambda python: sum(distance(python))))


def suitability(python: Python, releases: Sequence[Release]) -> tuple[int, int]:
    """How many of the releases have a wheel for it, and how many of those are of its time."""
    return sum(bool(_wheels(python, one)) for one in releases), sum(_suits(python, one) for one in releases)


def check_pythons(
    releases: Sequence[Release], request: Request, installed: Sequence[Python], fetchable: Sequence[Python]
) -> None:
    """Raise MissingPython if an interpreter that could be downloaded would serve a release better."""
    ends = [(releases[-1], bool(request.target.bad)), *([(releases[0], True)] if request.target.good else [])]
    middle = [(release, False) for release in releases[1:-1]] if request.target.good else []
    wishes = []
    for release, is_named in [*ends, *middle]:
        better = [python for python in fetchable if _suits(python, release)]
        if better and not any(_suits(python, release) for python in installed):
            has_wheel = any(_wheels(python, release) for python in installed)
            lack = "is of the time of" if has_wheel else "has a wheel of"
            reason = f"no Python installed here {lack} {request.name} {release.version}"
            best = max(better, key=lambda python: (sum(_suits(python, one) for one, _ in ends), python.minor))
            wishes.append(MissingPython(reason, best.series, essential=is_named and not has_wheel))
    if wishes:
        raise max(wishes, key=lambda wish: wish.essential)


def _candidate(
    release: Release, request: Request, pythons: Sequence[Python], coverage: Counter[Python]
) -> Candidate:
    def preference(python: Python) -> tuple[bool, int, int]:
        if release.date is None:
            return False, -coverage[python], 0
        if _is_of_its_time(python, release):
            return False, -coverage[python], -python.minor
        return True, abs(release_date_of_python(python.minor) - release.date).days, 0

    with_wheels = [python for python in pythons if _wheels(python, release)]
    sources = [file for file in release.files if not file.tags]
    usable = with_wheels or [python for python in pythons if any(_admits(file, python) for file in sources)]
    usable.sort(key=preference)
    files = (_wheels(usable[0], release) or sources) if usable else []
    recipe = Recipe(
        str(release.version),
        tuple(python.series for python in usable),
        release.date + DEPENDENCY_WINDOW if request.setup.dated and release.date else None,
        from_source=not with_wheels,
        files=hashlib.sha256(
            " ".join(sorted(file.name + file.digest for file in files)).encode()
        ).hexdigest()[:12],
    )
    return Candidate(recipe, release.date, release.yanked, files[0].size if files else None)


def _suits(python: Python, release: Release) -> bool:
    return bool(_wheels(python, release)) and _is_of_its_time(python, release)


def _wheels(python: Python, release: Release) -> list[File]:
    return [file for file in release.files if not file.tags.isdisjoint(python.tags) and _admits(file, python)]


def _is_of_its_time(python: Python, release: Release) -> bool:
    """Installing is not working: an old pure wheel goes into any new Python, and fails at import."""
    if release.date is None:
        return True
    age = release.date - release_date_of_python(python.minor)
    wheels = _wheels(python, release)
    if any(tag.interpreter == f"cp3{python.minor}" for file in wheels for tag in file.tags):
        return age > timedelta(days=-120)  # wheels for a new Python come with its release candidates
    return age >= _ADOPTION and (age <= _SUPPORT or any(file.requires_python for file in wheels))


def _admits(file: File, python: Python) -> bool:
    return admits(file.requires_python or "", python.version)


@cache
def admits(requires_python: str, version: str) -> bool:
    try:
        return SpecifierSet(requires_python).contains(version, prereleases=True)
    except InvalidSpecifier:
        return True  # as pip does
