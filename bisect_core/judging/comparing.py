"""The ways in which the runs of two ends differ, weightiest first."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bisect_core.evidence.log import Run
from bisect_core.findings.remarks import Compared
from bisect_core.findings.signs import Fails, Sign, Weight
from bisect_core.judging.crashes import distinct_failures, new_crashes
from bisect_core.judging.moved_numbers import MovedNumber, NumberCache, moved_number
from bisect_core.judging.output.channels import STDERR, STDOUT, Channel, WrittenFiles
from bisect_core.judging.output.differences import ChannelComparer, Differences, Hint
from bisect_core.judging.same_failure import constant_failure, is_expected, is_same
from bisect_core.judging.symptoms import AnyFailure, Crash, Pattern, Symptom, WrongCard
from bisect_core.model.failures import Failure, FailureKind
from bisect_core.model.request import Criteria
from bisect_core.model.runs import Verdict
from bisect_core.search.samples import chance_of_excess

_SWAPPED_CHANCE = 0.02
_RUNS_ON_A_CARD = 3


@dataclass(frozen=True)
class Comparison:
    symptoms: list[Symptom] = field(default_factory=list)  # in the order in which they are worth a search
    parts: list[Symptom] = field(default_factory=list)  # single lines and tests
    stray: Symptom | None = None  # a failure that was seen only once; it is the last of the symptoms
    hint: Hint | None = None  # a difference that is weightier than the symptoms, and not yet proven
    moved: MovedNumber | None = None  # a noisy number that is weightier than the symptoms
    swapped: Symptom | None = None  # what the good end shows and the bad end does not
    baseline: Failure | None = None  # how the good end fails, if it always does
    shared: Sign | None = None  # what both ends do on every run, where that is not simply to finish
    stdout: Differences = field(default_factory=Differences)

    @property
    def weight(self) -> int:
        """That of the weightiest symptom which is more than a stray failure, or 0."""
        return max((symptom.weight for symptom in self.symptoms if symptom is not self.stray), default=0)

    @property
    def weighty(self) -> Symptom | None:
        """The first symptom that is more than a warning, which good releases often give."""
        return next((symptom for symptom in self.symptoms if symptom.weight > Weight.WARNING), None)

    @property
    def offered(self) -> dict[str, Symptom]:
        """All that the user can choose from, by their keys."""
        return {symptom.key: symptom for symptom in [*self.symptoms, *self.parts]}


class Comparer:
    """Compares two ends again each time that they have more runs."""

    def __init__(self, criteria: Criteria) -> None:
        self._criteria = criteria
        self._channels: dict[Channel, ChannelComparer] = {}
        self._files = WrittenFiles(criteria.chosen("file"))
        self._numbers = NumberCache()
        self._verdicts: dict[tuple[Symptom, Run], Verdict] = {}
        self._compared = (0, 0)
        self._latest = Comparison()

    def compare(self, good: Sequence[Run], bad: Sequence[Run]) -> Comparison:
        if self._compared != (len(good), len(bad)):
            self._compared = len(good), len(bad)
            has_pattern = self._criteria.bad_if or self._criteria.good_if
            self._latest = self._by_pattern(good, bad) if has_pattern else self._by_everything(good, bad)
        return self._latest

    def scope(self, good: Sequence[Run], bad: Sequence[Run]) -> Compared | None:
        """Return what a comparison of these runs looks at, unless the user's pattern decides that."""
        if self._criteria.bad_if or self._criteria.good_if:
            return None
        channels = self._channels.keys()
        files, other_files = self._files.compared_and_not(good, bad)
        if STDERR not in channels:
            other_files = files + other_files
            files = []
        return Compared(
            tests=sum(not (failure and failure.declines) for failure in bad[-1].tests.values()),
            skipped_tests=sum(bool(failure and failure.declines) for failure in bad[-1].tests.values()),
            streams=tuple(channel.stream for channel in (STDOUT, STDERR) if channel in channels),
            files=tuple(files),
            other_files=tuple(other_files),
            cards=any(run.cards for run in bad),
        )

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
        crashes = new_crashes(good, bad, self._excess)
        usual_good = [run for run in good if is_expected(run, baseline)]
        usual_bad = [run for run in bad if is_expected(run, baseline)]
        outputs = {
            channel: self._compare_channel(channel, usual_good, usual_bad, baseline)
            for channel in self._channels_to_compare(usual_good, usual_bad, baseline)
        }

        found: list[Symptom | None] = [one.symptom for one in outputs.values()]
        if baseline is None:
            # Among equals, what is printed goes first, and then the GPU.
            found.insert(1, _wrong_card(usual_good, usual_bad))
        symptoms = sorted(filter(None, found), key=lambda symptom: -symptom.weight)
        parts: list[Symptom] = [replace(crash, is_chosen=True) for crash in _of_other_tests(crashes)]
        for channel in (STDOUT, STDERR):
            parts += outputs.get(channel, Differences()).single_lines

        stray = swapped = None
        crash = self._crash_to_search(crashes, good, bad)
        if crash is None:
            swapped = self._swapped(list(map(Crash, distinct_failures(good))), good, bad)
        elif self._hits(crash, bad) == 1 and len(bad) > 1:
            stray = crash
            symptoms.append(crash)
        else:
            symptoms.insert(0, crash)

        comparison = Comparison(
            symptoms=symptoms,
            parts=parts,
            stray=stray,
            swapped=swapped,
            baseline=baseline,
            shared=shared,
            stdout=outputs.get(STDOUT, Differences()),
        )
        hints = [hint for one in outputs.values() for hint in one.hints if hint.weight > comparison.weight]
        return replace(
            comparison,
            hint=max(hints, key=lambda hint: hint.weight, default=None),
            moved=self._moved_number(good, bad, comparison.weight),
        )

    def _moved_number(self, good: Sequence[Run], bad: Sequence[Run], to_outweigh: int) -> MovedNumber | None:
        if self._criteria.symptom == "metric":
            to_outweigh = 0
        elif self._criteria.symptom or good[0].tests:
            return None
        moved = moved_number(good, bad, self._numbers) if to_outweigh < Weight.VALUE else None
        is_outweighed = moved is not None and moved.is_time and to_outweigh >= Weight.TIME
        return None if is_outweighed else moved

    def _crash_to_search(
        self, crashes: list[Crash], good: Sequence[Run], bad: Sequence[Run]
    ) -> Symptom | None:
        if not crashes:
            return None
        if self._criteria.symptom == AnyFailure.key:
            return AnyFailure(crashes[0])
        if test := self._criteria.chosen("test"):
            named = (replace(crash, is_chosen=True) for crash in crashes if crash.failure.test == test)
            return next(named, crashes[0])
        return crashes[0]

    def _channels_to_compare(
        self, good: Sequence[Run], bad: Sequence[Run], baseline: Failure | None
    ) -> list[Channel]:
        if not (good and bad):
            return []
        if baseline is None:
            return [STDOUT, *self._files.differing(good, bad), STDERR]
        return [STDOUT] if _leaves_stdout_alone(baseline) else []

    def _compare_channel(
        self, channel: Channel, good: Sequence[Run], bad: Sequence[Run], baseline: Failure | None
    ) -> Differences:
        if channel not in self._channels:
            is_a_report = channel.file is None and bool(good[0].tests)
            self._channels[channel] = ChannelComparer(channel, is_a_report=is_a_report)
        return self._channels[channel].compare(good, bad, baseline)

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


def _of_other_tests(crashes: list[Crash]) -> list[Crash]:
    others = [crash for crash in crashes[1:] if crash.failure.test not in (None, crashes[0].failure.test)]
    return list({crash.failure.test: crash for crash in reversed(others)}.values())[::-1]


def _leaves_stdout_alone(failure: Failure) -> bool:
    """A test runner's report of a failure would swamp the comparison of the output."""
    return failure.test is None and (failure.kind is FailureKind.EXCEPTION or not failure.message)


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
