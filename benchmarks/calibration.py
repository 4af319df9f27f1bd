"""How often the search is right, and at what cost: python -m benchmarks.calibration [HUNTS]"""

import random
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import median

from benchmarks.simulation import Simulation, failing, timing

CANDIDATES = 64

# By name: the history for a generator and a step, whether it has that step, and the metric.
ROWS = {
    "sure": (lambda rng, step: failing(rng, step, 0, 1), True, None),
    "0% to 30% failures": (lambda rng, step: failing(rng, step, 0, 0.3), True, None),
    "10% to 60% failures": (lambda rng, step: failing(rng, step, 0.1, 0.6), True, None),
    "10% slower": (lambda rng, step: timing(rng, {step: 1.1}), True, "time"),
    "always 20% failures": (lambda rng, step: failing(rng, step, 0.2, 0.2), False, None),
    "noise and drift": (lambda rng, step: timing(rng, {}), False, "time"),
}


@dataclass
class Figures:
    hunts: int
    found: int
    wrong: int
    no_difference: int
    step_among_suspects: int
    most_installs: int
    installs: float
    runs: float
    cost: float


def hunt(row, with_untestable, seed):
    make, has_step, metric = ROWS[row]
    rng = random.Random(f"{row} {seed}")
    step = rng.randrange(1, CANDIDATES)
    untestable = rng.sample(range(1, CANDIDATES - 1), CANDIDATES // 5 + 1) if with_untestable else ()
    outcome = Simulation(make(rng, step), CANDIDATES, untestable, metric=metric).finish()
    return str(step) if has_step else None, outcome


def calibrate(row, hunts, with_untestable=False, spread=map):
    steps, outcomes = zip(*spread(partial(hunt, row, with_untestable), range(hunts)), strict=True)
    results = [(step, outcome.result) for step, outcome in zip(steps, outcomes, strict=True)]
    return Figures(
        hunts,
        found=sum(result.status == "found" for _, result in results),
        wrong=sum(result.status == "found" and result.first_bad != step for step, result in results),
        no_difference=sum(result.status == "no-difference" for _, result in results),
        step_among_suspects=sum(step in result.suspects for step, result in results),
        most_installs=max(outcome.installs for outcome in outcomes),
        installs=median(outcome.installs for outcome in outcomes),
        runs=median(outcome.runs for outcome in outcomes),
        cost=median(outcome.cost for outcome in outcomes),
    )


def main():
    hunts = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print("| history | found | wrong | no-difference | step among suspects | installs (most) | runs | cost |")
    print("|---" * 8 + "|")
    with ProcessPoolExecutor() as pool:
        for with_untestable in (False, True):
            for row, (_, has_step, _) in ROWS.items():
                if has_step or not with_untestable:
                    f = calibrate(row, hunts, with_untestable, partial(pool.map, chunksize=10))
                    print(
                        f"| {row}{', a fifth untestable' * with_untestable} | {f.found} | {f.wrong} "
                        f"| {f.no_difference} | {f.step_among_suspects if has_step else '–'} "
                        f"| {f.installs:g} ({f.most_installs}) | {f.runs:g} | {f.cost:g} |",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
