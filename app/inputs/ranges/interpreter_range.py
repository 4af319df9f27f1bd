"""The versions of Python itself, as candidates."""

import re
from dataclasses import replace

from app.inputs.interpreters import Interpreters
from bisect_core.candidates.interpreter_lists import minor_of, on_each, series_from
from bisect_core.model.environments import Listing, Recipe
from bisect_core.model.request import Request
from bisect_core.telling.problems import interpreter_problems

_VERSION = re.compile(r"(3\.\d\d?)(\.\d+)?")


def listing(request: Request, interpreters: Interpreters) -> Listing:
    if request.setup.python:
        raise interpreter_problems.python_is_fixed()
    installed = sorted((python.series for python in interpreters.usable()), key=minor_of)
    good = _series(request.target.good, "good", installed) or installed[0]
    bad = _series(request.target.bad, "bad", installed) or installed[-1]
    if good == bad:
        raise interpreter_problems.one_python(good)

    listed = on_each(Recipe("", ()), series_from(good, bad))
    return replace(listed, seeks_fix=minor_of(good) > minor_of(bad), notes=tuple(interpreters.notes))


def _series(end: str | None, side: str, installed: list[str]) -> str | None:
    if end is None:
        return None
    version = _VERSION.fullmatch(end)
    if version is None:
        raise interpreter_problems.not_a_python(end, side)
    if version[1] not in installed:
        raise interpreter_problems.not_usable(version[1], side, installed)
    return version[1]
