"""Whether two kernels computed the same."""

import math

from bisect_core.judging.kernel_results import changed_dtype, differ
from bisect_core.model.runs import Sketch
from kernels_bench.inside import harness


def test_results_are_compared_within_the_tolerance_of_their_type():
    import numpy as np

    def differs(first, second):
        return differ([Sketch(**harness.sketch(first))], [Sketch(**harness.sketch(second))])

    numbers = np.random.RandomState(0).randn(10**5).astype("float32")
    with_nan, with_outlier = numbers.copy(), numbers.copy()
    with_nan[777], with_outlier[777] = math.nan, 9
    assert not differs(numbers, numbers * np.float32(1 + 1e-6))
    assert all(
        differs(numbers, other)
        for other in (with_nan, with_outlier, numbers[::-1], numbers.reshape(10, -1), numbers * 1.01)
    )


def test_a_changed_dtype_is_seen_in_arrays_and_scalars_and_inside_tuples():
    import numpy as np

    def change(*results):
        return changed_dtype(*([Sketch(**part) for part in harness.sketches(one)] for one in results))

    ones = np.ones(3, "float32")
    assert change(ones, ones.astype("float64")) == ("float32", "float64")
    assert change(np.float64(1), np.float32(1)) == ("float64", "float32")
    assert change(("a", ones, np.int64(1)), ("a", ones, np.int32(1))) == ("int64", "int32")
    assert change(ones, ones * 2) is None
    assert change(np.float64(1), 1.0) is None
