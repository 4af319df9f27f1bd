"""Lists the numbers that a run printed, each under a key by which another run's can be found."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from bisect_core.evidence import metrics
from bisect_core.evidence.number_templates import (
    ANY_NUMBER,
    SECONDS_IN,
    UNDER_A_MINUTE,
    Piece,
    pieces_of,
    template_of,
)
from bisect_core.model.runs import Observation

# Results stand at the start or the end of a long output.
_FIRST_CHARACTERS = 3000
_LAST_CHARACTERS = 9000
_LONGEST_LINE = 600
_FARTHEST_LABEL = 40  # in pieces
_MOST_REPEATS = 24  # of one label, counted from the end
_WORDS_AROUND = ((4, 2), (2, 2), (2, 0), (1, 0), (0, 1))  # how many a template has before and after
_LEAST_SERIAL = 1e9  # a whole number this large is an address, an ID or a time stamp

_COST_WORDS = re.compile(
    r"(?i)(?:\b|_)(?:(?:run|wall|cpu)?time|timing|elapsed|took|takes|duration|latency|seconds|secs?|[mun]s"
    r"|mem|memory|(?:max)?rss|[kmg]i?b)(?:\b|_)"
)
_RATE_WORDS = re.compile(r"(?i)(?:\w\ ?/\ ?|per[ _])s(?:ec|econd)?\b|throughput|\b(?:fps|qps|[gt]flops)\b")


class Meaning(Enum):
    RESULT = auto()
    COST = auto()  # a time, or an amount of memory
    RATE = auto()  # work in a unit of time


@dataclass(frozen=True, slots=True)
class PrintedNumber:
    pieces: list[Piece]  # of its line
    place: int
    value: float  # a time is in seconds, whatever its unit; what is no quantity, such as a version, is NaN

    @property
    def piece(self) -> Piece:
        return self.pieces[self.place]

    @property
    def scale(self) -> float:
        return SECONDS_IN.get(self.piece.unit, 1)

    @property
    def has_label(self) -> bool:
        return any(piece.is_word for piece in self.pieces)

    @property
    def key(self) -> tuple[str, ...]:
        """The word before it and what lies between, or else the word after it, or else its whole line."""
        before, after = self._around(1, 0)
        if not any(piece.is_word for piece in before):
            before, after = self._around(0, 1)
        return (*(piece.text for piece in before), "", *(piece.text for piece in after))

    @property
    def meaning(self) -> Meaning:
        is_timedelta = self.place > 0 and self.pieces[self.place - 1].text == UNDER_A_MINUTE
        if is_timedelta or self.piece.unit in SECONDS_IN:
            return Meaning.COST
        words = template_of(self._own(self.pieces[: self.place][::-1], 3)[::-1], self.piece, self._unit())
        if _RATE_WORDS.search(words):
            return Meaning.RATE
        return Meaning.COST if _COST_WORDS.search(words) else Meaning.RESULT

    def metrics(self, seen: Observation) -> Iterator[str]:
        """Yield metrics that may read this number of this run, with the plainest first."""
        before, _ = self._around(1, 0)
        if before and before[0].is_word and before[0].text not in metrics.BUILT_IN and not self.piece.unit:
            yield before[0].text
        contexts = [self._around(*words) for words in _WORDS_AROUND]
        for before, after in contexts:
            yield template_of(before, self.piece, after)
        for before, after in contexts:
            values = metrics.read_all(template_of(before, self.piece, after), seen)[-_MOST_REPEATS:]
            for index in range(-2, -len(values) - 1, -1):
                if values[index] == self.piece.value:
                    yield template_of(before, self.piece, after, index)

    def _around(self, words_before: int, words_after: int) -> tuple[list[Piece], list[Piece]]:
        before = self.pieces[: self.place]
        after = self.pieces[self.place + 1 :]
        if not self.has_label:
            return before, after
        return _up_to(before[::-1], words_before)[::-1], _up_to(after, words_after)

    def _unit(self) -> list[Piece]:
        """Return the words after the number, unless they are the label of the next one."""
        after = self.pieces[self.place + 1 :]
        own = self._own(after, 3)
        is_a_compound = any(piece.text in ("/", "per") for piece in own)
        leads_to_a_number = any(piece.text == ANY_NUMBER for piece in after[: len(own) + 2])
        return [] if leads_to_a_number and not is_a_compound else own

    @staticmethod
    def _own(pieces: list[Piece], words: int) -> list[Piece]:
        """Return the first few words, as far as they belong to no other number."""
        ends = (place for place, piece in enumerate(pieces) if piece.text in (",", ";", "|"))
        own = _up_to(pieces[: next(ends, len(pieces))], words)
        first_word = next((place for place, piece in enumerate(own) if piece.is_word), 0)
        others = (place for place in range(first_word, len(own)) if own[place].text == ANY_NUMBER)
        return own[: next(others, len(own))]


def printed_numbers(seen: Observation) -> dict[tuple[str, ...], list[PrintedNumber]]:
    """Return the last numbers under each key, in the order in which a template finds them."""
    found = defaultdict(list)
    for line in [*_outer_lines(seen.stderr), *_outer_lines(seen.stdout)]:
        pieces = pieces_of(line[:_LONGEST_LINE])
        label = 0
        for place, piece in enumerate(pieces):
            if piece.is_word:
                label = place
            elif piece.text == ANY_NUMBER and place - label <= _FARTHEST_LABEL:
                number = PrintedNumber(pieces, place, _quantity(pieces, place))
                found[number.key].append(number)
    return {key: numbers[-_MOST_REPEATS:] for key, numbers in found.items()}


def _outer_lines(text: str) -> list[str]:
    if len(text) <= _FIRST_CHARACTERS + _LAST_CHARACTERS:
        return text.splitlines()
    return [*text[:_FIRST_CHARACTERS].splitlines()[:-1], *text[-_LAST_CHARACTERS:].splitlines()[1:]]


def _quantity(pieces: list[Piece], place: int) -> float:
    piece = pieces[place]
    if piece.value is None or not _is_a_quantity(pieces, place):
        return math.nan
    return piece.value * SECONDS_IN.get(piece.unit, 1)


def _is_a_quantity(pieces: list[Piece], place: int) -> bool:
    """Parts of dates and clock times are not, nor are IDs, error bars and timeit's count of loops."""
    value = pieces[place].value or 0.0
    if abs(value) >= _LEAST_SERIAL and value.is_integer():
        return False
    before = "".join(piece.text for piece in pieces[max(place - 3, 0) : place])
    after = "".join(piece.text for piece in pieces[place + 1 : place + 3])
    follows_a_part = before.endswith(("{*}:", "{*}-")) and not pieces[place].is_spaced
    leads_a_part = after in (":{*}", "-{*}") and not pieces[place + 2].is_spaced
    is_beside_the_point = before.endswith(("±", "+/-", "+-")) or after.startswith("loop")
    return not (follows_a_part or leads_a_part or is_beside_the_point)


def _up_to(pieces: list[Piece], words: int) -> list[Piece]:
    """Return the pieces up to and with this many words, or as many as there are."""
    places = [place for place, piece in enumerate(pieces) if piece.is_word][:words]
    return pieces[: places[-1] + 1] if places else []
