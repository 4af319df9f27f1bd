"""What every stage works with.

A stage is written as if the evidence were all there. Where some is missing it raises `Pending`; the loop
runs that probe, and the stages start again from the top. They reach the same point by the same log,
which is also all that resuming takes.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any, NoReturn, TypeVar

from bisect_core.belief import Belief, Costs
from bisect_core.judging.symptoms import Symptom
from bisect_core.judging.tally import Judge, Tally
from bisect_core.log import Log
from bisect_core.model import Probe, Recipe, Verdict
from bisect_core.request import Request
from bisect_core.result import MetricChange, Result, SymptomSummary

T = TypeVar("T")

UNKNOWN_LIMIT = 600.0  # until a run has finished, nothing says how long one should take
PATIENCE = 3  # a hang is confirmed with this multiple of the limit
_LIMIT_FACTOR, _SHORTEST_LIMIT = 10, 3.0
_SLOWDOWN_ALLOWANCE = 20  # a hunt for a slowdown must sit through it
_BYTES_PER_SECOND = 30e6  # a guess, until an install has been measured


class Pending(Exception):
    """More evidence is needed: a probe, or the user's verdict on a candidate."""

    def __init__(self, need: Probe | str) -> None:
        self.need = need


class Finished(Exception):
    """The hunt ends before its last stage."""

    def __init__(self, result: Result) -> None:
        self.result = result


@dataclass
class Progress:
    """How far the stages came on their latest pass, for the result and the display."""

    today: bool = False  # the search uses today's dependencies
    undeclared: tuple[str, ...] = ()  # added to every environment
    judge: Judge | None = None
    symptom: SymptomSummary | None = None
    other_symptoms: tuple[SymptomSummary, ...] = ()
    tally: Callable[[int], Tally] | None = None
    belief: Belief | None = None
    sides: tuple[Recipe, Recipe] | None = None  # the good and the bad environment at the step
    metric: MetricChange | None = None
    likely: list[int] = field(default_factory=list)  # worth building ahead
    notes: list[str] = field(default_factory=list)


class Inquiry:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.candidates = log.listing.candidates
        self.progress = Progress()
        self.ready: Collection[Recipe] = ()  # environments that need no install
        self._memo: dict[Hashable, Any] = {}
        self._revision = log.revision

    @property
    def request(self) -> Request:
        return self.log.request

    def label(self, position: int) -> str:
        return self.candidates[position].label

    def recipe(self, position: int) -> Recipe:
        recipe = self.candidates[position].recipe
        if self.progress.undeclared:
            recipe = replace(recipe, undeclared=self.progress.undeclared)
        return replace(recipe, cutoff=None) if self.progress.today else recipe

    def positions_of(self, recipes: Collection[Recipe]) -> list[int]:
        """Where these recipes stand in the search. Those made for a cross-check stand nowhere."""
        places = ((self.log.positions.get(recipe.version), recipe) for recipe in recipes)
        return [place for place, recipe in places if place is not None and self.recipe(place) == recipe]

    def memo(self, key: Hashable, make: Callable[[], T]) -> T:
        """Keep work from one pass to the next."""
        if self._revision != self.log.revision:
            self._revision, self._memo = self.log.revision, {}
        if key not in self._memo:
            self._memo[key] = make()
        found: T = self._memo[key]
        return found

    def judge_by(self, symptom: Symptom) -> Judge:
        """Make this the symptom that the hunt goes by."""
        judge = self.memo(symptom, lambda: Judge(self.log, symptom))
        self.progress.judge, self.progress.symptom = judge, symptom.description
        return judge

    def obstacle(self, position: int) -> str | None:
        """Why a candidate cannot be tested, whatever the symptom turns out to be."""
        recipe = self.recipe(position)
        runs = self.log.runs(recipe)
        if self.log.marks.get(position) is Verdict.SKIP:
            return "you marked it as untestable"
        if runs and all(run.failure and run.failure.declines for run in runs):
            return "the script says that it cannot test this one (exit 125)"
        return self.log.build_error(recipe)

    def limit(self) -> float:
        """How long a run may take before it counts as a hang."""
        if self.request.timeout is not None:
            return self.request.timeout
        if self.log.slowest_pass is None:
            return UNKNOWN_LIMIT
        limit = max(_SHORTEST_LIMIT, _LIMIT_FACTOR * self.log.slowest_pass)
        if self.request.metric:
            return limit * _SLOWDOWN_ALLOWANCE
        symptom = self.progress.symptom
        return limit * PATIENCE if symptom and symptom.kind != "hang" else limit

    def run(self, stage: str, recipe: Recipe, *, patient: bool = False) -> NoReturn:
        patient = patient and self.request.timeout is None
        raise Pending(Probe(stage, recipe, self.limit() * (PATIENCE if patient else 1)))

    def require(self, stage: str, recipes: Sequence[Recipe], runs: int) -> None:
        """Have this many runs of each recipe that installs, in turns, with any hang confirmed."""
        waiting = [recipe for recipe in recipes if not self.log.build_error(recipe)]
        counts = {recipe: len(self.log.runs(recipe, stage)) for recipe in waiting}
        fewest = min(counts.values(), default=runs)
        if fewest < runs:
            # A B B A: a script that fails on every other run must not look like a bad release.
            turns = waiting[::-1] if fewest % 2 else waiting
            recipe = next(recipe for recipe in turns if counts[recipe] == fewest)
            self.run(stage, recipe, patient=self._has_unconfirmed_hang(recipe))
        for recipe in waiting:
            if runs > 1 and self._has_unconfirmed_hang(recipe):
                self.run(stage, recipe, patient=True)

    def _has_unconfirmed_hang(self, recipe: Recipe) -> bool:
        runs = self.log.runs(recipe)
        hang = next((run for run in runs if run.timed_out), None)
        if hang is None or self.request.timeout is not None or self.log.slowest_pass is None:
            return False
        return hang.limit < UNKNOWN_LIMIT and all(run.limit < PATIENCE * hang.limit for run in runs)

    def costs(self) -> Costs:
        """The measured seconds of one more run, and of one more environment."""
        builds = [build.seconds for build in self.log.builds.values() if not (build.reused or build.error)]
        guess = 0.5 + (self.candidates[-1].download_size or 0) / _BYTES_PER_SECOND
        return Costs(max(self.log.mean_run_seconds, 0.01), median(builds) if builds else guess)
