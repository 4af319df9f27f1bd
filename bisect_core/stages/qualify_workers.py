"""Different hardware must never be mistaken for a regression."""

from functools import partial

from bisect_core.findings.remarks import SlotsLeftOut
from bisect_core.findings.stops import DeadEnd
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions, Verdict
from bisect_core.stages import outcomes
from bisect_core.stages.needs import together
from bisect_core.stages.state import Search, Sides
from bisect_core.stages.story import Oracle


def qualify(search: Search, oracle: Oracle, ends: Sides) -> None:
    """Trust only the machines and cards that show the difference between the ends themselves."""
    slots = search.shared.slots
    if not slots or len({*slots, *search.log.slots}) < 2:
        return

    def shows_it(slot: str) -> bool:
        good, bad = oracle.verdicts(Purpose(Stage.QUALIFY, slot), ends, Conditions(slot=slot))
        return good.verdict is Verdict.GOOD and bad.verdict is Verdict.BAD

    shown = together(partial(shows_it, slot) for slot in slots)
    trusted = [slot for slot, is_shown in zip(slots, shown, strict=True) if is_shown]
    if left_out := tuple(slot for slot in slots if slot not in trusted):
        search.remarks.append(SlotsLeftOut(left_out))
    if not trusted:
        outcomes.stop(search, DeadEnd.NO_MACHINE_SHOWS_IT)
    search.shared.trusted_slots = trusted
