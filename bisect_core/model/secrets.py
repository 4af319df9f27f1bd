"""Keeps credentials out of logs, the store and reports."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

HIDDEN = "REDACTED-SECRET"
_SHORTEST_SECRET = 6  # hiding every "1" or "true" would wreck the output

# What stands between `://` and `@`. Over SSH that is a user's name, and never a password.
_URL_LOGIN = re.compile(r"(?<=://)(?<!ssh://)[^/\s'\"]+(?=@)")
# A parameter such as `?access_token=…`. The first group is its name.
_URL_TOKEN = re.compile(
    r"(?i)([?&][\w-]*(?:token|key|signature|credential|password|secret|sig)=)([^&\s'\"#]+)"
)
# Some services begin their tokens in a way that nothing else does.
_KNOWN_TOKEN = re.compile(r"\b(?:gh[pousr]_|github_pat_|hf_|glpat-|pypi-Ag|sk-|xox[abp]-)[\w-]{20,}")
# The name of a variable such as API_TOKEN or DB_PASS, but not TOKENIZERS_PARALLELISM or MONKEY.
_SECRET_NAME = re.compile(
    r"(?i)(?:token|secret|password|passwd|passphrase|credentials?|apikey|(?:^|_)(?:key|pass|auth))(?:$|[_\d])"
)


def is_secret(name: str, value: str) -> bool:
    """Return whether an environment variable looks as if it holds a credential."""
    if _SECRET_NAME.search(name):
        return True
    return redact(value) != value


def secrets_in(variables: Mapping[str, str], urls: Iterable[str]) -> list[str]:
    """Return the credentials that a script might print on their own.

    The longest come first, so that one which contains another is hidden whole.
    """
    found = {value for name, value in variables.items() if _SECRET_NAME.search(name)}
    for url in [*urls, *variables.values()]:
        found |= _passwords_in(url)
    long_enough = [secret for secret in found if len(secret) >= _SHORTEST_SECRET]
    return sorted(long_enough, key=len, reverse=True)


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Hide these secrets in a text, and anything else that has the shape of a credential."""
    for secret in secrets:
        text = text.replace(secret, HIDDEN)
    has_urls = "://" in text
    if has_urls:
        text = _URL_LOGIN.sub(HIDDEN, text)
        text = _URL_TOKEN.sub(rf"\1{HIDDEN}", text)
    return _KNOWN_TOKEN.sub(HIDDEN, text)


def without_logins(text: str) -> str:
    """Drop the logins from URLs, leaving addresses that still work given the password."""
    return re.sub(f"{_URL_LOGIN.pattern}@", "", text)


def _passwords_in(url: str) -> set[str]:
    """Return each password both as the URL spells it and as the server gets it."""
    passwords = set()
    for login in _URL_LOGIN.findall(url):
        # A login without a colon is a token.
        password = login.split(":", 1)[-1]
        passwords.add(password)
        passwords.add(unquote(password))
    return passwords
