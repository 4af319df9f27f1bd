"""A step that coincides with a change of interpreter may be the interpreter's doing."""

from bisect_core.model.environments import Recipe
from bisect_core.search.belief import Gap
from bisect_core.stages.inquiry import Inquiry

COMMON_PYTHON = "common-python"


def on_one_python(inquiry: Inquiry, gap: Gap) -> tuple[Recipe, Recipe] | None:
    """Recipes for the two sides of the gap that share an interpreter, or None if they cannot."""
    sides = inquiry.recipe(gap.good), inquiry.recipe(gap.bad)
    used = _used(inquiry, gap)
    if len(set(used)) < 2:
        return sides
    for python in dict.fromkeys([*reversed(used), *sides[1].pythons]):
        if all(python in side.pythons for side in sides):
            good, bad = (
                side if own == python else side.on(python) for side, own in zip(sides, used, strict=True)
            )
            inquiry.require(COMMON_PYTHON, (good, bad), 1)
            if not (inquiry.log.build_error(good) or inquiry.log.build_error(bad)):
                return good, bad
    return None


def doubt(inquiry: Inquiry, gap: Gap, shared: Recipe | None) -> str:
    """Why the step cannot be put down to the release. `shared` ran on the common interpreter, if any."""
    old, new = _used(inquiry, gap)
    ran = f"{inquiry.label(gap.good)} ran on Python {old} and {inquiry.label(gap.bad)} on Python {new}"
    if shared is None:
        return f"{ran}, and no interpreter here installs both, so the interpreter may be the cause."
    python = inquiry.log.builds[shared].python_series
    return (
        f"{ran}. With both on {python} the difference is not confirmed, so the interpreter may be the "
        f"cause. Try --python {python}."
    )


def _used(inquiry: Inquiry, gap: Gap) -> list[str]:
    builds = (inquiry.log.builds.get(inquiry.recipe(place)) for place in (gap.good, gap.bad))
    return [build.python_series for build in builds if build and build.python]
