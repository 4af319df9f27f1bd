"""Chooses the package to search among those that a script imports, when the user has named none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from packaging.version import InvalidVersion, Version

from bisect_core.candidates.releases import Release
from bisect_core.model.request import Target
from bisect_core.telling.problems import import_problems

# A script imports these in order to run at all, and is seldom about them.
_TOOLS = {"pytest", "pytest-asyncio", "pytest-mock", "setuptools"}


@dataclass(frozen=True)
class Contender:
    """A distribution that the hunt could be about."""

    name: str
    is_optional: bool
    users_version: str  # empty if the user has not installed it


def likeliest(
    contenders: Sequence[Contender], target: Target, releases_of: Callable[[str], Sequence[Release]]
) -> list[str]:
    """Return those that the versions leave in question, in their order. Raise a Problem if none is left."""
    versions = versions_in(target)
    if versions and len(contenders) > 1:
        contenders = _having(versions, contenders, releases_of)
        # The user has most likely met the bug in the version that they have.
        on_such_a_version = [one for one in contenders if _public(one.users_version) in versions]
        contenders = on_such_a_version or contenders
    central = [one for one in contenders if is_central(one.name, is_optional=one.is_optional)]
    return [one.name for one in central or contenders]


def is_central(name: str, *, is_optional: bool) -> bool:
    """Return whether a script is likely to be about a package that it imports."""
    return not is_optional and name not in _TOOLS


def are_of_python(
    target: Target, names: Sequence[str], releases_of: Callable[[str], Sequence[Release]]
) -> bool:
    """Return whether the two ends are versions of Python, and of none of the packages."""
    versions = versions_in(target)
    are_two_ends = bool(target.good and target.bad) and len(versions) == 2
    if not are_two_ends or not all(version.major == 3 and version.minor >= 6 for version in versions):
        return False
    return not any(count_of(versions, releases_of(name)) for name in names)


def versions_in(target: Target) -> list[Version]:
    """Return the version numbers among the ends, or among what a benchmark compares."""
    given = [_public(text) for text in (target.good, target.bad, *target.versions)]
    return list(dict.fromkeys(version for version in given if version))


def count_of(versions: Sequence[Version], releases: Sequence[Release]) -> int:
    """Return how many of the versions are among the releases."""
    published = {Version(release.version.public) for release in releases}
    return len(published.intersection(versions))


def _having(
    versions: Sequence[Version],
    contenders: Sequence[Contender],
    releases_of: Callable[[str], Sequence[Release]],
) -> list[Contender]:
    """Return those that have the most of the versions. The search itself reports one that is mistyped."""
    counts = {one: count_of(versions, releases_of(one.name)) for one in contenders}
    most = max(counts.values())
    if not most:
        raise import_problems.none_has_versions([one.name for one in contenders], list(map(str, versions)))
    return [one for one in contenders if counts[one] == most]


def _public(text: str | None) -> Version | None:
    try:
        return Version(Version(text or "").public)
    except InvalidVersion:
        return None  # a date, a wheel or a revision
