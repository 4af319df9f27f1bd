"""How often the search is right, and at what cost. benchmarks/calibration.py has the whole table."""

import pytest

from testbed.calibration import CULPRITS, calibrate

pytestmark = pytest.mark.slow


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


@pytest.mark.parametrize(("where", "most_installs"), [("in a feature release", 6), ("in a patch release", 9)])
def test_calibration_of_a_sure_symptom_among_series(where, most_installs):
    figures = calibrate("sure", 20, releases=CULPRITS[where])
    assert (figures.found, figures.wrong) == (20, 0)
    assert figures.most_installs <= most_installs


def test_calibration_of_a_flaky_symptom_where_the_prior_is_wrong():
    figures = calibrate("0% to 30% failures", 20, releases=CULPRITS["in a patch release"])
    assert (figures.found, figures.wrong) == (20, 0)
    assert figures.cost <= 0.6 * 560


@pytest.mark.parametrize("row", ["always 20% failures", "noise and drift"])
def test_calibration_with_no_change(row):
    figures = calibrate(row, 50)
    assert figures.found == 0
    assert figures.no_difference >= 48


@pytest.mark.parametrize(
    ("row", "most_misses"),
    # The whole table has 6 misses in 1,000 for the third row, and one of them is among these seeds.
    [("sure", 0), ("0% to 30% failures", 0), ("10% to 60% failures", 1), ("10% slower", 0)],
)
def test_calibration_with_untestable_candidates(row, most_misses):
    figures = calibrate(row, 30, with_untestable=True)
    assert figures.wrong == 0
    assert figures.step_among_suspects >= 30 - most_misses
