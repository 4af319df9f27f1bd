"""Keeps the user's project, and the limits that it sets, from standing in the way of a candidate."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from bisect_core.model.environments import Recipe
from bisect_core.model.request import Request
from envs.indexes.pip_config import local_path
from envs.install.pip_compile import name_in


def as_given(request: Request) -> Request:
    """Return the request without what was read from its project, which a new hunt reads anew."""
    setup = request.setup
    setup = replace(
        setup,
        requirements=tuple(line for line in setup.requirements if line not in setup.of_project),
        constraints=tuple(line for line in setup.constraints if line not in setup.of_project),
        of_project=(),
        project_python="",
    )
    return replace(request, setup=setup, workload=replace(request.workload, projects={}))


def is_one_of(line: str, projects: Mapping[str, str]) -> bool:
    """Return whether a requirement names one of the projects, or its folder."""
    if name_in(line) and name_in(line) in projects:
        return True
    url = re.search(r"file:[^\s\[;]+", line)
    path = local_path(url[0]) if url else None
    return any(path == Path(folder) for folder in projects.values())


def without_projects(request: Request, recipe: Recipe) -> tuple[Request, Recipe]:
    """Take the projects out of what is resolved. A freeze lists them, and `-e .` asks for them."""
    projects = request.workload.projects
    if not projects:
        return request, recipe
    requirements = [line for line in request.setup.requirements if not is_one_of(line, projects)]
    recipe = replace(
        recipe,
        held=tuple(package for package in recipe.held if not is_one_of(package.requirement, projects)),
        undeclared=tuple(name for name in recipe.undeclared if not is_one_of(name, projects)),
    )
    return replace(request, setup=replace(request.setup, requirements=tuple(requirements))), recipe


def without_limits(request: Request, names: Collection[str]) -> Request:
    """Return the request with any version of these packages allowed."""
    setup = request.setup
    requirements = [_unlimited(line) if name_in(line) in names else line for line in setup.requirements]
    constraints = [line for line in setup.constraints if name_in(line) not in names]
    return replace(
        request, setup=replace(setup, requirements=tuple(requirements), constraints=tuple(constraints))
    )


def limits_in_conflict(request: Request, log: str) -> list[str]:
    """Return the project's own limits on the packages that the resolver has complained of."""
    words = set(re.findall(r"[a-z0-9]+(?:-[a-z0-9]+)*", log))
    in_force = {*request.setup.requirements, *request.setup.constraints}
    lines = [line for line in request.setup.of_project if line in in_force and name_in(line) in words]
    return [line for line in lines if Requirement(line).specifier]


def _unlimited(line: str) -> str:
    requirement = Requirement(line)
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    marker = f"; {requirement.marker}" if requirement.marker else ""
    return f"{requirement.name}{extras}{marker}"
