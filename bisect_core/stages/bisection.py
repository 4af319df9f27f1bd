"""The one search: it serves sure, flaky and numeric symptoms, and verdicts given by hand."""

from functools import partial
from itertools import pairwise
from typing import NoReturn, Protocol

from bisect_core.judging.tally import Tally
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Belief, Gap
from bisect_core.stages import answers
from bisect_core.stages.inquiry import Finished, Inquiry, together

_WORTH_CONFIRMING = 0.7  # confirming runs are evidence too, so they need not wait for full confidence
_CAUTION = 3  # real rates are not drawn from the prior, so the search stops at a fraction of the allowed risk


class Evidence(Protocol):
    """Where the search gets its verdicts."""

    def tally(self, position: int) -> Tally: ...

    def probe(self, position: int) -> NoReturn: ...

    def confirm(self, gap: Gap) -> None:
        """Return once the two sides of the gap have been rerun."""


def search(inquiry: Inquiry, evidence: Evidence, good: int, bad: int, confidence: float) -> Gap | None:
    """Find the step between two positions, or None if nothing changed between them."""
    marks = {place: verdict for place, verdict in inquiry.marks.items() if good <= place <= bad}
    tallies = {
        place: evidence.tally(place) for place in {good, bad, *inquiry.positions_of(inquiry.log.builds)}
    }
    belief = _believe(tallies, marks, *_narrow(marks, good, bad))
    inquiry.progress.belief, inquiry.progress.tally = belief, evidence.tally
    if belief.unchanged >= confidence:
        return None

    gap = belief.likeliest
    if belief.is_closed(gap) and gap.chance >= min(_WORTH_CONFIRMING, confidence):
        inquiry.progress.likely = []
        for skipped in range(gap.good + 1, gap.bad):
            # One odd run is not enough to leave a suspect untested.
            if skipped not in marks and tallies[skipped].runs == 1:
                evidence.probe(skipped)
        evidence.confirm(gap)
        if 1 - gap.chance <= (1 - confidence) / _CAUTION:
            _require_own_evidence(evidence, gap, marks)
            return gap

    barred = [place for place, tally in tallies.items() if tally.untestable]
    place = belief.best_probe(inquiry.costs(), inquiry.positions_of(inquiry.shared.ready), [*marks, *barred])
    if place is None:
        raise Finished(answers.inconclusive(inquiry, "None of the suspects can be run again."))
    if (slots := len(inquiry.shared.trusted)) > 1:
        places = belief.shared_out(slots, {*marks, *barred}) or [place]
        # Shares of the belief alone could leave out the one release that would settle it.
        places[0] = place if belief.is_noisy else places[0]
        together(partial(evidence.probe, one) for one in places)
    edges = [gap.good, place, gap.bad] if gap.good < place < gap.bad else [gap.good, gap.bad]
    # Among untestable candidates the next probe is no midpoint, and a guess would likely not install.
    inquiry.progress.likely = [
        (low + high) // 2
        for low, high in pairwise(edges)
        if high - low > 1 and not any(low < skipped < high for skipped in barred)
    ]
    evidence.probe(place)


def _narrow(marks: dict[int, Verdict], good: int, bad: int) -> tuple[int, int]:
    """The user's word is final: the step is up to the first bad mark, after the good ones before that."""
    bad = min((place for place in marks if marks[place] is Verdict.BAD and place > good), default=bad)
    return max((place for place in marks if marks[place] is Verdict.GOOD and place < bad), default=good), bad


def _believe(tallies: dict[int, Tally], marks: dict[int, Verdict], good: int, bad: int) -> Belief:
    counts = {good: (0, 0), bad: (0, 0)}
    untestable = {place for place in marks if marks[place] is Verdict.SKIP and good < place < bad}
    for place, tally in tallies.items():
        if good <= place <= bad and place not in marks:
            if tally.untestable and good < place < bad:
                untestable.add(place)
            elif tally.judged:
                counts[place] = tally.good, tally.bad
    # A mark says which side a release is on, but not how often that side fails.
    overruled = good in marks or bad in marks
    sure = overruled and not any(tally.good and tally.bad for tally in tallies.values())
    return Belief(counts, untestable, sure=sure, changed=overruled)


def _require_own_evidence(evidence: Evidence, gap: Gap, marks: dict[int, Verdict]) -> None:
    """Whatever the belief infers from other releases, the two neighbours must differ themselves."""
    good, bad = evidence.tally(gap.good), evidence.tally(gap.bad)
    if gap.good in marks or gap.bad in marks or good.untestable or bad.untestable:
        return
    if not good.judged or good.rate >= bad.rate:
        evidence.probe(gap.good if good.runs <= bad.runs else gap.bad)
