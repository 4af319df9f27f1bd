"""Writes the bundle's test: it passes on the good side and fails on the bad one."""

import math
import re
from statistics import median

from bisect_core.evidence import metrics
from bisect_core.judging.changes import LINES_BEFORE
from bisect_core.judging.outputs import WrongOutput
from bisect_core.judging.symptoms import Crash, Pattern, WrongCard
from bisect_core.judging.tally import Tally
from bisect_core.judging.tokens import Tokens
from bisect_core.model.environments import Recipe
from bisect_core.report.case import SCRIPT, Case

_FRAME = '''"""Passes on {good} and fails on {bad}. Run it with pytest, or with plain Python."""

{imports}

HERE = os.path.dirname(os.path.abspath(__file__))
COMMAND = {command}
VARIABLES = {variables!r}


def run(timeout=None):
    variables = dict(os.environ, PYTHONIOENCODING="utf-8", **VARIABLES)
    variables["PATH"] = os.path.dirname(sys.executable) + os.pathsep + variables.get("PATH", "")
    return subprocess.run(
        COMMAND, shell=isinstance(COMMAND, str), cwd=HERE, env=variables, timeout=timeout,
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace",
    )

{check}

def test_regression():
{test}


if __name__ == "__main__":
    test_regression()
'''
_ON_GPUS = '''
def on_gpus():
    """The peak bytes that a run takes on each NVIDIA card. Nothing else should start on them meanwhile."""
    nvml = ctypes.CDLL("nvml.dll" if os.name == "nt" else "libnvidia-ml.so.1")
    assert nvml.nvmlInit_v2() == 0

    def look():
        for index in range(64):
            card, count, found = ctypes.c_void_p(), ctypes.c_uint(64), (ctypes.c_uint64 * 192)()
            if nvml.nvmlDeviceGetHandleByIndex_v2(index, ctypes.byref(card)):
                return
            nvml.nvmlDeviceGetComputeRunningProcesses_v3(card, ctypes.byref(count), found)
            yield from ((index, found[3 * n] % 2**32, found[3 * n + 1]) for n in range(count.value))

    before, peaks, thread = {one[:2] for one in look()}, {}, threading.Thread(target=run)
    thread.start()
    while thread.is_alive():
        for index, pid, size in look():
            if (index, pid) not in before:
                peaks[index] = max(peaks.get(index, 0), size)
        thread.join(0.005)
    return peaks

'''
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
_MODULES = (
    "ctypes",
    "glob",
    "os",
    "re",
    "resource",
    "statistics",
    "subprocess",
    "sys",
    "sysconfig",
    "threading",
    "time",
)
_RISK = 0.001
_MOST_RUNS = 500


def write(case: Case) -> str | None:
    """None where only a person can tell, or there is no step."""
    if not case.sides or not (case.has_step or (case.worst and case.worst[1].verdict == "slower")):
        return None
    if case.symptom:
        lines, test = _is_bad(case), _counting(case)
    elif case.request.criteria.metric or case.worst:
        lines, test = _measure(case)
    else:
        return None
    check = "\n" + "\n    ".join(lines) + "\n"
    check = _ON_GPUS + check if "on_gpus" in check else check
    request, harness = case.request, ["harness.py"] if case.request.workload.kernel is not None else []
    kernel = case.worst[0].key if case.worst else request.workload.kernel
    memory = str(request.criteria.metric == "memory").lower()
    orders = f'{{"strict": true, "only": "{kernel}", "memory": {memory}}}'
    arguments = [*harness, SCRIPT, *([SCRIPT, ".", orders] if harness else []), *request.workload.args]
    text = _FRAME.format(
        good=case.title_of(case.sides[0]),
        bad=case.title_of(case.sides[1]),
        imports="\0",
        command=repr(request.workload.command)
        if request.workload.command
        else f"[sys.executable, {repr(arguments)[1:]}",
        variables=request.workload.variables,
        check=check,
        test="\n".join(f"    {line}" for line in test),
    )
    return text.replace(
        "\0", "\n".join(f"import {name}" for name in _MODULES if re.search(rf"\b{name}\.\w", text))
    )


def _counting(case: Case) -> list[str]:
    """Enough runs, and a limit on the bad ones, to tell the two sides' rates apart."""
    assert case.symptom
    judge = case.symptom.judge
    good, bad = (Tally.of(map(judge, case.log.usual_runs(side.build.recipe))) for side in case.sides)
    if not (good.bad or bad.good):
        return ["assert not is_bad()"]
    high = max(bad.rate * 0.7, (good.rate + bad.rate) / 2, 0.01)
    if not good.bad:
        runs = min(math.ceil(math.log(_RISK) / math.log(1 - high)), _MOST_RUNS)
        return [f"assert not any(is_bad() for _ in range({runs}))"]
    runs = min(math.ceil(10 / max(bad.rate - good.rate, 0.01) ** 2), _MOST_RUNS)
    return [f"assert sum(is_bad() for _ in range({runs})) <= {int(runs * (good.rate + bad.rate) / 2)}"]


def _is_bad(case: Case) -> list[str]:
    symptom, (good, bad) = case.symptom, case.sides
    match symptom:
        case Crash(failure) if failure.kind == "hang":
            return [
                "def is_bad():",
                "try:",
                f"    run(timeout={bad.seen.limit:.3g})",
                "except subprocess.TimeoutExpired:",
                "    return True",
                "return False",
            ]
        case Crash(failure) if failure.kind == "metric":
            lines = [f"return not abs({_printed(case.request.criteria.metric or '')}) < float('inf')"]
        case Crash(failure, baseline) if baseline and good.seen.exit_status == bad.seen.exit_status:
            words = baseline.message[:40].partition("…")[0]
            usual = words if words and baseline.name == failure.name else baseline.name
            lines = [f"return {usual!r} not in done.stdout + done.stderr"]
        case Crash():
            lines = [f"return done.returncode != {good.seen.exit_status or 0}"]
        case Pattern(bad_if, good_if):
            search = f"re.search({bad_if or good_if!r}, done.stdout + '\\n' + done.stderr, re.M)"
            lines = [f"return {search} is {'not ' * bool(bad_if)}None"]
        case WrongCard(cards):
            return ["def is_bad():", f"return sorted(on_gpus()) != {list(cards)}"]
        case _:
            assert isinstance(symptom, WrongOutput)
            lines = [
                f"lines = done.{symptom.model.stream}.splitlines()",
                f"return {_output_check(case, symptom)}",
            ]
    return ["def is_bad():", "done = run()", "print(done.stdout[-2000:], done.stderr[-2000:])", *lines]


def _output_check(case: Case, symptom: WrongOutput) -> str:
    """The simplest check that tells the two sides' real outputs apart."""
    model, shown = (
        symptom.model,
        [getattr(side.seen, symptom.model.stream).splitlines() for side in case.sides],
    )
    place, wrong = min(symptom.wrong.items())
    if place.slot == LINES_BEFORE:
        added = next(line for line in _lines(wrong) if any(token.text.strip() for token in line))
        pattern, index = _pattern(added, set()), None
    else:
        unsteady = {
            one.slot // 2 for one in model.unsteady if one.line == place.line and one not in symptom.wrong
        }
        pattern, index = _pattern(model.output.tokens(place.line), unsteady), place.line
    counts = [sum(bool(re.fullmatch(pattern, line)) for line in lines) for lines in shown]
    if counts[0] != counts[1] or index is None:
        # A shrunk script may print the line less often than the whole one did.
        if case.is_shrunk:
            return f"{'not ' * (counts[0] > counts[1])}any(re.fullmatch({pattern!r}, line) for line in lines)"
        sign = "<" if counts[0] > counts[1] else ">"
        return f"sum(bool(re.fullmatch({pattern!r}, line)) for line in lines) {sign} {counts[0]}"
    return f"not re.fullmatch({pattern!r}, ''.join(lines[{index}:{index + 1}]))"


def _lines(tokens: Tokens) -> list[Tokens]:
    lines: list[Tokens] = [()]
    for token in tokens:
        lines = [*lines, ()] if token.text == "\n" else [*lines[:-1], (*lines[-1], token)]
    return lines


def _pattern(tokens: Tokens, unsteady: set[int]) -> str:
    return "".join(
        ".*" if token.tags or place in unsteady else re.escape(token.text)
        for place, token in enumerate(tokens)
    )


def _measure(case: Case) -> tuple[list[str], list[str]]:
    name = case.request.criteria.metric or "time"
    if case.worst:
        good, bad = (one.seconds or 0 for one in (case.worst[0].results[0], case.worst[1]))
    else:
        good, bad = (_median(case, side.build.recipe) for side in case.sides)
    limit = math.sqrt(good * bad) if good > 0 and bad > 0 else (good + bad) / 2
    if case.request.workload.kernel is not None and name != "gpu-memory":
        pattern = r": (\S+) s on " if name == "time" else r", (\d+) bytes"
        lines = [
            "done = run()",
            "assert done.returncode == 0, done.stderr",
            f"return sum(map(float, re.findall({pattern!r}, done.stdout)))",
        ]
    elif name == "size":
        names = sorted({package.name for side in case.sides for package in side.build.packages})
        lines = [
            'records = glob.glob(os.path.join(sysconfig.get_path("purelib"), "*.dist-info", "RECORD"))',
            'name = lambda record: os.path.basename(os.path.dirname(record)).split("-")[0].lower()',
            f'ours = [one for one in records if re.sub("[_.]", "-", name(one)) in {names}]',
            'rows = [line.strip().split(",") for one in ours for line in open(one, encoding="utf-8")]',
            'return sum(int(row[-1]) for row in rows if row[-1].isdigit() and not row[0].startswith(".."))',
        ]
    else:
        lines = _MEASURES.get(name) or ["done = run()", f"return {_printed(name)}"]
    return ["def measure():", *lines], [
        f"# The good side had {good:.4g} and the bad side {bad:.4g}. Scale the limit to your machine.",
        "measure()  # the first run pays for cold caches",
        f"assert statistics.median(measure() for _ in range(5)) {'<' if good < bad else '>'} {limit:.6g}",
    ]


def _printed(name: str) -> str:
    found = f"re.findall({metrics.printed_pattern(name)!r}, done.stderr + done.stdout)"
    return f"float({found}[-1].replace(',', ''))"


def _median(case: Case, recipe: Recipe) -> float:
    return median(
        run.value for run in case.log.usual_runs(recipe) if run.value is not None and not run.failure
    )
