"""Different hardware must never be mistaken for a regression."""

from functools import partial

from bisect_core.evidence.log import QUALIFY
from bisect_core.model.runs import Conditions, Verdict
from bisect_core.stages import answers
from bisect_core.stages.inquiry import Finished, Inquiry, together
from bisect_core.stages.story import Oracle, Sides
from bisect_core.telling import wording


def qualify(inquiry: Inquiry, oracle: Oracle, ends: Sides) -> None:
    """Trust the machines and cards that show the difference between the ends themselves."""
    slots = inquiry.shared.slots
    if not slots or len({*slots, *inquiry.log.slots}) < 2:
        return
    shown = together(
        partial(oracle.contrast, f"{QUALIFY} {slot}", ends, Conditions(slot=slot)) for slot in slots
    )
    trusted = [
        slot
        for slot, (good, bad) in zip(slots, shown, strict=True)
        if (good.verdict, bad.verdict) == (Verdict.GOOD, Verdict.BAD)
    ]
    if blind := [slot for slot in slots if slot not in trusted]:
        inquiry.progress.notes.append(
            f"The ends do not differ so on {wording.join(blind)}, which was left out."
        )
    if not trusted:
        raise Finished(answers.inconclusive(inquiry, "No machine shows the difference by itself."))
    inquiry.shared.trusted = trusted
