"""Which of a package's releases a follow-up goes through."""

from collections.abc import Iterable

from packaging.version import Version

from bisect_core.candidates.releases import commit_in
from bisect_core.model.environments import Candidate


def releases_between(known: Iterable[Candidate], old: str, new: str) -> list[Candidate]:
    """Return the final releases between two versions of a package, in order from `old` to `new`."""
    start = Version(Version(old).public)
    end = Version(Version(new).public)
    between = []
    for release in known:
        version = Version(release.label)
        if min(start, end) < version < max(start, end) and not version.is_prerelease:
            between.append(release)
    return between if start <= end else between[::-1]


def worth_trying(listed: Iterable[Candidate], own: Iterable[Version]) -> dict[Version, Candidate]:
    """Return the final releases, and whatever is newer than all of them, except for those in `own`."""
    by_version = {Version(candidate.label): candidate for candidate in listed}
    newest = max((version for version in by_version if not version.is_prerelease), default=Version("0"))
    taken = {version.public for version in own}
    found = {}
    for version, candidate in by_version.items():
        is_superseded = version.is_prerelease and version <= newest
        if not (is_superseded or commit_in(version) or version.public in taken):
            found[version] = candidate
    return found
