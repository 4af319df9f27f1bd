"""Whether what a comparison has measured may stand for a hunt's own readings of its ends."""

import math

from bisect_core.evidence.log import Run
from bisect_core.model.environments import ComparedEnd, ComparedEnds
from bisect_core.search.samples import Estimate
from bisect_core.stages.ends import AT_THE_ENDS
from bisect_core.stages.numbers.by_number import Stretch
from bisect_core.stages.numbers.measuring import WARMING_UP, Measurer
from bisect_core.stages.state import Search

_MOST_REUSED_READINGS = 12  # more would take long to outweigh, if the hunt's own runs said otherwise


def stretch_of(search: Search, measurer: Measurer, compared: ComparedEnds) -> Stretch | None:
    """Return the change between the ends, if the runs that warmed them up agree with the comparison."""
    recipes = search.recipe(0), search.recipe(search.last)
    is_measuring_afresh = bool(search.log.pairs(recipes[1], AT_THE_ENDS))
    if is_measuring_afresh or not all(map(measurer.is_warm, recipes)):
        return None
    good, bad = (next(filter(measurer.has_number, search.log.runs(one, WARMING_UP))) for one in recipes)
    if not (_ran_alike(good, compared.good) and _ran_alike(bad, compared.bad)):
        return None
    value = math.log(compared.ratio)
    if measurer.difference(good, bad) < value / 2:
        return None
    change = Estimate(value, math.log(compared.interval[1]) - value)
    return Stretch(0, search.last, change, AT_THE_ENDS, compared.changes[:_MOST_REUSED_READINGS])


def _ran_alike(run: Run, end: ComparedEnd) -> bool:
    is_same_build = run.build.python == end.python and set(run.build.packages) == set(end.packages)
    return is_same_build and all(timing.device == end.device for timing in run.timings)
