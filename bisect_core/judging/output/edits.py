"""Describes a difference between two outputs: for a person by quotes, and for a test by a line's shape."""

from collections.abc import Collection

from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Edit, LineShape, Weight
from bisect_core.judging.output import quotes
from bisect_core.judging.output.alignment import Changes, Place, partner_of, tokens_at
from bisect_core.judging.output.good_output import GoodOutput
from bisect_core.judging.output.lenses import Lens, is_warning
from bisect_core.judging.tokens import DURATION, Printed, Token


def edit_of(good: GoodOutput, run: Run, places: Collection[Place]) -> Edit:
    """Describe the first of these places, as the good end has it and as the run does."""
    old = good.output
    new = good.view_of(run)
    found = good.changes_in(run)
    stream, file = good.channel
    if file and not (old.lines and new.lines):
        return Edit(stream, "" if old.lines else None, "", file, is_of_whole_file=True)

    place = _most_telling(good, new, found, places)
    if place.is_new_line:
        line = _first_new_line(new.source, found[place])
        return Edit(stream, None, _whole(new.source, line), file, is_warning=_warns(good, new.source, line))

    old_line, old_column = _position(old, place)
    partner = partner_of(old, new, place.line)
    if partner is None:
        return Edit(
            stream, _whole(old.source, old_line), "", file, is_warning=_warns(good, old.source, old_line)
        )

    new_line = new.printed_line(partner)
    new_column = old_column
    if found[place]:
        new_line = found[place][0].line
        new_column = found[place][0].start
    if _warns(good, new.source, new_line):
        return Edit(stream, _whole(old.source, old_line), _whole(new.source, new_line), file, is_warning=True)

    noisy = [one for one in good.unsteady if one.line == place.line and one not in places]
    old_noise = {token.start for one in noisy for token in tokens_at(old, one)}
    new_noise = {token.start for one in noisy for token in found.get(one, ())}
    before = quotes.value_at(old.source, old_line, old_column, old_noise)
    after = quotes.value_at(new.source, new_line, new_column, new_noise)
    if before == after:
        return Edit(stream, old.source.lines[old_line], new.source.lines[new_line], file)
    if good.weight is not Weight.SPELLING:
        before = " ".join(before.split())
        after = " ".join(after.split())
    return Edit(stream, before, after, file)


def shape_of(good: GoodOutput, run: Run, places: Collection[Place]) -> LineShape:
    """Return the first changed line as the good end prints it, or else the first new line."""
    new = good.view_of(run)
    found = good.changes_in(run)
    place = _most_telling(good, new, found, places)
    if place.is_new_line:
        tokens = new.source.tokens(_first_new_line(new.source, found[place]))
        return LineShape(tuple(None if token.tags else token.text for token in tokens), None)

    line, _ = _position(good.output, place)
    unsteady = set()
    for other in good.unsteady - set(places):
        unsteady |= {token.start for token in tokens_at(good.output, other) if token.line == line}
    kept = {DURATION} if good.weight is Weight.TIME else set()
    pieces = []
    for token in good.output.source.tokens(line):
        varies = token.tags - kept or token.start in unsteady
        pieces.append(None if varies else token.text)
    return LineShape(tuple(pieces), line)


def _most_telling(good: GoodOutput, new: Lens, found: Changes, places: Collection[Place]) -> Place:
    """Return where a warning begins, or else the first place within a line, or else the first new line."""
    in_order = sorted(place for place in places if place in found)
    if good.weight is Weight.WARNING:
        lines = {token.line for place in in_order for token in found[place]}
        warnings = {line for line in lines if is_warning(new.source.lines[line])}
        for place in in_order:
            if any(token.line in warnings for token in found[place]):
                return place
        return in_order[0]
    return next((place for place in in_order if not place.is_new_line), in_order[0])


def _position(output: Lens, place: Place) -> tuple[int, int]:
    """Return the printed line and the column of a place. For a gap, they are those of the next token."""
    tokens = output.tokens(place.line)
    if not tokens:
        return output.printed_line(place.line), 0
    token = tokens[min(place.slot // 2, len(tokens) - 1)]
    return token.line, token.start


def _first_new_line(output: Printed, tokens: Collection[Token]) -> int:
    lines = sorted({token.line for token in tokens})
    with_text = [line for line in lines if output.lines[line].strip()]
    warnings = [line for line in with_text if is_warning(output.lines[line])]
    return (warnings or with_text or lines)[0]


def _warns(good: GoodOutput, output: Printed, line: int) -> bool:
    return good.weight is Weight.WARNING and is_warning(output.lines[line])


def _whole(output: Printed, line: int) -> str:
    if is_warning(output.lines[line]):
        return quotes.warning_at(output, line)
    return quotes.without_our_paths(" ".join(output.lines[line].split()))
