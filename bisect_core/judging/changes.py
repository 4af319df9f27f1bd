"""Where one run's output departs from another's, token by token."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from bisect_core.judging.tokens import CUT, Printed, Token, Tokens

LINES_BEFORE = -1
_MOST_TO_ALIGN = 2000  # difflib is quadratic at worst


class Place(NamedTuple):
    """A spot in the model output. Slot 2i + 1 is token i of the line, and slot 2i the gap before it."""

    line: int
    slot: int  # or LINES_BEFORE, for whole lines that were put in ahead of this one


Changes = dict[Place, Tokens]


def changes(model: Printed, other: Printed) -> Changes:
    """What `other` has at each place where it is unlike the model."""
    found: Changes = {}
    if model.lines == other.lines:
        return found
    for start, end, other_start, other_end in _line_blocks(model.lines, other.lines):
        for line, other_line in zip_longest(range(start, end), range(other_start, other_end)):
            if line is None:
                place = Place(end, LINES_BEFORE)
                found[place] = (*found.get(place, ()), *other.tokens(other_line), Token("\n"))
            elif other_line is None:
                slots = range(1, 2 * len(model.tokens(line)) + 2, 2)
                found.update((Place(line, slot), ()) for slot in slots)
            elif model.lines[line] != other.lines[other_line]:
                edits = _token_edits(model.tokens(line), other.tokens(other_line))
                found.update((Place(line, slot), tokens) for slot, tokens in edits)
    return found


def _line_blocks(lines: list[str], others: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Stretches of lines that correspond, matched without their numbers, which may be noise."""
    if CUT in lines and CUT in others:
        # Where a long output was cut depends on its length, so only what both kept is compared.
        cut, other_cut = lines.index(CUT), others.index(CUT)
        head, tail = min(cut, other_cut), min(len(lines) - cut, len(others) - other_cut) - 1
        yield 0, head, 0, head
        yield len(lines) - tail, len(lines), len(others) - tail, len(others)
    elif len(lines) == len(others):
        yield 0, len(lines), 0, len(others)
    else:
        shapes = [[re.sub(r"\b\d[\w.+]*", "0", line) for line in side] for side in (lines, others)]
        yield from (opcode[1:] for opcode in SequenceMatcher(None, shapes[0], shapes[1]).get_opcodes())


def _token_edits(tokens: Tokens, others: Tokens) -> Iterator[tuple[int, Tokens]]:
    if len(tokens) == len(others) or len(tokens) > _MOST_TO_ALIGN:
        blocks = [(0, len(tokens), 0, len(others))]
    else:
        keys = [
            ["0" if token.tags or token.is_number else token.text for token in side]
            for side in (tokens, others)
        ]
        blocks = [
            opcode[1:] for opcode in SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes()
        ]
    for start, end, other_start, other_end in blocks:
        new = others[other_start:other_end]
        if start == end:
            yield 2 * start, new
        elif end - start == len(new):
            for place, token in enumerate(new, start):
                if not token.is_like(tokens[place]):
                    yield 2 * place + 1, (token,)
        else:
            yield 2 * start + 1, new
            yield from ((2 * place + 1, ()) for place in range(start + 1, end))
