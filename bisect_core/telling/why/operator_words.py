"""The operators and GPU kernels that are new, gone or slower."""

from collections import defaultdict

from bisect_core.model.why.explanation import Why
from bisect_core.model.why.operator_changes import OperatorChange, Operators
from bisect_core.telling import wording
from bisect_core.telling.why.section import SideLabels, WhySection

_WHAT_THE_FIGURES_ARE = {
    "run": "The times are self times in one run.",
    "kernel": "The times are self times in one call of the kernel.",
    "operator": "Only part of the run was profiled, so these are self times for one call of the operator.",
}
_WIDEST_OPERATOR = 48


def operators(why: Why, labels: SideLabels) -> WhySection | None:
    found = why.operators
    if found is None:
        return None
    said = _provider_moves(found, labels)
    rows: list[tuple[str, ...]] = []
    if found.changes:
        libraries = wording.join(sorted({one.library for one in found.changes}))
        said.append(f"These differ in every run under the profiler of {libraries}.")
        said.append(_WHAT_THE_FIGURES_ARE[found.per])
        rows.append(("Operator", "Runs on", "Change", *labels))
        rows += [_row(one, with_calls=found.per != "operator") for one in found.changes]
    return WhySection(title="Operators", text=" ".join(said), rows=tuple(rows))


def _provider_moves(found: Operators, labels: SideLabels) -> list[str]:
    moved = defaultdict(list)
    for move in found.moves:
        moved[move.good, move.bad].append(move.name)
    return [
        f"In {labels.bad}, nodes of {wording.join(names)} have moved from {old} to {new}."
        for (old, new), names in moved.items()
    ]


def _row(one: OperatorChange, *, with_calls: bool) -> tuple[str, ...]:
    sides = (one.good_calls, one.good_seconds), (one.bad_calls, one.bad_seconds)
    costs = [_cost(calls, seconds) if with_calls else wording.seconds(seconds) for calls, seconds in sides]
    place = one.place.removesuffix("ExecutionProvider")
    return wording.shorten(one.name, _WIDEST_OPERATOR), place, one.change, *costs


def _cost(calls: float, seconds: float) -> str:
    if not calls:
        return "absent"
    # A kernel may use an operator in only some of its calls.
    how_often = wording.count(round(calls), "call") if calls >= 1 else f"{calls:g} calls"
    return f"{wording.seconds(seconds)}, {how_often}"
