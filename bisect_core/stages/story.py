"""A step that was found, and what the later stages add to it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from bisect_core.judging.symptoms import Judgement
from bisect_core.model.environments import Build, Candidate, Recipe
from bisect_core.model.result import Result
from bisect_core.model.runs import Conditions, Verdict
from bisect_core.search.belief import Gap
from bisect_core.stages.inquiry import Inquiry
from bisect_core.stages.probe_summaries import probe_summaries

Sides = tuple[Recipe, Recipe]  # the good environment and the bad one


class Oracle(Protocol):
    """Judges any environment by what the hunt has learned, be that a failure, a number or a person's eye."""

    def verdict(self, stage: str, recipe: Recipe, conditions: Conditions | None = None) -> Judgement: ...

    def contrast(self, stage: str, sides: Sides, conditions: Conditions) -> tuple[Judgement, Judgement]:
        """The verdicts of two sides under other conditions."""

    def find(self, stage: str, inquiry: Inquiry, good: int, bad: int) -> Gap | None:
        """The step in another list."""

    def for_a_fix(self) -> "Oracle":
        """Stricter about what is good, where it can be."""

    def keeps(self, stage: str, script: str) -> bool:
        """Whether another script tells the two sides apart in the same way."""


@dataclass
class Story:
    search: Inquiry  # whose list holds the step
    gap: Gap
    oracle: Oracle
    result: Result  # without the sentences below
    sentences: dict[str, str] = field(default_factory=dict)  # by topic, so that one can be corrected
    is_answered: bool = True  # False while the step is only a stage on the way
    holder: Callable[[Candidate], Candidate] | None = None  # puts another release in the step's surroundings
    timeline: tuple[Inquiry, dict[int, Verdict]] | None = None  # all releases, as tested or inferred

    @property
    def sides(self) -> Sides:
        search = self.search
        return search.progress.sides or (search.recipe(self.gap.good), search.recipe(self.gap.bad))

    def builds(self, stage: str) -> tuple[Build, Build]:
        good, bad = self.sides
        return self.search.built(stage, good), self.search.built(stage, bad)

    def verdict(self, stage: str, recipe: Recipe, oracle: Oracle | None = None) -> Judgement:
        if mark := self.search.log.marks.get(recipe.label):
            return Judgement(mark, "you marked it as untestable" if mark is Verdict.SKIP else None)
        judgement = self.search.shared.verdicts[recipe] = (oracle or self.oracle).verdict(stage, recipe)
        return judgement

    def say(self, topic: str, sentence: str) -> None:
        self.sentences[topic] = sentence

    def update(self, **fields: Any) -> None:
        if "headline" in fields:
            fields.setdefault("message", f"{fields['headline']} {self.result.details}".strip())
        self.result = replace(self.result, **fields)

    def told(self) -> Result:
        said = [self.result.message, *self.sentences.values(), self.result.advice]
        return replace(
            self.result,
            message=" ".join(filter(None, said)),
            probes=probe_summaries(self.search),
            differences=self.search.shared.differences,
        )
