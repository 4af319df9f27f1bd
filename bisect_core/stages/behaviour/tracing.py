"""Follows the behaviours from the good end to the bad one, and finds where each turns into the next.

Most histories have two behaviours, and one search finds the step. A candidate that is steadily like
neither end cuts the range in two, and each part is searched for a boundary of its own.
"""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from bisect_core.findings.reasons import is_a_behaviour
from bisect_core.judging.third_behaviours import (
    Behaviour,
    Boundary,
    LikeAnEnd,
    OtherFailure,
    Third,
    third_behaviour,
)
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Belief, Gap
from bisect_core.stages.behaviour.runs_as_verdicts import Runs, weigh
from bisect_core.stages.bisection import bisect, narrowed_by_marks

_RUNS_OF_A_BEHAVIOUR = 2
_MOST_BEHAVIOURS = 5  # beyond this many, output drifts with every release, and its steps tell nothing
_LIKE_EITHER_END = tuple(LikeAnEnd)


class Landmark(NamedTuple):
    """A candidate whose behaviour is known."""

    place: int
    behaviour: Behaviour


@dataclass(frozen=True)
class Turn:
    """The place where one behaviour turns into another."""

    gap: Gap
    before: Behaviour
    after: Behaviour
    belief: Belief | None = field(compare=False)  # about its place


@dataclass(frozen=True)
class Course:
    """The turns from the last good candidate on."""

    turns: list[Turn]
    is_complete: bool = True

    @property
    def onset(self) -> Turn:
        """The first turn into something of the symptom's kind. Another failure may hide it until then."""
        return next(turn for turn in self.turns if not isinstance(turn.after, OtherFailure))

    def span(self, last: Turn) -> Gap:
        """Return the gap from the last good candidate to the end of a turn."""
        first = self.turns[0]
        doubt = sum(1 - turn.gap.chance for turn in {first, last})
        return Gap(first.gap.good, last.gap.bad, 1 - doubt)


class Tracer:
    def __init__(self, runs: Runs, good: int, bad: int) -> None:
        self._runs = runs
        self._search = runs.search
        self._ends = good, bad
        self._confidence = runs.search.request.limits.confidence
        marks = {place: mark for place, mark in self._search.marks.items() if good <= place <= bad}
        self._good, self._bad = narrowed_by_marks(marks, good, bad)
        tested = self._search.positions_of(self._search.log.builds)
        self._tested = [place for place in tested if self._good < place < self._bad and place not in marks]

    def trace(self) -> Course | None:
        """Return the course, or None if the ends turn out to be alike."""
        thirds = self._thirds()
        if not thirds:
            gap = bisect(self._search, self._runs, *self._ends, self._confidence)
            return Course([Turn(gap, LikeAnEnd.GOOD, LikeAnEnd.BAD, self._search.belief)]) if gap else None
        if not self._ends_differ():
            return None

        _, stretches = self._split_at_last_good(thirds)
        drifts = len({third.behaviour for third in thirds}) > _MOST_BEHAVIOURS
        turns: list[Turn] = []
        is_complete = True
        for old, new in stretches:
            has_onset = any(not isinstance(turn.after, OtherFailure) for turn in turns)
            if drifts and has_onset:
                is_complete = False
            elif turn := self._turn(old, new):
                turns.append(turn)
            else:
                return None
        # The search is left with its belief about the first turn, and with the hunt's own tallies.
        self._turn(*stretches[0])
        self._search.tally = self._runs.tally
        return Course(turns, is_complete)

    def trace_earlier(self) -> list[Turn]:
        """Return the turns for the worse that the probes have revealed before the last good candidate."""
        thirds = self._thirds()
        if not thirds or len({third.behaviour for third in thirds}) > _MOST_BEHAVIOURS:
            return []
        earlier, _ = self._split_at_last_good(thirds)
        turns = (self._turn(old, new) for old, new in earlier if new.behaviour is not LikeAnEnd.GOOD)
        return [turn for turn in turns if turn]

    def _thirds(self) -> list[Landmark]:
        """Return the candidates that are steadily like neither end, in their order."""
        runs = self._runs
        known: list[Third] = []
        found = []
        for place in self._tested:
            reasons = [runs.judge.judgement(run).reason for run in runs.at(place)]
            if not reasons or not all(map(is_a_behaviour, reasons)):
                continue
            if len(reasons) < _RUNS_OF_A_BEHAVIOUR:
                runs.probe(place)
            options = [*known, *filter(None, [self._own_behaviour(place)])]
            if behaviour := next((one for one in options if self._share(one, place) == 1), None):
                found.append(Landmark(place, behaviour))
                known += [behaviour] if behaviour not in known else []

        # What a good candidate does now and then is chance, however often another has done it in a row.
        good = [place for place in (*self._ends, *self._tested) if runs.tally(place).good]
        by_chance = [one for one in known if any(self._share(one, place) for place in good)]
        return sorted((one for one in found if one.behaviour not in by_chance), key=lambda one: one.place)

    def _own_behaviour(self, place: int) -> Third | None:
        judge = self._runs.judge
        first_runs = tuple(self._runs.at(place)[:_RUNS_OF_A_BEHAVIOUR])
        return self._search.shared.remember((judge, first_runs), lambda: third_behaviour(judge, first_runs))

    def _share(self, behaviour: Behaviour, place: int) -> float:
        """Return the share of a candidate's runs that have a behaviour."""
        judge = self._search.judge_of(Boundary(self._runs.judge, (), (behaviour,)))
        tally = judge.tally(self._search.recipe(place), self._runs.scope)
        return tally.bad / max(tally.runs, 1)

    def _ends_differ(self) -> bool:
        """With a third behaviour between them, no one search compares the two ends."""
        if (self._good, self._bad) != self._ends:
            return True
        old = self._runs.tally(self._good)
        new = self._runs.tally(self._bad)
        if not old.bad and not new.good:
            return True
        unchanged = Belief({0: (old.good, old.bad), 1: (new.good, new.bad)}).unchanged
        if max(unchanged, 1 - unchanged) < self._confidence:
            self._runs.probe(self._good if old.runs <= new.runs else self._bad)
        return unchanged < self._confidence

    def _split_at_last_good(
        self, thirds: list[Landmark]
    ) -> tuple[list[tuple[Landmark, Landmark]], list[tuple[Landmark, Landmark]]]:
        """Return the stretches that each hold a turn: those before the last good landmark, and the others."""
        landmarks = [Landmark(self._good, LikeAnEnd.GOOD)]
        for new in [*thirds, Landmark(self._bad, LikeAnEnd.BAD)]:
            landmarks += [*self._strangers(landmarks[-1], new), new]
        last_good = max(one.place for one in landmarks if one.behaviour is LikeAnEnd.GOOD)
        stretches = [(old, new) for old, new in pairwise(landmarks) if old.behaviour != new.behaviour]
        earlier = [(old, new) for old, new in stretches if old.place < last_good]
        return earlier, stretches[len(earlier) :]

    def _strangers(self, old: Landmark, new: Landmark) -> list[Landmark]:
        """Return the candidates between two landmarks that are like an end, where neither landmark is."""
        unexpected = [end for end in LikeAnEnd if end not in (old.behaviour, new.behaviour)]
        for place in self._tested:
            is_inside = old.place < place < new.place
            if not is_inside or not any(self._share(end, place) for end in unexpected):
                continue
            verdict = self._verdict(place)
            if verdict in (end.value for end in unexpected):
                stranger = Landmark(place, LikeAnEnd(verdict))
                return [*self._strangers(old, stranger), stranger, *self._strangers(stranger, new)]
        return []

    def _verdict(self, place: int) -> Verdict:
        """One pass does not show that a candidate is good, if the symptom is flaky."""
        good_end, bad_end = map(self._runs.tally, self._ends)
        judgement = weigh(self._runs.tally(place), good_end, bad_end, self._confidence)
        if judgement is None:
            self._runs.probe(place)
        return judgement.verdict

    def _turn(self, old: Landmark, new: Landmark) -> Turn | None:
        gap = bisect(self._search, self._runs_between(old, new), old.place, new.place, self._confidence)
        return Turn(gap, old.behaviour, new.behaviour, self._search.belief) if gap else None

    def _runs_between(self, old: Landmark, new: Landmark) -> Runs:
        before: tuple[Behaviour, ...] = (old.behaviour,)
        after: tuple[Behaviour, ...] = (new.behaviour,)
        # Beside a third behaviour, a flaky side is known by not having that one.
        if isinstance(old.behaviour, LikeAnEnd) and isinstance(new.behaviour, LikeAnEnd):
            return self._runs
        if isinstance(old.behaviour, LikeAnEnd):
            before = _LIKE_EITHER_END
        if isinstance(new.behaviour, LikeAnEnd):
            after = _LIKE_EITHER_END
        return replace(self._runs, judge=self._search.judge_of(Boundary(self._runs.judge, before, after)))
