"""Hunts on made-up histories, through the real planner. Only the runs are simulated."""

import math
import random
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from bisect_core.evidence.log import Log
from bisect_core.model.environments import Build, Candidate, Listing, Recipe
from bisect_core.model.lookups import Lookup, Reply
from bisect_core.model.options import with_values
from bisect_core.model.request import Request
from bisect_core.model.result import KernelResult, Result
from bisect_core.model.runs import Observation, Probe, Timing
from bisect_core.planner import Planner

RUN_SECONDS = 0.05
RUNS_PER_INSTALL = 20

# Given a position and the number of runs so far, the fields of an observation.
History = Callable[[int, int], dict]


@dataclass
class Outcome:
    result: Result
    runs: int
    installs: int

    @property
    def cost(self):
        return self.runs + RUNS_PER_INSTALL * self.installs


def _request(**options) -> Request:
    return with_values(Request(), {"package": "demo", "folder": ".", "command": "demo", **options})


class Simulation:
    def __init__(
        self,
        history: History,
        size: int,
        untestable: Collection[int] = (),
        builds=lambda _: {},
        slots=1,
        **options,
    ):
        options = {"good": "0", "bad": str(size - 1), "quick": True, **options}
        candidates = tuple(Candidate(Recipe(str(place), ("3.11",))) for place in range(size))
        self.log = Log(_request(**options), Listing(candidates))
        self.planner = Planner(self.log)
        self._history, self._untestable, self._builds = history, untestable, builds
        self._runs, self._stages = 0, []
        self.planner.slots = [f"worker {slot}" for slot in range(slots)] if slots > 1 else []

    def finish(self) -> Outcome:
        while isinstance(step := self.planner.next(), Probe | Lookup):
            if isinstance(step, Lookup):
                self.log.add(self.look_up(step))
                continue
            self._stages.append(step.stage.partition(" ")[0])
            for probe in [step, *self.planner.alongside][: len(self.planner.slots) or 1]:
                self.carry_out(probe)
        return Outcome(step, self._runs, len(self.log.builds))

    @property
    def search_rounds(self) -> int:
        """The ends and the confirmation aside."""
        return self._stages[: self._stages.index("confirm")].count("search")

    def place_of(self, recipe: Recipe) -> int:
        return int(recipe.version)

    def look_up(self, lookup: Lookup) -> Reply:
        return Reply(lookup)

    def carry_out(self, probe: Probe):
        pair = str(self._runs) if probe.reference else None
        for recipe, is_reference in probe.turns:
            place = self.place_of(recipe)
            if recipe not in self.log.builds:
                error = "does not install" if place in self._untestable else None
                facts = {"python": "3.11.0", **self._builds(recipe)}
                self.log.add(Build(recipe, RUN_SECONDS * RUNS_PER_INSTALL, error, **facts))
            if not self.log.build_error(recipe):
                fields = {"seconds": RUN_SECONDS, **self._history(place, self._runs)}
                fields["aside"] = probe.conditions is not None
                seen = Observation(
                    recipe, probe.stage, limit=probe.limit, pair=pair, is_reference=is_reference, **fields
                )
                self.log.add(seen)
                self._runs += 1


class ReleaseHistory(Simulation):
    """A whole hunt, follow-ups included. `truth` has each version's week, and whether it is bad."""

    def __init__(self, truth: dict[str, tuple[int, bool]], good: str, bad: str, size: int = 0, **options):
        self._versions, start = list(truth), datetime(2024, 1, 1, tzinfo=UTC)
        self._all = tuple(
            Candidate(Recipe(version, ("3.11",)), start + timedelta(weeks=week), download_size=size)
            for version, (week, _) in truth.items()
        )
        verdicts = [{"exit_status": int(is_bad)} for _, is_bad in truth.values()]
        super().__init__(lambda place, _: verdicts[place], 2, builds=lambda _: {"downloaded": size})
        own = self._all[self._versions.index(good) : self._versions.index(bad) + 1]
        self.log = Log(_request(good=good, bad=bad, **options), Listing(own))
        self.planner = Planner(self.log)

    def place_of(self, recipe: Recipe) -> int:
        return self._versions.index(recipe.version)

    def look_up(self, lookup: Lookup) -> Reply:
        return Reply(lookup, listing=Listing(self._all if lookup.kind == "releases" else ()))


def benchmark(rng: random.Random, levels: list[float], noise: float) -> tuple[KernelResult, ...]:
    """One kernel, whose processes each have a speed of their own."""

    def history(place, _):
        return {
            "timings": (Timing("kernel", "kernel", seconds=levels[place] * rng.lognormvariate(0, noise)),)
        }

    (kernel,) = Simulation(history, len(levels), versions=("any",)).finish().result.kernels
    return kernel.results


def failing(rng: random.Random, step: int, before: float, after: float) -> History:
    return lambda place, _: {"exit_status": int(rng.random() < (after if place >= step else before))}


def timing(rng: random.Random, steps: dict[int, float], noise: float = 0.05) -> History:
    """Log-normal noise; 1 run in 20 takes 1.3 to 3 times as long; the machine drifts by 15% each way."""
    period, phase = rng.uniform(100, 400), rng.uniform(0, math.tau)

    def history(place, clock):
        level = math.prod(ratio for step, ratio in steps.items() if place >= step)
        drift = 1 + 0.15 * math.sin(phase + math.tau * clock / period)
        outlier = rng.uniform(1.3, 3) if rng.random() < 0.05 else 1
        return {"seconds": RUN_SECONDS * level * drift * outlier * rng.lognormvariate(0, noise)}

    return history
