"""A request is saved without its credentials, and gets them back when the hunt goes on."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from app.inputs import scripts
from bisect_core.model.errors import Problem
from bisect_core.model.options import with_values
from bisect_core.model.request import Indexes, Request
from bisect_core.model.secrets import HIDDEN, is_secret, redact, without_logins
from envs.indexes.pip_config import PipConfig, index_urls

# What this process has concealed, so that the window can resume a hunt without asking again.
_texts: dict[str, str] = {}
_variables: dict[str, str] = {}


def conceal(request: Request) -> Request:
    def hide(text: str) -> str:
        if HIDDEN not in text:
            _texts[redact(text)] = text
        return redact(text)

    secret = {
        name: value
        for name, value in request.workload.variables.items()
        if is_secret(name, value) and value != HIDDEN
    }
    _variables.update(secret)
    return with_values(
        _map_texts(request, hide, hide),
        {"variables": request.workload.variables | dict.fromkeys(secret, HIDDEN)},
    )


def reveal(
    saved: Request, config: PipConfig, texts: Iterable[str] = (), variables: Mapping[str, str] | None = None
) -> Request:
    """Take the credentials from what is given, pip's configuration, the environment and the script's file."""
    configured = config.complete(Indexes())
    sources = [*index_urls(configured), *configured.find_links, *texts]
    if saved.workload.script and saved.workload.script.path and HIDDEN in saved.workload.script.text:
        with suppress(Problem):
            sources.append(scripts.load(Path(saved.workload.script.path)).text)
    known = _texts | {redact(text): text for text in sources}

    def show(text: str) -> str:
        if HIDDEN in text and text not in known:
            line = next(line for line in text.splitlines() if HIDDEN in line)
            raise Problem(f"a credential was not saved, in {line.strip()!r}; give that part again to resume")
        return known.get(text, text)

    def show_url(url: str) -> str:
        return known.get(url) or without_logins(url)  # ~/.netrc may have the login

    values = {**os.environ, **_variables, **(variables or {})}
    hidden = [name for name, value in saved.workload.variables.items() if value == HIDDEN]
    for name in set(hidden) - values.keys():
        raise Problem(
            f"the value of {name} was not saved; resume with --env {name}=…, or set it in the shell"
        )
    return with_values(
        _map_texts(saved, show, show_url),
        {"variables": saved.workload.variables | {name: values[name] for name in hidden}},
    )


def _map_texts(request: Request, change: Callable[[str], str], change_url: Callable[[str], str]) -> Request:
    script, indexes = request.workload.script, request.indexes
    return replace(
        request,
        workload=replace(
            request.workload,
            script=script and replace(script, text=change(script.text)),
            args=tuple(map(change, request.workload.args)),
            command=request.workload.command and change(request.workload.command),
        ),
        setup=replace(
            request.setup,
            requirements=tuple(map(change, request.setup.requirements)),
            constraints=tuple(map(change, request.setup.constraints)),
        ),
        target=replace(request.target, versions=tuple(map(change_url, request.target.versions))),
        commits=replace(
            request.commits,
            repo=request.commits.repo and change_url(request.commits.repo),
            build=request.commits.build and change(request.commits.build),
            nightly_index=request.commits.nightly_index and change_url(request.commits.nightly_index),
            wheel_url=request.commits.wheel_url and change_url(request.commits.wheel_url),
        ),
        followups=replace(
            request.followups,
            grid={name: tuple(map(change_url, values)) for name, values in request.followups.grid.items()},
        ),
        indexes=replace(
            indexes,
            index_url=indexes.index_url and change_url(indexes.index_url),
            extra_index_urls=tuple(map(change_url, indexes.extra_index_urls)),
            find_links=tuple(map(change_url, indexes.find_links)),
        ),
    )
