"""Takes out of a report what should not be published, and keeps a list of it."""

import re
from collections import Counter
from collections.abc import Iterable

from bisect_core.model.secrets import HIDDEN, is_secret, redact

# These are words too, and replacing them everywhere would wreck a script.
_PLAIN_WORDS = frozenset(
    "admin data dev guest home host local localhost main python root runner server test ubuntu user".split()
)
_ANY_HOME = re.compile(r"(?<![\w.])(?:/home|/Users|[A-Za-z]:\\{1,2}Users)(?:/|\\{1,2})[^\s/\\'\":]+")
_SETTING = re.compile(r"""\b([A-Za-z_]\w*)(['"]?\]?\s*[=:]\s*['"]|=)([^\s'"(){}$,;]{6,})(?=['"\s]|$)""")
_BEARER = re.compile(
    r"(?i)\b(Bearer |Authorization['\"]?: *['\"]?Basic )[\w.+/=-]{12,}|\b()AKIA[A-Z0-9]{16}\b"
)
_PRIVATE_KEY = re.compile(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----")
CREDENTIAL = "a credential"


class Scrubber:
    def __init__(
        self,
        home: str = "",
        users: Iterable[str] = (),
        hosts: Iterable[str] = (),
        secrets: Iterable[str] = (),
    ) -> None:
        self.removed = Counter[str]()
        self._secrets = list(secrets)
        homes = {home, home.replace("\\", "\\\\"), home.replace("\\", "/")} if len(home) > 3 else set()
        self._rules = [
            (re.compile(rf"(?<![\w.]){re.escape(one)}(?![\w-])"), "~", "the home folder") for one in homes
        ]
        self._rules.append((_ANY_HOME, "~", "a home folder"))
        for names, stand_in, what in ((hosts, "HOST", "the host name"), (users, "USER", "the user name")):
            # Machines stay apart, so that the report can still say which side ran where.
            numbers = {name: number for number, name in enumerate(dict.fromkeys(filter(None, names)), 1)}
            for name in sorted(numbers, key=len, reverse=True):
                is_plain = len(name) < 3 or name.lower() in _PLAIN_WORDS
                form = r"(?<!\w){0}(?=@)|(?<=\w@){0}(?!\w)" if is_plain else r"(?<![^\W_]){0}(?![^\W_])"
                self._rules.append(
                    (
                        re.compile(form.format(re.escape(name))),
                        stand_in + f"-{numbers[name]}" * (numbers[name] > 1),
                        f"{what} {name}",
                    )
                )

    def __call__(self, text: str) -> str:
        text = _PRIVATE_KEY.sub(HIDDEN, redact(text, self._secrets))
        text = _BEARER.sub(lambda found: (found[1] or "") + HIDDEN, _SETTING.sub(_without_secret, text))
        if HIDDEN in text:
            self.removed[CREDENTIAL] += text.count(HIDDEN)
        for pattern, stand_in, what in self._rules:
            text, times = pattern.subn(stand_in, text)
            self.removed.update({what: times} if times else {})
        return text


def _without_secret(setting: re.Match[str]) -> str:
    name, sign, _ = setting.groups()
    # Unquoted and in lower case it is code, as in sorted(key=length); and a bare `key` is a dictionary's.
    is_data = (sign != "=" or name.isupper()) and name.lower() not in ("key", "pass")
    is_named = (
        re.search(r"(?i)token|secret|passw|credential|(api|access|private)_?key", name) or name.isupper()
    )
    return name + sign + HIDDEN if is_data and is_named and is_secret(name, "") else setting[0]
