"""Compares kernels across versions. A round is one fresh process of each version, on one machine."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, pairwise

from bisect_core.evidence.log import Run
from bisect_core.findings.answers import KernelsCompared, Outcome
from bisect_core.findings.remarks import Caveat
from bisect_core.judging.kernel_results import differ
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose
from bisect_core.model.runs import CPU_BUSY, WARM_CACHE, Conditions, Probe
from bisect_core.stages import outcomes
from bisect_core.stages.needs import Pending, together
from bisect_core.stages.numbers.measuring import goes_first
from bisect_core.stages.numbers.settling import LOOKS, SURE_ROUNDS, rounds_to_settle
from bisect_core.stages.numbers.timings import CHECKING, Timings, is_common, round_purpose
from bisect_core.stages.state import UNKNOWN_LIMIT, Search

_MOST_CHECKS_OF_A_KERNEL = 2
_SECONDS_PER_VERSION = 120  # after which no further look is begun
_SECONDS_PER_KERNEL = 10
_CHECK_IN_ROUNDS = 4  # about how much longer a check takes, until a round has been timed


@dataclass(frozen=True)
class _Agenda:
    """What is left to measure after a look."""

    kernels: dict[Recipe, set[str]]  # that each version is to run
    last_round: int  # as far as can be foreseen


def compare_versions(search: Search) -> Outcome:
    timings = Timings(search)
    search.likely = list(range(len(search.candidates)))
    played = 0
    agenda = _Agenda({}, SURE_ROUNDS)
    try:
        together(partial(_check, search, timings, recipe) for recipe in timings.recipes)
        for look in LOOKS:
            agenda = search.shared.remember((_Agenda, played), partial(_agenda, search, timings, played))
            if not agenda.kernels or (played >= SURE_ROUNDS and _seconds_to_spare(timings, played) < 0):
                break
            while played < look and _is_played(search, played, agenda):
                played += 1
            together(partial(_play, search, timings, turn, agenda) for turn in range(played, look))
    except Pending:
        search.shared.seconds_left = _seconds_left(search, timings, played, agenda)
        raise
    finally:
        search.shared.table = timings.table(played)
        if is_common(CPU_BUSY, _runs(timings, range(played))):
            search.remarks.append(Caveat.CPU_BUSY)
    return conclude(search)


def conclude(search: Search, next_limit: int | None = None) -> Outcome:
    """Sum up what has been measured. `next_limit` is given where the limit on runs has ended it."""
    obstacle = Timings(search).obstacle(search.recipe(0))
    return outcomes.conclude(search, KernelsCompared(search.name, search.label(0), obstacle, next_limit))


def _check(search: Search, timings: Timings, recipe: Recipe) -> None:
    """A kernel that takes the process down is left out of the next one, so that the rest go on."""
    checks = timings.checks[recipe]
    runs = search.log.runs(recipe, CHECKING)
    done = [key for key in checks if _is_checked(timings, recipe, key)]
    is_complete = bool(runs) and len(done) == len(checks)
    is_stuck = len(runs) > _MOST_CHECKS_OF_A_KERNEL * (len(checks) + 1)
    if is_complete or is_stuck or timings.obstacle(recipe):
        return
    slot = next(iter(search.shared.slots), None)
    conditions = Conditions(skipped_kernels=tuple(done), checks_kernels=True, slot=slot)
    raise Pending(_probe(search, timings, CHECKING, recipe, conditions))


def _is_checked(timings: Timings, recipe: Recipe, key: str) -> bool:
    """Whatever the first check finds must be found by a second one too."""
    seen = timings.checks[recipe][key]
    if not seen:
        return False
    if len(seen) >= _MOST_CHECKS_OF_A_KERNEL or seen[0].error:
        return True
    others = [checks[key][0] for checks in timings.checks.values() if checks.get(key)]
    has_notes = any(note != WARM_CACHE for note in seen[0].notes)
    return not has_notes and not any(differ(seen[0].result, other.result) for other in others)


def _agenda(search: Search, timings: Timings, played: int) -> _Agenda:
    """Each version is to be settled against the baseline, and against the version before it."""
    baseline = search.request.target.baseline or timings.baseline.label
    table = timings.table(played)
    timed = {}  # the versions of each kernel
    for kernel in table.kernels:
        results = zip(timings.recipes, kernel.results, strict=True)
        timed[kernel.key] = [recipe for recipe, result in results if not result.verdict.is_untimed]

    keys = set()
    versions = set()
    last_round = 0
    for key, recipes in timed.items():
        if played == 0 and recipes:
            keys.add(key)
            versions.update(recipes)
            last_round = SURE_ROUNDS
        for pair in _pairs(recipes, baseline):
            if rounds := rounds_to_settle(timings.changes(key, *pair, played), timings.risk):
                keys.add(key)
                versions.update(pair)
                last_round = max(last_round, rounds)

    # What ran earlier in a process can move a kernel's time, so all versions run the same ones.
    kernels = {}
    for recipe in filter(versions.__contains__, timings.recipes):
        kernels[recipe] = {key for key in keys if recipe in timed[key]}
    return _Agenda(kernels, last_round)


def _pairs(recipes: list[Recipe], baseline: str) -> list[tuple[Recipe, Recipe]]:
    with_baseline = [
        (one, other) for one, other in combinations(recipes, 2) if baseline in (one.label, other.label)
    ]
    return [*pairwise(recipes), *with_baseline]


def _runs(timings: Timings, turns: range) -> list[Run]:
    rounds = [timings.rounds(recipe, turns.stop) for recipe in timings.recipes]
    return [own[turn] for own in rounds for turn in turns if turn in own]


def _seconds_to_spare(timings: Timings, played: int) -> float:
    spent = sum(run.seconds for run in _runs(timings, range(played)))
    return _SECONDS_PER_VERSION * len(timings.recipes) - spent


def _seconds_left(search: Search, timings: Timings, played: int, agenda: _Agenda) -> float | None:
    checks = [runs[0].seconds for recipe in timings.recipes if (runs := search.log.runs(recipe, CHECKING))]
    if not checks:
        return None
    one_check = sum(checks) / len(checks)
    checking = one_check * sum(recipe not in search.log.builds for recipe in timings.recipes)
    if played:
        one_round = sum(run.seconds for run in _runs(timings, range(played - 1, played)))
    else:
        one_round = one_check * len(timings.recipes) / _CHECK_IN_ROUNDS

    certain_rounds = next(look for look in LOOKS if look > played and look >= SURE_ROUNDS)
    allowed = max(one_round * (certain_rounds - played), _seconds_to_spare(timings, played))
    expected = one_round * max(agenda.last_round - played, 1)
    return checking + min(expected, allowed) / max(len(search.shared.slots), 1)


def _is_played(search: Search, turn: int, agenda: _Agenda) -> bool:
    """A round that was stopped halfway is made again as a whole."""
    return all(search.log.runs(recipe, round_purpose(turn)) for recipe in agenda.kernels)


def _play(search: Search, timings: Timings, turn: int, agenda: _Agenda) -> None:
    if _is_played(search, turn, agenda):
        return
    slots = search.shared.slots or [""]
    probes = []
    for recipe, keys in agenda.kernels.items():
        skipped = tuple(sorted(timings.planned.keys() - keys))
        conditions = Conditions(skipped_kernels=skipped, slot=slots[turn % len(slots)])
        probes.append(_probe(search, timings, round_purpose(turn), recipe, conditions))
    if not goes_first(turn):
        probes.reverse()
    raise Pending(replace(probes[0], beside=tuple(probes[1:])))


def _probe(
    search: Search, timings: Timings, purpose: Purpose, recipe: Recipe, conditions: Conditions
) -> Probe:
    limit = search.request.limits.timeout or UNKNOWN_LIMIT + _SECONDS_PER_KERNEL * len(timings.planned)
    return Probe(purpose, recipe, limit, conditions=conditions)
