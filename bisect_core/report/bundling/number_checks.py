"""How the bundle's test measures a time, a size or another number, and where it draws the line."""

import math
from statistics import median

from bisect_core.report.bundling.checks import Check, printed_number
from bisect_core.report.case import Case
from bisect_core.viewing.view import Side

_MEASURES = {
    "time": [
        "began = time.perf_counter()",
        "assert run().returncode == 0",
        "return time.perf_counter() - began",
    ],
    "memory": [
        "assert run().returncode == 0",
        'unit = 1 if sys.platform == "darwin" else 1024',
        "return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit",
    ],
    "gpu-memory": ["return sum(on_gpus().values())"],
}
# These find the numbers in what the benchmark harness prints.
_KERNEL_SECONDS = r": (\S+) s on "
_KERNEL_BYTES = r", (\d+) bytes"


def check_number(case: Case) -> Check:
    good, bad = _typical_values(case)
    sign = "<" if good < bad else ">"
    test = [
        f"# The good side had {good:.4g} and the bad side {bad:.4g}. Scale the limit to your machine.",
        "measure()  # the first run pays for cold caches",
        f"assert statistics.median(measure() for _ in range(5)) {sign} {_midway(good, bad):.6g}",
    ]
    return Check("measure", _measure(case), test)


def _typical_values(case: Case) -> tuple[float, float]:
    """Return what the good side and the bad side measured."""
    worst = case.worst
    if worst:
        return worst.fast.figure or 0, worst.slow.figure or 0
    good, bad = case.sides
    return _median(case, good), _median(case, bad)


def _median(case: Case, side: Side) -> float:
    runs = case.log.usual_runs(side.build.recipe)
    values = (case.log.value(run, case.view.metric) for run in runs if not run.failure)
    return median(value for value in values if value is not None)


def _midway(good: float, bad: float) -> float:
    """Return the limit that leaves each side the same factor to spare, where factors make sense."""
    if good > 0 and bad > 0:
        return math.sqrt(good * bad)
    return (good + bad) / 2


def _measure(case: Case) -> list[str]:
    metric = case.metric or "time"
    if case.uses_harness and metric != "gpu-memory":
        return _measure_kernel(metric)
    if metric == "size":
        return _measure_size(case)
    if metric in _MEASURES:
        return _MEASURES[metric]
    return ["done = run()", f"return {printed_number(metric)}"]


def _measure_kernel(metric: str) -> list[str]:
    pattern = _KERNEL_SECONDS if metric == "time" else _KERNEL_BYTES
    return [
        "done = run()",
        "assert done.returncode == 0, done.stderr",
        f"return sum(map(float, re.findall({pattern!r}, done.stdout)))",
    ]


def _measure_size(case: Case) -> list[str]:
    good, bad = case.sides
    names = sorted({package.name for package in (*good.build.packages, *bad.build.packages)})
    return [
        'records = glob.glob(os.path.join(sysconfig.get_path("purelib"), "*.dist-info", "RECORD"))',
        'name = lambda record: os.path.basename(os.path.dirname(record)).split("-")[0].lower()',
        f'ours = [one for one in records if re.sub("[_.]", "-", name(one)) in {names}]',
        'rows = [line.strip().split(",") for one in ours for line in open(one, encoding="utf-8")]',
        'return sum(int(row[-1]) for row in rows if row[-1].isdigit() and not row[0].startswith(".."))',
    ]
