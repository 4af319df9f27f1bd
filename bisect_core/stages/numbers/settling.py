"""When a comparison of one kernel in two versions has its verdict, and when more rounds would not give one.

The evidence is `changes`: the logarithm of the ratio of their times in each round. It is looked at after set
numbers of rounds, and the risk is divided among those looks.
"""

from collections.abc import Sequence

from bisect_core.model.result import KernelVerdict
from bisect_core.search.samples import Estimate, estimate, margin_with
from bisect_core.stages.numbers.measuring import NEGLIGIBLE

LOOKS = (5, 8, 12, 18, 27, 40)
SURE_ROUNDS = 12  # these are taken however long they take, and however little they promise
FEWEST_FOR_AN_INTERVAL = 3
_WIDEST_EARLY_MARGIN = 0.2  # until then, a ratio that is less precise than this is measured further
_ONE_STANDARD_ERROR = 0.68  # as a level of confidence


def judged(changes: Sequence[float], risk: float) -> tuple[Estimate, KernelVerdict]:
    """The verdict of the first look that gives one stands, or later looks would be free tries."""
    level = _level(risk)
    for count in LOOKS:
        if count > len(changes):
            break
        change = estimate(changes[:count], level)
        is_rough = change.margin > _WIDEST_EARLY_MARGIN and count < SURE_ROUNDS
        if not is_rough and _verdict(change) is not KernelVerdict.UNSURE:
            return change, _verdict(change)
    return estimate(changes, level), KernelVerdict.UNSURE


def rounds_to_settle(changes: Sequence[float], risk: float) -> int | None:
    """Return the look at which a verdict may be expected, or None if there is one, or no hope of one.

    Giving up can only withhold a verdict, so it adds nothing to the risk of a wrong one.
    """
    if len(changes) < LOOKS[0]:
        return SURE_ROUNDS
    change, verdict = judged(changes, risk)
    if verdict is not KernelVerdict.UNSURE:
        return None

    # The first rounds may have happened to understate a change, or to suggest one.
    leeway = estimate(changes, _ONE_STANDARD_ERROR).margin
    hoped_sizes = (abs(change.value) + leeway, max(abs(change.value) - leeway, 0))
    for count in LOOKS:
        margin = margin_with(count, changes, _level(risk))
        verdicts = {_verdict(Estimate(size, margin)) for size in hoped_sizes}
        if count > len(changes) and verdicts != {KernelVerdict.UNSURE}:
            return count
    return SURE_ROUNDS if len(changes) < SURE_ROUNDS else None


def _level(risk: float) -> float:
    return 1 - risk / len(LOOKS)


def _verdict(change: Estimate) -> KernelVerdict:
    size = abs(change.value)
    if size + change.margin <= NEGLIGIBLE:
        return KernelVerdict.SAME
    # Two copies of one environment can differ by a per cent or so, through their paths alone.
    if size > NEGLIGIBLE and size - change.margin > NEGLIGIBLE / 3:
        return KernelVerdict.SLOWER if change.value > 0 else KernelVerdict.FASTER
    return KernelVerdict.UNSURE
