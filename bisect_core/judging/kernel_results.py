"""Whether two results of a kernel differ by more than rounding."""

from collections.abc import Sequence

from bisect_core.model.runs import Sketch


def differ(first: Sequence[Sketch] | None, second: Sequence[Sketch] | None) -> bool:
    if first is None or second is None:
        return False
    return len(first) != len(second) or any(map(_differ, first, second))


def _differ(first: Sketch, second: Sketch) -> bool:
    if (first.form, len(first.numbers)) != (second.form, len(second.numbers)):
        return True
    # A small number is often what is left of large ones, and carries their rounding.
    scale = max((abs(number) for number in first.numbers if number is not None), default=0)
    allowed = scale * max(first.tolerance, second.tolerance)
    return any(
        one != other if one is None or other is None else abs(one - other) > allowed
        for one, other in zip(first.numbers, second.numbers, strict=True)
    )
