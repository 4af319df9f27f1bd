"""A request is saved without its credentials, and gets them back when the hunt goes on.

Which options may hold a credential, and in what way, is said by the `secret` of each `Option`.
"""

import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from app.inputs import scripts
from bisect_core.model.errors import Problem
from bisect_core.model.options import Declared, Secret, map_texts, options_of, texts_in, with_values
from bisect_core.model.request import Indexes, Request, Script
from bisect_core.model.secrets import HIDDEN, is_secret, redact, secrets_in, without_logins
from bisect_core.telling.problems import request_problems
from envs.indexes.pip_config import PipConfig, index_urls

logger = logging.getLogger(__name__)

# The values that this process has concealed, by hunt and then by option. With them the window resumes a
# hunt without asking again.
_remembered: dict[str, dict[str, object]] = {}
# The passwords and tokens of all the hunts of this process. They serve only to clean the log.
_secrets_in_use: set[str] = set()


def conceal(request: Request) -> Request:
    """Return the request as it may be saved, with a placeholder for each credential."""
    values = {one.name: _concealed(one, one.value_in(request)) for one in _secret_options(request)}
    return with_values(request, values)


def remember(hunt_id: str, request: Request) -> None:
    """Keep the request's credentials in memory, for this hunt alone."""
    _note_secrets(request)
    for one in _secret_options(request):
        value = one.value_in(request)
        if _concealed(one, value) != value:
            _remembered.setdefault(hunt_id, {})[one.name] = value


def reveal(
    hunt_id: str,
    saved: Request,
    config: PipConfig,
    texts: Iterable[str] = (),
    variables: Mapping[str, str] | None = None,
) -> Request:
    """Return a saved request with its credentials, or raise a Problem that names one that is missing.

    What this process remembers of the hunt comes first. The rest is taken from the `texts` and `variables`
    that the user gives again, from pip's configuration, from the shell and from the script's file.
    """
    request = _with_remembered(hunt_id, saved)
    sources = [*_configured_urls(config), *texts]
    script = request.workload.script
    if script and HIDDEN in script.text:
        on_disk = script_on_disk(script)
        if on_disk:
            sources.append(on_disk.text)
    originals = {redact(text): text for text in sources}

    def original_text(text: str) -> str:
        if HIDDEN not in text:
            return text
        if text not in originals:
            raise request_problems.credential_not_saved(text)
        return originals[text]

    def original_url(url: str) -> str:
        # Without its login the address may still work, through ~/.netrc.
        if HIDDEN not in url:
            return url
        return originals.get(url) or without_logins(url)

    values: dict[str, object] = {}
    for one in _secret_options(request):
        value = one.value_in(request)
        match one.option.secret:
            case Secret.IN_TEXT:
                values[one.name] = _map_value(value, original_text)
            case Secret.IN_URL:
                values[one.name] = _map_value(value, original_url)
            case Secret.IN_VARIABLES:
                values[one.name] = _original_variables(value, {**os.environ, **(variables or {})})
    revealed = with_values(request, values)
    _note_secrets(revealed)
    return revealed


def script_on_disk(saved: Script) -> Script | None:
    """Return a saved script with its credentials, if its file still has the text that was saved."""
    if saved.path is None:
        return None
    try:
        on_disk = scripts.load(Path(saved.path))
    except Problem as problem:
        logger.debug("cannot read the script again: %s", problem)
        return None
    text = on_disk.text
    # Saved format 1 holds a notebook as plain Python, which has the same credentials in other surroundings.
    if on_disk.has_cells and not saved.has_cells and HIDDEN in saved.text:
        text = _with_credentials_of(on_disk.text, saved.text)
    if redact(text) != saved.text:
        return None
    return replace(saved, text=text)


def secrets_in_use() -> list[str]:
    """Return the credentials that no pattern would recognise in a line of the log, the longest first."""
    secrets = _secrets_in_use.union(secrets_in(os.environ, urls=()))
    return sorted(secrets, key=len, reverse=True)


def _with_credentials_of(original: str, concealed: str) -> str:
    """Fill the placeholders of a text in their order, if the original has as many credentials."""
    found = re.fullmatch("(.*?)".join(map(re.escape, redact(original).split(HIDDEN))), original, re.DOTALL)
    pieces = concealed.split(HIDDEN)
    if found is None or len(found.groups()) != len(pieces) - 1:
        return original
    return "".join(piece + value for piece, value in zip(pieces, [*found.groups(), ""], strict=True))


def _note_secrets(request: Request) -> None:
    texts: list[str] = []
    for one in _secret_options(request):
        texts += texts_in(one.value_in(request))
    _secrets_in_use.update(secrets_in(request.workload.variables, texts))


def _secret_options(request: Request) -> list[Declared]:
    return [one for one in options_of(request) if one.option.secret is not Secret.NONE]


def _concealed(one: Declared, value: object) -> object:
    if one.option.secret is Secret.IN_VARIABLES and isinstance(value, dict):
        secret_names = [name for name in value if is_secret(name, value[name])]
        return value | dict.fromkeys(secret_names, HIDDEN)
    return _map_value(value, redact)


def _map_value(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, Script):
        return replace(value, text=change(value.text))
    return map_texts(value, change)


def _with_remembered(hunt_id: str, saved: Request) -> Request:
    remembered = _remembered.get(hunt_id, {})
    values = {}
    for one in _secret_options(saved):
        if one.name not in remembered:
            continue
        # Another process may have changed the option since.
        is_current = _concealed(one, remembered[one.name]) == one.value_in(saved)
        if is_current:
            values[one.name] = remembered[one.name]
    return with_values(saved, values)


def _configured_urls(config: PipConfig) -> list[str]:
    configured = config.complete(Indexes())
    return [*index_urls(configured), *configured.find_links]


def _original_variables(saved: Mapping[str, str], available: Mapping[str, str]) -> dict[str, str]:
    variables = dict(saved)
    for name, value in saved.items():
        if value != HIDDEN:
            continue
        if name not in available:
            raise request_problems.variable_not_saved(name)
        variables[name] = available[name]
    return variables
