"""Which printed number, if any, is noisy and yet apart at the two ends."""

import random

import pytest

from bisect_core.evidence import metrics
from bisect_core.evidence.log import Log
from bisect_core.judging.moved_numbers import NumberCache, moved_number
from bisect_core.model.environments import Build, Listing, Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import Request
from bisect_core.model.runs import Observation

ENDS = (Recipe("1.0", ("3.11",)), Recipe("1.9.2", ("3.11",)))


def runs_of(output, order=(0, 1, 1, 0) * 6, stream="stdout"):
    """Run the ends in this order. `output` is given whether the end is the bad one, and the run's number."""
    log = Log(Request(), Listing(()))
    for recipe in ENDS:
        log.add(Build(recipe, 1))
    for clock, end in enumerate(order):
        printed = {stream: output(end, clock)}
        log.add(Observation(ENDS[end], Purpose(Stage.ENDS), 1, 10, started=clock, **printed))
    return log.runs(ENDS[0]), log.runs(ENDS[1])


def printing(text, good=0.9, bad=0.3):
    """In `text`, x moves, `noise` does not, and `clock` grows."""
    rng = random.Random(1)

    def output(end, clock):
        x = (good, bad)[end] * rng.gauss(1, 0.02)
        return text.format(x=x, noise=rng.random(), clock=clock, version=ENDS[end].version)

    return output


@pytest.mark.parametrize(
    ("text", "metric"),
    [
        ("accuracy: {x}", "accuracy"),
        ("{{'loss': {noise}, 'f1': {x}}}", "f1"),
        ("{x}", "{}"),
        ("{version}\n{x}\n{noise}", "{-2}"),
        ("[{noise:.3f} {x:.3f}]", "[{*} {}]"),
        ("({noise}, np.float64({x}))", "({*}, {})"),
        ("{x:.1%} correct", "{}% correct"),
        ("The model scored {x:.3f}.", "The model scored {}"),
        ("lib {version}: {x}", "lib {*}: {}"),
        ("2026-01-02 10:11:{clock:02},123 INFO run {noise} scored {x}", "INFO run {*} scored {}"),
        ("| model | a | b |\n| forest | {noise:.3f} | {x:6.3f} |", "forest | {*} | {}"),
        ("epoch 1 loss {noise}\nepoch 2 loss {x}\nepoch 3 loss {x}", "epoch {*} loss {}"),
        ("train score {x}\ntest score {noise}", "train score {}"),
        ("fold 1 got {x}\nfold 2 got {noise}", "fold {*} got {-2}"),
        ("score {x} time {noise} s", "score {} time"),
    ],
)
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_number_is_found_however_it_is_printed(text, metric, stream):
    good, bad = runs_of(printing(text), stream=stream)
    moved = moved_number(good, bad)
    assert (moved.metric, moved.is_time, moved.is_clear, moved.rises) == (metric, False, True, False)
    scale = 100 if "%" in text else 1
    assert metrics.read(metric, bad[0].load(), bad[0].build) == pytest.approx(0.3 * scale, rel=0.1)


@pytest.mark.parametrize(
    ("text", "metric"),
    [
        ("from_arrow took {x:.3f} ms per call", "from_arrow took {} ms per call"),
        ("time: {x}", "time: {}"),
        ("elapsed={x}", "elapsed"),
        ("done in {x:.3f}s", "done in {}s"),
        ("0:00:0{x:.6f}", "0:00:{}"),
        ("peak {x:.3f} MB", "peak {} MB"),
    ],
)
def test_a_time_counts_only_when_it_is_a_fifth_longer(text, metric):
    moved = moved_number(*runs_of(printing(text, 1, 1.5)))
    assert (moved.metric, moved.is_time, moved.is_clear) == (metric, True, True)
    assert moved_number(*runs_of(printing(text, 1, 1.15))) is None
    assert moved_number(*runs_of(printing(text, 1, 0.5))) is None


def test_a_rate_counts_when_it_falls():
    assert moved_number(*runs_of(printing("{x:.1f} rows/s", 900, 300))).is_time
    assert moved_number(*runs_of(printing("{x:.1f} rows/s", 300, 900))) is None


def test_a_time_is_followed_from_one_unit_to_another():
    rng = random.Random(1)

    def output(end, _):
        if end:
            return f"1 loop, best of 5: {rng.uniform(2, 2.2):.3g} msec per loop"
        return f"{rng.choice([500, 1000])} loops, best of 5: {rng.uniform(400, 440):.3g} usec per loop"

    good, bad = runs_of(output)
    moved = moved_number(good, bad)
    assert (moved.metric, moved.is_clear, moved.rises) == ("best of {*}: {} usec per loop", True, True)
    assert 2000 <= metrics.read(moved.metric, bad[0].load(), bad[0].build) <= 2200


def test_noise_that_grows_with_the_number_hides_nothing():
    rng = random.Random(1)
    moved = moved_number(*runs_of(lambda end, _: f"error {(1e-8, 1e-2)[end] * 9 ** rng.random():.2e}"))
    assert (moved.metric, moved.is_clear) == ("error {}", True)


@pytest.mark.slow
def test_the_last_epoch_of_a_long_output_is_found():
    epoch = printing("epoch {clock} loss {x:.4f}\n")
    moved = moved_number(*runs_of(lambda end, _: "".join(epoch(end, turn) for turn in range(1000))))
    assert (moved.metric, moved.is_clear) == ("epoch {*} loss {}", True)


def test_a_result_goes_before_a_time():
    assert moved_number(*runs_of(printing("score: {x}\ntook {x} s", 1, 3))).metric == "score"


def test_a_few_runs_only_look_apart():
    good, bad = runs_of(printing("accuracy: {x}"))
    assert [moved_number(good[:runs], bad[:runs]).is_clear for runs in (2, 4, 5)] == [False, False, True]


def test_one_slow_run_of_the_good_end_hides_nothing():
    rng = random.Random(1)
    output = lambda end, clock: f"took {(9 if end or not clock else 3) + rng.random()} s"  # noqa: E731
    assert moved_number(*runs_of(output)).is_clear


@pytest.mark.parametrize(
    "output",
    [
        lambda end, _: f"result: {end}",
        lambda end, clock: f"sum: {1 + end * 1e-9 + clock % 3 * 1e-12}",
        lambda end, clock: f"id {2**47 * (1 + end) + clock}",
    ],
    ids=["steady", "last digits", "address"],
)
def test_what_is_no_noisy_result(output):
    assert moved_number(*runs_of(output)) is None


def test_drift_is_not_clear_when_the_ends_did_not_take_turns():
    good, bad = runs_of(lambda end, clock: f"run {100 * end + clock}", order=[0] * 12 + [1] * 12)
    assert not moved_number(good, bad).is_clear


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_noise_of_any_shape_is_never_clear(seed):
    rng = random.Random(seed)

    def output(_, clock):
        lines = [f"pid {4000 + 7 * clock} took {1.3**clock} s, at {clock % 4}"]
        for row in range(50):
            two_peaks = rng.choice([1, 5]) + rng.gauss(0, 0.001)
            lines.append(f"row{row} {rng.gauss(0, 1)} {two_peaks} {rng.randrange(3)} {rng.paretovariate(1)}")
        return "\n".join(lines)

    good, bad = runs_of(output)
    cache = NumberCache()
    answers = [moved_number(good[:runs], bad[:runs], cache) for runs in range(2, 13)]
    assert not any(moved and moved.is_clear for moved in answers)


def test_one_number_is_found_among_hundreds():
    rng = random.Random(1)

    def output(end, _):
        rows = [f"row{row}: {rng.gauss(5 * (end and row == 70), 0.3)}" for row in range(300)]
        return "\n".join(rows)

    moved = moved_number(*runs_of(output))
    assert (moved.metric, moved.is_clear) == ("row70", True)
