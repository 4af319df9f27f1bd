"""Reads uv's messages, which are all that it says of a failure or a download.

Every pattern that depends on uv's wording is here. Check them before raising uv's cap in pyproject.toml.
"""

import re
from enum import Enum, auto

from packaging.utils import canonicalize_name

_START_OF_BUILD_OUTPUT = re.compile(r"\[std(?:out|err)\]")
_NO_DISK = re.compile(
    r"(?i)No space left|quota exceeded|not enough space|File too large|Read-only file system"
)
_NO_LOGIN = re.compile(r"\b40[13] (Unauthorized|Forbidden)|authentication credentials|Missing credentials")
_TIMED_OUT = re.compile(r"(?i)timed out|network timeout")
_NO_NETWORK = re.compile(
    r"(?i)error sending request|dns error|connection (refused|reset|closed|error)"
    r"|status server error|429 Too Many|error decoding response|error reading a body|invalid peer certificate"
    r"|Failed to (fetch|download)(?! and build)|Could not resolve host"
)
_BAD_FILE = re.compile(
    r"404 Not Found|410 Gone|Hash mismatch|(?i:invalid|malformed).*(?i:zip|wheel|archive|header)"
)
# The next four are matched with all white space removed, since uv may wrap a line anywhere, even in a path.
_UNREADABLE_CACHE = re.compile(r"deserializecacheentry|uv[/\\](?!sdists-|builds-|git-)[a-z-]+-v\d+[/\\]")
# A release's own sources are unpacked in the cache too. If a fresh copy fails as well, it is at fault.
_UNPACKED_SOURCE = re.compile(r"uv[/\\]sdists-v\d+[/\\]")
_CORRUPT_WHEEL = re.compile(r"(Hash|Size)mismatch|Thewheelisinvalid|RECORD`?fileisinvalid")
_FAILED_PACKAGE = re.compile(r"Failedto.*?[`(]([\w.-]+)(?:==|@)")
_UNKNOWN_PACKAGE = re.compile(r"([\w.-]+) was not found in the package registry")
_UNKNOWN_VERSION = re.compile(r"there is no version of ([\w.-]+)")
_HIDDEN_BY_CUTOFF = re.compile(r"`([\w.-]+)` was filtered by `exclude-newer")
_WITHOUT_DATE = re.compile(r"`([\w.-]+?)-\d[^`]*` is missing an upload date")
_DOWNLOAD = re.compile(r"^Downloading \S+ \(([\d.]+)([KMG])iB\)", re.MULTILINE)
_BINARY_UNITS = {"K": 2**10, "M": 2**20, "G": 2**30}


class Cause(Enum):
    """What is to blame for a failure."""

    DISK = auto()
    CACHE = auto()
    LOGIN = auto()
    TIMEOUT = auto()
    NETWORK = auto()
    PACKAGE = auto()


def cause_of(log: str) -> Cause:
    if _NO_DISK.search(log):
        return Cause.DISK
    words = _own_words(log)
    # uv begins this one with "Failed to download" too, so it goes before the network.
    if _UNREADABLE_CACHE.search(_without_spaces(words)):
        return Cause.CACHE
    if _NO_LOGIN.search(words):
        return Cause.LOGIN
    if _BAD_FILE.search(words):
        return Cause.PACKAGE
    if _TIMED_OUT.search(words):
        return Cause.TIMEOUT
    if _NO_NETWORK.search(words):
        return Cause.NETWORK
    return Cause.PACKAGE


def first_error(log: str) -> str:
    """Return the first error with its causes, without the progress before it and the hints after it."""
    _, found, rest = log.partition("error:")
    error = rest if found else log
    paragraph = error.partition("\n\n")[0]
    return re.sub(r"\s*\n\s*cause:", ":", paragraph)


def is_from_a_build(log: str) -> bool:
    """Return whether uv got as far as running a package's build backend."""
    return _START_OF_BUILD_OUTPUT.search(log) is not None


def downloaded_bytes(log: str) -> int:
    """Return the bytes that uv has really fetched. It does not mention a file of less than 1 MiB."""
    return sum(round(float(number) * _BINARY_UNITS[unit]) for number, unit in _DOWNLOAD.findall(log))


def found_no_solution(log: str) -> bool:
    return "No solution found" in log


def unknown_packages(log: str) -> set[str]:
    """Return the packages that uv found on no index, or not in the version that is wanted."""
    unwrapped = " ".join(_own_words(log).split())
    return {*_UNKNOWN_PACKAGE.findall(unwrapped), *_UNKNOWN_VERSION.findall(unwrapped)}


def hidden_for_want_of_dates(log: str) -> set[str]:
    """Return the packages that a cut-off hides because the index does not date their files."""
    undated = {str(canonicalize_name(name)) for name in _WITHOUT_DATE.findall(log)}
    return undated.intersection(_HIDDEN_BY_CUTOFF.findall(log))


def corrupt_packages(log: str) -> set[str]:
    """Return the packages whose files, as uv has them, are unreadable or not what they should be."""
    words = _without_spaces(_own_words(log))
    if not any(sign.search(words) for sign in (_UNREADABLE_CACHE, _UNPACKED_SOURCE, _CORRUPT_WHEEL)):
        return set()
    return {canonicalize_name(name) for name in _FAILED_PACKAGE.findall(words)}


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _own_words(log: str) -> str:
    """Cut off what a build printed. That is the release's own affair, whatever it mentions."""
    return _START_OF_BUILD_OUTPUT.split(log)[0]
