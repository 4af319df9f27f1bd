"""Whether two results of a kernel differ by more than rounding."""

from collections.abc import Sequence

from bisect_core.model.runs import Sketch


def differ(first: Sequence[Sketch] | None, second: Sequence[Sketch] | None) -> bool:
    if first is None or second is None:
        return False
    return len(first) != len(second) or any(map(_sketches_differ, first, second))


def _sketches_differ(first: Sketch, second: Sketch) -> bool:
    if first.form != second.form or len(first.numbers) != len(second.numbers):
        return True
    # A small number is often what is left of large ones, and carries their rounding.
    scale = max((abs(number) for number in first.numbers if number is not None), default=0)
    allowed = scale * max(first.tolerance, second.tolerance)

    def numbers_differ(one: float | None, other: float | None) -> bool:
        if one is None or other is None:
            return one != other
        return abs(one - other) > allowed

    return any(map(numbers_differ, first.numbers, second.numbers))


def changed_dtype(first: Sequence[Sketch] | None, second: Sequence[Sketch] | None) -> tuple[str, str] | None:
    """Return the two dtypes of the first part that is an array in both results, and of another dtype."""
    if first is None or second is None or len(first) != len(second):
        return None
    for one, other in zip(first, second, strict=True):
        if one.dtype and other.dtype and one.dtype != other.dtype:
            return one.dtype, other.dtype
    return None
