"""The one search: it serves sure, flaky and numeric symptoms, and verdicts that are given by hand."""

import logging
from functools import partial
from itertools import pairwise
from typing import NoReturn, Protocol

from bisect_core.findings.stops import DeadEnd
from bisect_core.judging.tally import Tally
from bisect_core.model.purposes import Stage
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Belief, Gap, Guide
from bisect_core.search.prior import most_installs
from bisect_core.stages import outcomes
from bisect_core.stages.needs import together
from bisect_core.stages.state import Search

logger = logging.getLogger(__name__)

_WORTH_CONFIRMING = 0.7  # confirming runs are evidence too, so they need not wait for full confidence
_CAUTION = 3  # real rates are not drawn from the prior, so the search stops at a fraction of the allowed risk


class Verdicts(Protocol):
    """Where the search gets its verdicts."""

    def tally(self, position: int) -> Tally: ...

    def probe(self, position: int) -> NoReturn: ...

    def confirm(self, gap: Gap) -> None:
        """Return once the two sides of the gap have been run again."""


def bisect(search: Search, verdicts: Verdicts, good: int, bad: int, confidence: float) -> Gap | None:
    """Find the step between two positions, or return None if nothing changed between them."""
    marks = {place: verdict for place, verdict in search.marks.items() if good <= place <= bad}
    tested = {good, bad, *search.positions_of(search.log.builds)}
    tallies = {place: verdicts.tally(place) for place in tested}
    belief = _believe(tallies, marks, *narrowed_by_marks(marks, good, bad))
    search.belief = belief
    search.tally = verdicts.tally
    search.likely = []
    search.guesses = []
    if belief.unchanged >= confidence:
        return None

    gap = belief.likeliest
    if belief.is_closed(gap) and gap.chance >= min(_WORTH_CONFIRMING, confidence):
        for skipped in range(gap.good + 1, gap.bad):
            # One odd run is not enough to leave a suspect untested.
            if skipped not in marks and tallies[skipped].runs == 1:
                verdicts.probe(skipped)
        verdicts.confirm(gap)
        if 1 - gap.chance <= (1 - confidence) / _CAUTION:
            _require_own_evidence(verdicts, gap, marks)
            return gap

    untestable = [place for place, tally in tallies.items() if tally.untestable]
    guide = Guide(search.prior, _installs_left(search, good, bad, gap))
    _probe_next(search, verdicts, belief, guide, list(marks), untestable)


def first_install(search: Search, good: int, bad: int) -> list[int]:
    """Return the position that a search will install first, unless it can begin without an install."""
    at_hand = search.positions_of([*search.shared.ready, *search.log.builds])
    if bad - good < 2 or any(good < place < bad for place in at_hand):
        return []
    return [search.prior.split(good, bad, most_installs(bad - good))]


def narrowed_by_marks(marks: dict[int, Verdict], good: int, bad: int) -> tuple[int, int]:
    """The user's word is final: the step is up to the first bad mark, after the good ones before that."""
    marked_bad = (place for place in marks if marks[place] is Verdict.BAD and place > good)
    bad = min(marked_bad, default=bad)
    marked_good = (place for place in marks if marks[place] is Verdict.GOOD and place < bad)
    return max(marked_good, default=good), bad


def _installs_left(search: Search, good: int, bad: int, gap: Gap) -> int:
    """Return how many more installs the search may take, by retracing its way from the ends to this gap."""
    left = most_installs(bad - good)
    for place in search.positions_of(search.log.builds):
        if not good < place < bad:
            continue
        if place <= gap.good:
            good = place
        elif place >= gap.bad:
            bad = place
        recipe = search.recipe(place)
        if any(run.purpose.stage is Stage.LOOK_BACK for run in search.log.every_run(recipe)[:1]):
            left = most_installs(bad - good)  # the search begins where the look back has stopped
        elif not search.log.builds[recipe].reused:
            left -= 1
    return left


def _probe_next(
    search: Search, verdicts: Verdicts, belief: Belief, guide: Guide, marked: list[int], untestable: list[int]
) -> NoReturn:
    barred = {*marked, *untestable}
    ready = search.positions_of(search.shared.ready)
    place = belief.best_probe(search.costs(), guide, ready, barred)
    if place is None:
        outcomes.stop(search, DeadEnd.NOTHING_LEFT_TO_RUN)
    gap = belief.likeliest
    logger.debug(
        "%s teaches most per second: the step is after %s and by %s, with a chance of %.3f",
        search.label(place),
        search.label(gap.good),
        search.label(gap.bad),
        gap.chance,
    )

    slots = len(search.shared.trusted_slots)
    if slots > 1:
        places = belief.shared_out(slots, guide, barred) or [place]
        # Shares of the belief alone could leave out the one release that would settle it.
        if belief.is_noisy:
            places[0] = place
        together(partial(verdicts.probe, one) for one in places)
    # It takes both of these to name the favourite, so their installs can overlap.
    both_sides = search.prior.beside_the_favourite(gap.good, gap.bad)
    if place in both_sides:
        search.likely = [side for side in both_sides if side != place]
    search.guesses = _next_splits(guide, gap, place, untestable)
    verdicts.probe(place)


def _next_splits(guide: Guide, gap: Gap, place: int, untestable: list[int]) -> list[int]:
    """Return where the probe after this one will be, for either verdict."""
    edges = [gap.good, gap.bad]
    installs_left = guide.installs_left
    if gap.good < place < gap.bad:
        edges.insert(1, place)
        installs_left -= 1
    splits = []
    for low, high in pairwise(edges):
        # Among untestable candidates the next probe is no split, and a guess would likely not install.
        has_untestable = any(low < skipped < high for skipped in untestable)
        if high - low > 1 and not has_untestable:
            splits.append(guide.prior.split(low, high, installs_left))
    return splits


def _believe(tallies: dict[int, Tally], marks: dict[int, Verdict], good: int, bad: int) -> Belief:
    counts = {good: (0, 0), bad: (0, 0)}
    untestable = {place for place in marks if marks[place] is Verdict.SKIP and good < place < bad}
    for place, tally in tallies.items():
        if place in marks or not good <= place <= bad:
            continue
        if tally.untestable and good < place < bad:
            untestable.add(place)
        elif tally.judged:
            counts[place] = tally.good, tally.bad
    # A mark says which side a release is on, but not how often that side fails.
    is_overruled = good in marks or bad in marks
    is_flaky = any(tally.good and tally.bad for tally in tallies.values())
    return Belief(counts, untestable, sure=is_overruled and not is_flaky, changed=is_overruled)


def _require_own_evidence(verdicts: Verdicts, gap: Gap, marks: dict[int, Verdict]) -> None:
    """Whatever the belief infers from other releases, the two neighbours must differ themselves."""
    good = verdicts.tally(gap.good)
    bad = verdicts.tally(gap.bad)
    if gap.good in marks or gap.bad in marks or good.untestable or bad.untestable:
        return
    if not good.judged or good.rate >= bad.rate:
        verdicts.probe(gap.good if good.runs <= bad.runs else gap.bad)
