"""Output, as it looks when only differences of a certain weight count.

Through the lens of `Weight.VALUE`, `np.float64(3.0)` and `3.00000001` are alike, and a warning is not
there at all. Through that of `Weight.WARNING` everything shows. So the weight of a difference is that of
the weightiest lens through which it can be seen.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Weight
from bisect_core.judging.output.channels import Channel, printed
from bisect_core.judging.tokens import DURATION, Printed, Token, Tokens

PYTHON_WARNING = re.compile(r"^(?:.*?:\d+: )?(?=\w*Warning: ?)")
_OTHER_WARNING = re.compile(r"(?i)^[\W\d]*(?:\w+\W+){0,6}?(?:warn(?:ing)?\b\W|deprecated\b)|^[EIW]\d{4} ")
_QUOTED_SOURCE = re.compile(r"  \S")
_LONGEST_WARNING = 30  # lines
_RECENT_VIEWS = 64

# What a library may print in one way and later in another, for the same value.
_MERE_SPELLING = re.compile(
    r"""(?P<opening>\b(?:np|numpy)\.(?:u?int\d*|float\d*|complex\d*|bool|str|bytes|longdouble)_?\()
        (?:[^()]|\([^()]*\))*(?P<closing>\))
      | (?P<module>\b(?:np|numpy)\.(?=True_|False_|nan\b|inf\b))
      | (?P<prefix>\bu(?=['"]))
      | <class\ '\w+\.(?P<inner>(?:\w+\.)+)
      | \b\d+(?P<point>\.)(?!\d)""",
    re.VERBOSE,
)
_PADDING_OR_COMMA = re.compile(r"\s+|,|-{2,}|={2,}|\*{2,}")
_USUAL_SPELLING = {'"': "'", "True_": "True", "False_": "False", "NaN": "nan", "Inf": "inf"}


class Lens:
    """One channel of one run. A line here is a whole value, which may be wrapped over printed lines."""

    def __init__(self, source: Printed, weight: Weight) -> None:
        self.source = source
        self.weight = weight
        self._spans = list(_spans(source.lines, weight))
        self.lines = ["".join(source.lines[span.start : span.stop]) for span in self._spans]
        self._tokens: dict[int, Tokens] = {}

    def printed_line(self, line: int) -> int:
        """Return the number of the printed line at which one of these lines begins."""
        return self._spans[line].start if line < len(self._spans) else len(self.source.lines)

    def tokens(self, line: int) -> Tokens:
        if line not in self._tokens:
            tokens: list[Token] = []
            for number in self._spans[line]:
                tokens += self._visible_tokens(number)
            self._tokens[line] = tuple(tokens)
        return self._tokens[line]

    def _visible_tokens(self, number: int) -> Tokens:
        tokens = self.source.tokens(number)
        if self.weight > Weight.SPELLING:
            tokens = tuple(_without_spelling(self.source.lines[number], tokens))
        if self.weight > Weight.LAST_DIGITS:
            tokens = tuple([_rough(token) if token.is_number else token for token in tokens])
        if self.weight is Weight.TIME:
            tokens = tuple([_as_a_result(token) if token.tags else token for token in tokens])
        return tokens


@lru_cache(_RECENT_VIEWS)
def through(weight: Weight, run: Run, channel: Channel) -> Lens:
    return Lens(printed(run, channel), weight)


def is_warning(line: str) -> bool:
    return bool(PYTHON_WARNING.match(line) or _OTHER_WARNING.match(line))


def warning_span(lines: list[str], start: int) -> range:
    """Return the lines of the warning that begins here. Python ends its own with a line of the source."""
    header = PYTHON_WARNING.match(lines[start])
    if header and header[0]:
        for number in range(start + 1, min(start + _LONGEST_WARNING, len(lines))):
            if _QUOTED_SOURCE.match(lines[number]):
                return range(start, number + 1)
            if PYTHON_WARNING.match(lines[number]):
                break
    return range(start, start + 1)


def _rough(number: Token) -> Token:
    # This runs for every number of every run, and `_replace` takes three times as long.
    return Token(number.text, number.tags, number.line, number.start, is_number=True, is_rough=True)


def _as_a_result(token: Token) -> Token:
    return token._replace(tags=token.tags - {DURATION})


def _spans(lines: list[str], weight: Weight) -> Iterator[range]:
    """Yield the printed lines that make up each line of a lens."""
    ignores_layout = weight > Weight.SPELLING
    start = 0
    while start < len(lines):
        if weight > Weight.WARNING and is_warning(lines[start]):
            start = warning_span(lines, start).stop
            continue
        stop = _end_of_value(lines, start) if ignores_layout else start + 1
        if not ignores_layout or lines[start].strip(" \t-=*"):
            yield range(start, stop)
        start = stop


def _end_of_value(lines: list[str], start: int) -> int:
    """A row of an array is wrapped where it gets too wide, which moves with the padding."""
    stop = start + 1
    is_open = lines[start].rfind("[") > lines[start].rfind("]")
    while is_open and stop < len(lines) and lines[stop].startswith(" ") and "[" not in lines[stop]:
        is_open = "]" not in lines[stop]
        stop += 1
    return stop


def _without_spelling(line: str, tokens: Tokens) -> Iterator[Token]:
    dropped: set[int] = set()
    for match in _MERE_SPELLING.finditer(line):
        for group in match.groupdict():
            dropped.update(range(*match.span(group)))
    for token in tokens:
        if token.text == " " or token.start in dropped or _PADDING_OR_COMMA.fullmatch(token.text):
            continue
        usual = _USUAL_SPELLING.get(token.text)
        yield token._replace(text=usual) if usual else token
