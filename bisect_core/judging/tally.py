"""Counts of verdicts, kept up to date as runs arrive."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from bisect_core.evidence.log import Log
from bisect_core.judging.symptoms import Judgement, Symptom
from bisect_core.model.environments import Recipe
from bisect_core.model.runs import Verdict

_UNRELATED_PER_VERDICT = 5  # beyond this, the few verdicts of a candidate are not worth more runs


@dataclass
class Tally:
    good: int = 0
    bad: int = 0
    unrelated: int = 0
    reason: str | None = None

    @classmethod
    def of(cls, judgements: Iterable[Judgement]) -> Self:
        tally = cls()
        for judgement in judgements:
            tally.add(judgement)
        return tally

    @property
    def judged(self) -> int:
        return self.good + self.bad

    @property
    def runs(self) -> int:
        return self.judged + self.unrelated

    @property
    def rate(self) -> float:
        return self.bad / max(self.judged, 1)

    @property
    def untestable(self) -> bool:
        return self.reason is not None and self.unrelated >= _UNRELATED_PER_VERDICT * self.judged

    def add(self, judgement: Judgement) -> None:
        self.good += judgement.verdict is Verdict.GOOD
        self.bad += judgement.verdict is Verdict.BAD
        self.unrelated += judgement.verdict is Verdict.SKIP
        self.reason = judgement.reason or self.reason


class Judge:
    """Applies one symptom to a log, judging each run once."""

    def __init__(self, log: Log, symptom: Symptom) -> None:
        self.symptom = symptom
        self._log = log
        self._tallies: dict[tuple[Recipe, str | None], Tally] = {}

    def tally(self, recipe: Recipe, stage: str | None = None) -> Tally:
        if error := self._log.build_error(recipe):
            return Tally(reason=error)
        tally = self._tallies.setdefault((recipe, stage), Tally())
        for run in self._log.runs(recipe, stage)[tally.runs :]:
            tally.add(self.symptom.judge(run))
        return tally
