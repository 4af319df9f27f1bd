"""Measures: the timing harness, the ready suites and the charts."""

from pathlib import Path

HARNESS = Path(__file__).with_name("inside") / "harness.py"
_SUITE_FILES = sorted(Path(__file__).parent.glob("suites/*_suite.py"))
SUITES = {path.stem.removesuffix("_suite"): path for path in _SUITE_FILES}
SAVED_AS = (".png", ".svg", ".csv", ".json")
CHART_KINDS = ("ratios", "versions", "sizes", "distributions")
