"""Learns from two ends which part of one channel is a symptom, and how much it weighs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Edit, Stream, Weight
from bisect_core.judging.output.alignment import Changes, Place
from bisect_core.judging.output.channels import Channel
from bisect_core.judging.output.edits import edit_of
from bisect_core.judging.output.good_output import Aligner
from bisect_core.judging.output.wrong_output import WrongOutput, wrong_in
from bisect_core.model.failures import Failure
from bisect_core.search.samples import chance_of_excess

_SURE_CHANCE = 0.05
_FLAKY_CHANCE = 0.002  # stricter, because it is tested after every run
_MOST_LINES_OFFERED = 20
_WEIGHTS_OF_OUTPUT = (Weight.VALUE, Weight.TIME, Weight.SPELLING, Weight.LAST_DIGITS, Weight.WARNING)
_WEIGHTS_OF_A_LOG = (Weight.VALUE, Weight.TIME, Weight.WARNING)


@dataclass(frozen=True)
class Hint:
    """A difference that more runs may bear out."""

    weight: Weight
    edit: Edit


@dataclass(frozen=True)
class Differences:
    """What one channel of the two ends shows so far."""

    found: list[WrongOutput] = field(default_factory=list)  # through each lens, the weightiest first
    hints: list[Hint] = field(default_factory=list)
    is_noisy: bool = False
    is_all_noise: bool = False

    @property
    def symptom(self) -> WrongOutput | None:
        return next(iter(self.found), None)

    @property
    def single_lines(self) -> list[WrongOutput]:
        """Each line that differs, at its own weight, if there are several."""
        lines: dict[str, WrongOutput] = {}
        for symptom in self.found:
            for line in symptom.by_line()[:_MOST_LINES_OFFERED]:
                lines.setdefault(line.key, line)
        return list(lines.values())[:_MOST_LINES_OFFERED] if len(lines) > 1 else []


class ChannelComparer:
    """Compares one channel through each lens. It remembers its work, as it is asked after every run."""

    def __init__(self, channel: Channel, *, is_a_report: bool = False) -> None:
        """`is_a_report` says that a test runner writes there, whose words are no result of the tests."""
        weights: tuple[Weight, ...] = (
            _WEIGHTS_OF_A_LOG if channel.stream is Stream.STDERR else _WEIGHTS_OF_OUTPUT
        )
        if is_a_report:
            weights = (Weight.WARNING,)
        self._aligners = [Aligner(channel, weight) for weight in weights]

    def compare(self, good: Sequence[Run], bad: Sequence[Run], baseline: Failure | None) -> Differences:
        if not (good and bad):
            return Differences()
        each = [_through(aligner, good, bad, baseline) for aligner in self._aligners]
        return Differences(
            found=[symptom for one in each for symptom in one.found],
            hints=[hint for one in each for hint in one.hints],
            is_noisy=each[-1].is_noisy,
            is_all_noise=each[0].is_all_noise,
        )


def _through(
    aligner: Aligner, good: Sequence[Run], bad: Sequence[Run], baseline: Failure | None
) -> Differences:
    typical = aligner.typical(good)
    model = aligner.good_output(good)
    departures = {run: model.without_noise(aligner.changes(typical, run)) for run in bad}
    at_good = _count_places(model.without_noise(aligner.changes(typical, run)) for run in good)
    at_bad = _count_places(departures.values())

    def is_proven(hits: int, good_hits: int) -> bool:
        is_sure = hits == len(bad) and good_hits == 0
        # Each noisy token is one more chance for a steady difference to be a fluke.
        chance = chance_of_excess(hits, len(bad), good_hits, len(good)) * (1 + 10 * len(model.unsteady))
        return chance <= (_SURE_CHANCE if is_sure else _FLAKY_CHANCE)

    def showing(places: set[Place]) -> dict[Run, Changes]:
        return {run: found for run, found in departures.items() if places & found.keys()}

    counts = {place: (hits, at_good[place]) for place, hits in at_bad.items()}
    if model.weight is Weight.TIME:
        # A time that varies at all is a measurement, and is judged as a number.
        sure = {place for place, pair in counts.items() if pair == (len(bad), 0)}
        steady = sure - wrong_in(model, sure, showing(sure), baseline).varying
        counts = {place: counts[place] for place in steady}

    # Thousands of places share a few pairs of counts, so each pair is tested once.
    proven = {pair for pair in set(counts.values()) if is_proven(*pair)}
    if places := {place for place, pair in counts.items() if pair in proven}:
        return Differences([wrong_in(model, places, showing(places), baseline)], is_noisy=bool(model.noise))

    hinted = {place for place, (hits, others) in counts.items() if hits / len(bad) > 2 * others / len(good)}
    hints = [Hint(model.weight, edit_of(model, run, hinted)) for run in list(showing(hinted))[:1]]
    return Differences(hints=hints, is_noisy=bool(model.noise), is_all_noise=model.is_all_noise)


def _count_places(runs: Iterable[Changes]) -> Counter[Place]:
    counts = Counter[Place]()
    for found in runs:
        counts.update(found.keys())
    return counts
