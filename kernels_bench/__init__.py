"""Measures: the timing harness, the ready suites and the charts."""

from pathlib import Path

HARNESS = Path(__file__).with_name("inside") / "harness.py"
ASV_READER = HARNESS.with_name("asv_files.py")  # the harness imports it for one of asv's files
_SUITE_FILES = sorted(Path(__file__).parent.glob("suites/*_suite.py"))
SUITES = {path.stem.removesuffix("_suite"): path for path in _SUITE_FILES}
SAVED_AS = (".png", ".svg", ".csv", ".json")
FLAME_GRAPH = "flames"
CHART_KINDS = ("ratios", "versions", "sizes", "distributions", FLAME_GRAPH)


def suite_text(name: str, package: str) -> str:
    """Return a suite as it is for one distribution of its library."""
    text = SUITES[name].read_text(encoding="utf-8")
    if package == "onnxruntime-gpu":
        # Only its extras bring the CUDA libraries, and a script's header cannot depend on the package.
        return text.replace("# dependencies = [", '# dependencies = ["onnxruntime-gpu[cuda,cudnn]", ', 1)
    return text
