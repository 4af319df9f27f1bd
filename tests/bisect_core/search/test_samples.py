"""The statistics."""

import pytest

from bisect_core.search.samples import chance_of_excess, student_t, without_drift


def test_the_statistics_agree_with_printed_tables():
    assert [round(student_t(0.99, freedom), 3) for freedom in (1, 2, 3, 10, 30)] == [
        63.657,
        9.925,
        5.841,
        3.169,
        2.75,
    ]
    assert chance_of_excess(3, 3, 0, 3) == 1 / 20


def test_the_drift_that_slices_share_is_taken_out():
    # The machine slows down by half in the middle of the third pass, so the plain medians are 1, 2.2 and 6.
    slices = [[1, 1, 1, 2, 2], [1.1, 1.1, 2.2, 2.2, 2.2], [3, 3, 6, 6, 6]]
    first, second, third = without_drift(slices)
    assert (second / first, third / first) == pytest.approx((1.1, 3))
