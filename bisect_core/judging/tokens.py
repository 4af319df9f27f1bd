"""Splits output into tokens, and tags those that differ between runs for no reason of interest.

A tag never erases a token. Two tokens are alike when their text is equal or they share a tag, so a
result of 2.0 is not mistaken for the version of the one release that is called 2.0.
"""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from bisect_core.model.environments import Build
from bisect_core.model.runs import Observation

FOLDER = "<folder>"
CUT = "[… output cut …]"

_TOKEN = re.compile(
    rf"""(?P<path>{FOLDER}[^\s'"():,<>]*(?::\d+|",\ line\ \d+)?)
      | (?P<address>(?<=at\ )0x[0-9a-fA-F]+|\b0x(?:0000)?[57][0-9a-f]{{11}}\b)
      | (?P<date>\d{{4}}[-/]\d\d[-/]\d\d)T?
      | (?P<clock>\d?\d:(?P<minute>\d\d):(?P<second>\d\d)(?:[.,]\d+)?)
      | (?P<duration>\d+\.\d+(?:e-\d+)?\ ?(?:[mµun]?s|secs?|seconds|it/s)\b)
      | (?P<tuple>\(\d+,\ \d+(?:,\ \d+)?(?=[,)]))
      | (?P<number>(?:(?<![\w.])-)?\d+\.\d+[eE][-+]?\d+|(?<![\w.])-\d+(?:\.\d+)?(?![\w.]))
      | (?P<dotted>v?\d+(?:\.\d+)+(?:\.?[a-z]+\d+)*(?:\+[a-z0-9]+(?:\.[a-z0-9]+)*)?|\d+\b)
      | (?P<word>\w+)
      | (?P<padding>\s+|-{{2,}}|={{2,}}|\*{{2,}})
      | .""",
    re.VERBOSE,
)
_VERSION_LABEL = re.compile(r"(?i)(?:version|cuda|cudnn|rocm|gcc|clang)\w*\W{1,4}$")
_COMMIT_LABEL = re.compile(r"(?i)(?:git|commit|revision)[\w-]*\W{1,4}$")
_TIME_LABEL = re.compile(r"(?i)(?:\btime|elapsed|\btook|duration|seconds)\W{1,4}$")
_PID_LABEL = re.compile(r"(?i)\bpid\W{1,3}$")
_CLOCK_SLACK = 2
_TIME_ZONE_STEP = 15 * 60


class Token(NamedTuple):
    text: str
    tags: frozenset[str] = frozenset()

    def is_like(self, other: "Token") -> bool:
        return self.text == other.text or not self.tags.isdisjoint(other.tags)

    @property
    def is_number(self) -> bool:
        return re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", self.text) is not None


Tokens = tuple[Token, ...]


def are_alike(first: Tokens, second: Tokens) -> bool:
    return len(first) == len(second) and all(map(Token.is_like, first, second))


def text_of(tokens: Tokens) -> str:
    return "".join(token.text for token in tokens)


class Printed:
    """One stream of one run, as lines."""

    def __init__(self, seen: Observation, build: Build, stream: str) -> None:
        text: str = getattr(seen, stream)
        for folder in sorted(seen.folders, key=len, reverse=True):
            text = text.replace(folder, FOLDER)
        self.lines = text.splitlines()
        self._started, self._seconds = seen.started, seen.seconds
        self._versions: dict[str, set[str]] = {}
        known = [(package.name, package.version) for package in build.packages]
        for name, version in [*known, ("python", build.python or ""), ("python", build.python_series)]:
            self._versions.setdefault(_plain_version(version), set()).add(name)
        self._tokens: dict[int, Tokens] = {}

    def tokens(self, line: int) -> Tokens:
        if line not in self._tokens:
            found = list(_TOKEN.finditer(self.lines[line]))
            tags = [self._tags(match) for match in found]
            # Columns are padded to fit, so what surrounds a tagged token moves with it.
            padding = {"padding"} if any(tags) else set()
            self._tokens[line] = tuple(
                Token(match[0], frozenset(padding if match["padding"] else own))
                for match, own in zip(found, tags, strict=True)
            )
        return self._tokens[line]

    def _tags(self, match: re.Match[str]) -> set[str]:
        text, before = match[0], match.string[max(match.start() - 24, 0) : match.start()]
        match match.lastgroup:
            case "path" | "address" | "duration" as kind:
                return {kind}
            # Dates and clock times are often the result itself, so only the present counts as noise.
            case "date" if self._is_today(match["date"]):
                return {"date"}
            case "clock" if self._is_now(int(match["minute"]) * 60 + int(match["second"]), _TIME_ZONE_STEP):
                return {"clock"}
            case "tuple":
                return self._versions.get(_plain_version(text[1:].replace(", ", ".")), set())
            case "dotted" | "number" | "word":
                return self._number_tags(text, before)
        return set()

    def _number_tags(self, text: str, before: str) -> set[str]:
        if re.fullmatch(r"[0-9a-f]{7,40}", text) and _COMMIT_LABEL.search(before):
            return {"commit"}
        if not text.lstrip("v")[:1].isdigit():
            return set()
        tags = set(self._versions.get(_plain_version(text), ())) if "." in text else set()
        if ("." in text or len(text) > 3) and _VERSION_LABEL.search(before):
            tags.add("version")
        if "." in text and _TIME_LABEL.search(before):
            tags.add("duration")
        if _PID_LABEL.search(before):
            tags.add("pid")
        if re.fullmatch(r"\d{10}(\.\d+)?", text) and self._is_now(float(text), 1e10):
            tags.add("clock")
        return tags

    def _is_today(self, date: str) -> bool:
        days = (datetime.fromtimestamp(self._started + hours * 3600, UTC) for hours in (-12, 0, 14))
        return date.replace("/", "-") in {f"{day:%Y-%m-%d}" for day in days}

    def _is_now(self, moment: float, period: float) -> bool:
        return (moment - self._started + _CLOCK_SLACK) % period <= self._seconds + 2 * _CLOCK_SLACK


def _plain_version(text: str) -> str:
    """`v1.11.0+cu113` and `1.11` are spellings of one version."""
    return re.sub(r"(\.0)+$", "", text.removeprefix("v").partition("+")[0])
