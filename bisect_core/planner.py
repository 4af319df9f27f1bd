"""Runs the stages over a log, and says what comes next."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from bisect_core.evidence.log import Log
from bisect_core.followups import sequence
from bisect_core.model.environments import Recipe
from bisect_core.model.lookups import Lookup
from bisect_core.model.result import Result
from bisect_core.model.runs import Probe
from bisect_core.stages import answers, by_hand
from bisect_core.stages.behaviour import symptom_hunt
from bisect_core.stages.inquiry import Finished, Inquiry, Pending, Question
from bisect_core.stages.numbers import benchmark, number_hunt


class Planner:
    def __init__(self, log: Log) -> None:
        self.inquiry = Inquiry(log)
        self.slots: Sequence[str] = ()  # where probes can run
        self.alongside: list[Probe] = []  # worth running beside the latest probe, if a slot is free

    def next(self, ready: Collection[Recipe] = ()) -> Probe | Lookup | Question | Result:
        """`ready` are the environments that would cost no install."""
        inquiry = self.inquiry
        inquiry.begin(ready, self.slots)
        try:
            return sequence.complete(inquiry, self._first_answer)
        except Finished as finished:
            return finished.result
        except Pending as pending:
            need, *others = pending.needs
        if isinstance(need, Probe):
            spare = (inquiry.request.limits.max_runs - inquiry.log.spent) // len(need.turns) - 1
            if spare < 0:
                return self._out_of_runs()
            self.alongside = [other for other in others if isinstance(other, Probe)][:spare]
        return need

    @property
    def likely(self) -> list[Recipe]:
        """The environments that the probes after the next may well need."""
        search = self.inquiry.shared.searches[-1]
        recipes = map(search.recipe, search.progress.likely)
        return [recipe for recipe in recipes if recipe not in search.log.builds]

    @property
    def answer(self) -> Result | None:
        """What is known already, while the later stages go on."""
        story = self.inquiry.shared.story
        return replace(story.told(), provisional=True) if story and story.is_answered else None

    def unfinished(self) -> Result:
        return self.answer or answers.interrupted(self.inquiry)

    def _first_answer(self) -> Result:
        inquiry, request = self.inquiry, self.inquiry.request
        if request.target.versions:
            return benchmark.hunt(inquiry)
        if request.criteria.by_hand:
            return by_hand.hunt(inquiry)
        return (
            number_hunt.hunt(inquiry, request.criteria.metric)
            if request.criteria.metric
            else symptom_hunt.hunt(inquiry)
        )

    def _out_of_runs(self) -> Result:
        inquiry, story = self.inquiry, self.inquiry.shared.story
        if inquiry.request.target.versions:
            return benchmark.conclude(
                inquiry, "It reached the limit on runs; resume with a higher --max-runs."
            )
        if story and story.is_answered:
            story.say("limit", "The later stages reached the limit on runs; --max-runs raises it.")
            return story.told()
        return answers.out_of_runs(inquiry.shared.searches[-1])
