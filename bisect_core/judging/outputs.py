"""Learns from the two ends which part of the output is the symptom."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bisect_core.evidence.gists import words
from bisect_core.evidence.log import Run
from bisect_core.findings.reasons import BAD, GOOD, FailedOtherwise, Judgement, Obstacle, OtherOutput, skipped
from bisect_core.findings.signs import Edit, PrintsOther
from bisect_core.judging.alignment import Changes, Place, tokens_at
from bisect_core.judging.good_output import Aligner, GoodOutput
from bisect_core.judging.same_failure import is_expected
from bisect_core.judging.tokens import are_alike, is_one_number, text_of
from bisect_core.model.failures import Failure
from bisect_core.search.samples import chance_of_excess

_SURE_CHANCE = 0.05
_FLAKY_CHANCE = 0.002  # stricter, because it is tested after every run


@dataclass(frozen=True, eq=False)
class WrongOutput:
    """The bad side prints something else at these places."""

    good: GoodOutput
    wrong: Changes
    varying: frozenset[Place]  # where the wrong value is not always the same one
    in_parts: bool  # whether a bad run may get only some of the places wrong
    baseline: Failure | None
    key: str

    @cached_property
    def sign(self) -> PrintsOther:
        return PrintsOther(self.key, self.good.first_edit(self.wrong), self.good.first_line(self.wrong))

    def by_line(self) -> list["WrongOutput"]:
        lines: dict[int, Changes] = defaultdict(dict)
        for place, tokens in sorted(self.wrong.items()):
            lines[place.line][place] = tokens
        return [replace(self, wrong=wrong, key=f"{self.key}:{line + 1}") for line, wrong in lines.items()]

    def judge(self, run: Run) -> Judgement:
        if run.failure and not is_expected(run, self.baseline):
            return skipped(FailedOtherwise(run.failure))
        found = self._changes_in_its_lines(run)
        if not found:
            return GOOD

        shown = {place for place in found if self._is_as_at_the_bad_end(place, found)}
        if shown >= self.wrong.keys() or (self.in_parts and shown) or self._is_reworded(found):
            return BAD
        if len(shown) == len(found):
            return skipped(Obstacle.PARTLY_WRONG)
        return skipped(OtherOutput(self.good.first_edit(found)))

    def _changes_in_its_lines(self, run: Run) -> Changes:
        """Other lines may come and go between releases, but the symptom's own must be as at one end."""
        lines = {(place.line, place.is_new_line) for place in self.wrong}
        found = {}
        for place, tokens in self.good.without_noise(self.good.changes_in(run)).items():
            is_telling = place in self.wrong or place not in self.good.unsteady
            if is_telling and (place.line, place.is_new_line) in lines:
                found[place] = tokens
        return found

    def _is_as_at_the_bad_end(self, place: Place, found: Changes) -> bool:
        if place in self.varying:
            return True
        return place in self.wrong and are_alike(found[place], self.wrong[place])

    def _is_reworded(self, found: Changes) -> bool:
        """Return whether this is the wrong message in slightly other words."""
        if {place.line for place in found} != {place.line for place in self.wrong}:
            return False
        known = _words_in(self.wrong)
        new = _words_in(found)
        return known != new and len(known & new) >= max(3, (len(known) + len(new)) / 3)


@dataclass(frozen=True)
class StreamComparison:
    """What one stream of the two ends shows so far."""

    symptom: WrongOutput | None = None
    hint: Edit | None = None  # a difference that more runs may bear out
    is_noisy: bool = False
    is_all_noise: bool = False
    moved_number: str | None = None  # the start of a line whose noisy number is apart at the two ends


def compare_stream(
    aligner: Aligner, good: Sequence[Run], bad: Sequence[Run], baseline: Failure | None
) -> StreamComparison:
    if not (good and bad):
        return StreamComparison()
    typical = aligner.typical(good)
    model = aligner.good_output(good)
    good_changes = [aligner.changes(typical, run) for run in good]
    bad_changes = [aligner.changes(typical, run) for run in bad]
    wrong_runs = [found for found in map(model.without_noise, bad_changes) if found]
    at_good = _count_places([model.without_noise(found) for found in good_changes])
    at_bad = _count_places(wrong_runs)

    def is_proven(hits: int, good_hits: int) -> bool:
        is_sure = hits == len(bad) and good_hits == 0
        # Each noisy token is one more chance for a steady difference to be a fluke.
        chance = chance_of_excess(hits, len(bad), good_hits, len(good)) * (1 + 10 * len(model.unsteady))
        return chance <= (_SURE_CHANCE if is_sure else _FLAKY_CHANCE)

    # Thousands of places share a few pairs of counts, so each pair is tested once.
    counts = {place: (hits, at_good[place]) for place, hits in at_bad.items()}
    proven = {pair for pair in set(counts.values()) if is_proven(*pair)}
    if places := {place for place, pair in counts.items() if pair in proven}:
        return StreamComparison(_wrong_output(model, places, wrong_runs, baseline))

    hinted = {place for place, hits in at_bad.items() if hits / len(bad) > 2 * at_good[place] / len(good)}
    return StreamComparison(
        hint=next((model.first_edit(found) for found in wrong_runs if hinted & found.keys()), None),
        is_noisy=bool(model.noise),
        is_all_noise=model.is_all_noise,
        moved_number=_moved_number(model, good_changes, bad_changes),
    )


def _count_places(runs: Sequence[Changes]) -> Counter[Place]:
    counts = Counter[Place]()
    for found in runs:
        counts.update(found.keys())
    return counts


def _wrong_output(
    model: GoodOutput, places: set[Place], wrong_runs: list[Changes], baseline: Failure | None
) -> WrongOutput:
    showing = [found for found in wrong_runs if places & found.keys()]
    wrong: Changes = {}
    for found in showing:
        wrong |= {place: found[place] for place in places & found.keys()}
    varying = set()
    for found in showing:
        varying |= {place for place in places & found.keys() if not are_alike(found[place], wrong[place])}
    return WrongOutput(
        good=model,
        wrong=wrong,
        varying=frozenset(varying),
        in_parts=any(places - found.keys() for found in showing),
        baseline=baseline,
        key=model.stream.value,
    )


def _moved_number(model: GoodOutput, good_changes: list[Changes], bad_changes: list[Changes]) -> str | None:
    def numbers(place: Place, runs: list[Changes]) -> list[float]:
        printed = (found.get(place, tokens_at(model.output, place)) for found in runs)
        return [float(tokens[0].text) for tokens in printed if is_one_number(tokens)]

    for place in sorted(model.numeric_noise):
        good = numbers(place, good_changes)
        bad = numbers(place, bad_changes)
        if good and bad and (max(good) < min(bad) or max(bad) < min(good)):
            return text_of(model.output.tokens(place.line)[: place.slot // 2])
    return None


def _words_in(found: Changes) -> set[str]:
    texts = []
    for tokens in found.values():
        texts += [token.text for token in tokens if not token.tags]
    return words(" ".join(texts))
