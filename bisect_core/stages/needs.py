"""The two ways in which a stage leaves a pass early."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from bisect_core.findings.answers import Outcome
from bisect_core.findings.plan import Need

T = TypeVar("T")


class Pending(Exception):
    """More evidence is needed. The first need is the most pressing, and the others may be met beside it."""

    def __init__(self, *needs: Need) -> None:
        self.needs = needs


class Finished(Exception):
    """The search ends without a step."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def together(attempts: Iterable[Callable[[], T]]) -> list[T]:
    """Do things that do not depend on each other, so that several slots can serve them at once."""
    found = []
    needs: list[Need] = []
    for attempt in attempts:
        try:
            found.append(attempt())
        except Pending as pending:
            needs += pending.needs
    if needs:
        raise Pending(*needs)
    return found
