"""Traces changed lines to the commits that wrote or removed them.

`git blame` would walk the history twice for each file, and in reverse it names merges. So the patches of the
range are read once, and a line is known again by its text and its function.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from envs.git.suspects.changed_lines import ChangedLine
from envs.git.suspects.patch_lines import PatchLine, read_patch

_SHORTEST_TELLING_LINE = 25  # characters; a shorter one may be in any function


def blame(
    changed: Iterable[ChangedLine], patches: Iterable[tuple[str, str]], in_wheel: Mapping[str, str]
) -> dict[str, float]:
    """Return the weight that falls to each commit. Several that made the same change share its weight."""
    authors: dict[Hashable, set[str]] = defaultdict(set)
    for sha, patch in patches:
        for line in read_patch(patch):
            for key in _keys(line, in_wheel.get(line.path, "")):
                authors[key].add(sha)
    weights: dict[str, float] = defaultdict(float)
    for one in changed:
        shas = next((authors[key] for key in _keys(one.line, one.file) if key in authors), set())
        for sha in shas:
            weights[sha] += one.weight / len(shas)
    return weights


def heaviest_hunk(
    patch: str, changed: Sequence[ChangedLine], in_wheel: Mapping[str, str]
) -> PatchLine | None:
    """Return a line that runs, of the hunk in which such lines weigh most."""
    weights = {key: one.weight for one in changed for key in _keys(one.line, one.file)}
    totals = defaultdict[int, float](float)
    firsts: dict[int, PatchLine] = {}
    for line in read_patch(patch):
        if not (line.is_changed and line.path in in_wheel):
            continue
        keys = _keys(line, in_wheel[line.path])
        if weight := next((weights[key] for key in keys if key in weights), 0):
            totals[line.hunk] += weight
            firsts.setdefault(line.hunk, line)
    return firsts[max(totals, key=totals.__getitem__)] if totals else None


def _keys(line: PatchLine, file: str) -> list[Hashable]:
    """The second key finds a line whose function was renamed or moved since."""
    keys: list[Hashable] = [(line.side, file, line.scope, line.text)]
    if len(line.text.strip()) >= _SHORTEST_TELLING_LINE or not line.text[:1].isspace():
        keys.append((line.side, line.text))
    return keys
