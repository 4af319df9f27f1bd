"""Which of torch's or ONNX Runtime's operators and GPU kernels are new, gone or slower?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import Literal, NamedTuple

from bisect_core.evidence import metrics
from bisect_core.evidence.log import Run
from bisect_core.followups.why.allowance import affords
from bisect_core.model.environments import Build
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions
from bisect_core.model.why.operator_changes import OperatorChange, Operators, OperatorTable, ProviderMove
from bisect_core.stages.numbers.by_number import ByNumber
from bisect_core.stages.story import Story

_LISTING_OPERATORS = Purpose.of(Stage.WHY, "operators")
_HAS_A_PROFILER = re.compile(r"torch|onnxruntime(-.+)?|ort-nightly(-.+)?")
_OPERATOR_READINGS = 3
_COST_OF_OPERATOR_TABLES = 15  # in plain runs
_CLEAR_RATIO = 1.25  # of an operator's best time on the bad side to its worst on the good one
_SHARE_OF_SLOWDOWN = 0.1  # an operator that gains less than this, or than the next, is not worth a row
_SHARE_OF_ALL_OPERATORS = 0.02
_MOST_OPERATORS_SHOWN = 10

Tables = Sequence[OperatorTable]  # those of one run's processes


class _Operator(NamedTuple):
    library: str
    name: str
    place: str


class _Cost(NamedTuple):
    """An operator's figures in each run of one side."""

    calls: list[float]
    seconds: list[float]

    def for_calls(self, calls: float) -> "_Cost":
        seconds = [calls * time / count for count, time in zip(self.calls, self.seconds, strict=True)]
        return _Cost([calls] * len(seconds), seconds)


def compare_operators(story: Story) -> None:
    oracle = story.oracle
    if not (isinstance(oracle, ByNumber) and metrics.is_timed(oracle.measurer.metric)):
        return
    if not (
        all(map(_has_a_profiler, story.builds(_LISTING_OPERATORS)))
        and affords(story, _COST_OF_OPERATOR_TABLES)
    ):
        return
    measurer = oracle.measurer
    if not measurer.can_measure(story.sides):
        return
    good, bad = story.sides
    # A printed number is in units of its own.
    slowdown = measurer.typical(bad) - measurer.typical(good) if measurer.metric == "time" else 0
    if slowdown < 0:
        return

    is_of_kernels = story.search.request.workload.kernel is not None
    pairs = story.search.log.pairs(bad, _LISTING_OPERATORS)
    tables = [(_tables_of(story, before), _tables_of(story, after)) for before, after in pairs]
    if not all(before and after for before, after in tables):
        return
    if len(pairs) < _OPERATOR_READINGS:
        scope = ("FIRSTBAD_OPERATORS", "kernels" if is_of_kernels else "script")
        measurer.read(_LISTING_OPERATORS, good, bad, Conditions(variables=(scope,), watcher="operators"))

    before, after = zip(*tables, strict=True)
    found = changed_operators(before, after, slowdown, per="kernel" if is_of_kernels else "run")
    story.why = replace(story.why_so_far, operators=found)


def _has_a_profiler(build: Build) -> bool:
    names = [build.subject, *(package.name for package in build.packages)]
    return any(map(_HAS_A_PROFILER.fullmatch, names))


def _tables_of(story: Story, run: Run) -> Tables:
    if run.failure:
        return ()
    return story.search.shared.remember((_LISTING_OPERATORS, run), lambda: run.load().operators)


def changed_operators(
    good: Sequence[Tables], bad: Sequence[Tables], slowdown: float, per: Literal["run", "kernel"]
) -> Operators | None:
    """Compare pairs of runs. `slowdown` is the measured one in seconds, or 0 if unknown."""
    operators = sorted({operator for run in (*good, *bad) for operator in _totals(run)})
    before = _costs(good, operators)
    after = _costs(bad, operators)
    if all(table.is_whole for run in (*good, *bad) for table in run):
        changes = _clear_changes(before, after, slowdown)
        moves = tuple(_moves(before, after))
        return Operators(per, changes, moves) if changes or moves else None

    # The sides were profiled over different stretches of the work, so only the time of a call compares.
    # Even that does not where one side has gone much further, perhaps to inputs of other sizes.
    counts = {one: [*before[one].calls, *after[one].calls] for one in operators}
    shared = [one for one in operators if max(counts[one]) < _CLEAR_RATIO * min(counts[one])]
    calls = {one: min(counts[one]) for one in shared}
    before = {one: before[one].for_calls(calls[one]) for one in shared}
    after = {one: after[one].for_calls(calls[one]) for one in shared}
    changes = tuple(map(_for_one_call, _clear_changes(before, after, 0)))
    return Operators("operator", changes, ()) if changes else None


def _totals(run: Tables) -> dict[_Operator, tuple[float, float]]:
    totals: dict[_Operator, tuple[float, float]] = {}
    for table in run:
        for row in table.rows:
            operator = _Operator(row.library, row.name, row.place)
            calls, seconds = totals.get(operator, (0, 0))
            totals[operator] = calls + row.calls, seconds + row.seconds
    return totals


def _costs(runs: Sequence[Tables], operators: Sequence[_Operator]) -> dict[_Operator, _Cost]:
    costs = {operator: _Cost([], []) for operator in operators}
    for totals in map(_totals, runs):
        for operator, cost in costs.items():
            calls, seconds = totals.get(operator, (0, 0))
            cost.calls.append(calls)
            cost.seconds.append(seconds)
    return costs


def _clear_changes(
    before: dict[_Operator, _Cost], after: dict[_Operator, _Cost], slowdown: float
) -> tuple[OperatorChange, ...]:
    """Return the operators that have changed in every run, provided that operators take longer at all."""
    if not before:
        return ()
    totals = _seconds_of_each_run(before)
    least = max(_SHARE_OF_SLOWDOWN * slowdown, _SHARE_OF_ALL_OPERATORS * max(totals))
    # The two runs of a pair were made back to back, so their difference is blind to drift.
    if any(bad - good <= least for good, bad in zip(totals, _seconds_of_each_run(after), strict=True)):
        return ()
    changes = [
        OperatorChange(
            library=operator.library,
            name=operator.name,
            place=operator.place,
            change=kind,
            good_calls=round(median(before[operator].calls), 2),
            bad_calls=round(median(after[operator].calls), 2),
            good_seconds=median(before[operator].seconds),
            bad_seconds=median(after[operator].seconds),
        )
        for operator in before
        if (kind := _kind_of_change(before[operator], after[operator], least))
    ]
    changes.sort(key=lambda one: abs(one.bad_seconds - one.good_seconds), reverse=True)
    return tuple(changes[:_MOST_OPERATORS_SHOWN])


def _seconds_of_each_run(costs: dict[_Operator, _Cost]) -> list[float]:
    return [sum(run) for run in zip(*(cost.seconds for cost in costs.values()), strict=True)]


def _kind_of_change(before: _Cost, after: _Cost, least: float) -> Literal["new", "gone", "slower"] | None:
    if not any(after.calls):
        # What was replaced is of interest though it was fast, which is why it is missed.
        return "gone" if min(before.seconds) > least / 10 else None
    best_after = min(after.seconds)
    worst_before = max(before.seconds)
    if best_after - worst_before <= least or best_after < _CLEAR_RATIO * worst_before:
        return None
    return "slower" if any(before.calls) else "new"


def _for_one_call(change: OperatorChange) -> OperatorChange:
    calls = change.bad_calls
    return replace(
        change,
        good_calls=1,
        bad_calls=1,
        good_seconds=change.good_seconds / calls,
        bad_seconds=change.bad_seconds / calls,
    )


def _moves(before: dict[_Operator, _Cost], after: dict[_Operator, _Cost]) -> Iterator[ProviderMove]:
    """Yield each operator that one execution provider runs less often, and another more often."""
    nodes = [one for one in before if one.place.endswith("ExecutionProvider")]
    fewer = [one for one in nodes if max(after[one].calls) < 0.99 * min(before[one].calls)]
    more = [one for one in nodes if 0.99 * min(after[one].calls) > max(before[one].calls)]
    for old in fewer:
        yield from (ProviderMove(old.name, old.place, new.place) for new in more if new.name == old.name)
