"""Takes out of a report what should not be published, and keeps a list of it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from bisect_core.model.secrets import HIDDEN, is_secret, redact
from bisect_core.telling.notes import report_notes

# These are words too, and replacing them everywhere would wreck a script.
_PLAIN_WORDS = frozenset(
    "admin data dev guest home host local localhost main python root runner server test ubuntu user".split()
)
_ANY_HOME = re.compile(r"(?<![\w.])(?:/home|/Users|[A-Za-z]:\\{1,2}Users)(?:/|\\{1,2})[^\s/\\'\":]+")
# Its groups are a name, the sign that assigns to it, and a value.
_SETTING = re.compile(r"""\b([A-Za-z_]\w*)(['"]?\]?\s*[=:]\s*['"]|=)([^\s'"(){}$,;]{6,})(?=['"\s]|$)""")
_CREDENTIAL_WORD = re.compile(r"(?i)token|secret|passw|credential|(api|access|private)_?key")
# A token in an HTTP header, whose scheme is kept as the first group, or the ID of an AWS key.
_ACCESS_TOKEN = re.compile(
    r"(?i)\b(Bearer |Authorization['\"]?: *['\"]?Basic )[\w.+/=-]{12,}|\bAKIA[A-Z0-9]{16}\b"
)
_PRIVATE_KEY = re.compile(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----")


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    stand_in: str
    description: str


class Scrubber:
    """A function that returns a text without credentials, home folders, user names and host names.

    `removed` counts what it has taken out so far, by description.
    """

    def __init__(
        self,
        home: str = "",
        users: Iterable[str] = (),
        hosts: Iterable[str] = (),
        secrets: Iterable[str] = (),
    ) -> None:
        self.removed = Counter[str]()
        self._secrets = list(secrets)
        # Home folders come first, since they hold user names.
        self._rules = [
            *_home_rules(home),
            _Rule(_ANY_HOME, "~", report_notes.ANY_HOME_FOLDER),
            *_name_rules(hosts, "HOST", report_notes.host_name),
            *_name_rules(users, "USER", report_notes.user_name),
        ]

    def __call__(self, text: str) -> str:
        text = redact(text, self._secrets)
        text = _PRIVATE_KEY.sub(HIDDEN, text)
        text = _SETTING.sub(_without_secret, text)
        text = _ACCESS_TOKEN.sub(rf"\g<1>{HIDDEN}", text)
        self._count(report_notes.A_CREDENTIAL, text.count(HIDDEN))
        for rule in self._rules:
            text, times = rule.pattern.subn(rule.stand_in, text)
            self._count(rule.description, times)
        return text

    def _count(self, description: str, times: int) -> None:
        if times:
            self.removed[description] += times


def _home_rules(home: str) -> list[_Rule]:
    # A home such as "/" or "C:\" begins every path.
    if len(home) <= 3:
        return []
    spellings = {home, home.replace("\\", "\\\\"), home.replace("\\", "/")}
    patterns = [re.compile(rf"(?<![\w.]){re.escape(spelling)}(?![\w-])") for spelling in spellings]
    return [_Rule(pattern, "~", report_notes.OWN_HOME_FOLDER) for pattern in patterns]


def _name_rules(names: Iterable[str], stand_in: str, describe: Callable[[str], str]) -> list[_Rule]:
    """Give each name a stand-in of its own, so that the report can still say which side ran where."""
    distinct = dict.fromkeys(name for name in names if name)
    stand_ins = {}
    for number, name in enumerate(distinct, 1):
        stand_ins[name] = stand_in if number == 1 else f"{stand_in}-{number}"
    # The longest goes first, since "box.example.org" holds "box".
    longest_first = sorted(stand_ins, key=len, reverse=True)
    return [_Rule(_name_pattern(name), stand_ins[name], describe(name)) for name in longest_first]


def _name_pattern(name: str) -> re.Pattern[str]:
    escaped = re.escape(name)
    could_be_a_word = len(name) < 3 or name.lower() in _PLAIN_WORDS
    if could_be_a_word:
        # Such a name is replaced only beside an at sign, as in root@server.
        return re.compile(rf"(?<!\w){escaped}(?=@)|(?<=\w@){escaped}(?!\w)")
    return re.compile(rf"(?<![^\W_]){escaped}(?![^\W_])")


def _without_secret(setting: re.Match[str]) -> str:
    name, sign, _ = setting.groups()
    # Unquoted and in lower case it is code, as in sorted(key=length).
    is_code = sign == "=" and not name.isupper()
    is_common_word = name.lower() in ("key", "pass")
    if is_code or is_common_word:
        return setting[0]
    may_name_a_secret = name.isupper() or _CREDENTIAL_WORD.search(name)
    if may_name_a_secret and is_secret(name, ""):
        return name + sign + HIDDEN
    return setting[0]
