"""The search, on simulated histories."""

import math
import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.calibration import calibrate
from benchmarks.simulation import Simulation, failing, timing
from bisect_core.model.runs import Mark, Verdict
from bisect_core.search.samples import chance_of_excess, student_t


def raising(error, line=2, function="spin"):
    frames = f'  File "/me/repro.py", line {line}, in <module>\n  File "/env/w.py", line 9, in {function}\n'
    stderr = f"Traceback (most recent call last):\n{frames}{error}\n"
    return {"exit_status": 1, "stderr": stderr, "folders": ("/env",)}


BEHAVIOURS = {
    ".": {},
    "B": raising("ValueError: the widget cannot spin"),
    "o": raising("OSError: no config"),
    "n": raising("AttributeError: module 'widget' has no attribute 'spin'"),
    "s": {"exit_status": 125},
}


def story(text, **options):
    """A history with one character for each release."""
    return Simulation(lambda place, _: BEHAVIOURS[text[place]], len(text), **options)


def answer(simulation):
    result = simulation.finish().result
    return result.status, result.last_good, result.first_bad


@given(st.text(".Bos", max_size=40))
def test_the_culprit_is_always_a_bad_release_right_after_a_good_one(middle):
    text = f".{middle}B"
    result = story(text).finish().result
    first, last = int(result.suspects[0]), int(result.suspects[-1])
    assert result.status == ("found" if first == last else "range")
    assert (text[first - 1], text[last]) == (".", "B")
    assert set(text[first:last]) <= set("os")
    assert result.first_bad == (str(last) if first == last else None)


@given(st.integers(2, 300), st.data())
def test_a_sure_symptom_takes_the_installs_of_plain_bisection(size, data):
    step = data.draw(st.integers(1, size - 1))
    outcome = story("." * step + "B" * (size - step)).finish()
    assert outcome.result.first_bad == str(step)
    assert outcome.installs <= math.log2(size) + 3


def test_a_long_broken_stretch_is_left_in_few_probes():
    outcome = story("." * 20 + "o" * 150 + "." * 20 + "B" * 10).finish()
    assert outcome.result.first_bad == "190"
    assert outcome.installs < 20


def test_the_neighbours_are_rerun_in_turns_before_the_answer():
    simulation = story("....BBBB")
    simulation.finish()
    stages = [run.stage for recipe in simulation.log.builds for run in simulation.log.runs(recipe)]
    assert stages.count("confirm 3 4") == 4


@pytest.mark.parametrize(
    "fails", [lambda clock: clock % 2, lambda clock: clock % 3 == 1, lambda clock: clock > 0]
)
def test_a_failure_that_follows_the_clock_is_blamed_on_no_release(fails):
    for size in range(2, 12):
        simulation = Simulation(lambda _, clock: {"exit_status": int(fails(clock))}, size)
        assert simulation.finish().result.status != "found"


def test_failures_that_come_in_spells_are_blamed_on_no_release():
    def spells(rng):
        failing = [False]
        for _ in range(1000):
            failing.append(failing[-1] != (rng.random() < 0.15))
        return lambda _, clock: {"exit_status": int(failing[clock])}

    found = [answer(Simulation(spells(random.Random(seed)), 16))[0] == "found" for seed in range(100)]
    assert sum(found) <= 1


def test_neighbours_that_disagree_reopen_the_search():
    def history(place, _):
        # Release 4 passes its first run only, which at first points to 5.
        seen.append(place)
        return BEHAVIOURS["B" if place >= 4 and (place, seen.count(place)) != (4, 1) else "."]

    seen = []
    assert answer(Simulation(history, 9)) == ("found", "3", "4")


def test_ends_alike_say_what_failure_rate_is_ruled_out():
    result = story("....").finish().result
    assert (result.status, result.suspects) == ("no-difference", ())
    assert "is ruled out" in result.message


def test_swapped_ends_are_called_that():
    result = story("BB..").finish().result
    assert result.status == "inconclusive"
    assert "--good 3 --bad 0" in result.message


def test_a_good_end_that_fails_otherwise_is_replaced_by_one_that_passes():
    assert answer(story("oo..BB")) == ("found", "3", "4")
    assert story("o..oBB").finish().result.suspects == ("3", "4")


def test_a_stand_in_for_an_end_never_makes_it_no_difference():
    assert answer(story("s..BB")) == ("found", "2", "3")
    assert answer(story("sBBBB"))[0] == "inconclusive"


def test_the_limit_on_runs_gives_suspects_and_can_be_raised():
    simulation = Simulation(failing(random.Random(1), 40, 0, 0.3), 64, max_runs=40)
    outcome = simulation.finish()
    assert (outcome.result.status, outcome.runs) == ("inconclusive", 40)
    assert "40" in outcome.result.suspects
    assert "leading suspects" in outcome.result.message
    simulation.log.add(
        replace(simulation.log.request, limits=replace(simulation.log.request.limits, max_runs=1000))
    )
    assert simulation.finish().result.first_bad == "40"


def test_a_mark_overrules_and_undoing_it_restores_the_answer():
    simulation = story("....BBBB")
    simulation.finish()
    for verdict, expected in [
        (Verdict.GOOD, ("found", "4", "5")),
        (Verdict.SKIP, ("range", "3", None)),
        (None, ("found", "4", "5")),
        (None, ("found", "3", "4")),
    ]:
        simulation.log.add(Mark("4", verdict))
        assert answer(simulation) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("." * 50 + "BBBBB", ("found", "49", "50")),
        ("n" * 20 + "..BBBBBBBBBBBB", ("found", "21", "22")),
        ("nnnnnBBBBB", ("inconclusive", None, None)),
        ("BBBBBBBB", ("no-difference", None, None)),
    ],
)
def test_looking_back(text, expected):
    assert answer(story(text, good=None)) == expected


def test_looking_back_tells_a_missing_feature_from_the_bug():
    assert "did not exist yet in 4" in story("nnnnnBBBBB", good=None).finish().result.message


def test_looking_back_for_a_flaky_failure():
    found = [
        answer(Simulation(failing(random.Random(seed), 20, 0, 0.3), 32, good=None)) for seed in range(10)
    ]
    assert found == [("found", "19", "20")] * 10


def test_looking_back_on_output_alone_lists_the_changes_and_asks():
    printed = "aaaabbbbbbcccccc"
    result = Simulation(lambda place, _: {"stdout": printed[place]}, len(printed), good=None).finish().result
    assert result.status == "inconclusive"
    assert "After 3, 4 prints b instead of a. After 9, 10 prints c instead of b." in result.message


def test_a_bug_that_came_and_went_is_found_when_no_bad_end_is_given():
    assert answer(story("......BB........", bad=None)) == ("found", "5", "6")
    assert answer(story("......BB........"))[0] == "no-difference"


def test_a_slowdown_is_reported_with_its_interval():
    metric = Simulation(timing(random.Random(1), {9: 1.8}), 16, metric="time").finish().result.metric
    assert metric.interval[0] < 1.8 < metric.interval[1]
    assert [(step.first_bad, step.share > 0.8) for step in metric.steps] == [("9", True)]


@pytest.mark.parametrize("steps", [{5: 1.5, 20: 3}, {5: 3, 20: 1.5}, {4: 1.6, 12: 1.4, 25: 2.2}])
def test_several_steps_are_listed_and_the_largest_is_named(steps):
    for seed in range(5):
        result = Simulation(timing(random.Random(seed), steps, noise=0.02), 32, metric="time").finish().result
        assert result.first_bad == str(max(steps, key=steps.get))
        assert [step.first_bad for step in result.metric.steps] == list(map(str, steps))


def test_a_slow_creep_has_no_culprit():
    simulation = Simulation(lambda place, _: {"stdout": f"loss={1.02**place}"}, 64, metric="loss")
    assert simulation.finish().result.status == "inconclusive"


@pytest.mark.parametrize(("before", "after"), [(900, 300), (0, 5), (5, 0), (-2, -8), (0.5, 0.5001)])
def test_the_direction_of_a_number_is_learned_from_the_ends(before, after):
    simulation = Simulation(
        lambda place, _: {"stdout": f"rate: {after if place > 6 else before}"}, 16, metric="rate"
    )
    assert answer(simulation) == ("found", "6", "7")


def test_nan_is_a_failure():
    simulation = Simulation(
        lambda place, _: {"stdout": f"loss: {'nan' if place > 2 else 0.1}"}, 8, metric="loss"
    )
    result = simulation.finish().result
    assert (result.first_bad, result.symptom.kind) == ("3", "metric")


def test_the_first_run_of_an_environment_is_not_measured():
    def history(place, _):
        seen.append(place)
        return {"seconds": 9.0 if place == 7 and seen.count(place) == 1 else 0.05}

    seen = []
    assert answer(Simulation(history, 8, metric="time"))[0] == "no-difference"


def test_a_number_is_searched_for_backwards_too():
    simulation = Simulation(timing(random.Random(1), {20: 2}), 32, metric="time", good=None)
    assert answer(simulation) == ("found", "19", "20")


def test_calibration_of_a_sure_symptom():
    figures = calibrate("sure", 100)
    assert (figures.found, figures.wrong) == (100, 0)
    assert figures.most_installs <= 9


@pytest.mark.parametrize(
    ("row", "cost"),
    [("0% to 30% failures", 0.6 * 560), ("10% to 60% failures", 0.6 * 482), ("10% slower", 1000)],
)
def test_calibration_of_a_noisy_symptom(row, cost):
    figures = calibrate(row, 70)
    assert figures.found >= 67
    assert figures.wrong <= 1
    assert figures.cost <= cost


@pytest.mark.parametrize("row", ["always 20% failures", "noise and drift"])
def test_calibration_with_no_change(row):
    figures = calibrate(row, 50)
    assert figures.found == 0
    assert figures.no_difference >= 48


@pytest.mark.parametrize("row", ["sure", "0% to 30% failures", "10% to 60% failures", "10% slower"])
def test_calibration_with_untestable_candidates(row):
    assert calibrate(row, 30, with_untestable=True).step_among_suspects == 30


def test_the_statistics_agree_with_printed_tables():
    assert [round(student_t(0.99, freedom), 3) for freedom in (1, 2, 3, 10, 30)] == [
        63.657,
        9.925,
        5.841,
        3.169,
        2.75,
    ]
    assert chance_of_excess(3, 3, 0, 3) == 1 / 20
