"""What the good end prints or writes, and which parts of that are noise."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Stream, Weight
from bisect_core.judging.output.alignment import Changes, Place, changes, tokens_at
from bisect_core.judging.output.channels import Channel
from bisect_core.judging.output.lenses import Lens, through
from bisect_core.judging.tokens import Tokens, is_one_number

_NOISY_SHARE = 0.25  # what the good end changes more often than this is noise; less often, a flaky value
_MODEL_CHOICES = 5
_RECENT_ALIGNMENTS = 16


@dataclass(frozen=True)
class GoodOutput:
    channel: Channel
    output: Lens  # of a typical run
    noise: frozenset[Place]
    numeric_noise: frozenset[Place]
    unsteady: frozenset[Place]  # the noise, and whatever else the good end ever changed

    @property
    def weight(self) -> Weight:
        return self.output.weight

    def view_of(self, run: Run) -> Lens:
        return through(self.weight, run, self.channel)

    def changes_in(self, run: Run) -> Changes:
        return _changes(self.channel, self.output, self.view_of(run))

    def without_noise(self, found: Changes) -> Changes:
        if not self.noise:
            return found
        return {place: tokens for place, tokens in found.items() if not self._is_noise(place, tokens)}

    def steady_changes_in(self, run: Run) -> Changes:
        return {place: tokens for place, tokens in self.changes_in(run).items() if place not in self.unsteady}

    @property
    def is_all_noise(self) -> bool:
        """Whether no steady line is left that could show a difference."""
        noisy_lines = {place.line for place in self.noise}
        if not noisy_lines:
            return False
        for line in range(len(self.output.lines)):
            has_tags = any(token.tags for token in self.output.tokens(line))
            if line not in noisy_lines and not has_tags:
                return False
        return True

    def _is_noise(self, place: Place, tokens: Tokens) -> bool:
        # A noisy number may be any number, but `nan` in its place is a change.
        if place in self.numeric_noise:
            return is_one_number(tokens)
        return place in self.noise


class Aligner:
    """Aligns one channel of many runs through one lens. It remembers its work for the next time."""

    def __init__(self, channel: Channel, weight: Weight) -> None:
        self._channel = channel
        self._weight = weight
        self._models: dict[Run, Lens] = {}
        self._changes: dict[tuple[Run, Run], Changes] = {}

    def typical(self, good: Sequence[Run]) -> Run:
        """Return the run that is most like the others."""
        choices = good[:_MODEL_CHOICES]
        return min(choices, key=lambda run: sum(len(self.changes(run, other)) for other in choices))

    def changes(self, model: Run, run: Run) -> Changes:
        if model not in self._models:
            self._models[model] = through(self._weight, model, self._channel)
        if (model, run) not in self._changes:
            view = through(self._weight, run, self._channel)
            self._changes[model, run] = _changes(self._channel, self._models[model], view)
        return self._changes[model, run]

    def good_output(self, good: Sequence[Run]) -> GoodOutput:
        typical = self.typical(good)
        times_changed = Counter[Place]()
        worded = set()
        for run in good:
            found = self.changes(typical, run)
            times_changed.update(found.keys())
            worded |= {place for place, tokens in found.items() if not is_one_number(tokens)}

        output = self._models[typical]
        noise = {place for place, times in times_changed.items() if times >= _NOISY_SHARE * len(good)}
        numeric = {place for place in noise - worded if is_one_number(tokens_at(output, place))}
        return GoodOutput(
            self._channel, output, frozenset(noise), frozenset(numeric), frozenset(times_changed)
        )


@lru_cache(_RECENT_ALIGNMENTS)
def _changes(channel: Channel, model: Lens, other: Lens) -> Changes:
    found = changes(model, other)
    if channel.stream is Stream.STDERR and model.weight > Weight.WARNING:
        return _logged_values(model, found)
    return found


def _logged_values(model: Lens, found: Changes) -> Changes:
    """Libraries add and reword their notes on standard error. A value is logged in a line that stays."""
    reworded = {place.line for place, tokens in found.items() if not place.is_new_line and len(tokens) != 1}
    words = Counter(place.line for place in found if not is_one_number(tokens_at(model, place)))
    values = {}
    for place, tokens in found.items():
        is_replaced = bool(tokens_at(model, place)) and place.line not in reworded
        if is_replaced and words[place.line] - (Place.before(place.line) in found) <= 1:
            values[place] = tokens
    return values
