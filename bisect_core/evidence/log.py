"""All that is known about a hunt, indexed for the stages. Everything else is computed from it."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bisect_core.evidence import metrics
from bisect_core.evidence.failures import Failure, failure_of
from bisect_core.model.environments import Build, Candidate, Listing, Recipe
from bisect_core.model.lookups import Lookup, Reply
from bisect_core.model.request import Request
from bisect_core.model.result import Result
from bisect_core.model.runs import Mark, Observation, Timing, Verdict

QUALIFY = "qualify"
_ERRANDS = ("shrink", "environment", "recorded-commit")  # stages that do not run the user's script
WITHIN = " › "  # a stage "a › b" counts for "a" too
Entry = Request | Listing | Reply | Build | Observation | Mark | Result


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    """The gist of an observation. Its output stays in the store, so a long hunt does not grow with it."""

    stage: str
    seconds: float
    limit: float
    failure: Failure | None
    value: float | None
    output_size: int
    build: Build
    load: Callable[[], Observation]
    slot: str
    cards: tuple[int, ...]
    gpu_memory: int | None
    timings: tuple[Timing, ...]
    notes: tuple[str, ...]
    imported: bool | None

    @property
    def timed_out(self) -> bool:
        return self.failure is not None and self.failure.kind == "hang"


class Log:
    def __init__(self, request: Request, listing: Listing) -> None:
        self.request = request
        self.listing = listing
        self.replies: dict[Lookup, Reply] = {}
        self.slots: set[str] = set()  # where the runs that count were made
        self.notes: set[str] = set()
        self.builds: dict[Recipe, Build] = {}
        self.result: Result | None = None  # as given, until anything else is logged
        self.spent = 0  # runs and failed installs, which count against the limit
        self.slowest_pass: float | None = None
        self.imported: bool | None = None
        self.passed_over: str | None = None
        self.revision = 0  # grows when anything changes other than by a run being added
        self._marks: dict[str, list[Verdict]] = defaultdict(list)
        self._runs: dict[tuple[Recipe, str | None], list[Run]] = defaultdict(list)
        self._pairs: dict[tuple[Recipe, str], list[tuple[Run, Run]]] = defaultdict(list)
        self._half_pairs: dict[str, tuple[Recipe, Run]] = {}
        self._every_run: dict[Recipe, list[Run]] = defaultdict(list)
        self._run_seconds = 0.0

    def add(self, entry: Entry, load: Callable[[], Observation] | None = None) -> None:
        """`load` fetches an observation again. Without it, the log holds on to the output itself."""
        self.result = entry if isinstance(entry, Result) and not entry.provisional else None
        match entry:
            case Observation():
                self._add_run(entry, load or (lambda: entry))
            case Build():
                self.builds[entry.recipe] = entry
                self.spent += entry.error is not None
            case Reply():
                self.replies[entry.lookup] = entry
            case Mark(label, None):
                del self._marks[label][-1:]
            case Mark(label, Verdict() as verdict):
                self._marks[label].append(verdict)
            case Request():
                self.request = entry
                self.revision += 1
                self.replies = {lookup: reply for lookup, reply in self.replies.items() if not reply.problem}

    def candidates(self) -> dict[str, Candidate]:
        """Those of every list so far, by label."""
        listings = [*(reply.listing for reply in self.replies.values()), self.listing]
        built = {recipe.label: Candidate(recipe) for recipe in self.builds}
        return built | {
            candidate.label: candidate for listing in listings for candidate in listing.candidates
        }

    def every_run(self, recipe: Recipe) -> Sequence[Run]:
        """Also those under other conditions."""
        return self._every_run.get(recipe, ())

    def script_runs(self, recipe: Recipe) -> Sequence[Run]:
        return [run for run in self.every_run(recipe) if not run.stage.startswith(_ERRANDS)]

    def usual_runs(self, recipe: Recipe) -> Sequence[Run]:
        """Those of the first search, or else of a later one."""
        return self.runs(recipe) or [run for run in self.every_run(recipe) if WITHIN in run.stage]

    def runs(self, recipe: Recipe, stage: str | None = None) -> Sequence[Run]:
        return self._runs.get((recipe, stage), ())

    def pairs(self, recipe: Recipe, stage: str) -> Sequence[tuple[Run, Run]]:
        """Runs of the reference and of the recipe that were made back to back."""
        return self._pairs.get((recipe, stage), ())

    def build_error(self, recipe: Recipe) -> str | None:
        build = self.builds.get(recipe)
        return build.error if build else None

    @property
    def marks(self) -> dict[str, Verdict]:
        return {label: verdicts[-1] for label, verdicts in self._marks.items() if verdicts}

    @property
    def mean_run_seconds(self) -> float:
        return self._run_seconds / max(self.spent, 1)

    def _add_run(self, seen: Observation, load: Callable[[], Observation]) -> None:
        build, metric = self.builds[seen.recipe], self.request.criteria.metric
        value = metrics.read(metric, seen, build) if metric else None
        failure = failure_of(seen)
        if failure is None and value is not None and not math.isfinite(value):
            failure = Failure("metric", f"{metric}: {value}")
        size = len(seen.stdout) + len(seen.stderr)
        where = (seen.slot, seen.cards, seen.gpu_memory, seen.timings, seen.notes, seen.imported)
        run = Run(seen.stage, seen.seconds, seen.limit, failure, value, size, build, load, *where)
        self._runs[seen.recipe, seen.stage].append(run)
        self._every_run[seen.recipe].append(run)
        if not seen.stage.startswith(QUALIFY):  # or a large cluster would use up the limit before it began
            self.spent += 1
            self._run_seconds += seen.seconds
        if seen.pair is not None:
            self._pair_up(seen.pair, seen, run)
        if seen.aside:
            scope, is_scoped, _ = seen.stage.partition(WITHIN)
            self._runs[seen.recipe, scope].extend([run] if is_scoped else [])
            return
        self._runs[seen.recipe, None].append(run)
        self.slots.add(seen.slot)
        self.notes.update(seen.notes)
        self.imported = self.imported or seen.imported
        self.passed_over = self.passed_over or seen.passed_over
        if not seen.timed_out:
            self._forgive_slowness(seen)
        if failure is None:
            self.slowest_pass = max(self.slowest_pass or 0, seen.seconds)

    def _forgive_slowness(self, finished: Observation) -> None:
        """A run that finishes after an earlier limit shows that those timeouts were no hangs."""

        def was_only_slow(run: Run) -> bool:
            return run.timed_out and run.limit < finished.seconds

        if finished.seconds > (self.slowest_pass or 0) and any(
            map(was_only_slow, self.runs(finished.recipe))
        ):
            self.revision += 1
            for (recipe, _), runs in self._runs.items():
                if recipe == finished.recipe:
                    runs[:] = [run for run in runs if not was_only_slow(run)]

    def _pair_up(self, pair: str, seen: Observation, run: Run) -> None:
        # A half whose partner never came, because the hunt was stopped between them, is left out.
        if pair not in self._half_pairs:
            self._half_pairs[pair] = seen.recipe, run
            return
        other, other_run = self._half_pairs.pop(pair)
        if seen.is_reference:
            self._pairs[other, seen.stage].append((run, other_run))
        else:
            self._pairs[seen.recipe, seen.stage].append((other_run, run))
