"""Turns what the user gave into a hunt: checks it, lists the releases and chooses the interpreters."""

import difflib
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from app import requirements, scripts
from bisect_core import recipes, wording
from bisect_core.distributions import WELL_KNOWN, distribution_of
from bisect_core.errors import MissingPython, Problem
from bisect_core.model import Listing
from bisect_core.recipes import Python
from bisect_core.releases import Release, span
from bisect_core.request import Indexes, Request
from bisect_core.secrets import redact
from envs import index, pip_config, pythons
from envs.installer import Installer, Refused
from envs.pip_config import PipConfig
from envs.processes import Processes
from envs.stopping import in_background

_MOST_FETCHES = 3


def prepare(
    request: Request,
    requirement_files: Sequence[Path] = (),
    offer: Callable[[MissingPython], bool] = lambda _: False,
    say: Callable[[str], None] = lambda _: None,
) -> tuple[Request, Listing]:
    """`offer` asks whether an interpreter may be downloaded."""
    request.check()
    config = pip_config.load()
    header = scripts.header(request.script) if request.script else scripts.Header()
    request = requirements.gather(request, requirement_files, header.dependencies)
    request = replace(request, indexes=config.complete(request.indexes))
    listed = in_background(lambda: releases_of(request.name, request.indexes, config, _imports(request)))

    def fits(python: Python) -> bool:
        return python.minor >= oldest and recipes.admits(header.requires_python, python.version)

    oldest = _oldest_minor(request)
    releases, notes = span(listed.result(), request), []
    for _ in range(_MOST_FETCHES):
        try:
            usable = list(interpreters(request).values())
            if request.python is None:
                usable = list(filter(fits, usable))
                recipes.check_pythons(releases, request, usable, list(filter(fits, pythons.fetchable())))
            break
        except MissingPython as missing:
            if request.fetch_python or offer(missing):
                say(f"Downloading Python {missing.version}…")
                _fetch(missing.version, config)
            elif missing.essential:
                raise
            else:
                notes.append(f"Note that {missing}.")
                break
    else:
        usable = list(filter(fits, interpreters(request).values()))

    listing = recipes.make_listing(releases, request, usable)
    return request, replace(listing, notes=(*listing.notes, *notes))


def releases_of(name: str, indexes: Indexes, config: PipConfig, hints: Sequence[str] = ()) -> list[Release]:
    """All the releases of a package, or a Problem that names the nearest real ones."""
    for url in [*pip_config.index_urls(indexes), *indexes.find_links]:
        path = pip_config.local_path(url)
        if path and not path.exists() and url not in _configured(config):
            raise Problem(f"there is no index or folder at {path}", "index")
    if releases := index.list_releases(name, indexes, config):
        return releases
    names = index.project_names(indexes, config) | {*WELL_KNOWN, *hints}
    nearest = [distribution_of(name), *difflib.get_close_matches(name, names - {name}, cutoff=0.7)]
    nearest = [near for near in dict.fromkeys(nearest) if near != name]
    suggestion = f"; did you mean {wording.join(nearest, last='or')}?" if nearest else ""
    place = "the index" if not indexes.no_index else wording.join([redact(url) for url in indexes.find_links])
    raise Problem(
        f"no package called {name} was found in {place or 'any index or folder'}{suggestion}", "package"
    )


def interpreters(request: Request) -> dict[str, Python]:
    """Those that the hunt may use, by series."""
    if request.python is None:
        return {python.series: python for python in pythons.installed()}
    if python := pythons.named(request.python):
        return {python.series: python}
    if any(
        request.python.startswith(f"{python.series}.") or request.python == python.series
        for python in pythons.fetchable()
    ):
        raise MissingPython(f"Python {request.python} is not installed", request.python, essential=True)
    have = wording.join([python.series for python in pythons.installed()], most=12)
    raise Problem(
        f"{request.python} is no CPython of 3.{pythons.OLDEST_MINOR} or newer; installed: {have}", "python"
    )


def _configured(config: PipConfig) -> list[str]:
    indexes = config.complete(Indexes())
    return [*pip_config.index_urls(indexes), *indexes.find_links]


def _imports(request: Request) -> list[str]:
    return scripts.imported_packages(request.script) if request.script else []


def _oldest_minor(request: Request) -> int:
    if request.script is None:
        return pythons.OLDEST_MINOR
    error = scripts.syntax_error(request.script)
    if error is None:
        return scripts.oldest_minor(request.script)
    # The syntax may only be newer than the Python that firstbad runs on.
    check = "import sys; compile(sys.stdin.buffer.read().decode(), 'script', 'exec')"
    for python in sorted(pythons.installed(), key=lambda python: python.minor):
        if python.minor > sys.version_info.minor and request.script.text.strip():
            tried = subprocess.run(
                [python.path, "-I", "-c", check], input=request.script.text.encode(), capture_output=True
            )
            if tried.returncode == 0:
                return python.minor
    raise error


def _fetch(version: str, config: PipConfig) -> None:
    with closing(Processes()) as processes:
        install = ["python", "install", version, "--install-dir", str(pythons.fetched_folder())]
        try:
            Installer(Indexes(), config, processes).run(*install, "--no-bin", "--no-registry")
        except (Refused, Problem) as error:
            reason = error.reason if isinstance(error, Refused) else str(error).partition(": ")[2] or error
            raise Problem(f"Python {version} could not be downloaded: {reason}", "python") from None
