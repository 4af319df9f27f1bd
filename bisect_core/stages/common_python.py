"""A step that coincides with a change of interpreter may be the interpreter's doing."""

from itertools import takewhile

from bisect_core.findings.answers import Outcome
from bisect_core.findings.stops import InterpreterInDoubt
from bisect_core.model.environments import Noun, Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.search.belief import Gap
from bisect_core.stages.needs import Finished
from bisect_core.stages.state import Search, Sides
from bisect_core.stages.story import Oracle

ON_COMMON_PYTHON = Purpose(Stage.COMMON_PYTHON)


class InterpreterSuspected(Finished):
    """Two sides differ, and the interpreter is not the same. The outcome stands if that is not the cause."""

    def __init__(self, outcome: Outcome, oracle: Oracle, sides: Sides) -> None:
        super().__init__(outcome)
        self.oracle = oracle
        self.sides = sides


def on_one_python(search: Search, gap: Gap) -> Sides | None:
    """Return recipes for the two sides of the gap that share an interpreter, or None if they cannot."""
    good, bad = search.sides(gap)
    used = _pythons_used(search, gap)
    if len(set(used)) < 2 or search.listing.noun is Noun.INTERPRETER:
        return good, bad
    on_good, on_bad = used
    # A side has passed over those that lack a wheel of some dependency, which would have to be compiled.
    passed_over = {*_preferred_to(on_good, good), *_preferred_to(on_bad, bad)}
    for python in sorted(dict.fromkeys([on_bad, on_good, *bad.pythons]), key=lambda one: one in passed_over):
        if python not in good.pythons or python not in bad.pythons:
            continue
        # A side that has run on it already keeps its recipe, and so its runs.
        moved_good = good if python == on_good else good.on(python)
        moved_bad = bad if python == on_bad else bad.on(python)
        search.require(ON_COMMON_PYTHON, (moved_good, moved_bad), 1)
        if not (search.log.build_error(moved_good) or search.log.build_error(moved_bad)):
            return moved_good, moved_bad
    return None


def doubt(search: Search, gap: Gap, shared: Sides | None) -> InterpreterInDoubt:
    """Return why the step cannot be put down to the release. `shared` ran on one interpreter, if any did."""
    on_good, on_bad = _pythons_used(search, gap)
    return InterpreterInDoubt(
        good=search.label(gap.good),
        bad=search.label(gap.bad),
        pythons=(on_good, on_bad),
        common=search.log.builds[shared[0]].python_series if shared else None,
    )


def _preferred_to(python: str, recipe: Recipe) -> tuple[str, ...]:
    return tuple(takewhile(lambda other: other != python, recipe.pythons))


def _pythons_used(search: Search, gap: Gap) -> list[str]:
    builds = map(search.log.builds.get, search.sides(gap))
    return [build.python_series for build in builds if build and build.python]
