"""A measured number, and a change in it, in words."""

from bisect_core.evidence.metrics import IN_BYTES
from bisect_core.telling import wording


def show(name: str, value: float) -> str:
    if name in IN_BYTES:
        return wording.size(value)
    return wording.seconds(value) if name == "time" else f"{value:.{3 if abs(value) < 1000 else 6}g}"


def describe(name: str, ratio: float, interval: tuple[float, float]) -> str:
    """A ratio in words, such as "1.8× slower, 1.7–1.9"."""
    up, down = {"time": ("slower", "faster"), "size": ("larger", "smaller")}.get(name, ("higher", "lower"))
    low, high = interval
    if low <= 0:
        return f"{ratio:.3g}× what it was, {low:.3g} to {high:.3g}"
    if ratio < 1:
        ratio, low, high, up = 1 / ratio, 1 / high, 1 / low, down
    digits = 0 if ratio >= 10 else 1 if ratio >= 1.5 else 2 if ratio >= 1.02 else 4
    spread = "" if f"{low:.{digits}f}" == f"{high:.{digits}f}" else f", {low:.{digits}f}–{high:.{digits}f}"
    return f"{ratio:.{digits}f}× {up}{spread}"
