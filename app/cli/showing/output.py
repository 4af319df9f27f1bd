"""The ways in which anything is written to the terminal."""

import re
import sys
from collections.abc import Sequence

import msgspec

SHOWN_LINES = 15  # of a run's output, or of a commit's files
_CONTROL_CODE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Remove the codes by which a script's output could drive the user's terminal."""
    return _CONTROL_CODE.sub("", text)


def say(text: str = "") -> None:
    print(harmless(text))


def note(text: str) -> None:
    """Write to standard error, away from the result."""
    print(harmless(text), file=sys.stderr, flush=True)


def as_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(map(str.ljust, row, widths)).rstrip())
