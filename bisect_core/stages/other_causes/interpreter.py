"""Is Python itself to blame? It is only where the very same packages are good on one and bad on another."""

from dataclasses import replace

from msgspec import structs

from bisect_core.candidates.distributions import is_standard
from bisect_core.candidates.interpreter_lists import minor_of, on_each, series_from
from bisect_core.findings import remarks
from bisect_core.judging.same_failure import constant_failure
from bisect_core.judging.symptoms import Crash
from bisect_core.model.environments import PYTHON, Build, Listing, Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.result import Blame
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Gap
from bisect_core.stages import outcomes
from bisect_core.stages.behaviour import lookback
from bisect_core.stages.behaviour.by_symptom import BySymptom
from bisect_core.stages.state import Search, Sides
from bisect_core.stages.story import Oracle, Story

_ON_EACH_PYTHON = Purpose(Stage.INTERPRETER)
LARGEST_ON_A_HUNCH = 100_000_000  # bytes; another interpreter means another download


class InterpreterCheck:
    """Tries the packages of each side on the other side's interpreter."""

    def __init__(self, first: Search, oracle: Oracle, sides: Sides) -> None:
        self._first = first
        self._oracle = oracle
        self._good, self._bad = (first.built(_ON_EACH_PYTHON, side) for side in sides)
        self.cleared: Sides | None = None  # two sides that differ on one interpreter, if such were seen

    def story(self) -> Story | None:
        """Return the story of the first bad interpreter, or None unless the interpreter is to blame."""
        good, bad = self._good, self._bad
        if good.python_series == bad.python_series:
            return None
        series = series_from(good.python_series, bad.python_series)

        with_new = on_each(_held(bad), series)
        on_old_python = with_new.candidates[0].recipe
        verdict = self._verdict(on_old_python)
        if verdict is Verdict.GOOD:
            return self._search(with_new)
        if verdict is Verdict.BAD:
            self.cleared = good.recipe, on_old_python
            return None

        with_old = on_each(_held(good), series, packages_of=good.recipe.label)
        on_new_python = with_old.candidates[-1].recipe
        if self._verdict(on_new_python) is Verdict.BAD:
            return self._search(with_old)
        return None

    def _verdict(self, recipe: Recipe) -> Verdict:
        judgement = self._oracle.verdict(_ON_EACH_PYTHON, recipe)
        self._first.shared.verdicts[recipe] = judgement
        return judgement.verdict

    def _search(self, listing: Listing) -> Story | None:
        search = self._first.over(listing)
        gap = self._oracle.find(_ON_EACH_PYTHON, search, 0, search.last)
        if gap is None:
            return None
        search.metric = self._first.metric
        return story_at(search, gap, self._oracle, instead_of=self._first.request.name)


def story_at(search: Search, gap: Gap, oracle: Oracle, instead_of: str = "") -> Story:
    """Tell a step between two interpreters whose packages are the same."""
    good = search.exact(gap.good)
    bad = search.exact(gap.bad)
    step = outcomes.step_at(search, gap)
    if instead_of != PYTHON:
        step = structs.replace(step, instead_of=instead_of)
    context = outcomes.conclude(search, step, remarks.SamePackages(good, bad, search.sign))
    blame = None if step.seeks_fix else Blame(PYTHON, good, bad if step.is_exact else None)
    return Story(search, gap, oracle, step, context, blame)


def on_older_pythons(first: Search, place: int) -> Story | None:
    """No release was good. Return the story of the interpreter, if this one is good on an older Python."""
    recipe = first.recipe(place)
    failure = constant_failure(first.log.runs(recipe))
    if failure is None or failure.declines:
        return None
    if failure.missing and not is_standard(failure.missing):
        return None  # no interpreter brings it
    used = first.log.builds[recipe].python_series
    older = sorted((one for one in recipe.pythons if minor_of(one) < minor_of(used)), key=minor_of)
    if not older:
        return None

    search = first.over(on_each(_held(first.log.builds[recipe]), [*older, used]))
    symptom = Crash(failure)
    good = lookback.good_among(lookback.look_for_good(search, symptom, 0, search.last))
    if good is None:
        return None
    sides = search.recipe(good), search.recipe(search.last)
    return InterpreterCheck(search, BySymptom(search, search.judge_by(symptom), sides), sides).story()


def _held(build: Build) -> Recipe:
    """An older interpreter may need backports besides, such as tomli."""
    return replace(build.recipe, held=build.others, is_outline=True)
