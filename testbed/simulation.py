"""Hunts on made-up histories, through the real planner. Only the runs are simulated."""

import math
import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from bisect_core.evidence.log import Log
from bisect_core.findings.plan import Plan
from bisect_core.model.environments import Build, Candidate, Listing, Noun, Recipe
from bisect_core.model.lookups import Lookup, ReleasesOf, Reply
from bisect_core.model.options import with_values
from bisect_core.model.purposes import Stage
from bisect_core.model.request import Request
from bisect_core.model.result import KernelResult, Result
from bisect_core.model.runs import Observation, Probe, Timing
from bisect_core.planning.planner import Planner
from bisect_core.viewing.view import Viewer

RUN_SECONDS = 0.05
RUNS_PER_INSTALL = 20
PYTHONS = ("3.11",)

# Given a candidate's place in the list and the number of runs so far, the fields of an observation.
History = Callable[[int, int], dict]


@dataclass
class Outcome:
    result: Result
    runs: int
    installs: int
    plan: Plan

    @property
    def cost(self):
        """The runs and the installs together, in the time of one run."""
        return self.runs + RUNS_PER_INSTALL * self.installs


class Simulation:
    """A hunt as far as its first answer, among `size` candidates that are named "0", "1" and so on.

    The places in `untestable` do not install. `builds` gives the fields of a recipe's build, `slots` is
    the number of workers, and the other options are those of the request.
    """

    def __init__(
        self,
        history: History,
        size: int,
        untestable: Collection[int] = (),
        builds=lambda _: {},
        slots=1,
        **options,
    ):
        self._history = history
        self._untestable = untestable
        self._builds = builds
        self._slots = slots
        self.ready: set[Recipe] = set()  # what is in the cache
        self._runs = 0
        self._stages = []  # one for each round
        candidates = tuple(Candidate(Recipe(str(place), PYTHONS)) for place in range(size))
        self._begin(candidates, {"good": "0", "bad": str(size - 1), "quick": True, **options})

    def _begin(self, candidates: tuple[Candidate, ...], options: dict, noun=Noun.RELEASE):
        request = with_values(Request(), {"package": "demo", "folder": ".", "command": "demo", **options})
        self.log = Log(request, Listing(candidates, noun=noun))
        self._planner = Planner(self.log)

    def plan(self) -> Plan:
        # A hunt with one worker does not name it.
        slots = [f"worker {slot}" for slot in range(self._slots)] if self._slots > 1 else []
        return self._planner.plan(slots, self.ready)

    def take_a_step(self) -> Plan:
        """Plan, and meet as many of the plan's needs as there are workers."""
        plan = self.plan()
        for need in plan.needs[: self._slots]:
            if isinstance(need, Probe):
                self.carry_out(need)
            else:
                self.log.add(self.look_up(need))
        if plan.needs and isinstance(plan.needs[0], Probe):
            self._stages.append(plan.needs[0].purpose.outermost)
        return plan

    def finish(self) -> Outcome:
        """Go on as far as the real loop would: to the end, or until an outage pauses the hunt."""
        plan = self.take_a_step()
        while plan.needs and not plan.findings.blocked:
            plan = self.take_a_step()
        installs = sum(not build.reused for build in self.log.builds.values())
        return Outcome(Viewer(self.log, "").result(plan), self._runs, installs, plan)

    @property
    def search_rounds(self) -> int:
        """The rounds between the check of the ends and the first confirmation."""
        before_confirming = self._stages[: self._stages.index(Stage.CONFIRM)]
        return before_confirming.count(Stage.SEARCH)

    def place_of(self, recipe: Recipe) -> int:
        return int(recipe.version)

    def look_up(self, lookup: Lookup) -> Reply:
        return Reply(lookup)

    def carry_out(self, probe: Probe):
        """Log what a worker would: the builds that are missing, and a run in each that worked."""
        pair = str(self._runs) if probe.reference else None
        for recipe, is_reference in probe.turns:
            if recipe not in self.log.builds:
                self.log.add(self._build(recipe))
            if self.log.build_error(recipe):
                continue
            fields = {
                "seconds": RUN_SECONDS,
                **self._history(self.place_of(recipe), self._runs),
                "limit": probe.limit,
                "pair": pair,
                "is_reference": is_reference,
                "has_conditions": probe.conditions is not None,
            }
            self.log.add(Observation(recipe, probe.purpose, **fields))
            self._runs += 1

    def _build(self, recipe: Recipe) -> Build:
        fields = {"python": "3.11.0", **self._builds(recipe)}
        if self.place_of(recipe) in self._untestable:
            fields["error"] = "does not install"
        return Build(recipe, RUN_SECONDS * RUNS_PER_INSTALL, **fields)


class Versions(Simulation):
    """A hunt as far as its first answer, among these versions.

    `weights` are those of the candidates, and the places in `cached` are in the cache from the start.
    """

    def __init__(
        self,
        history: History,
        versions: Sequence[str],
        untestable: Collection[int] = (),
        cached: Collection[int] = (),
        weights: Sequence[float] = (),
        slots=1,
        **options,
    ):
        self._places = {version: place for place, version in enumerate(versions)}
        recipes = [Recipe(version, PYTHONS) for version in versions]
        super().__init__(history, 2, untestable, lambda recipe: {"reused": recipe in self.ready}, slots)
        self.ready = {recipes[place] for place in cached}
        weighted = zip(recipes, weights or [1.0] * len(recipes), strict=True)
        candidates = tuple(Candidate(recipe, weight=weight) for recipe, weight in weighted)
        self._begin(candidates, {"good": versions[0], "bad": versions[-1], "quick": True, **options})

    def place_of(self, recipe: Recipe) -> int:
        return self._places[recipe.version]


class ReleaseHistory(Simulation):
    """A whole hunt, follow-ups included.

    `truth` gives each version's week and whether it is bad. `size` is that of each download, in bytes.
    """

    def __init__(self, truth: dict[str, tuple[int, bool]], good: str, bad: str, size: int = 0, **options):
        start = datetime(2024, 1, 1, tzinfo=UTC)
        self._versions = list(truth)
        self._releases = tuple(
            Candidate(Recipe(version, PYTHONS), start + timedelta(weeks=week), download_size=size)
            for version, (week, _) in truth.items()
        )
        endings = [{"exit_status": int(is_bad)} for _, is_bad in truth.values()]
        super().__init__(lambda place, _: endings[place], 2, builds=lambda _: {"downloaded": size})
        # The hunt starts with the releases between its ends, and looks the others up.
        first = self._versions.index(good)
        last = self._versions.index(bad)
        self._begin(self._releases[first : last + 1], {"good": good, "bad": bad, **options})

    def place_of(self, recipe: Recipe) -> int:
        return self._versions.index(recipe.version)

    def look_up(self, lookup: Lookup) -> Reply:
        if isinstance(lookup, ReleasesOf):
            return Reply(lookup, listing=Listing(self._releases))
        return Reply(lookup)


def benchmark(rng: random.Random, levels: list[float], noise: float) -> tuple[KernelResult, ...]:
    """Compare one kernel across versions that take these times. Each process has a speed of its own."""

    def history(place, _):
        seconds = levels[place] * rng.lognormvariate(0, noise)
        return {"timings": (Timing("kernel", "kernel", seconds=seconds),)}

    (kernel,) = Simulation(history, len(levels), versions=("any",)).finish().result.kernels
    return kernel.results


def failing(rng: random.Random, step: int, before: float, after: float) -> History:
    """Make a history in which the chance of a failure changes at the place `step`."""

    def history(place, _):
        chance = after if place >= step else before
        return {"exit_status": int(rng.random() < chance)}

    return history


def timing(rng: random.Random, steps: dict[int, float], noise: float = 0.05) -> History:
    """Make a history in which the time is multiplied by a ratio at each place in `steps`.

    The noise is log-normal, 1 run in 20 takes 1.3 to 3 times as long, and the machine drifts by 15% each way.
    """
    period = rng.uniform(100, 400)
    phase = rng.uniform(0, math.tau)

    def history(place, clock):
        level = math.prod(ratio for step, ratio in steps.items() if place >= step)
        drift = 1 + 0.15 * math.sin(phase + math.tau * clock / period)
        is_outlier = rng.random() < 0.05
        outlier = rng.uniform(1.3, 3) if is_outlier else 1
        return {"seconds": RUN_SECONDS * level * drift * outlier * rng.lognormvariate(0, noise)}

    return history
