"""Compares the samples of the two sides: how much each function's time grew, and how surely."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean, variance
from typing import NamedTuple

from bisect_core.model.why.hotspots import Flame, Function, Hotspot, Profile

_MOST_OF_IT = 0.8
_MOST_FLAMES = 150
_NARROWEST_FLAME = 0.005  # of the whole
_STANDARD_ERRORS = 3  # with many runs; few say little of their own spread, and need more

Calls = tuple[Function, ...]
Chooser = Callable[[Calls], bool]


class _Sampled(NamedTuple):
    calls: Calls
    samples: int
    seconds: float


@dataclass
class _Node:
    """A function as it is reached by one chain of calls, with the mean seconds of a run."""

    calls: Calls
    good: float = 0
    bad: float = 0
    below: dict[Function, "_Node"] = field(default_factory=dict)

    def walk(self) -> Iterator["_Node"]:
        """Yield the nodes below this one, each before those that it calls, and the widest first."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            if node is not self:
                yield node
            waiting += sorted(node.below.values(), key=lambda child: child.bad)


class Growth:
    """With no good runs, as for a hang, all of the bad side's time counts as growth."""

    def __init__(self, good: Sequence[Profile], bad: Sequence[Profile], *, imports: bool = True) -> None:
        self._bad = [_stacks_of(profile, imports) for profile in bad]
        self._good = _as_named_later([_stacks_of(profile, imports) for profile in good], self._bad)
        self.samples = sum(stack.samples for run in (*self._good, *self._bad) for stack in run)
        self._root = _Node(())
        self._before: dict[Function, float] = defaultdict(float)
        for run in self._good:
            for stack in run:
                for node in self._nodes_along(stack.calls):
                    node.good += stack.seconds / len(good)
                for function in stack.calls:
                    self._before[function] += stack.seconds / len(good)
        for run in self._bad:
            for stack in run:
                for node in self._nodes_along(stack.calls):
                    node.bad += stack.seconds / len(bad)
        self.total = self._root.bad - self._root.good
        self._credit_replacements()

    def of(self, chosen: Chooser) -> float:
        """Return by how many seconds the chosen stacks grew."""
        return _mean(self._bad, chosen) - _mean(self._good, chosen)

    def is_clear(self, chosen: Chooser = bool) -> bool:
        """Return whether their growth stands clear of the sampling noise and of that between runs."""
        sides = [side for side in (self._good, self._bad) if side]
        squares = [max(_sampling_variance(side, chosen), _variance_of_runs(side, chosen)) for side in sides]
        needed = _STANDARD_ERRORS * len(self._bad) / max(len(self._bad) - 1, 1)
        return self.of(chosen) > needed * math.sqrt(sum(squares))

    @property
    def sampling_error(self) -> float:
        """The standard error of the whole growth that comes of having few samples, in seconds."""
        return math.sqrt(_sampling_variance(self._good, bool) + _sampling_variance(self._bad, bool))

    def hotspot(self, may_be_named: Callable[[Function], bool]) -> Hotspot | None:
        """Return the deepest function that holds most of the growth, if that is clear."""
        places: dict[Function, list[_Node]] = defaultdict(list)
        for node in self._root.walk():
            if node.bad and may_be_named(node.calls[-1]):
                places[node.calls[-1]].append(node)
        holders = [
            max(nodes, key=lambda node: node.bad - node.good)
            for function, nodes in places.items()
            if self._growth_at(function, nodes) >= _MOST_OF_IT * self.total > 0
        ]
        if not holders:
            return None
        deepest = max(holders, key=lambda node: len(node.calls))
        function = deepest.calls[-1]
        # Two branches can each hold it all only where time has moved too, and then either may be the cause.
        has_rival = any(self._are_apart(node.calls[-1], function) for node in holders)
        if has_rival or not self.is_clear(lambda calls: function in calls):
            return None

        def goes_on_in_the_package(calls: Calls) -> bool:
            return function in calls and any(map(is_named_and_own, calls[calls.index(function) + 1 :]))

        growth = self._growth_at(function, places[function])
        bad = sum(node.bad for node in places[function])
        return Hotspot(
            function=function.bare_name,
            file=function.file,
            share=round(min(growth / self.total, 1), 3),
            chain=tuple(call.bare_name for call in deepest.calls),
            files=tuple(call.file for call in deepest.calls),
            good_seconds=max(bad - growth, 0),
            bad_seconds=bad,
            is_new=function not in self._before,
            is_spread_below=self.of(goes_on_in_the_package) > _MOST_OF_IT * growth,
        )

    def flames(self) -> tuple[Flame, ...]:
        nodes = [node for node in self._root.walk() if node.bad > _NARROWEST_FLAME * self._root.bad]
        # No node is wider than its caller, and the sort is stable, so every caller is kept.
        kept = {node.calls for node in sorted(nodes, key=lambda node: -node.bad)[:_MOST_FLAMES]}
        return tuple(_flame(node) for node in nodes if node.calls in kept)

    def _nodes_along(self, calls: Calls) -> Iterator[_Node]:
        node = self._root
        yield node
        for function in calls:
            if function not in node.below:
                node.below[function] = _Node((*node.calls, function))
            node = node.below[function]
            yield node

    def _credit_replacements(self) -> None:
        """Give new calls the time of those that are gone beside them, so that a new name is no growth."""
        for node in (self._root, *self._root.walk()):
            children = node.below.values()
            new = [child for child in children if not child.good]
            gone = sum(child.good for child in children if not child.bad)
            if gone and new:
                ratio = min(gone / sum(child.bad for child in new), 1)
                for child in new:
                    for replacement in (child, *child.walk()):
                        replacement.good = ratio * replacement.bad

    def _growth_at(self, function: Function, nodes: Sequence[_Node]) -> float:
        before = self._before.get(function) or sum(node.good for node in nodes)
        return sum(node.bad for node in nodes) - before

    def _are_apart(self, one: Function, other: Function) -> bool:
        return not _mean(self._bad, lambda calls: one in calls and other in calls)


def is_named_and_own(function: Function) -> bool:
    """A comprehension, a lambda or a module's body has no name to go by."""
    return function.is_own and not function.bare_name.startswith("<")


def _stacks_of(profile: Profile, imports: bool) -> list[_Sampled]:
    return [
        _Sampled(tuple(profile.functions[place] for place in stack.calls), stack.samples, stack.seconds)
        for stack in profile.stacks
        if imports or not stack.is_import
    ]


def _as_named_later(good: list[list[_Sampled]], bad: list[list[_Sampled]]) -> list[list[_Sampled]]:
    """Match a function that has moved to another file or class, where its name leaves no doubt."""
    before, after = (
        {function for run in side for stack in run for function in stack.calls} for side in (good, bad)
    )
    new = defaultdict(list)
    for function in after - before:
        new[function.bare_name, function.is_own].append(function)
    moved = {}
    for function in before - after:
        namesakes = new[function.bare_name, function.is_own]
        if len(namesakes) == 1 and not function.bare_name.startswith(("<", "__")):
            moved[function] = namesakes[0]

    def renamed(stack: _Sampled) -> _Sampled:
        return stack._replace(calls=tuple(dict.fromkeys(moved.get(call, call) for call in stack.calls)))

    return [list(map(renamed, run)) for run in good]


def _seconds_of_runs(runs: Sequence[Sequence[_Sampled]], chosen: Chooser) -> list[float]:
    return [sum(stack.seconds for stack in run if chosen(stack.calls)) for run in runs]


def _mean(runs: Sequence[Sequence[_Sampled]], chosen: Chooser) -> float:
    return fmean(_seconds_of_runs(runs, chosen)) if runs else 0


def _sampling_variance(runs: Sequence[Sequence[_Sampled]], chosen: Chooser) -> float:
    """py-spy samples at random times, so a count's variance is that count."""
    stacks = (stack for run in runs for stack in run if chosen(stack.calls))
    return sum(stack.seconds**2 / stack.samples for stack in stacks) / max(len(runs), 1) ** 2


def _variance_of_runs(runs: Sequence[Sequence[_Sampled]], chosen: Chooser) -> float:
    return variance(_seconds_of_runs(runs, chosen)) / len(runs) if len(runs) > 1 else 0


def _flame(node: _Node) -> Flame:
    function = node.calls[-1]
    good, bad = (float(f"{seconds:.4g}") for seconds in (node.good, node.bad))
    return Flame(len(node.calls) - 1, function.name, function.file, good, bad)
