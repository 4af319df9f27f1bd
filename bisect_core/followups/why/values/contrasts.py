"""Does a value differ between the two sides, in a way that noise and version numbers do not explain?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from bisect_core.model.runs import Verdict
from bisect_core.model.why.divergences import Contrast
from bisect_core.model.why.trails import Part

Summary = tuple[Part, ...]
_Alike = Callable[[Part, Part], bool]

_DUST = 1e-15  # what is left where numbers near 1 cancel


@dataclass(frozen=True)
class Sightings:
    """One value, as each run of the two sides saw it."""

    good: Sequence[Summary]
    bad: Sequence[Summary]

    def contrast(self, versions: Sequence[tuple[str, str]], *, counts_rounding: bool) -> Contrast | None:
        """`versions` holds both sides' versions of each package that differs."""
        for alike in (same_form, _identical if counts_rounding else close):
            for good, bad in self._by_part():
                is_a_version = any(_only_states(good[0], bad[0], *pair) for pair in versions)
                if _are_apart(good, bad, alike) and not is_a_version:
                    return _contrast(good, bad, alike)
        return None

    def agree(self, alike: _Alike) -> bool:
        return all(alike(good[0], part) for good, bad in self._by_part() for part in (*good, *bad))

    @property
    def has_noise(self) -> bool:
        return not all(_is_steady(good, close) for good, _ in self._by_part())

    @property
    def has_noisy_numbers(self) -> bool:
        return not all(_is_steady(good, close) for good, _ in self._by_part() if good[0].numbers)

    def _by_part(self) -> Iterator[tuple[list[Part], list[Part]]]:
        """Yield the parts that every run has. An attribute that only one version has is no difference."""
        runs = [{part.path: part for part in summary} for summary in (*self.good, *self.bad)]
        for path in runs[0]:
            if all(path in run for run in runs):
                parts = [run[path] for run in runs]
                yield parts[: len(self.good)], parts[len(self.good) :]


def same_form(one: Part, other: Part) -> bool:
    return one.form == other.form


def close(one: Part, other: Part) -> bool:
    """Return whether two parts differ in their last digits at most."""
    if _identical(one, other):
        return True
    gap = _gap(one, other)
    if gap is None or one.form != other.form or one.exact != other.exact:
        return False
    largest = max(map(abs, (*one.numbers, *other.numbers)))
    allowed = max(one.rounding, other.rounding) * largest + _DUST
    return max(gap, abs(one.blend - other.blend)) <= allowed


def _identical(one: Part, other: Part) -> bool:
    return (one.form, one.digest) == (other.form, other.digest)


def _gap(one: Part, other: Part) -> float | None:
    same_shape = one.form.partition("[")[2] == other.form.partition("[")[2]
    if not (same_shape and one.numbers and len(one.numbers) == len(other.numbers)):
        return None
    return max(abs(a - b) for a, b in zip(one.numbers, other.numbers, strict=True))


def _is_steady(side: list[Part], alike: _Alike) -> bool:
    return all(alike(side[0], part) for part in side)


def _are_apart(good: list[Part], bad: list[Part], alike: _Alike) -> bool:
    """One side may vary, as random data does that the other side turns into zeros."""
    if not (_is_steady(good, alike) or _is_steady(bad, alike)):
        return False
    return not any(alike(one, other) for one, other in product(good, bad))


def _only_states(good: Part, bad: Part, old: str, new: str) -> bool:
    """Return whether each is a text or a tuple with its own side's version in it, and is otherwise alike."""
    before, after = (part.shown.replace(", ", ".") for part in (good, bad))
    return not good.rounding and old in before and before.replace(old, new) == after


def _contrast(good: list[Part], bad: list[Part], alike: _Alike) -> Contrast:
    one, other = good[0], bad[0]
    varies_on = None
    if not _is_steady(good, alike):
        varies_on = Verdict.GOOD
    elif not _is_steady(bad, alike):
        varies_on = Verdict.BAD
    is_steady = _is_steady(good, close) and _is_steady(bad, close)
    # A NaN, or a text among floats, leaves no number to subtract.
    is_comparable = one.exact == other.exact or not (one.rounding and other.rounding)
    gap = (_gap(one, other) or None) if is_steady and is_comparable else None
    return Contrast(
        part=one.path,
        good=_described(one),
        bad=_described(other),
        gap=gap,
        gap_is_lower_bound=gap is not None and one.is_sampled,
        is_rounding=close(one, other),
        varies_on=varies_on,
    )


def _described(part: Part) -> str:
    separator = ", " if part.form.endswith("]") else " "
    return separator.join(filter(None, (part.form, part.shown)))
