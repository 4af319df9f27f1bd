"""Chooses what to quote of a changed line: the whole value, with its label."""

import re
from collections.abc import Collection

from bisect_core.judging.output.lenses import PYTHON_WARNING, warning_span
from bisect_core.judging.tokens import OUR_FOLDER, Printed, Tokens, text_of

_LONGEST_FIELD = 70
_LONGEST_LABEL_QUOTED = 30
_LONGEST_WARNING_QUOTED = 300
_SEPARATORS = (",", ";", "|")
_OUR_PATH = re.compile(rf"{OUR_FOLDER}\S*[/\\](?=\S)|{OUR_FOLDER}")


def value_at(output: Printed, line: int, column: int, noisy: Collection[int] = ()) -> str:
    """Return the value that holds a column of a line. `noisy` are the columns of tokens to leave out."""
    tokens = output.tokens(line)
    if not tokens:
        return ""
    at = max(index for index, token in enumerate(tokens) if token.start <= column)
    depths = _depths(tokens)

    def field(depth: int) -> range:
        def ends_it(index: int) -> bool:
            token = tokens[index]
            is_noise = token.start in noisy or (bool(token.tags) and not token.text.isspace())
            return depths[index] < depth or (
                depths[index] == depth and (token.text in _SEPARATORS or is_noise)
            )

        start = next((index + 1 for index in reversed(range(at)) if ends_it(index)), 0)
        stop = next((index for index in range(at + 1, len(tokens)) if ends_it(index)), len(tokens))
        return range(start, stop)

    whole = field(0)
    if len(text := _text(tokens, whole)) <= _LONGEST_FIELD:
        return text

    # A long value is given by its label and the largest part around the change that fits.
    parts = (_text(tokens, field(depth)) for depth in range(1, depths[at] + 1))
    part = next((part for part in parts if len(part) <= _LONGEST_FIELD), None) or _words_around(tokens, at)
    label = re.match(r"[^\d\[({]*", _text(tokens, range(whole.start, at)))
    assert label
    return f"{label[0][:_LONGEST_LABEL_QUOTED].strip()} … {part} …".strip()


def warning_at(output: Printed, line: int) -> str:
    """Return the words of the warning that begins at a line, without the place that it points to."""
    span = warning_span(output.lines, line)
    own_lines = output.lines[span.start : max(span.stop - 1, span.start + 1)]
    words = " ".join(PYTHON_WARNING.sub("", " ".join(own_lines)).split())
    return without_our_paths(words)[:_LONGEST_WARNING_QUOTED]


def without_our_paths(text: str) -> str:
    return _OUR_PATH.sub("…/", text)


def _depths(tokens: Tokens) -> list[int]:
    """Return how many brackets are around each token. A bracket is not around itself."""
    depths = []
    depth = 0
    for token in tokens:
        if token.text in (")", "]", "}"):
            depth = max(depth - 1, 0)
        depths.append(depth)
        if token.text.startswith(("(", "[", "{")):
            depth += 1
    return depths


def _words_around(tokens: Tokens, at: int) -> str:
    """Return a changed word, and the word before it unless that is only another number."""
    spaces = [index for index, token in enumerate(tokens) if token.text.isspace()]
    starts = [0, *(index + 1 for index in spaces if index < at)]
    stop = next((index for index in spaces if index > at), len(tokens))
    is_named = len(starts) > 1 and tokens[starts[-2]].text.isidentifier()
    words = _text(tokens, range(starts[-2] if is_named else starts[-1], stop)).strip("[](){},")
    return words if len(words) <= _LONGEST_FIELD else tokens[at].text[:_LONGEST_FIELD]


def _text(tokens: Tokens, span: range) -> str:
    return without_our_paths(text_of(tokens[span.start : span.stop]).lstrip(")]}>: ").strip())
