"""Small pieces of English."""

import math
import re
from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def join(items: Sequence[str], most: int = 6, last: str = "and") -> str:
    """Name the items as a sentence does: "a, b and c", or "a, b and 7 more"."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shorten(text: str, width: int = 120) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!", "…")) else text + "."


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def percent(chance: float) -> str:
    """Rounded down, so that nothing is shown as surer than it is."""
    return f"{min(math.floor(chance * 1000), 999) / 10:g}%"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def size(amount: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6)):
        if amount >= scale:
            return f"{amount / scale:.{int(amount < 100 * scale)}f} {unit}"
    return f"{amount / 1e3:.0f} kB"


def seconds(amount: float) -> str:
    """To three digits, in the unit that suits."""
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, unit = next((pair for pair in units if abs(amount) >= 0.9995 * pair[0]), (1e-9, "ns"))
    return f"{amount / scale:.{3 if amount < 999 else 6}g} {unit}" if amount else "0 s"


def short(candidate: str) -> str:
    """A hash as people quote it."""
    return candidate[:12] if re.fullmatch(r"[0-9a-f]{40,64}", candidate) else candidate


def without_tips(message: str) -> str:
    """For where our options are of no use: beside the window's own buttons, and in an issue."""
    sentences = re.split(
        r"(?<=\.) ", message.partition(" Go on with: ")[0].partition(" The later stages are not")[0]
    )
    return " ".join(one for one in sentences if not re.search(r" --(symptom|thorough)\b", one))
