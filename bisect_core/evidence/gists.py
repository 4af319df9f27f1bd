"""What is left of a script's message without the parts that drift while a bug stays the same."""

import re

# Links, paths, addresses, numbers and Python's suggestions.
_DRIFT = re.compile(r"\w+://\S+|\(?(?:[A-Z]:)?[/\\]\S+[/\\]\S+|\b0x[0-9a-f]+|\b\d[\w.+]*|\.? Did you mean.*")
_IDENTIFIER = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
_FILLER = frozenset(
    "a an and are at be by can cannot could for from has in is it must no not of on or "
    "the this to was".split()
)


def gist(message: str) -> str:
    return _DRIFT.sub(" ", message).strip()


def identifiers(text: str) -> set[str]:
    """Return the words and dotted names of a text, as they are spelled."""
    return set(_IDENTIFIER.findall(text))


def words(text: str) -> set[str]:
    """Return the words that carry meaning, in lower case."""
    return identifiers(text.lower()) - _FILLER
