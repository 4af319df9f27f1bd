"""From verdicts on some releases to a requirement that bars the bad ones."""

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

from packaging.version import Version

from bisect_core.model.runs import Verdict

_WORTH_A_WILDCARD = 3


def inferred(seen: Mapping[int, Verdict], total: int) -> dict[int, Verdict]:
    """Every position from the first one judged. Beside a bad release, one is bad until shown to be good."""
    judged = sorted(place for place in seen if seen[place] is not Verdict.SKIP)
    found = {place: seen[place] for place in judged}
    for low, high in pairwise(judged):
        between = Verdict.BAD if Verdict.BAD in (seen[low], seen[high]) else Verdict.GOOD
        found |= dict.fromkeys(range(low + 1, high), between)
    return found | dict.fromkeys(range(judged[-1], total), seen[judged[-1]])


def specifier(versions: Sequence[Version], seen: Mapping[int, Verdict]) -> str:
    """`versions` are in order, and `seen` is by position."""
    verdicts = inferred(seen, len(versions))
    barred = [verdicts.get(place) is Verdict.BAD for place in range(len(versions))]
    end = max((place for place, is_barred in enumerate(barred, 1) if not is_barred), default=0)
    parts = []
    for series, members in groupby(range(end), lambda place: series_of(versions[place])):
        places = list(members)
        whole = sum(series_of(version) == series for version in versions)
        if sum(barred[place] for place in places) == whole >= _WORTH_A_WILDCARD:
            parts.append(f"!={series}.*")
        else:
            parts += [f"!={versions[place].public}" for place in places if barred[place]]
    if end < len(versions):
        parts.append(below(versions[end], versions[end - 1] if end else None))
    return ",".join(parts)


def below(first_bad: Version, before: Version | None) -> str:
    """`<2.0` would bar 2.0rc1 too."""
    if before and before.is_prerelease and before.base_version == first_bad.base_version:
        return f"<={before.public}"
    return f"<{first_bad.public}"


def series_of(version: Version) -> str:
    return f"{version.epoch}!" * bool(version.epoch) + f"{version.major}.{version.minor}"
