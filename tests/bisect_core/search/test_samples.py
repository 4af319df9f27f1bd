"""The statistics."""

from bisect_core.search.samples import chance_of_excess, student_t


def test_the_statistics_agree_with_printed_tables():
    assert [round(student_t(0.99, freedom), 3) for freedom in (1, 2, 3, 10, 30)] == [
        63.657,
        9.925,
        5.841,
        3.169,
        2.75,
    ]
    assert chance_of_excess(3, 3, 0, 3) == 1 / 20
