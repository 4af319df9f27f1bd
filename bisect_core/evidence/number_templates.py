"""Templates, such as `took {} ms`, which say where a number stands in what a script prints.

`{}` is the number in the last match, `{-2}` that in the one before, and `{1}` that in the first. `{*}` is any
other number or version. Spacing is free. A template without a word has to match a whole line.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

PRINTED_NUMBER = (
    r"[-+]?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d*)?(?:e[-+]?\d+)?|\.\d+|nan\b|inf(?:inity)?\b)"
)
ANY_NUMBER = "{*}"
UNDER_A_MINUTE = "0:00:"  # how a timedelta starts, before its seconds
_SPELLINGS = {
    1e-9: ("ns", "nsec", "nanoseconds"),
    1e-6: ("us", "µs", "μs", "usec", "microseconds"),
    1e-3: ("ms", "msec", "milliseconds"),
    1.0: ("s", "sec", "secs", "second", "seconds"),
    60.0: ("minutes",),
}
SECONDS_IN = {unit: seconds for seconds, units in _SPELLINGS.items() for unit in units}

_TIME_UNIT = rf"(?:{'|'.join(SECONDS_IN)})(?!\w)"
_WRAPPER = r"(?:np\.\w+|tensor|[aA]rray)\("
_SPACING = r"[ \t]*"
# It takes all that it can, so that a row of numbers matches in one way only.
_FIGURES = r"(?<![\w.])[-+]?v?\.?\d(?:\w|[.+](?=\w)|(?<=\d[eE])-|,(?=\d{3}\b)|\.(?![\w.]))*(?!\w|\.\w)"
_PIECE = re.compile(
    rf"(?<![\d:]){UNDER_A_MINUTE}(?=\d\d\.\d)"
    rf"|(?P<wrapper>{_WRAPPER})?(?P<figures>{_FIGURES})(?(wrapper)\)?)(?:\ ?(?P<unit>{_TIME_UNIT}))?"
    r"|(?P<word>\w+)|\S"
)
_NUMBER_AND_SUFFIX = re.compile(rf"({PRINTED_NUMBER})([^\W\d]*)\.?", re.IGNORECASE)
_PLACE = re.compile(r"\{(-?[1-9]\d{0,8})?\}")
_TEMPLATE_PIECE = re.compile(r"\{\*\}|\w+|\S")


@dataclass(frozen=True)
class Template:
    pattern: str  # its groups are the number and its unit of time, which may be empty
    index: int  # among the matches
    unit: str  # of time, to which any other is converted; or empty

    def values(self, text: str) -> list[float | None]:
        """Return the number of each match."""
        return [self._value(number, unit) for number, unit in re.findall(self.pattern, text)]

    def read(self, text: str) -> float | None:
        values = self.values(text)
        return values[self.index] if -len(values) <= self.index < len(values) else None

    def _value(self, number: str, unit: str) -> float | None:
        if not number:
            return None
        value = float(number.replace(",", ""))
        return value * (SECONDS_IN[unit] / SECONDS_IN[self.unit]) if unit else value


@dataclass(frozen=True, slots=True)
class Piece:
    """A word, a sign or a number of a printed line."""

    text: str  # as a template has it
    is_spaced: bool  # from the piece before it
    is_word: bool = False
    value: float | None = None
    unit: str = ""  # a unit of time, or the letters that cling to the number
    unit_is_spaced: bool = False


def count_places(metric: str) -> int:
    """Return how many places for a number a metric has. A template has one, and a name has none."""
    return len(_PLACE.findall(metric))


def is_wordless(template: str) -> bool:
    return re.search(r"[^\W\d]", template) is None


def with_dots(template: str) -> str:
    """Return a template as people would quote the line."""
    return _PLACE.sub("…", template).replace(ANY_NUMBER, "N")


@lru_cache(maxsize=256)
def parse_template(text: str) -> Template | None:
    place = _PLACE.search(text)
    if place is None:
        return None
    before = text[: place.start()]
    after = text[place.end() :].lstrip()
    unit = found[0] if (found := re.match(_TIME_UNIT, after)) else ""

    number = rf"(?:{_WRAPPER})?(?<![\w.])((?i:{PRINTED_NUMBER}))(?!\.?\d|[eE][-+]?\d)\)?"
    number += rf"{_SPACING}({_TIME_UNIT})" if unit else "()"
    if is_wordless(text):
        # A version on a line of its own takes up a place, whether it reads 1.4 or 1.4.1.
        number = f"(?:{number}|{_FIGURES})"
    pattern = _SPACING.join([*_patterns(before), number, *_patterns(after.removeprefix(unit))])
    if is_wordless(text):
        pattern = rf"(?<![^\r\n]){_SPACING}{pattern}{_SPACING}(?![^\r\n])"
    nth = int(place[1] or -1)
    return Template(pattern, nth - 1 if nth > 0 else nth, unit)


def pieces_of(line: str) -> list[Piece]:
    pieces = []
    for match in _PIECE.finditer(line):
        is_spaced = line[match.start() - 1 : match.start()].isspace()
        if not match["figures"]:
            pieces.append(Piece(match[0], is_spaced, is_word=bool(match["word"])))
        elif number := _NUMBER_AND_SUFFIX.fullmatch(match["figures"]):
            value = float(number[1].replace(",", ""))
            unit = number[2] or match["unit"] or ""
            pieces.append(Piece(ANY_NUMBER, is_spaced, False, value, unit, unit_is_spaced=not number[2]))
        else:
            pieces.append(Piece(ANY_NUMBER, is_spaced))
    return pieces


def template_of(before: list[Piece], number: Piece, after: list[Piece], index: int = -1) -> str:
    """Return the template that reads a number between these pieces. A negative index counts from the end."""
    place = "{}" if index == -1 else f"{{{index}}}"
    if number.unit:
        place += " " * number.unit_is_spaced + number.unit
    pieces = [*before, Piece(place, number.is_spaced), *after]
    return "".join(" " * piece.is_spaced + piece.text for piece in pieces).strip()


def _patterns(text: str) -> list[str]:
    patterns = []
    for piece in _TEMPLATE_PIECE.findall(text):
        if piece == ANY_NUMBER:
            patterns.append(rf"(?:{_WRAPPER})?{_FIGURES}\)?(?: ?{_TIME_UNIT})?")
        elif piece[0].isalpha():
            # A unit may cling to the number before it.
            patterns.append(rf"(?<![^\W\d]){re.escape(piece)}(?!\w)")
        else:
            patterns.append(re.escape(piece))
    return patterns
