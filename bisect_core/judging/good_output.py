"""What the good end prints, and which parts of that are noise."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Edit, LineShape, Stream
from bisect_core.judging.alignment import Changes, Place, changes, tokens_at
from bisect_core.judging.tokens import OUR_FOLDER, Printed, Token, Tokens, is_one_number, text_of

_NOISY_SHARE = 0.25  # what the good end changes more often than this is noise; less often, a flaky value
_MODEL_CHOICES = 5


def printed(run: Run, stream: Stream) -> Printed:
    return Printed(run.load(), run.build, stream)


@dataclass(frozen=True)
class GoodOutput:
    stream: Stream
    output: Printed  # of a typical run
    noise: frozenset[Place]
    numeric_noise: frozenset[Place]
    unsteady: frozenset[Place]  # the noise, and whatever else the good end ever changed

    def changes_in(self, run: Run) -> Changes:
        return changes(self.output, printed(run, self.stream))

    def without_noise(self, found: Changes) -> Changes:
        return {place: tokens for place, tokens in found.items() if not self._is_noise(place, tokens)}

    def first_edit(self, found: Changes) -> Edit:
        """Return the first changed line, from its first changed token to its last."""
        first = min(found)
        if first.is_new_line:
            added = text_of(found[first]).strip().partition("\n")[0]
            return Edit(self.stream, None, re.sub(rf"^{OUR_FOLDER}[^ ]* ", "", added))

        last = max(place for place in found if place.line == first.line)
        before = ""
        after = ""
        for slot in range(first.slot, last.slot + 1):
            place = Place(first.line, slot)
            old = tokens_at(self.output, place)
            before += text_of(old)
            after += text_of(found.get(place, old))
        return Edit(self.stream, before, after)

    def first_line(self, found: Changes) -> LineShape:
        """Return the first changed line as the good end prints it, or else the first new line."""
        first = min(found)
        if first.is_new_line:
            return LineShape(_pieces(_first_line_with_text(found[first]), ()), None)
        unsteady = {place.slot // 2 for place in self.unsteady - found.keys() if place.line == first.line}
        return LineShape(_pieces(self.output.tokens(first.line), unsteady), first.line)

    @property
    def is_all_noise(self) -> bool:
        """Whether no steady line is left that could show a difference."""
        noisy_lines = {place.line for place in self.noise}
        if not noisy_lines:
            return False
        for line, text in enumerate(self.output.lines):
            has_tags = any(token.tags for token in self.output.tokens(line))
            if line not in noisy_lines and text.strip() and not has_tags:
                return False
        return True

    def _is_noise(self, place: Place, tokens: Tokens) -> bool:
        # A noisy number may be any number, but `nan` in its place is a change.
        if place in self.numeric_noise:
            return is_one_number(tokens)
        return place in self.noise


class Aligner:
    """Aligns one stream of many runs. It remembers its work, as it is asked again after every run."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._printed: dict[Run, Printed] = {}
        self._changes: dict[tuple[Run, Run], Changes] = {}

    def typical(self, good: Sequence[Run]) -> Run:
        """Return the run that is most like the others."""
        choices = good[:_MODEL_CHOICES]
        return min(choices, key=lambda run: sum(len(self.changes(run, other)) for other in choices))

    def changes(self, model: Run, run: Run) -> Changes:
        if model not in self._printed:
            self._printed[model] = printed(model, self._stream)
        if (model, run) not in self._changes:
            self._changes[model, run] = changes(self._printed[model], printed(run, self._stream))
        return self._changes[model, run]

    def good_output(self, good: Sequence[Run]) -> GoodOutput:
        typical = self.typical(good)
        times_changed = Counter[Place]()
        worded = set()
        for run in good:
            found = self.changes(typical, run)
            times_changed.update(found.keys())
            worded |= {place for place, tokens in found.items() if not is_one_number(tokens)}

        output = self._printed[typical]
        noise = {place for place, times in times_changed.items() if times >= _NOISY_SHARE * len(good)}
        numeric = {place for place in noise - worded if is_one_number(tokens_at(output, place))}
        return GoodOutput(
            self._stream, output, frozenset(noise), frozenset(numeric), frozenset(times_changed)
        )


def _first_line_with_text(tokens: Tokens) -> Tokens:
    line: list[Token] = []
    for token in tokens:
        if token.text != "\n":
            line.append(token)
        elif text_of(tuple(line)).strip():
            break
        else:
            line = []
    return tuple(line)


def _pieces(tokens: Tokens, unsteady: Collection[int]) -> tuple[str | None, ...]:
    return tuple(
        None if token.tags or index in unsteady else token.text for index, token in enumerate(tokens)
    )
