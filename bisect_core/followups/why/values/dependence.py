"""Which statements show the symptom, and which values went into them?"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from bisect_core.findings.signs import Fails, MatchesPattern, MovesNumber, PrintsOther, Sign
from bisect_core.model.why.trails import Move, Role, Trail

_PRINTED_LABEL = re.compile(r"""\(\s*[fr]?["'](?:\\n|\W)*?([^\W\d][\w ]*\w)""")


class Sources:
    """The moves and the values that some moves depend on, they themselves included."""

    def __init__(self, trails: Sequence[Trail], keys: Iterable[str]) -> None:
        # A statement may change a value in place on one side alone, so each side has links of its own.
        links: dict[str, set[tuple[str, str | None]]] = defaultdict(set)
        for move in (move for trail in trails for move in trail.moves):
            links[move.key].update(move.uses, [(move.guard, None)] if move.guard else [])

        self.keys = set(keys)
        self._values: set[tuple[str, str | None]] = {(key, "") for key in self.keys}
        waiting = list(self.keys)
        while waiting:
            for key, name in links[waiting.pop()]:
                self._values.add((key, name))
                if key not in self.keys:
                    self.keys.add(key)
                    waiting.append(key)

    def hold(self, key: str, name: str) -> bool:
        return (key, name) in self._values or (key, "") in self._values


def showing(sign: Sign, trail: Trail, *, echoes: bool) -> list[Move]:
    """Return the moves by which a run shows the symptom. Where it `echoes`, a bare expression prints."""
    printing = with_role(trail, Role.PRINTS, *[Role.ACTS] * echoes)
    failing = [] if trail.is_cut else with_role(trail, Role.RAISES)[-1:]
    match sign:
        case Fails():
            return failing
        case PrintsOther(edit=edit) if edit.file:
            return _writing(edit.file, trail)
        case PrintsOther(edit=edit, line=line):
            return _labelled_as("".join(filter(None, (*line.pieces, edit.before, edit.after))), printing)
        case MovesNumber(shift):
            return _labelled_as(shift.metric, printing)
        case MatchesPattern(bad_if, good_if):
            return _labelled_as(f"{bad_if} {good_if}", printing) + failing
    return []


def with_role(trail: Trail, *roles: Role) -> list[Move]:
    return [move for move in trail.moves if any(role in move.roles for role in roles)]


def _labelled_as(line: str, printing: list[Move]) -> list[Move]:
    """Return the moves that may have printed a line: those that begin with its words, or else with none."""
    labelled = []
    unlabelled = []
    for move in printing:
        label = _PRINTED_LABEL.search(move.text)
        if label is None:
            unlabelled.append(move)
        elif label[1] in line or line in move.text:
            labelled.append(move)
    return labelled or unlabelled or printing


def _writing(file: str, trail: Trail) -> list[Move]:
    name = file.rpartition("/")[2]
    naming = {move.key for move in trail.moves if name in move.text}
    for move in trail.moves:
        if any(key in naming for key, _ in move.uses):
            naming.add(move.key)
    return [move for move in with_role(trail, Role.ACTS, Role.PRINTS) if move.key in naming]
