"""Measures: the timing harness, the ready suites and the charts."""

from pathlib import Path

HARNESS = Path(__file__).with_name("inside") / "harness.py"
SUITES = {
    path.stem.removesuffix("_suite"): path for path in sorted(Path(__file__).parent.glob("suites/*_suite.py"))
}
SAVED_AS = (".png", ".svg", ".csv", ".json")
CHART_KINDS = ("ratios", "versions", "sizes", "distributions")
