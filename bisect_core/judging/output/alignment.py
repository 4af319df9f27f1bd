"""Where one run's output departs from another's, token by token."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from bisect_core.judging.output.lenses import Lens
from bisect_core.judging.tokens import CUT, Token, Tokens

LINES_BEFORE = -1
_MOST_TO_ALIGN = 2000  # difflib is quadratic at worst


class Place(NamedTuple):
    """A spot in the model output. Slot 2i + 1 is token i of the line, and slot 2i the gap before it."""

    line: int
    slot: int  # or LINES_BEFORE, for whole lines that were put in ahead of this one

    @classmethod
    def before(cls, line: int) -> "Place":
        return cls(line, LINES_BEFORE)

    @property
    def is_new_line(self) -> bool:
        return self.slot == LINES_BEFORE


Changes = dict[Place, Tokens]
_Block = tuple[range, range]  # a stretch of one side, and the stretch of the other that stands for it


def tokens_at(output: Lens, place: Place) -> Tokens:
    """Return the token at a place, or none if the place is a gap."""
    if place.is_new_line or place.slot % 2 == 0:
        return ()
    index = place.slot // 2
    return output.tokens(place.line)[index : index + 1]


def changes(model: Lens, other: Lens) -> Changes:
    """Return what `other` has at each place where it is unlike the model."""
    found: Changes = {}
    if model.lines == other.lines:
        return found
    new_lines: dict[Place, list[Token]] = defaultdict(list)
    for lines, other_lines in _line_blocks(model.lines, other.lines):
        for line, other_line in zip_longest(lines, other_lines):
            if line is None:
                end = Token("\n", line=other.printed_line(other_line))
                new_lines[Place.before(lines.stop)] += [*other.tokens(other_line), end]
            elif other_line is None:
                # One slot more than it has tokens, so that an empty line is missed too.
                for index in range(len(model.tokens(line)) + 1):
                    found[Place(line, 2 * index + 1)] = ()
            elif model.lines[line] != other.lines[other_line]:
                for slot, tokens in _token_edits(model.tokens(line), other.tokens(other_line)):
                    found[Place(line, slot)] = tokens
    return found | {place: tuple(tokens) for place, tokens in new_lines.items()}


def partner_of(model: Lens, other: Lens, line: int) -> int | None:
    """Return the line of `other` that stands for a line of the model."""
    for lines, other_lines in _line_blocks(model.lines, other.lines):
        if line in lines and line - lines.start < len(other_lines):
            return other_lines[line - lines.start]
    return None


def _line_blocks(lines: list[str], others: list[str]) -> list[_Block]:
    if CUT in lines and CUT in others:
        return _blocks_around_the_cut(lines, others)
    if len(lines) == len(others):
        return [(range(len(lines)), range(len(others)))]
    return _matched(list(map(_without_numbers, lines)), list(map(_without_numbers, others)), autojunk=True)


def _blocks_around_the_cut(lines: list[str], others: list[str]) -> list[_Block]:
    """Where a long output was cut depends on its length, so only what both kept is compared."""
    head = min(lines.index(CUT), others.index(CUT))
    tail = min(len(lines) - lines.index(CUT), len(others) - others.index(CUT)) - 1
    tails = range(len(lines) - tail, len(lines)), range(len(others) - tail, len(others))
    return [(range(head), range(head)), tails]


def _without_numbers(line: str) -> str:
    """Lines are matched without their numbers, which may be noise, and without their padding."""
    return "".join(re.sub(r"\b\d[\w.+]*", "0", line).split())


def _matched(keys: list[str], others: list[str], *, autojunk: bool) -> list[_Block]:
    opcodes = SequenceMatcher(None, keys, others, autojunk=autojunk).get_opcodes()
    return [
        (range(start, end), range(other_start, other_end))
        for _, start, end, other_start, other_end in opcodes
    ]


def _token_blocks(tokens: Tokens, others: Tokens) -> list[_Block]:
    def key(token: Token) -> str:
        return "0" if token.tags or token.is_number else token.text

    if len(tokens) == len(others) or len(tokens) > _MOST_TO_ALIGN:
        return [(range(len(tokens)), range(len(others)))]
    return _matched(list(map(key, tokens)), list(map(key, others)), autojunk=False)


def _token_edits(tokens: Tokens, others: Tokens) -> Iterator[tuple[int, Tokens]]:
    """Yield each slot of a line that has changed, with what is there now."""
    for old, other in _token_blocks(tokens, others):
        new = others[other.start : other.stop]
        if not old:
            yield 2 * old.start, new
        elif len(old) == len(new):
            for index, token in zip(old, new, strict=True):
                if token.text != tokens[index].text and not token.is_like(tokens[index]):
                    yield 2 * index + 1, (token,)
        else:
            yield 2 * old.start + 1, new
            for index in old[1:]:
                yield 2 * index + 1, ()
