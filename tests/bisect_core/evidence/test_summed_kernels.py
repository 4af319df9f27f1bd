"""A hunt's sum is of the same kernels in every version."""

from bisect_core.evidence.log import Log
from bisect_core.model.environments import Build, Listing, Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import Criteria, Request
from bisect_core.model.runs import Observation, Timing


def sums(*versions):
    """Return each version's sum, or else the kernel that it lacks. A time of None is a skip."""
    log = Log(Request(criteria=Criteria(metric="time")), Listing(()))
    found = []
    for label, times in enumerate(versions):
        recipe = Recipe(str(label), ())
        timings = tuple(Timing(key, key, seconds=seconds) for key, seconds in times.items())
        log.add(Build(recipe, 1))
        log.add(Observation(recipe, Purpose(Stage.ENDS), 1, 10, timings=timings))
        (run,) = log.runs(recipe)
        found.append(run.failure.test if run.failure and run.failure.declines else log.value(run, "time"))
    return found


def test_a_kernel_that_comes_is_not_added_and_one_that_goes_skips_the_version():
    assert sums({"a": 1, "b": 2, "c": None}, {"a": 1, "b": 2, "c": 9}, {"a": 1}) == [3, 3, "b"]


def test_a_version_that_skips_all_has_no_sum():
    assert sums({"a": None}, {"a": 1}) == ["a", 1]
