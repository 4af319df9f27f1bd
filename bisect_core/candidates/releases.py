"""Which releases a request spans."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from packaging.tags import Tag
from packaging.version import InvalidVersion, Version

from bisect_core.model.errors import Problem
from bisect_core.model.request import Request
from bisect_core.telling import wording


@dataclass(frozen=True)
class File:
    name: str
    tags: frozenset[Tag]  # none for a source distribution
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


def span(releases: Sequence[Release], request: Request) -> list[Release]:
    """The releases from the good end to the bad end. With no good end, from the very first."""
    ordered = sorted(releases, key=_order)
    bad = (
        find(ordered, request.name, request.target.bad, "bad")
        if request.target.bad
        else newest(ordered, request.target.pre)
    )
    good = find(ordered, request.name, request.target.good, "good") if request.target.good else None
    if good is bad:
        which = "the newest release" if request.target.bad is None else "also the bad end"
        raise Problem(
            f"the good end, {request.name} {bad.version}, is {which}: there is nothing between", "good"
        )

    low, high = sorted(_order(end)[:2] for end in (good or bad, bad))
    pre = request.target.pre or (bad.version.is_devrelease and (good or bad).version.is_devrelease)
    between = [
        release
        for release in one_build_each(ordered, bad.version.local)
        if (good is None or low < _order(release)[:2])
        and _order(release)[:2] < high
        and (pre or not release.version.is_prerelease)
    ]
    if any(commit_in(release.version) and not release.date for release in between):
        raise Problem(
            "these builds differ only in a hash, and the index gives no dates to order them by", "index"
        )
    if good is None:
        if not between:
            raise Problem(f"{request.name} has no release before {bad.version}", "bad")
        return [*between, bad]
    return [good, *(between if _order(good) < _order(bad) else between[::-1]), bad]


def one_build_each(releases: Sequence[Release], variant: str | None) -> list[Release]:
    """Of each version this variant (cu124) if it exists, else the plain one; in order."""
    preferred = sorted(releases, key=lambda one: (one.version.local == variant, not one.version.local))
    return sorted(
        {(one.version.public, commit_in(one.version)): one for one in preferred}.values(), key=_order
    )


def commit_in(version: Version) -> str | None:
    found = re.search(r"(?:^|\.)g(?:it)?\.?([0-9a-f]{7,40})\b", version.local or "")
    return found[1] if found else None


def is_before(first: Release, second: Release) -> bool:
    return _order(first) < _order(second)


def _order(release: Release) -> tuple[Version, float, Version]:
    """Builds that are named after their commit, as Triton's are, sort by time alone."""
    version, date = release.version, release.date
    return Version(version.public), date.timestamp() if date and commit_in(version) else 0, version


def newest(ordered: Sequence[Release], pre: bool = False) -> Release:
    """What pip would install."""
    return max(ordered, key=lambda one: (pre or not one.version.is_prerelease, not one.yanked, _order(one)))


def find(ordered: Sequence[Release], name: str, text: str, field: str) -> Release:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return _newest_on(ordered, name, text, field)
    try:
        version = Version(text)
    except InvalidVersion:
        latest = wording.join([str(release.version) for release in ordered[-3:]])
        raise Problem(
            f"{text!r} is not a version or a date; the newest of {name} are {latest}", field
        ) from None
    exact = [release for release in ordered if release.version == version]
    variants = [release for release in ordered if Version(release.version.public) == version]
    if exact or variants:
        return (exact or variants)[-1]
    finals = [release for release in ordered if version.is_prerelease or not release.version.is_prerelease]
    versions = [release.version for release in finals or ordered]
    place = bisect_left(versions, version)
    nearest = wording.join([str(near) for near in versions[max(place - 2, 0) : place + 2]])
    raise Problem(f"{name} has no release {text}; the nearest: {nearest}", field)


def _newest_on(ordered: Sequence[Release], name: str, text: str, field: str) -> Release:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise Problem(f"{text} is not a day of the calendar", field) from None
    if not any(release.date for release in ordered):
        raise Problem(f"the index gives no dates for {name}, so name a version in place of {text}", field)
    if out := [release for release in ordered if release.date and release.date.date() <= day]:
        return newest(out)
    raise Problem(f"{name} had no release yet on {text}", field)
