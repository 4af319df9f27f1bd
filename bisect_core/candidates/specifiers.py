"""Turns verdicts on some releases into a version specifier that bars the bad ones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

from packaging.version import Version

from bisect_core.model.runs import Verdict

_WORTH_A_WILDCARD = 3


def inferred(seen: Mapping[int, Verdict], total: int) -> dict[int, Verdict]:
    """Return a verdict for every position, from the first one that was judged.

    A release that lies beside a bad one counts as bad until it is shown to be good.
    """
    judged = sorted(place for place in seen if seen[place] is not Verdict.SKIP)
    verdicts = {place: seen[place] for place in judged}
    for low, high in pairwise(judged):
        borders_on_bad = Verdict.BAD in (seen[low], seen[high])
        for place in range(low + 1, high):
            verdicts[place] = Verdict.BAD if borders_on_bad else Verdict.GOOD
    last = judged[-1]
    for place in range(last, total):
        verdicts[place] = seen[last]
    return verdicts


def specifier(versions: Sequence[Version], seen: Mapping[int, Verdict]) -> str:
    """Return a specifier such as "!=1.3,<2.0". `versions` are in order, and `seen` is by position."""
    verdicts = inferred(seen, len(versions))
    bad = {place for place, verdict in verdicts.items() if verdict is Verdict.BAD}

    # An upper bound bars the bad releases at the end, and whatever is released after them.
    end = len(versions)
    while end - 1 in bad:
        end -= 1
    clauses = _exclusions(versions, bad, end)
    if end < len(versions):
        last_admitted = versions[end - 1] if end else None
        clauses.append(below(versions[end], last_admitted))
    return ",".join(clauses)


def below(first_bad: Version, before: Version | None) -> str:
    """Return the upper bound that bars `first_bad` and admits the release before it."""
    # `<2.0` would bar 2.0rc1 too.
    if before and before.is_prerelease and before.base_version == first_bad.base_version:
        return f"<={before.public}"
    return f"<{first_bad.public}"


def series_of(version: Version) -> str:
    """Return the major and the minor version, such as "1.26"."""
    series = f"{version.major}.{version.minor}"
    if version.epoch:
        return f"{version.epoch}!{series}"
    return series


def _exclusions(versions: Sequence[Version], bad: set[int], end: int) -> list[str]:
    """Return a `!=` clause for each bad release before `end`, or one for a series that is bad throughout."""
    sizes = Counter(series_of(version) for version in versions)
    clauses = []
    for series, places in groupby(range(end), lambda place: series_of(versions[place])):
        barred = [versions[place] for place in places if place in bad]
        is_whole_series = len(barred) == sizes[series]
        if is_whole_series and len(barred) >= _WORTH_A_WILDCARD:
            clauses.append(f"!={series}.*")
        else:
            clauses += [f"!={version.public}" for version in barred]
    return clauses
