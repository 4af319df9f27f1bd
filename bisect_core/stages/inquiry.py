"""What every stage works with.

A stage is written as if the evidence were all there. Where some is missing it raises `Pending`; the loop
runs that probe, and the stages start again from the top. They reach the same point by the same log,
which is also all that resuming takes.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import median
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from bisect_core.evidence.log import Log
from bisect_core.judging.symptoms import Judgement, Symptom, unrelated
from bisect_core.judging.tally import Judge, Tally
from bisect_core.model.environments import Build, Listing, Package, Recipe
from bisect_core.model.lookups import Lookup, Reply
from bisect_core.model.request import Request
from bisect_core.model.result import Difference, Kernel, MetricChange, Result, SymptomSummary
from bisect_core.model.runs import Conditions, Probe, Verdict
from bisect_core.search.belief import Belief, Costs

if TYPE_CHECKING:
    from bisect_core.stages.story import Story

T = TypeVar("T")

UNKNOWN_LIMIT = 600.0  # until a run has finished, nothing says how long one should take
PATIENCE = 3  # a hang is confirmed with this multiple of the limit
_LIMIT_FACTOR, _SHORTEST_LIMIT = 10, 3.0
_SLOWDOWN_ALLOWANCE = 20  # a hunt for a slowdown must sit through it
_BYTES_PER_SECOND = 30e6  # a guess, until an install has been measured


@dataclass(frozen=True)
class Question:
    """Only the user can judge this candidate."""

    label: str


Need = Probe | Lookup | Question


class Pending(Exception):
    """More evidence is needed. The first need is the most pressing; the others may be met beside it."""

    def __init__(self, *needs: Need) -> None:
        self.needs = needs


class Finished(Exception):
    """The hunt ends before its last stage."""

    def __init__(self, result: Result) -> None:
        self.result = result


def together(attempts: Iterable[Callable[[], T]]) -> list[T]:
    """Do things that do not depend on each other, so that several slots can serve them at once."""
    found, needs = [], list[Need]()
    for attempt in attempts:
        try:
            found.append(attempt())
        except Pending as pending:
            needs += pending.needs
    if needs:
        raise Pending(*needs)
    return found


@dataclass
class Progress:
    """How far the search of one list came on its latest pass, for the result and the display."""

    today: bool = False  # the search uses today's dependencies
    python: str = ""  # and with them this interpreter, wherever it will do
    undeclared: tuple[str, ...] = ()  # added to every environment
    held: tuple[Package, ...] = ()  # kept still in every environment
    clean: bool = False  # every commit is built in a fresh tree
    judge: Judge | None = None
    symptom: SymptomSummary | None = None
    other_symptoms: tuple[SymptomSummary, ...] = ()
    tally: Callable[[int], Tally] | None = None
    belief: Belief | None = None
    sides: tuple[Recipe, Recipe] | None = None  # the good and the bad environment at the step
    metric: MetricChange | None = None
    likely: list[int] = field(default_factory=list)  # worth building ahead
    notes: list[str] = field(default_factory=list)


@dataclass
class Pass:
    """What all the searches of one pass through the stages share."""

    ready: Collection[Recipe] = ()  # environments that need no install
    slots: Sequence[str] = ()  # where probes can run now
    trusted: Sequence[str] = ()  # those whose verdicts count
    searches: list["Inquiry"] = field(default_factory=list)  # the hunt's own, and then those that follow
    verdicts: dict[Recipe, Judgement] = field(default_factory=dict)  # reached outside any search
    story: "Story | None" = None
    differences: tuple[Difference, ...] = ()
    kernels: tuple[Kernel, ...] = ()


class Inquiry:
    """A log, seen through one list of candidates."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self._memo: dict[Hashable, Any] = {}
        self._take(log.listing)
        self.begin()

    def begin(self, ready: Collection[Recipe] = (), slots: Sequence[str] = ()) -> None:
        if self._memo.get("revision") != self.log.revision:
            self._memo = {"revision": self.log.revision}
        self.progress, self.shared = Progress(), Pass(ready, slots, slots[:1], [self])

    def over(self, listing: Listing) -> "Inquiry":
        """The same hunt, on another list."""
        other, own = copy(self), self.progress
        other._take(listing)
        other.progress = Progress(judge=own.judge, symptom=own.symptom)
        self.shared.searches.append(other)
        return other

    def _take(self, listing: Listing) -> None:
        self.listing, self.candidates = listing, listing.candidates
        self.positions = {candidate.label: place for place, candidate in enumerate(listing.candidates)}
        self._by_recipe = self.positions | {
            candidate.recipe.label: place
            for place, candidate in enumerate(listing.candidates)
            if candidate.title
        }

    @property
    def request(self) -> Request:
        return self.log.request

    @property
    def name(self) -> str:
        return self.listing.name or self.request.project

    @property
    def marks(self) -> dict[int, Verdict]:
        return {
            self.positions[label]: mark for label, mark in self.log.marks.items() if label in self.positions
        }

    def label(self, position: int) -> str:
        return self.candidates[position].label

    def exact(self, position: int) -> str:
        """A candidate as the JSON names it."""
        candidate = self.candidates[position]
        return candidate.recipe.commit or candidate.label.removeprefix(f"{self.name} ")

    def recipe(self, position: int) -> Recipe:
        recipe, progress = self.candidates[position].recipe, self.progress
        if progress.undeclared:
            recipe = replace(recipe, undeclared=(*recipe.undeclared, *progress.undeclared))
        if progress.clean:
            recipe = replace(recipe, clean=True)
        if progress.today:
            return replace(recipe, cutoff=None).on(progress.python)
        return replace(recipe, held=progress.held) if progress.held else recipe

    def positions_of(self, recipes: Collection[Recipe]) -> list[int]:
        """Where these recipes stand in the search. Those made for a cross-check stand nowhere."""
        places = ((self._by_recipe.get(recipe.label), recipe) for recipe in recipes)
        return [place for place, recipe in places if place is not None and self.recipe(place) == recipe]

    def memo(self, key: Hashable, make: Callable[[], T]) -> T:
        """Keep work from one pass to the next."""
        if key not in self._memo:
            self._memo[key] = make()
        found: T = self._memo[key]
        return found

    def look_up(self, lookup: Lookup) -> Reply:
        if lookup not in self.log.replies:
            raise Pending(lookup)
        return self.log.replies[lookup]

    def built(self, stage: str, recipe: Recipe) -> Build:
        if recipe not in self.log.builds:
            self.run(stage, recipe)
        return self.log.builds[recipe]

    def judge_by(self, symptom: Symptom) -> Judge:
        """Make this the symptom that the hunt goes by."""
        judge = self.memo(symptom, lambda: Judge(self.log, symptom))
        self.progress.judge, self.progress.symptom = judge, symptom.description
        return judge

    def obstacle(self, position: int) -> str | None:
        """Why a candidate cannot be tested, whatever the symptom turns out to be."""
        recipe = self.recipe(position)
        runs = self.log.runs(recipe)
        if self.marks.get(position) is Verdict.SKIP:
            return "you marked it as untestable"
        if runs and runs[0].failure and all(run.failure and run.failure.declines for run in runs):
            return unrelated(runs[0].failure).reason
        return self.log.build_error(recipe)

    def limit(self) -> float:
        """How long a run may take before it counts as a hang."""
        if self.request.limits.timeout is not None:
            return self.request.limits.timeout
        if self.log.slowest_pass is None:
            return UNKNOWN_LIMIT
        limit = max(_SHORTEST_LIMIT, _LIMIT_FACTOR * self.log.slowest_pass)
        if self.request.criteria.metric:
            return limit * _SLOWDOWN_ALLOWANCE
        symptom = self.progress.symptom
        return limit * PATIENCE if symptom and symptom.kind != "hang" else limit

    def run(
        self, stage: str, recipe: Recipe, conditions: Conditions | None = None, *, patient: bool = False
    ) -> NoReturn:
        patient = patient and self.request.limits.timeout is None
        raise Pending(
            Probe(stage, recipe, self.limit() * (PATIENCE if patient else 1), conditions=conditions)
        )

    def require(
        self, stage: str, recipes: Sequence[Recipe], runs: int, conditions: Conditions | None = None
    ) -> None:
        """Have this many runs of each recipe that installs, in turns, with any hang confirmed."""
        waiting = [recipe for recipe in recipes if not self.log.build_error(recipe)]
        counts = {recipe: len(self.log.runs(recipe, stage)) for recipe in waiting}
        fewest = min(counts.values(), default=runs)
        if fewest < runs:
            # A B B A: a script that fails on every other run must not look like a bad release.
            turns = waiting[::-1] if fewest % 2 else waiting
            together(
                partial(self.run, stage, one, conditions, patient=self._has_unconfirmed_hang(one))
                for one in turns
                if counts[one] == fewest
            )
        for recipe in waiting:
            if runs > 1 and conditions is None and self._has_unconfirmed_hang(recipe):
                self.run(stage, recipe, patient=True)

    def _has_unconfirmed_hang(self, recipe: Recipe) -> bool:
        runs = self.log.runs(recipe)
        hang = next((run for run in runs if run.timed_out), None)
        if hang is None or self.request.limits.timeout is not None or self.log.slowest_pass is None:
            return False
        return hang.limit < UNKNOWN_LIMIT and all(run.limit < PATIENCE * hang.limit for run in runs)

    def costs(self) -> Costs:
        """The measured seconds of one more run, and of one more environment."""
        builds = [build.seconds for build in self.log.builds.values() if not (build.reused or build.error)]
        guess = 0.5 + (self.candidates[-1].download_size or 0) / _BYTES_PER_SECOND
        return Costs(max(self.log.mean_run_seconds, 0.01), median(builds) if builds else guess)
