"""Whether two runs failed in the same way."""

import re
from collections.abc import Sequence

from bisect_core.evidence.gists import gist, identifiers, words
from bisect_core.evidence.log import Run
from bisect_core.model.failures import Failure, FailureKind

_MISSING_NAME = re.compile(r"(?:has no attribute|cannot import name) '(\w+)'")
_SAYS_REMOVED = re.compile(r"\b(?:removed|moved|renamed|no longer)\b")
_QUOTED_NAME = re.compile(r"(?<!\w)['\"`]([A-Za-z_][\w.]*)['\"`]")


def is_same(first: Failure | None, second: Failure | None) -> bool:
    if first is None or second is None:
        return False
    if (first.kind, first.name) != (second.kind, second.name):
        return False
    # A later release may wrap the same error in a friendlier one.
    if first == second or is_same(first, second.cause) or is_same(first.cause, second):
        return True
    return _have_like_messages(first, second)


def constant_failure(runs: Sequence[Run]) -> Failure | None:
    """Return how every one of the runs failed, if they all failed in the same way."""
    if runs and all(is_same(runs[0].failure, run.failure) for run in runs):
        return runs[0].failure
    return None


def is_expected(run: Run, accepted: Failure | None) -> bool:
    """Return whether the run passed, or failed in the accepted way."""
    return run.failure is None or is_same(run.failure, accepted)


def _have_like_messages(first: Failure, second: Failure) -> bool:
    one = gist(first.message)
    other = gist(second.message)
    if first.place and second.place and first.place != second.place:
        return bool(words(one)) and one == other
    if not (words(one) and words(other)):
        return first.kind is not FailureKind.EXCEPTION or words(one) == words(other)
    if _explains(one, other) or _explains(other, one):
        return True

    # "has no attribute 'float'" and "has no attribute 'foo'" differ only in what they quote.
    names = set(_QUOTED_NAME.findall(one))
    other_names = set(_QUOTED_NAME.findall(other))
    if names - identifiers(other) and other_names - identifiers(one):
        return False

    shared = len(words(one) & words(other)) / min(len(words(one)), len(words(other)))
    if first.origin != second.origin:
        return shared >= 0.75
    if names and names == other_names:
        return shared > 0.3
    return shared > 0.5


def _explains(message: str, plain: str) -> bool:
    """A project may say in its own words that a name was removed, and later leave that to Python."""
    missing = _MISSING_NAME.search(plain)
    subject, *removed = _SAYS_REMOVED.split(message)
    return bool(missing and removed and missing[1] in re.findall(r"\w+", subject))
