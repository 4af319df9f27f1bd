"""The parts of an issue about a release that does not install. No script has a share in that."""

import shlex

from bisect_core.model.environments import Build
from bisect_core.report.case import Case


def builds_at_the_step(case: Case) -> tuple[Build, Build] | None:
    """Return the last build that worked and the first that did not, if that is what the hunt has found."""
    result = case.result
    if not (case.has_step and result.symptom and result.symptom.kind == "install"):
        return None
    by_version = {recipe.version: build for recipe, build in case.log.builds.items()}
    good = result.last_good or result.first_fixed or ""
    bad = result.first_bad or result.last_bad or ""
    return by_version[good], by_version[bad]


def commands(case: Case, good: Build, bad: Build) -> str:
    """Return a line for each side that only installs it."""
    lines = []
    for build in (good, bad):
        recipe = build.recipe
        options = ["--no-project", "--python", good.python_series, *case.index_options]
        if recipe.cutoff:
            options += ["--exclude-newer", f"{recipe.cutoff:%Y-%m-%d}"]
        for requirement in (
            f"{case.request.target.package}=={recipe.version}",
            *case.request.setup.requirements,
        ):
            options += ["--with", requirement]
        lines.append(f"# {case.request.name} {recipe.version}")
        lines.append(f"uv run {shlex.join(options)} python --version")
    return "\n".join(lines)
