"""How the bundle's test recognises a symptom, and how many runs it makes to see a flaky one."""

import math
import re

from bisect_core.findings.signs import Fails, LineShape, MatchesPattern, PrintsOther, RunsElsewhere
from bisect_core.judging.tally import Tally
from bisect_core.model.failures import FailureKind
from bisect_core.report.bundling import file_checks
from bisect_core.report.bundling.checks import Check, printed_number
from bisect_core.report.case import Case
from bisect_core.viewing.view import Side

# The chance that the test of a flaky symptom passes on the bad side.
_RISK = 0.001
_MOST_TEST_RUNS = 500
# The bad side's true rate may be only this share of the rate that the hunt saw.
_RATE_MARGIN = 0.7
_LOWEST_RATE = 0.01

Checkable = Fails | MatchesPattern | RunsElsewhere | PrintsOther


def check_symptom(case: Case, symptom: Checkable) -> Check | None:
    good, bad = case.sides
    assertion = _assertion(Tally(good.good_runs, good.bad_runs), Tally(bad.good_runs, bad.bad_runs))
    helper = file_checks.is_bad(case) if case.file_difference else _is_bad(case, symptom)
    return Check("is_bad", helper, [assertion]) if helper else None


def _assertion(good: Tally, bad: Tally) -> str:
    """Return an assertion that makes enough runs to tell the two sides' rates apart."""
    if not good.bad and not bad.good:
        return "assert not is_bad()"
    if not good.bad:
        rate = max(bad.rate * _RATE_MARGIN, _LOWEST_RATE)
        runs = min(math.ceil(math.log(_RISK) / math.log(1 - rate)), _MOST_TEST_RUNS)
        return f"assert not any(is_bad() for _ in range({runs}))"
    # Both sides fail at times. This many runs put each about three deviations from the limit.
    difference = max(bad.rate - good.rate, _LOWEST_RATE)
    runs = min(math.ceil(10 / difference**2), _MOST_TEST_RUNS)
    limit = int(runs * (good.rate + bad.rate) / 2)
    return f"assert sum(is_bad() for _ in range({runs})) <= {limit}"


def _is_bad(case: Case, symptom: Checkable) -> list[str]:
    match symptom:
        case Fails(failure) if failure.kind is FailureKind.HANG:
            return _hangs(case.sides[1].seen.limit)
        case Fails():
            return _after_a_run(f"return {_crashed(case, symptom)}")
        case MatchesPattern():
            return _after_a_run(f"return {_matches(symptom)}")
        case RunsElsewhere(cards):
            return [f"return sorted(on_gpus()) != {list(cards)}"]
    return _after_a_run(
        f"lines = done.{symptom.edit.stream}.splitlines()",
        f"return {_prints_wrongly(case, symptom)}",
    )


def _after_a_run(*lines: str) -> list[str]:
    return ["done = run()", "print(done.stdout[-2000:], done.stderr[-2000:])", *lines]


def _hangs(limit: float) -> list[str]:
    return [
        "try:",
        f"    run(timeout={limit:.3g})",
        "except subprocess.TimeoutExpired:",
        "    return True",
        "return False",
    ]


def _crashed(case: Case, symptom: Fails) -> str:
    good, bad = case.sides
    failure = symptom.failure
    if failure.kind is FailureKind.METRIC:
        number = printed_number(case.request.criteria.metric or "")
        return f"not abs({number}) < float('inf')"
    baseline = symptom.baseline
    if baseline and good.seen.exit_status == bad.seen.exit_status:
        # Both sides fail with one status, so only the good side's own error tells them apart.
        opening = baseline.message[:40].partition("…")[0]
        needs_message = opening and baseline.name == failure.name
        usual = opening if needs_message else baseline.name
        return f"{usual!r} not in done.stdout + done.stderr"
    return f"done.returncode != {good.seen.exit_status or 0}"


def _matches(symptom: MatchesPattern) -> str:
    output = "done.stdout + '\\n' + done.stderr"
    if symptom.bad_if:
        return f"re.search({symptom.bad_if!r}, {output}, re.M) is not None"
    return f"re.search({symptom.good_if!r}, {output}, re.M) is None"


def _prints_wrongly(case: Case, symptom: PrintsOther) -> str:
    """Return the simplest expression that tells the two sides' real outputs apart."""
    pattern = _pattern(symptom.line)
    line_number = symptom.line.number
    good, bad = case.sides
    on_good = _count_lines(good, symptom.edit.stream, pattern)
    on_bad = _count_lines(bad, symptom.edit.stream, pattern)
    if on_good == on_bad and line_number is not None:
        # Both sides print such a line, so its place is what differs.
        return f"not re.fullmatch({pattern!r}, ''.join(lines[{line_number}:{line_number + 1}]))"
    bad_lacks_it = on_good > on_bad
    if case.is_shrunk:
        # A shrunk script may print the line less often than the whole one did.
        is_printed = f"any(re.fullmatch({pattern!r}, line) for line in lines)"
        return f"not {is_printed}" if bad_lacks_it else is_printed
    sign = "<" if bad_lacks_it else ">"
    return f"sum(bool(re.fullmatch({pattern!r}, line)) for line in lines) {sign} {on_good}"


def _count_lines(side: Side, stream: str, pattern: str) -> int:
    lines = getattr(side.seen, stream).splitlines()
    return sum(1 for line in lines if re.fullmatch(pattern, line))


def _pattern(line: LineShape) -> str:
    """Return a regular expression for a line, which allows anything in place of a piece that varies."""
    return "".join(".*" if piece is None else re.escape(piece) for piece in line.pieces)
