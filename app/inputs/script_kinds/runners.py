"""What it takes to run a script of each kind: pytest, or IPython and what the cells would install."""

import re
from dataclasses import replace
from pathlib import Path

from app.inputs.script_kinds import cell_installs, pytest_needs
from bisect_core.editing.cells import runnable
from bisect_core.model.request import HuntKind, Request, Script, ScriptKind, name_without_extras
from bisect_core.telling.problems import input_problems
from envs.indexes import pip_config, simple_api
from envs.install.pip_compile import name_in

# With these, a notebook draws through pandas or pylab, and never imports matplotlib itself.
_DRAWS = re.compile(r"%pylab|\.(?:plot|hist|boxplot)\b")


def with_needs(request: Request) -> tuple[Request, list[Path]]:
    """Return the request with those requirements added, and the requirements files that the cells name."""
    workload = request.workload
    script = workload.script
    is_run_by_the_harness = workload.kernel is not None
    if script and script.kind is ScriptKind.TESTS and not is_run_by_the_harness:
        return _with_requirements(request, pytest_needs.requirements(script, workload.folder)), []
    if script is None or not script.has_cells:
        return request, []

    installs = cell_installs.read(script, Path(workload.folder))
    indexes = request.indexes
    if not indexes.no_index:
        indexes = replace(
            indexes,
            extra_index_urls=tuple(dict.fromkeys([*indexes.extra_index_urls, *installs.indexes])),
            find_links=tuple(dict.fromkeys([*indexes.find_links, *installs.find_links])),
        )
    request = _with_requirements(replace(request, indexes=indexes), _that_allow_a_hunt(installs, request))
    if re.search(r"%(?:matplotlib|pylab)", script.text) and _DRAWS.search(script.text):
        request = _with_requirements(request, ["matplotlib"])
    if script.uses_ipython and not is_run_by_the_harness:
        request = _with_ipython(request, script)
    return request, installs.files


def without_copy_of_package(request: Request) -> Request:
    """Drop a repository or an archive from which a cell installs the package, once that has been chosen."""
    script = request.workload.script
    if script is None or not script.has_cells:
        return request
    copy = cell_installs.read(script, Path(request.workload.folder)).requirements.get(request.name)
    others = tuple(text for text in request.setup.requirements if text != copy or name_in(text))
    return replace(request, setup=replace(request.setup, requirements=others))


def _that_allow_a_hunt(installs: cell_installs.CellInstalls, request: Request) -> list[str]:
    """Return the requirements, without any that would hold still what is searched."""
    may_be_any_package = request.kind is HuntKind.ENVIRONMENTS and not request.target.good
    searched = name_without_extras(request.project)
    requirements = []
    for name, text in installs.requirements.items():
        if name == searched:
            # Its extras are wanted. A location, which does not tell its name, would replace the candidate.
            if request.name and name_in(text) == name:
                requirements.append(text)
        elif may_be_any_package:
            requirements.append(cell_installs.without_version(text))
        else:
            requirements.append(text)
    return requirements


def _with_ipython(request: Request, script: Script) -> Request:
    config = pip_config.load()
    if simple_api.list_releases("ipython", config.complete(request.indexes), config):
        return _with_requirements(request, ["ipython"])
    # A folder of wheels seldom has IPython, and many a notebook is plain Python.
    if runnable.needs_ipython(script):
        raise input_problems.no_ipython(script.name)
    return replace(request, workload=replace(request.workload, script=replace(script, uses_ipython=False)))


def _with_requirements(request: Request, more: list[str]) -> Request:
    """Add requirements, unless the user has said something of the same package."""
    setup = request.setup
    named = {name_in(text) for text in setup.requirements} - {""}
    added = [text for text in more if name_in(text) not in named]
    return replace(request, setup=replace(setup, requirements=(*setup.requirements, *added)))
