"""What the user is told beside an issue: warnings, what was removed, and words to search for."""

import re

from bisect_core.telling import wording

ANNOUNCED_CHANGE = "This change was announced: migrate rather than file."
SCRIPT_HOLDS_CREDENTIAL = "The script holds a credential. It is replaced here; take it out of the script too."
NO_CULPRIT_NAMED = "The hunt names no culprit, and the issue says so."

A_CREDENTIAL = "a credential"
OWN_HOME_FOLDER = "the home folder"
ANY_HOME_FOLDER = "a home folder"

# A symptom's summary has these whatever the symptom is, so they would find nothing.
_FILLER_WORDS = ("raises", "prints", "instead", "with")
_MOST_KEYWORDS = 5


def already_fixed(first_fixed: str) -> str:
    return f"This is already fixed in {wording.short(first_fixed)}: upgrade rather than file."


def host_name(name: str) -> str:
    return f"the host name {name}"


def user_name(name: str) -> str:
    return f"the user name {name}"


def removal(what: str, times: int) -> str:
    return f"{what} ({wording.count(times, 'time')})"


def keywords(summary: str, first_bad: str | None) -> str:
    """Return the words by which to look for a duplicate of an issue about this symptom."""
    words = re.findall(r"[A-Za-z_]\w{3,}", summary)
    telling_words = [word for word in words if word not in _FILLER_WORDS]
    if not telling_words:
        return f"regression {first_bad or ''}"
    return " ".join(telling_words[:_MOST_KEYWORDS])
