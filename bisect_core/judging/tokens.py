"""Splits output into tokens, and tags those that differ between runs for no reason of interest.

A tag never erases a token. Two tokens are alike when their text is equal or they share a tag, so a
result of 2.0 is not mistaken for the version of the one release that is called 2.0.
"""

import math
import re
from datetime import UTC, datetime
from decimal import Decimal
from typing import NamedTuple

from bisect_core.findings.signs import Stream
from bisect_core.model.environments import Build
from bisect_core.model.runs import Observation

OUR_FOLDER = "<folder>"
CUT = "[… output cut …]"
DURATION = "duration"  # the tag of a time, which is a result only where it is the same in every run

_TOKEN = re.compile(
    rf"""(?P<path>{OUR_FOLDER}[^\s'"():,<>]*(?::\d+|",\ line\ \d+)?)
      | (?P<source>\b\w+\.(?:py|pyx|cc|cpp|cu|c|h|rs):\d+)
      | (?P<address>(?<=at\ )0x[0-9a-fA-F]+|\b0x(?:0000)?[57][0-9a-f]{{11}}\b)
      | (?P<date>\d{{4}}[-/]\d\d[-/]\d\d)T?
      | (?P<clock>\d?\d:(?P<minute>\d\d):(?P<second>\d\d)(?:[.,]\d+)?)
      | (?P<duration>\d+(?:\.\d+)?(?:e-\d+)?\ ?(?:[mµμun]?s|[mun]?secs?|seconds|it/s|s/it)\b)
      | (?P<tuple>\(\d+,\ \d+(?:,\ \d+)?(?=[,)]))
      | (?P<number>(?:(?<![\w.])-)?\d+(?:\.\d*)?[eE][-+]?\d+\b|(?<![\w.])-\d+(?:\.\d+)?(?![\w.]))
      | (?P<dotted>v?\d+(?:\.\d+)+(?:\.?[a-z]+\d+)*(?:\+[a-z0-9]+(?:\.[a-z0-9]+)*)?|\d+\b)
      | (?P<word>\w+)
      | (?P<padding>\s+|-{{2,}}|={{2,}}|\*{{2,}})
      | .""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"-?\d+(\.\d*)?([eE][-+]?\d+)?")
_VERSION_LABEL = re.compile(r"(?i)(?:version|cuda|cudnn|rocm|gcc|clang)\w*\W{1,4}$")
_COMMIT_LABEL = re.compile(r"(?i)(?:git|commit|revision)[\w-]*\W{1,4}$")
_TIME_LABEL = re.compile(r"(?i)(?:\btime|elapsed|\btook|duration|seconds)\W{1,4}$")
_PID_LABEL = re.compile(r"(?i)\bpid\W{1,3}$")
_MAY_BE_TAGGED = re.compile(r"v*\d|[0-9a-f]{7}")
_COMMIT = re.compile(r"[0-9a-f]{7,40}")
_EPOCH_SECONDS = re.compile(r"\d{10}(\.\d+)?")
_NO_TAGS = frozenset[str]()
_PADDING_TAGS = frozenset({"padding"})
_LONGEST_LABEL = 24
_CLOCK_SLACK = 2
_TIME_ZONE_STEP = 15 * 60
_DOUBLE_ROUNDING = 1e-12  # what rounding errors add up to, as a share of the number or beside zero
_SINGLE_ROUNDING = 1e-5
_LARGEST_ROUNDING_ERROR = 0.01
_DIGITS_BEFORE_THE_LAST = 3


class Token(NamedTuple):
    text: str
    tags: frozenset[str] = frozenset()
    line: int = 0
    start: int = 0  # its column
    is_number: bool = False
    is_rough: bool = False  # it is a number whose last digits do not count

    def is_like(self, other: "Token") -> bool:
        if self.text == other.text or not self.tags.isdisjoint(other.tags):
            return True
        return self.is_rough and other.is_rough and _agree_but_for_last_digits(self.text, other.text)


Tokens = tuple[Token, ...]


def are_alike(first: Tokens, second: Tokens) -> bool:
    return len(first) == len(second) and all(map(Token.is_like, first, second))


def is_one_number(tokens: Tokens) -> bool:
    return len(tokens) == 1 and tokens[0].is_number


def text_of(tokens: Tokens) -> str:
    return "".join(token.text for token in tokens)


class Printed:
    """One stream of one run, as lines. For a written file, `text` is its rendition."""

    def __init__(self, seen: Observation, build: Build, stream: Stream, text: str = "") -> None:
        text = {Stream.STDOUT: seen.stdout, Stream.STDERR: seen.stderr}.get(stream, text)
        for folder in sorted(seen.folders, key=len, reverse=True):
            text = text.replace(folder, OUR_FOLDER)
        self.lines = text.splitlines()
        self._started = seen.started
        self._seconds = seen.seconds
        self._owners = _owners_of_versions(build)
        self._tokens: dict[int, Tokens] = {}

    def tokens(self, line: int) -> Tokens:
        if line not in self._tokens:
            self._tokens[line] = self._split(line)
        return self._tokens[line]

    def _split(self, line: int) -> Tokens:
        tokens: list[Token] = []
        paddings = []
        for match in _TOKEN.finditer(self.lines[line]):
            text = match[0]
            kind = match.lastgroup
            tags = _NO_TAGS
            if kind == "padding":
                paddings.append(len(tokens))
            elif kind and (found := self._tags(match)):
                tags = frozenset(found)
            is_number = kind in ("number", "dotted") and _NUMBER.fullmatch(text) is not None
            tokens.append(Token(text, tags, line, match.start(), is_number))

        # Columns are padded to fit, so what surrounds a tagged token moves with it.
        if any(token.tags for token in tokens):
            for index in paddings:
                tokens[index] = tokens[index]._replace(tags=_PADDING_TAGS)
        return tuple(tokens)

    def _tags(self, match: re.Match[str]) -> set[str]:
        match match.lastgroup:
            case "path" | "source" | "address" | "duration" as kind:
                return {kind}
            # Dates and clock times are often the result itself, so only the present counts as noise.
            case "date" if self._is_today(match["date"]):
                return {"date"}
            case "clock" if self._is_now(int(match["minute"]) * 60 + int(match["second"]), _TIME_ZONE_STEP):
                return {"clock"}
            case "tuple":
                version = match[0][1:].replace(", ", ".")
                return self._owners.get(_plain_version(version), set())
            case "dotted" | "number" | "word" if _MAY_BE_TAGGED.match(match[0]):
                label = match.string[max(match.start() - _LONGEST_LABEL, 0) : match.start()]
                return self._number_tags(match[0], label)
        return set()

    def _number_tags(self, text: str, label: str) -> set[str]:
        if _COMMIT.fullmatch(text) and _COMMIT_LABEL.search(label):
            return {"commit"}
        if not text.lstrip("v")[:1].isdigit():
            return set()

        tags: set[str] = set()
        is_dotted = "." in text
        if is_dotted:
            tags |= self._owners.get(_plain_version(text), set())
        if (is_dotted or len(text) > 3) and _VERSION_LABEL.search(label):
            tags.add("version")
        if is_dotted and _TIME_LABEL.search(label):
            tags.add(DURATION)
        if _PID_LABEL.search(label):
            tags.add("pid")
        if _EPOCH_SECONDS.fullmatch(text) and self._is_now(float(text), 1e10):
            tags.add("clock")
        return tags

    def _is_today(self, date: str) -> bool:
        """Return whether it was that day, in any time zone, when the run began."""
        days = (datetime.fromtimestamp(self._started + hours * 3600, UTC) for hours in (-12, 0, 14))
        return date.replace("/", "-") in {f"{day:%Y-%m-%d}" for day in days}

    def _is_now(self, moment: float, period: float) -> bool:
        """Return whether a clock that starts again after `period` showed this moment during the run."""
        since_start = (moment - self._started + _CLOCK_SLACK) % period
        return since_start <= self._seconds + 2 * _CLOCK_SLACK


def _agree_but_for_last_digits(first: str, second: str) -> bool:
    if first.lstrip("-").isdigit() and second.lstrip("-").isdigit():
        return False
    one = float(first)
    other = float(second)
    if math.isclose(one, other, rel_tol=_DOUBLE_ROUNDING, abs_tol=_DOUBLE_ROUNDING):
        return True
    if abs(one - other) > _LARGEST_ROUNDING_ERROR:
        return False
    # A number that is printed with few digits may be rounded the other way.
    last_place = 10.0 ** max(int(Decimal(text).as_tuple().exponent) for text in (first, second))
    is_rounded_otherwise = (
        abs(one - other) < 1.5 * last_place <= abs(one) * 1.5 * 10**-_DIGITS_BEFORE_THE_LAST
    )
    return is_rounded_otherwise or math.isclose(one, other, rel_tol=_SINGLE_ROUNDING)


def _owners_of_versions(build: Build) -> dict[str, set[str]]:
    """Return the names of what has each version in this environment."""
    versions = [(package.name, package.version) for package in build.packages]
    versions += [("python", build.python or ""), ("python", build.python_series)]
    owners: dict[str, set[str]] = {}
    for name, version in versions:
        owners.setdefault(_plain_version(version), set()).add(name)
    return owners


def _plain_version(text: str) -> str:
    """`v1.11.0+cu113` and `1.11` are spellings of one version."""
    public = text.removeprefix("v").partition("+")[0]
    while public.endswith(".0"):
        public = public.removesuffix(".0")
    return public
