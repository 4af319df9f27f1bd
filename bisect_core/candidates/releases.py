"""The releases of a package, their order, and those that a request spans."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from packaging.tags import Tag
from packaging.version import InvalidVersion, Version

from bisect_core.model.request import Request
from bisect_core.telling.problems import input_problems

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_COMMIT_IN_LOCAL_VERSION = re.compile(r"(?:^|\.)g(?:it)?\.?([0-9a-f]{7,40})\b")


@dataclass(frozen=True)
class File:
    """A wheel or a source distribution, as an index lists it."""

    name: str
    tags: frozenset[Tag]  # empty for a source distribution
    requires_python: str | None = None
    uploaded: datetime | None = None
    size: int | None = None
    yanked: bool = False
    digest: str = ""


@dataclass(frozen=True)
class Release:
    version: Version
    files: tuple[File, ...]

    @property
    def date(self) -> datetime | None:
        return min((file.uploaded for file in self.files if file.uploaded), default=None)

    @property
    def yanked(self) -> bool:
        return all(file.yanked for file in self.files)


class _Position(NamedTuple):
    """A release's place in a project's history. All variants of one version share it."""

    public: Version
    timestamp: float


def span(releases: Sequence[Release], request: Request) -> list[Release]:
    """Return the releases from the good end to the bad end. With no good end, start at the very first."""
    target = request.target
    ordered = sorted(releases, key=_order)
    bad = newest(ordered, target.pre)
    if target.bad:
        bad = find(ordered, request.name, target.bad, "bad")

    if not target.good:
        earlier = _between(ordered, None, bad, target.pre)
        if not earlier:
            raise input_problems.no_earlier_release(request.name, str(bad.version))
        return [*earlier, bad]

    good = find(ordered, request.name, target.good, "good")
    if good is bad:
        bad_was_named = target.bad is not None
        raise input_problems.ends_are_one_release(request.name, str(bad.version), bad_was_named=bad_was_named)
    between = _between(ordered, good, bad, target.pre)
    if not is_before(good, bad):
        between.reverse()
    return [good, *between, bad]


def one_build_each(releases: Sequence[Release], variant: str | None) -> list[Release]:
    """Return one build of each version, in order: the variant (such as cu124), or else the plain one."""

    def preference(release: Release) -> tuple[bool, bool]:
        return release.version.local == variant, not release.version.local

    # The preferred build comes last, and so replaces the others.
    chosen = {}
    for release in sorted(releases, key=preference):
        chosen[release.version.public, commit_in(release.version)] = release
    return sorted(chosen.values(), key=_order)


def commit_in(version: Version) -> str | None:
    """Return the hash in a version such as 3.0.0+git1234abc."""
    found = _COMMIT_IN_LOCAL_VERSION.search(version.local or "")
    return found[1] if found else None


def is_before(first: Release, second: Release) -> bool:
    return _order(first) < _order(second)


def is_day(text: str) -> bool:
    """Return whether an end is written as a date, such as 2024-05-31."""
    return _DAY.fullmatch(text) is not None


def newest(ordered: Sequence[Release], pre: bool = False) -> Release:
    """Return the release that pip would install."""

    def preference(release: Release) -> tuple[bool, bool, tuple[_Position, Version]]:
        is_wanted = pre or not release.version.is_prerelease
        return is_wanted, not release.yanked, _order(release)

    return max(ordered, key=preference)


def find(ordered: Sequence[Release], name: str, text: str, field: str) -> Release:
    """Return the release that a version or a date names. `field` is the option to blame if there is none."""
    if is_day(text):
        return _newest_on(ordered, name, text, field)
    try:
        version = Version(text)
    except InvalidVersion:
        latest = [str(release.version) for release in ordered[-3:]]
        raise input_problems.not_a_version(name, text, latest, field) from None

    if exact := [release for release in ordered if release.version == version]:
        return exact[-1]
    if variants := [release for release in ordered if Version(release.version.public) == version]:
        return variants[-1]
    raise input_problems.no_such_release(name, text, _nearest(ordered, version), field)


def same_as_installed(releases: Sequence[Release], installed: str) -> Release | None:
    """Return the release that an installed version stands for: that very build, or else another of it."""
    public = installed.partition("+")[0]
    builds = [release for release in releases if release.version.public == public]
    return max(builds, key=lambda release: str(release.version) == installed, default=None)


def _between(ordered: Sequence[Release], good: Release | None, bad: Release, pre: bool) -> list[Release]:
    """Return the releases strictly between the ends, from old to new."""
    ends = [bad] if good is None else [good, bad]
    positions = [_position(end) for end in ends]
    ends_are_nightlies = all(end.version.is_devrelease for end in ends)

    between = [one for one in one_build_each(ordered, bad.version.local) if _position(one) < max(positions)]
    if good is not None:
        between = [one for one in between if _position(one) > min(positions)]
    if not (pre or ends_are_nightlies):
        between = [one for one in between if not one.version.is_prerelease]

    if any(commit_in(one.version) and not one.date for one in between):
        raise input_problems.builds_have_no_order()
    return between


def _position(release: Release) -> _Position:
    public = Version(release.version.public)
    # Builds that are named after their commit, as Triton's are, can be ordered by time alone.
    if commit_in(release.version) and release.date:
        return _Position(public, release.date.timestamp())
    return _Position(public, 0)


def _order(release: Release) -> tuple[_Position, Version]:
    return _position(release), release.version


def _nearest(ordered: Sequence[Release], version: Version) -> list[str]:
    """Return the two versions before one that does not exist, and the two after it."""
    versions = [release.version for release in ordered]
    finals = [one for one in versions if not one.is_prerelease]
    if finals and not version.is_prerelease:
        versions = finals
    place = bisect_left(versions, version)
    return [str(near) for near in versions[max(place - 2, 0) : place + 2]]


def _newest_on(ordered: Sequence[Release], name: str, text: str, field: str) -> Release:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise input_problems.not_a_day(text, field) from None
    if not any(release.date for release in ordered):
        raise input_problems.no_release_dates(name, text, field)
    published = [release for release in ordered if release.date and release.date.date() <= day]
    if not published:
        raise input_problems.no_release_yet(name, text, field)
    return newest(published)
