"""Reads which lines a run executed."""

import re
from collections import defaultdict
from collections.abc import Iterable

from bisect_core.model.why.studied_commits import Executed, ExecutedFile

_EXECUTED_LINE = re.compile(r"line-(ran|loaded) (\d+) (.+)")
_NAMES_TAG = "names-used "


def read_executed(report: Iterable[str]) -> Executed | None:
    lines: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    names: set[str] = set()
    last = None
    for fact in report:
        if found := _EXECUTED_LINE.fullmatch(fact):
            kind, number, path = found.groups()
            lines[path][kind].add(int(number))
            last = path, int(number)
        elif fact.startswith(_NAMES_TAG):
            names.update(fact.removeprefix(_NAMES_TAG).split())
    if not lines:
        return None
    files = [
        ExecutedFile(path, tuple(sorted(kinds["ran"])), tuple(sorted(kinds["loaded"])))
        for path, kinds in sorted(lines.items())
    ]
    return Executed(tuple(files), tuple(sorted(names)), last)
