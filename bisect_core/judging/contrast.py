"""The ways in which the runs of two ends differ, weightiest first."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bisect_core.evidence.failures import Failure
from bisect_core.evidence.log import Run
from bisect_core.judging.outputs import OutputStudy, Reading
from bisect_core.judging.symptoms import Crash, Pattern, Symptom, WrongCard, is_expected
from bisect_core.model.request import Request
from bisect_core.model.runs import Verdict
from bisect_core.search.samples import chance_of_excess

_SWAPPED_CHANCE = 0.02
_MOST_LINES_OFFERED = 20
_RUNS_ON_A_CARD = 3


@dataclass(frozen=True)
class Contrast:
    symptoms: list[Symptom] = field(default_factory=list)
    parts: list[Symptom] = field(default_factory=list)  # single lines of those symptoms
    swapped: Symptom | None = None  # what the good end shows and the bad end does not
    baseline: Failure | None = None  # how the good end fails, if it always does
    shared: str | None = None  # what both ends do on every run, where that is not simply to finish
    stdout: Reading = field(default_factory=Reading)
    stderr: Reading = field(default_factory=Reading)

    @property
    def hint(self) -> str | None:
        return self.stdout.hint or self.stderr.hint


class Study:
    """Compares two ends again each time that they have more runs."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._stdout, self._stderr = OutputStudy("stdout"), OutputStudy("stderr")
        self._verdicts: dict[tuple[Symptom, Run], Verdict] = {}
        self._latest: tuple[tuple[int, int], Contrast] | None = None

    def contrast(self, good: Sequence[Run], bad: Sequence[Run]) -> Contrast:
        if self._latest is None or self._latest[0] != (len(good), len(bad)):
            self._latest = (len(good), len(bad)), self._compare(good, bad)
        return self._latest[1]

    def _compare(self, good: Sequence[Run], bad: Sequence[Run]) -> Contrast:
        baseline, bad_if, good_if = (
            constant_failure(good),
            self._request.criteria.bad_if,
            self._request.criteria.good_if,
        )
        if bad_if or good_if:
            pattern = Pattern(bad_if, good_if, baseline, constant_failure(bad))
            if self._excess(pattern, bad, good) > 0:
                return Contrast([pattern], baseline=baseline)
            always = self._hits(pattern, [*good, *bad]) == len(good) + len(bad)
            shared = pattern.description.summary if always else _shared_failure(baseline, bad)
            return Contrast(swapped=self._swapped([pattern], good, bad), baseline=baseline, shared=shared)

        crashes = [Crash(failure, None if failure.is_like(baseline) else baseline) for failure in _kinds(bad)]
        crash = max(crashes, key=lambda crash: self._excess(crash, bad, good), default=None)
        symptoms: list[Symptom] = [crash] if crash and self._excess(crash, bad, good) > 0 else []
        swapped = None if symptoms else self._swapped([Crash(kind) for kind in _kinds(good)], good, bad)
        shared = _shared_failure(baseline, bad)

        # Where the good end fails, a traceback or a test report would swamp the comparison.
        comparable = baseline is None or (shared and (baseline.kind == "exception" or not baseline.message))
        usual = [[run for run in side if is_expected(run, baseline)] for side in (good, bad)]
        stdout = self._stdout.read(usual[0], usual[1], baseline) if comparable else Reading()
        stderr = self._stderr.read(usual[0], usual[1], None) if baseline is None else Reading()
        outputs = [reading.symptom for reading in (stdout, stderr) if reading.symptom]
        lines = [output.by_line()[:_MOST_LINES_OFFERED] for output in outputs]
        parts: list[Symptom] = [line for several in lines if len(several) > 1 for line in several]
        symptoms += filter(None, [stdout.symptom, None if baseline else _wrong_card(*usual), stderr.symptom])
        return Contrast(symptoms, parts, swapped, baseline, shared, stdout, stderr)

    def _hits(self, symptom: Symptom, runs: Sequence[Run]) -> int:
        for run in runs:
            if (symptom, run) not in self._verdicts:
                self._verdicts[symptom, run] = symptom.judge(run).verdict
        return sum(self._verdicts[symptom, run] is Verdict.BAD for run in runs)

    def _excess(self, symptom: Symptom, runs: Sequence[Run], others: Sequence[Run]) -> float:
        return self._hits(symptom, runs) / len(runs) - self._hits(symptom, others) / len(others)

    def _swapped(
        self, symptoms: Sequence[Symptom], good: Sequence[Run], bad: Sequence[Run]
    ) -> Symptom | None:
        for symptom in symptoms:
            at_good, at_bad = self._hits(symptom, good), self._hits(symptom, bad)
            # A flaky pair is looked at after every run, so it needs far stronger evidence.
            limit = _SWAPPED_CHANCE if (at_good, at_bad) == (len(good), 0) else _SWAPPED_CHANCE / 100
            if chance_of_excess(at_good, len(good), at_bad, len(bad)) <= limit:
                return symptom
        return None


def constant_failure(runs: Sequence[Run]) -> Failure | None:
    """How every one of the runs failed, if they all failed alike."""
    first = runs[0].failure if runs else None
    return first if first and all(first.is_like(run.failure) for run in runs) else None


def _wrong_card(*sides: Sequence[Run]) -> WrongCard | None:
    """Each side must keep to its cards, since a very short use of one can be missed."""
    good, bad = ({run.cards for run in side} for side in sides)
    is_steady = len(good) == len(bad) == 1 and min(map(len, sides)) >= _RUNS_ON_A_CARD
    return WrongCard(good.pop(), bad.pop()) if is_steady and good != bad else None


def _shared_failure(baseline: Failure | None, bad: Sequence[Run]) -> str | None:
    return baseline.summary if baseline and baseline.is_like(constant_failure(bad)) else None


def _kinds(runs: Sequence[Run]) -> list[Failure]:
    kinds: list[Failure] = []
    for run in runs:
        if run.failure and not run.failure.declines and not any(map(run.failure.is_like, kinds)):
            kinds.append(run.failure)
    return kinds
