"""The verdicts of a benchmark, on simulated timings."""

import itertools
import random

import pytest

from bisect_core.findings.remarks import Caveat
from bisect_core.model.runs import Timing
from bisect_core.stages.numbers.settling import LOOKS, SURE_ROUNDS
from bisect_core.viewing.view import Viewer
from testbed.simulation import Simulation, benchmark


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ratio", "noise", "allowed"),
    [(1, 0.3, {"unsure"}), (1, 0.01, {"same"}), (1.1, 0.03, {"slower"}), (0.9, 0.03, {"faster"})],
)
def test_verdicts_need_evidence(ratio, noise, allowed):
    rng = random.Random(0)
    assert {benchmark(rng, [1, ratio], noise)[1].verdict for _ in range(15)} == allowed


@pytest.mark.parametrize(("disturbed", "notes"), [({6}, ()), (range(1000), ("gpu-throttled",))])
def test_one_disturbed_round_marks_no_kernel(disturbed, notes):
    runs = itertools.count()

    def history(place, _):
        own = ("gpu-throttled",) if next(runs) in disturbed else ()
        return {"timings": (Timing("kernel", "kernel", seconds=1),), "notes": (*own, "gpu-whole-card")}

    (kernel,) = Simulation(history, 2, versions=("any",)).finish().result.kernels
    assert [result.notes for result in kernel.results] == [notes, notes]


def comparison(kernels, notes=(), **options):
    """Each kernel has a time in each version, and a noise."""
    rng = random.Random(0)

    def history(place, _):
        timings = []
        for key, (levels, noise) in kernels.items():
            timings.append(Timing(key, key, seconds=levels[place] * rng.lognormvariate(0, noise)))
        return {"timings": tuple(timings), "notes": notes}

    versions = len(next(iter(kernels.values()))[0])
    return Simulation(history, versions, versions=("any",), **options)


def rounds_of(simulation):
    return [len(result.samples) for result in simulation.finish().result.kernels[0].results]


def test_a_settled_kernel_is_left_out_of_later_rounds():
    simulation = comparison({"clear": ([1, 2], 0.001), "noisy": ([1, 1], 0.03)})
    while simulation.log.spent < 2 + 2 * LOOKS[0]:
        simulation.take_a_step()
    (probe, *_) = simulation.plan().needs
    assert [one.conditions.skipped_kernels for one in (probe, *probe.beside)] == [("clear",)] * 2


def test_rounds_stop_where_more_would_not_settle_it_and_the_bound_is_kept():
    result = comparison({"kernel": ([1, 1], 0.15)}).finish().result.kernels[0].results[1]
    assert (result.verdict, len(result.samples) < LOOKS[-1]) == ("unsure", True)
    assert result.interval[0] < 1 < result.interval[1]


def test_a_step_is_settled_too():
    baseline, *others = rounds_of(comparison({"kernel": ([9, 1, 1], 0.015)}))
    assert baseline < others[0] == others[1]


def test_the_chosen_baseline_is_the_one_that_is_settled():
    kernels = {"kernel": ([9, 1, 3, 1], 0.015)}
    assert len(set(rounds_of(comparison(kernels)))) == 1
    first, second, third, fourth = rounds_of(comparison(kernels, baseline="1"))
    assert first == third < second == fourth


def test_a_round_that_was_stopped_halfway_is_made_again_as_a_whole():
    simulation = comparison({"kernel": ([1, 2], 0.001)})
    simulation.take_a_step()
    simulation.take_a_step()
    whole = simulation.plan().needs[0]
    simulation.carry_out(whole.beside[0])
    assert simulation.plan().needs[0] == whole


def test_the_table_and_the_time_left_follow_each_round():
    simulation = comparison({"kernel": ([1, 2], 0.001)})
    views = []
    while (plan := simulation.take_a_step()).needs:
        views.append(Viewer(simulation.log, "").view(plan, is_running=True))
    _, _, checked, *later = views
    assert all(result.seconds for result in checked.kernels[0].results) and "to go" in checked.status
    assert [len(view.kernels[0].results[1].samples) for view in later] == [1, 2, 3, 4]
    assert later[-1].seconds_left < later[0].seconds_left == pytest.approx((SURE_ROUNDS - 1) * 0.1)
    # Only a look may give a verdict.
    unsettled = later[-1].kernels[0].results[1]
    assert (unsettled.verdict, unsettled.ratio) == ("unsure", pytest.approx(2, rel=0.01))


@pytest.mark.parametrize("notes", [(), ("cpu-busy",)])
def test_a_busy_cpu_is_told_at_once_and_in_the_answer(notes):
    simulation = comparison({"kernel": ([1, 2], 0.001)}, notes)
    for _ in range(3):
        simulation.take_a_step()
    view = Viewer(simulation.log, "").view(simulation.plan(), is_running=True)
    assert ("too busy" in view.status) == bool(notes)
    assert (Caveat.CPU_BUSY in simulation.finish().plan.findings.outcome.remarks) == bool(notes)
