"""A measured number, and a change in it, in words."""

import math

from bisect_core.evidence.metrics import IN_BYTES
from bisect_core.evidence.number_templates import count_places, is_wordless, parse_template, with_dots
from bisect_core.findings.signs import Shift
from bisect_core.model.result import MetricStep
from bisect_core.telling import wording

_DIRECTIONS = {"time": ("slower", "faster"), "size": ("larger", "smaller")}


def name(metric: str) -> str:
    """Return what a sentence calls a metric, such as “took … ms” for a template."""
    if not count_places(metric):
        return metric
    return "printed number" if is_wordless(metric) else f"“{with_dots(metric)}”"


def show(metric: str, value: float) -> str:
    if metric in IN_BYTES:
        return wording.size(value)
    if metric == "time":
        return wording.seconds(value)
    figures = f"{value:.3g}" if abs(value) < 1000 else f"{value:.6g}"
    template = parse_template(metric)
    return f"{figures} {template.unit}" if template and template.unit else figures


def describe(metric: str, ratio: float, interval: tuple[float, float], than: str = "") -> str:
    """Return a ratio in words, such as "1.8× slower, 1.7–1.9" or "1.8× slower than in 2.0 (1.7–1.9)"."""
    direction, opposite = _DIRECTIONS.get(metric, ("higher", "lower"))
    low, high = interval
    if low <= 0:
        return f"{ratio:.3g}× what it was, {low:.3g} to {high:.3g}"
    if ratio < 1:
        direction = opposite
        ratio = 1 / ratio
        low, high = sorted([1 / low, 1 / high])

    form = f".{_decimals(ratio)}f"
    said = f"{ratio:{form}}× {direction}"
    if than:
        said += f" than in {than}"
    if format(low, form) == format(high, form):
        return said
    span = f"{low:{form}}–{high:{form}}"
    return f"{said} ({span})" if than else f"{said}, {span}"


def moved(shift: Shift) -> str:
    """Return what the bad side does, such as "is 1.8× slower, 1.7–1.9"."""
    metric = shift.metric
    if shift.ratio is None or shift.interval is None or not shift.is_logarithmic:
        return _moved_without_ratio(shift)
    change = describe(metric, shift.ratio, shift.interval)
    match metric:
        case "memory":
            return f"peaks in memory {change}"
        case "gpu-memory":
            return f"peaks in GPU memory {change}"
        case "time" | "size":
            return f"is {change}"
    if count_places(metric):
        return f"has its {name(metric)} {change}"
    return f"has “{metric}” {change}"


def _moved_without_ratio(shift: Shift) -> str:
    """A number that reaches or crosses zero says more by its two values than by their difference."""
    metric = shift.metric
    difference = f"by {shift.value:+.3g} ({shift.low:+.3g} to {shift.high:+.3g})"
    if shift.medians is None:
        return f"moves {name(metric)} {difference}"
    before, after = (show(metric, value) if value else "0.0" for value in shift.medians)
    return f"moves its {name(metric)} from {before} to {after}, {difference}"


def of_step(metric: str, step: MetricStep) -> str:
    """Return what a number does at one of several steps."""
    share = f"{step.share:.0%} of the whole change"
    if step.ratio is None or step.interval is None:
        return f"moves its {name(metric)} by {share}"
    return f"has its {name(metric)} {describe(metric, step.ratio, step.interval)} ({share})"


def unmoved(shift: Shift) -> str:
    """Return a whole sentence on a number that is the same at both ends."""
    level = f"Their {name(shift.metric)} is about {show(shift.metric, shift.level)}"
    if shift.low == shift.high == 0:
        return f"{level} on both."
    if not shift.is_logarithmic:
        return f"{level}; a change beyond {shift.low:+.3g} to {shift.high:+.3g} is ruled out."
    low = math.expm1(shift.low)
    high = math.expm1(min(shift.high, 700))
    return f"{level}; a change beyond {low:+.1%} to {high:+.1%} is ruled out."


def _decimals(ratio: float) -> int:
    for least, decimals in ((10, 0), (1.5, 1), (1.02, 2)):
        if ratio >= least:
            return decimals
    return 4
