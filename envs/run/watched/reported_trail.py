"""Reads the lines of the watcher that follows the script's statements, and keeps credentials out of them."""

import ast
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

import msgspec

from bisect_core.model.secrets import is_secret, redact, secrets_in
from bisect_core.model.why.trails import LayerCall, Move, Part, Trail

logger = logging.getLogger(__name__)

T = TypeVar("T")

_TRAIL_TAG = "trail-"
_SECRET_HEADER = re.compile(r"(?i)authorization|cookie|pwd")
_LONGEST_PREVIEW = 80
_LONGEST_STATEMENT = 200


class _Summary(msgspec.Struct):
    name: str
    parts: tuple[Part, ...]


def read_trail(lines: Iterable[str], clean: Callable[[str], str]) -> Trail | None:
    """`clean` takes the run's known secrets out of a text."""
    own = [line.removeprefix(_TRAIL_TAG) for line in lines if line.startswith(_TRAIL_TAG)]
    if not own:
        return None
    summaries = {one.name: one.parts for one in _tagged(own, "summary ", _Summary)}
    moves = list(_tagged(own, "move ", Move))
    layers = tuple(_tagged(own, "layer ", LayerCall))
    secrets = _secrets_among(moves, summaries)

    def fit_to_save(text: str, width: int) -> str:
        # It is cut last, as a piece of a secret would not be recognised.
        text = redact(clean(text), secrets).encode("utf-8", "backslashreplace").decode()
        text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
        return text if len(text) <= width else text[: width - 1] + "…"

    def cleaned(part: Part) -> Part:
        path, shown = (fit_to_save(text, _LONGEST_PREVIEW) for text in (part.path, part.shown))
        return replace(part, path=path, shown=shown)

    moves = [_without_secrets(move, fit_to_save(move.text, _LONGEST_STATEMENT)) for move in moves]
    used = {name for move in moves for name in move.values.values()}
    used |= {name for layer in layers for name in (layer.inputs, layer.weights, layer.outputs)}
    kept = {
        name: tuple(cleaned(part) for part in parts if not _names_a_secret(part.path))
        for name, parts in summaries.items()
        if name in used
    }
    return Trail(tuple(moves), layers, kept, is_cut="cut" in own)


def _tagged(lines: list[str], tag: str, kind: type[T]) -> Iterator[T]:
    for line in lines:
        if line.startswith(tag):
            try:
                yield msgspec.convert(ast.literal_eval(line.removeprefix(tag)), kind)
            except (SyntaxError, ValueError, msgspec.ValidationError) as error:
                logger.debug(
                    "Skipping a value's report, which a crash may have cut: %s", type(error).__name__
                )


def _names_a_secret(name: str) -> bool:
    return any(is_secret(word, "") or _SECRET_HEADER.search(word) for word in re.findall(r"\w+", name))


def _secrets_among(moves: list[Move], summaries: dict[str, tuple[Part, ...]]) -> list[str]:
    """Return the texts that are held under a credential's name, which other values may contain."""
    named = {value for move in moves for name, value in move.values.items() if _names_a_secret(name)}
    texts = {
        part.shown[1:-1]
        for name, parts in summaries.items()
        for part in parts
        if part.form == "str" and (name in named or _names_a_secret(part.path))
    }
    return secrets_in({f"SECRET_{number}": text for number, text in enumerate(texts)}, ())


def _without_secrets(move: Move, text: str) -> Move:
    values = {name: value for name, value in move.values.items() if not _names_a_secret(name)}
    return replace(move, values=values, text=text)
