"""Learns from two ends which failures are symptoms."""

from collections.abc import Callable, Sequence

from bisect_core.evidence.log import Run
from bisect_core.judging.same_failure import constant_failure, is_same
from bisect_core.judging.symptoms import Crash, Symptom
from bisect_core.model.failures import Failure

_MOST_FAILURES = 21  # of one end; a broken import can fail thousands of tests

Excess = Callable[[Symptom, Sequence[Run], Sequence[Run]], float]


def new_crashes(good: Sequence[Run], bad: Sequence[Run], excess: Excess) -> list[Crash]:
    """Return the ways in which the bad end fails more than the good end does, the clearest first.

    Each test is judged by itself, and one that passes at the good end goes before one that does not.
    """
    crashes = []
    for failure in distinct_failures(bad, unless_always_in=good):
        baseline = constant_failure(good, failure.test)
        crashes.append(Crash(failure, baseline))
    excesses = {crash: excess(crash, bad, good) for crash in crashes}
    found = [crash for crash in crashes if excesses[crash] > 0]
    return sorted(found, key=lambda crash: (crash.baseline is not None, -excesses[crash]))


def distinct_failures(runs: Sequence[Run], unless_always_in: Sequence[Run] = ()) -> list[Failure]:
    found: list[Failure] = []
    for run in runs:
        for failure in dict.fromkeys([run.failure, *run.tests.values()]):
            if failure is None or failure.declines or any(is_same(failure, known) for known in found):
                continue
            if not is_same(failure, constant_failure(unless_always_in, failure.test)):
                found.append(failure)
            if len(found) == _MOST_FAILURES:
                return found
    return found
