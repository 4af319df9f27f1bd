"""The ways in which the runs of two ends differ, weightiest first."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Edit, Fails, Sign, Stream
from bisect_core.judging.good_output import Aligner
from bisect_core.judging.outputs import StreamComparison, WrongOutput, compare_stream
from bisect_core.judging.same_failure import constant_failure, is_expected, is_same
from bisect_core.judging.symptoms import Crash, Pattern, Symptom, WrongCard
from bisect_core.model.failures import Failure, FailureKind
from bisect_core.model.request import Criteria
from bisect_core.model.runs import Verdict
from bisect_core.search.samples import chance_of_excess

_SWAPPED_CHANCE = 0.02
_MOST_LINES_OFFERED = 20
_RUNS_ON_A_CARD = 3


@dataclass(frozen=True)
class Comparison:
    symptoms: list[Symptom] = field(default_factory=list)
    parts: list[Symptom] = field(default_factory=list)  # single lines of those symptoms
    swapped: Symptom | None = None  # what the good end shows and the bad end does not
    baseline: Failure | None = None  # how the good end fails, if it always does
    shared: Sign | None = None  # what both ends do on every run, where that is not simply to finish
    stdout: StreamComparison = field(default_factory=StreamComparison)
    stderr: StreamComparison = field(default_factory=StreamComparison)

    @property
    def hint(self) -> Edit | None:
        return self.stdout.hint or self.stderr.hint

    @property
    def weighty(self) -> Symptom | None:
        """The weightiest symptom, unless that is only on standard error, where good releases often warn."""
        return next((symptom for symptom in self.symptoms if symptom is not self.stderr.symptom), None)


class Comparer:
    """Compares two ends again each time that they have more runs."""

    def __init__(self, criteria: Criteria) -> None:
        self._criteria = criteria
        self._stdout = Aligner(Stream.STDOUT)
        self._stderr = Aligner(Stream.STDERR)
        self._verdicts: dict[tuple[Symptom, Run], Verdict] = {}
        self._compared = (0, 0)
        self._latest = Comparison()

    def compare(self, good: Sequence[Run], bad: Sequence[Run]) -> Comparison:
        if self._compared != (len(good), len(bad)):
            self._compared = len(good), len(bad)
            has_pattern = self._criteria.bad_if or self._criteria.good_if
            self._latest = self._by_pattern(good, bad) if has_pattern else self._by_everything(good, bad)
        return self._latest

    def _by_pattern(self, good: Sequence[Run], bad: Sequence[Run]) -> Comparison:
        baseline = constant_failure(good)
        pattern = Pattern(self._criteria.bad_if, self._criteria.good_if, baseline, constant_failure(bad))
        if self._excess(pattern, bad, good) > 0:
            return Comparison([pattern], baseline=baseline)
        is_in_every_run = self._hits(pattern, [*good, *bad]) == len(good) + len(bad)
        shared = pattern.sign if is_in_every_run else _shared_failure(baseline, bad)
        return Comparison(swapped=self._swapped([pattern], good, bad), baseline=baseline, shared=shared)

    def _by_everything(self, good: Sequence[Run], bad: Sequence[Run]) -> Comparison:
        baseline = constant_failure(good)
        shared = _shared_failure(baseline, bad)
        crash = self._crash(good, bad, baseline)
        swapped = None
        if crash is None:
            swapped = self._swapped([Crash(failure) for failure in _distinct_failures(good)], good, bad)

        usual_good = [run for run in good if is_expected(run, baseline)]
        usual_bad = [run for run in bad if is_expected(run, baseline)]
        stdout = stderr = StreamComparison()
        card = None
        if baseline is None:
            stdout = compare_stream(self._stdout, usual_good, usual_bad, None)
            stderr = compare_stream(self._stderr, usual_good, usual_bad, None)
            card = _wrong_card(usual_good, usual_bad)
        elif shared and _leaves_stdout_alone(baseline):
            stdout = compare_stream(self._stdout, usual_good, usual_bad, baseline)

        found: list[Symptom | None] = [crash, stdout.symptom, card, stderr.symptom]
        return Comparison(
            symptoms=[symptom for symptom in found if symptom],
            parts=[*_single_lines(stdout.symptom), *_single_lines(stderr.symptom)],
            swapped=swapped,
            baseline=baseline,
            shared=shared,
            stdout=stdout,
            stderr=stderr,
        )

    def _crash(self, good: Sequence[Run], bad: Sequence[Run], baseline: Failure | None) -> Crash | None:
        """Return the failure in which the bad end exceeds the good end most."""
        crashes = []
        for failure in _distinct_failures(bad):
            crashes.append(Crash(failure, None if is_same(failure, baseline) else baseline))
        excesses = {crash: self._excess(crash, bad, good) for crash in crashes}
        return max(
            (crash for crash in crashes if excesses[crash] > 0), key=excesses.__getitem__, default=None
        )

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
            at_good = self._hits(symptom, good)
            at_bad = self._hits(symptom, bad)
            is_sure = at_good == len(good) and at_bad == 0
            # A flaky pair is looked at after every run, so it needs far stronger evidence.
            limit = _SWAPPED_CHANCE if is_sure else _SWAPPED_CHANCE / 100
            if chance_of_excess(at_good, len(good), at_bad, len(bad)) <= limit:
                return symptom
        return None


def _leaves_stdout_alone(failure: Failure) -> bool:
    """A test runner's report of a failure would swamp the comparison of the output."""
    return failure.kind is FailureKind.EXCEPTION or not failure.message


def _single_lines(symptom: WrongOutput | None) -> list[WrongOutput]:
    lines = symptom.by_line() if symptom else []
    return lines[:_MOST_LINES_OFFERED] if len(lines) > 1 else []


def _wrong_card(good: Sequence[Run], bad: Sequence[Run]) -> WrongCard | None:
    """Each side must keep to its cards, since a very short use of one can be missed."""
    good_cards = {run.cards for run in good}
    bad_cards = {run.cards for run in bad}
    is_steady = len(good_cards) == len(bad_cards) == 1 and min(len(good), len(bad)) >= _RUNS_ON_A_CARD
    if is_steady and good_cards != bad_cards:
        return WrongCard(good_cards.pop(), bad_cards.pop())
    return None


def _shared_failure(baseline: Failure | None, bad: Sequence[Run]) -> Fails | None:
    if baseline and is_same(baseline, constant_failure(bad)):
        return Fails(baseline)
    return None


def _distinct_failures(runs: Sequence[Run]) -> list[Failure]:
    found: list[Failure] = []
    for run in runs:
        is_new = not any(is_same(run.failure, known) for known in found)
        if run.failure and is_new and not run.failure.declines:
            found.append(run.failure)
    return found
