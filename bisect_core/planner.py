"""Runs the stages over a log, and says what comes next."""

from collections.abc import Collection
from dataclasses import dataclass

from bisect_core.log import Log
from bisect_core.model import Probe, Recipe
from bisect_core.result import Result
from bisect_core.stages import answers, behaviour, by_hand, numbers
from bisect_core.stages.inquiry import Finished, Inquiry, Pending, Progress


@dataclass(frozen=True)
class Question:
    """Only the user can judge this candidate."""

    label: str


class Planner:
    def __init__(self, log: Log) -> None:
        self.inquiry = Inquiry(log)

    def next(self, ready: Collection[Recipe] = ()) -> Probe | Question | Result:
        """`ready` are the environments that would cost no install."""
        inquiry, request = self.inquiry, self.inquiry.request
        inquiry.progress, inquiry.ready = Progress(), ready
        try:
            if request.by_hand:
                return by_hand.hunt(inquiry)
            return numbers.hunt(inquiry, request.metric) if request.metric else behaviour.hunt(inquiry)
        except Finished as finished:
            return finished.result
        except Pending as pending:
            if isinstance(pending.need, str):
                return Question(pending.need)
            if inquiry.log.spent + len(pending.need.turns) > request.max_runs:
                return answers.out_of_runs(inquiry)
            return pending.need

    @property
    def likely(self) -> list[Recipe]:
        """The environments that the probes after the next may well need."""
        recipes = map(self.inquiry.recipe, self.inquiry.progress.likely)
        return [recipe for recipe in recipes if recipe not in self.inquiry.log.builds]

    def unfinished(self) -> Result:
        return answers.interrupted(self.inquiry)
