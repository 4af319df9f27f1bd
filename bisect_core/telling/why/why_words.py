"""An explanation as a list of sections, the most telling first."""

from bisect_core.model.why.explanation import Why
from bisect_core.telling.why import (
    allocation_words,
    commit_words,
    divergence_words,
    hotspot_words,
    operator_words,
    switch_words,
)
from bisect_core.telling.why.section import SideLabels, WhySection

NOTHING_EXPLAINED = "Nothing more could be shown of why it happens."

# Each returns None where it has nothing to say.
_TELLERS = (
    hotspot_words.hotspot,
    operator_words.operators,
    allocation_words.allocation,
    divergence_words.first_value,
    divergence_words.first_layer,
    commit_words.likely_commits,
    commit_words.found_commit,
    switch_words.workarounds,
    switch_words.libraries,
)


def sections(why: Why | None, labels: SideLabels, *, is_asked: bool) -> tuple[WhySection, ...]:
    """What was tried in vain is told only to a user who has asked why."""
    if why is None:
        return ()
    told = [section for tell in _TELLERS if (section := tell(why, labels))]
    found = [section for section in told if section.is_finding]
    in_vain = [section for section in told if not section.is_finding]
    return (*found, *in_vain) if is_asked else tuple(found)


def how_to_explain(hunt_id: str) -> str:
    return f"To find out why: firstbad why {hunt_id}"
