"""Compares kernels across versions. A round is one fresh process of each version, on one machine."""

from functools import partial
from typing import NoReturn

from bisect_core.findings.answers import KernelsCompared, Outcome
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose
from bisect_core.model.result import KernelVerdict
from bisect_core.model.runs import Conditions, Probe
from bisect_core.stages import outcomes
from bisect_core.stages.needs import Pending, together
from bisect_core.stages.numbers.measuring import goes_first
from bisect_core.stages.numbers.timings import CHECKING, LOOKS, SURE_LOOKS, Timings, round_purpose
from bisect_core.stages.state import UNKNOWN_LIMIT, Search

_CHECKS_OF_A_KERNEL = 2
_SECONDS_PER_VERSION = 120  # after which no further look is begun
_SECONDS_PER_KERNEL = 10

_Wanted = dict[Recipe, set[str]]  # the kernels that each version is to run


def compare_versions(search: Search) -> Outcome:
    timings = Timings(search)
    search.shared.table = timings.table(0)
    search.likely = list(range(len(search.candidates)))
    together(partial(_check, search, timings, recipe) for recipe in timings.recipes)

    slots = search.shared.slots or [""]
    played = 0
    for look, rounds in enumerate(LOOKS):
        wanted = _unsettled(timings, played)
        if not wanted or (look >= SURE_LOOKS and _is_out_of_time(timings, played)):
            break
        together(
            partial(_play, search, timings, turn, wanted, slots[turn % len(slots)])
            for turn in range(played, rounds)
        )
        played = rounds
        search.shared.table = timings.table(played)
    return conclude(search)


def conclude(search: Search, next_limit: int | None = None) -> Outcome:
    """Sum up what has been measured. `next_limit` is given where the limit on runs has ended it."""
    obstacle = Timings(search).obstacle(search.recipe(0))
    return outcomes.conclude(search, KernelsCompared(search.name, search.label(0), obstacle, next_limit))


def _check(search: Search, timings: Timings, recipe: Recipe) -> None:
    """A kernel that takes the process down is left out of the next one, so that the rest go on."""
    checks = timings.checks[recipe]
    runs = search.log.runs(recipe, CHECKING)
    done = []
    for key, seen in checks.items():
        if len(seen) >= _CHECKS_OF_A_KERNEL or any(timing.error for timing in seen):
            done.append(key)
    is_complete = bool(runs) and len(done) == len(checks)
    is_stuck = len(runs) > _CHECKS_OF_A_KERNEL * (len(checks) + 1)
    if is_complete or is_stuck or timings.obstacle(recipe):
        return
    slot = next(iter(search.shared.slots), None)
    _run(
        search,
        timings,
        CHECKING,
        recipe,
        Conditions(skipped_kernels=tuple(done), checks_kernels=True, slot=slot),
    )


def _unsettled(timings: Timings, played: int) -> _Wanted:
    """Return the kernels that are yet to be settled, for each version that has one of them."""
    keys = set()
    versions = set()
    for kernel in timings.table(played).kernels:
        has_baseline = not kernel.results[0].verdict.is_untimed
        for recipe, result in zip(timings.recipes, kernel.results, strict=True):
            is_awaited = played == 0 and not result.verdict.is_untimed
            if is_awaited or (has_baseline and result.verdict is KernelVerdict.UNSURE):
                keys.add(kernel.key)
                versions.add(recipe)
                if has_baseline:
                    versions.add(timings.baseline)

    # What ran earlier in a process can move a kernel's time, so all versions run the same ones.
    wanted = {}
    for recipe in filter(versions.__contains__, timings.recipes):
        wanted[recipe] = {key for key in keys if not timings.check_failure(recipe, key)}
    return wanted


def _is_out_of_time(timings: Timings, played: int) -> bool:
    seconds = 0.0
    for recipe in timings.recipes:
        seconds += sum(run.seconds for run in timings.rounds(recipe, played).values())
    return seconds > _SECONDS_PER_VERSION * len(timings.recipes)


def _play(search: Search, timings: Timings, turn: int, wanted: _Wanted, slot: str) -> None:
    purpose = round_purpose(turn)
    order = list(wanted)
    if not goes_first(turn):
        order.reverse()
    for recipe in order:
        if not search.log.runs(recipe, purpose):
            skipped = tuple(sorted(timings.planned.keys() - wanted[recipe]))
            _run(search, timings, purpose, recipe, Conditions(skipped_kernels=skipped, slot=slot))


def _run(
    search: Search, timings: Timings, purpose: Purpose, recipe: Recipe, conditions: Conditions
) -> NoReturn:
    limit = search.request.limits.timeout or UNKNOWN_LIMIT + _SECONDS_PER_KERNEL * len(timings.planned)
    raise Pending(Probe(purpose, recipe, limit, conditions=conditions))
