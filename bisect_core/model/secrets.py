"""Keeps credentials out of logs, the store and reports."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

HIDDEN = "REDACTED-SECRET"
_SHORTEST_SECRET = 6  # hiding every "1" or "true" would wreck the output
_URL_LOGIN = re.compile(r"(?<=://)(?<!ssh://)[^/\s'\"]+(?=@)")
_URL_TOKEN = re.compile(
    r"(?i)([?&][\w-]*(?:token|key|signature|credential|password|secret|sig)=)([^&\s'\"#]+)"
)
_KNOWN_TOKEN = re.compile(r"\b(?:gh[pousr]_|github_pat_|hf_|glpat-|pypi-Ag|sk-|xox[abp]-)[\w-]{20,}")
_SECRET_NAME = re.compile(
    r"(?i)(?:token|secret|password|passwd|passphrase|credentials?|apikey|(?:^|_)(?:key|pass|auth))(?:$|[_\d])"
)


def is_secret(name: str, value: str) -> bool:
    """Whether an environment variable looks like it holds a credential."""
    return bool(_SECRET_NAME.search(name)) or redact(value) != value


def secrets_in(variables: Mapping[str, str], urls: Iterable[str]) -> list[str]:
    """The credentials that a script might print on their own, longest first."""
    found = {value for name, value in variables.items() if _SECRET_NAME.search(name)}
    for url in [*urls, *variables.values()]:
        for login in _URL_LOGIN.findall(url):
            password = login.split(":", 1)[-1]
            found |= {password, unquote(password)}
    return sorted((secret for secret in found if len(secret) >= _SHORTEST_SECRET), key=len, reverse=True)


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    for secret in secrets:
        text = text.replace(secret, HIDDEN)
    if "://" in text:
        text = _URL_TOKEN.sub(rf"\1{HIDDEN}", _URL_LOGIN.sub(HIDDEN, text))
    return _KNOWN_TOKEN.sub(HIDDEN, text)


def without_logins(text: str) -> str:
    """Drop the logins from URLs, leaving addresses that still work given the password."""
    return _URL_LOGIN.sub("\0", text).replace("\0@", "")
