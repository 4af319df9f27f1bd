"""Learns from the two ends which part of the output is the symptom, and which is noise."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bisect_core.evidence.failures import Failure, words
from bisect_core.evidence.log import Run
from bisect_core.judging.changes import LINES_BEFORE, Changes, Place, changes
from bisect_core.judging.symptoms import BAD, GOOD, Judgement, is_expected, unrelated
from bisect_core.judging.tokens import Printed, Tokens, are_alike, text_of
from bisect_core.model.result import SymptomSummary
from bisect_core.model.runs import Verdict
from bisect_core.search.samples import chance_of_excess

_NOISY_SHARE = 0.25  # what the good end changes more often than this is noise; less often, a flaky value
_SURE_CHANCE, _FLAKY_CHANCE = 0.05, 0.002  # the second is stricter because it is tested after every run
_MODEL_CHOICES = 5


def printed(run: Run, stream: str) -> Printed:
    return Printed(run.load(), run.build, stream)


@dataclass(frozen=True)
class Model:
    """What the good end prints."""

    stream: str
    output: Printed
    noise: frozenset[Place]
    numeric_noise: frozenset[Place]
    unsteady: frozenset[Place]  # the noise, and whatever else the good end ever changed

    def without_noise(self, found: Changes) -> Changes:
        """A noisy number may be any number, but `nan` in its place is a change."""
        return {
            place: tokens
            for place, tokens in found.items()
            if place not in self.noise or (place in self.numeric_noise and not _is_number(tokens))
        }

    def describe(self, found: Changes) -> str:
        """The first changed line in words, such as "prints 2 instead of 0"."""
        line, first = min(found)
        where = " on standard error" if self.stream == "stderr" else ""
        if first == LINES_BEFORE:
            added = text_of(found[Place(line, first)]).strip().partition("\n")[0]
            return f"also prints {_quote(re.sub(r'^<folder>[^ ]* ', '', added))}{where}"
        tokens = self.output.tokens(line)
        last = max(place.slot for place in found if place.line == line)
        slots = [(slot, tokens[slot // 2 : slot // 2 + slot % 2]) for slot in range(first, last + 1)]
        before = "".join(text_of(old) for _, old in slots)
        after = "".join(text_of(found.get(Place(line, slot), old)) for slot, old in slots)
        if not after:
            return f"no longer prints {_quote(before)}{where}"
        if not before:
            return f"also prints {_quote(after)}{where}"
        return f"prints {_quote(after)} instead of {_quote(before)}{where}"


@dataclass(frozen=True, eq=False)
class WrongOutput:
    """The bad side prints something else at these places."""

    model: Model
    wrong: Changes
    varying: frozenset[Place]  # where the wrong value is not always the same one
    in_parts: bool  # whether a bad run may get only some of the places wrong
    baseline: Failure | None
    key: str

    @cached_property
    def description(self) -> SymptomSummary:
        return SymptomSummary("output", self.model.describe(self.wrong), self.key)

    def by_line(self) -> list["WrongOutput"]:
        lines: dict[int, Changes] = defaultdict(dict)
        for place, tokens in sorted(self.wrong.items()):
            lines[place.line][place] = tokens
        return [replace(self, wrong=wrong, key=f"{self.key}:{line + 1}") for line, wrong in lines.items()]

    def judge(self, run: Run) -> Judgement:
        if run.failure and not is_expected(run, self.baseline):
            return unrelated(run.failure)
        everything = self.model.without_noise(changes(self.model.output, printed(run, self.model.stream)))
        # Other lines may come and go between releases, but the symptom's own must be as at one end.
        lines = {(place.line, place.slot == LINES_BEFORE) for place in self.wrong}
        found = {
            place: tokens
            for place, tokens in everything.items()
            if (place.line, place.slot == LINES_BEFORE) in lines
            and (place in self.wrong or place not in self.model.unsteady)
        }
        if not found:
            return GOOD
        shown = [
            place
            for place, tokens in found.items()
            if place in self.varying or (place in self.wrong and are_alike(tokens, self.wrong[place]))
        ]
        if set(shown) >= set(self.wrong) or (self.in_parts and shown) or self._is_reworded(found):
            return BAD
        if len(shown) == len(found):
            return Judgement(Verdict.SKIP, "prints part of the good output and part of the bad")
        return Judgement(Verdict.SKIP, f"is like neither end: it {self.model.describe(found)}")

    def _is_reworded(self, found: Changes) -> bool:
        """Whether this is the wrong message in slightly other words."""
        mine, theirs = (
            words(" ".join(token.text for tokens in side.values() for token in tokens if not token.tags))
            for side in (self.wrong, found)
        )
        same_lines = {place.line for place in found} == {place.line for place in self.wrong}
        return same_lines and mine != theirs and len(mine & theirs) >= max(3, (len(mine) + len(theirs)) / 3)


@dataclass(frozen=True)
class Reading:
    """What one stream of the two ends shows so far."""

    symptom: WrongOutput | None = None
    hint: str | None = None  # a difference that more runs may bear out
    noisy: bool = False
    only_noise: bool = False  # no steady line is left that could show a difference
    moved_number: str | None = None  # the start of a line whose noisy number is apart at the two ends


class OutputStudy:
    """Compares one stream of two ends. It remembers its work, as it is asked again after every run."""

    def __init__(self, stream: str) -> None:
        self._stream = stream
        self._printed: dict[Run, Printed] = {}
        self._changes: dict[tuple[Run, Run], Changes] = {}

    def read(self, good: Sequence[Run], bad: Sequence[Run], baseline: Failure | None) -> Reading:
        if not (good and bad):
            return Reading()
        typical = self._typical(good)
        good_changes = [self._compare(typical, run) for run in good]
        bad_changes = [self._compare(typical, run) for run in bad]
        model = self._model(self._printed[typical], good_changes)
        wrong_runs = [found for found in map(model.without_noise, bad_changes) if found]

        at_good = Counter(place for found in good_changes for place in model.without_noise(found))
        at_bad = Counter(place for found in wrong_runs for place in found)
        # Each noisy token is one more chance for a steady difference to be a fluke.
        chances = 1 + 10 * len(model.unsteady)

        def is_proven(hits: int, good_hits: int) -> bool:
            limit = _SURE_CHANCE if (hits, good_hits) == (len(bad), 0) else _FLAKY_CHANCE
            return chance_of_excess(hits, len(bad), good_hits, len(good)) * chances <= limit

        proven = {
            pair for pair in {(hits, at_good[place]) for place, hits in at_bad.items()} if is_proven(*pair)
        }
        if places := {place for place, hits in at_bad.items() if (hits, at_good[place]) in proven}:
            return Reading(self._symptom(model, places, wrong_runs, baseline))
        hinted = {place for place, hits in at_bad.items() if hits / len(bad) > 2 * at_good[place] / len(good)}
        hint = next((model.describe(found) for found in wrong_runs if hinted & found.keys()), None)
        return Reading(
            hint=hint,
            noisy=bool(model.noise),
            only_noise=_is_all_noise(model),
            moved_number=_moved_number(model, good_changes, bad_changes),
        )

    def model(self, good: Sequence[Run]) -> Model:
        typical = self._typical(good)
        return self._model(self._printed[typical], [self._compare(typical, run) for run in good])

    def _typical(self, good: Sequence[Run]) -> Run:
        choices = good[:_MODEL_CHOICES]
        return min(choices, key=lambda run: sum(len(self._compare(run, other)) for other in choices))

    def _compare(self, model: Run, run: Run) -> Changes:
        if (model, run) not in self._changes:
            if model not in self._printed:
                self._printed[model] = printed(model, self._stream)
            self._changes[model, run] = changes(self._printed[model], printed(run, self._stream))
        return self._changes[model, run]

    def _model(self, output: Printed, good_changes: list[Changes]) -> Model:
        seen = Counter(place for found in good_changes for place in found)
        noise = {place for place, times in seen.items() if times >= _NOISY_SHARE * len(good_changes)}
        worded = {
            place for found in good_changes for place, tokens in found.items() if not _is_number(tokens)
        }
        numeric = {place for place in noise - worded if _is_number(own_tokens(output, place))}
        return Model(self._stream, output, frozenset(noise), frozenset(numeric), frozenset(seen))

    def _symptom(
        self, model: Model, places: set[Place], wrong_runs: list[Changes], baseline: Failure | None
    ) -> WrongOutput:
        showing = [found for found in wrong_runs if places & found.keys()]
        wrong = {place: found[place] for found in showing for place in places & found.keys()}
        varying = {
            place
            for found in showing
            for place in places & found.keys()
            if not are_alike(found[place], wrong[place])
        }
        in_parts = any(places - found.keys() for found in showing)
        return WrongOutput(model, wrong, frozenset(varying), in_parts, baseline, self._stream)


def _is_number(tokens: Tokens) -> bool:
    return len(tokens) == 1 and tokens[0].is_number


def own_tokens(output: Printed, place: Place) -> Tokens:
    if place.slot == LINES_BEFORE:
        return ()
    return output.tokens(place.line)[place.slot // 2 : place.slot // 2 + place.slot % 2]


def _is_all_noise(model: Model) -> bool:
    noisy_lines = {place.line for place in model.noise}
    return bool(noisy_lines) and all(
        line in noisy_lines or not text.strip() or any(token.tags for token in model.output.tokens(line))
        for line, text in enumerate(model.output.lines)
    )


def _moved_number(model: Model, good_changes: list[Changes], bad_changes: list[Changes]) -> str | None:
    for place in sorted(model.numeric_noise):
        own = own_tokens(model.output, place)
        good, bad = (
            [float(tokens[0].text) for found in side if _is_number(tokens := found.get(place, own))]
            for side in (good_changes, bad_changes)
        )
        if good and bad and (max(good) < min(bad) or max(bad) < min(good)):
            return text_of(model.output.tokens(place.line)[: place.slot // 2])
    return None


def _quote(text: str) -> str:
    """White space is kept, since it may be the whole difference."""
    short = text if len(text) <= 60 else text[:59] + "…"
    return short if re.fullmatch(r"[\w.+-]+", text) else f"“{short}”"
