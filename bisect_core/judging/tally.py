"""Counts of verdicts, kept up to date as runs arrive."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from bisect_core.evidence.log import Log, Run
from bisect_core.findings.reasons import Judgement, Quoted, Reason
from bisect_core.judging.symptoms import Symptom
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose
from bisect_core.model.runs import Verdict

_SKIPS_PER_VERDICT = 5  # beyond this, the few verdicts of a candidate are not worth more runs


def install_failure(log: Log, recipe: Recipe) -> Quoted | None:
    """Return why the recipe has no environment, if its install has failed."""
    error = log.build_error(recipe)
    return Quoted(error) if error else None


@dataclass
class Tally:
    good: int = 0
    bad: int = 0
    skipped: int = 0
    reason: Reason | None = None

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
        return self.judged + self.skipped

    @property
    def rate(self) -> float:
        return self.bad / max(self.judged, 1)

    @property
    def untestable(self) -> bool:
        return self.reason is not None and self.skipped >= _SKIPS_PER_VERDICT * self.judged

    def add(self, judgement: Judgement) -> None:
        match judgement.verdict:
            case Verdict.GOOD:
                self.good += 1
            case Verdict.BAD:
                self.bad += 1
            case Verdict.SKIP:
                self.skipped += 1
        self.reason = judgement.reason or self.reason


class Judge:
    """Applies one symptom to a log, judging each run once."""

    def __init__(self, log: Log, symptom: Symptom) -> None:
        self.symptom = symptom
        self._log = log
        self._judgements: dict[Run, Judgement] = {}
        self._tallies: dict[tuple[Recipe, Purpose | None], Tally] = {}

    def judgement(self, run: Run) -> Judgement:
        if run not in self._judgements:
            self._judgements[run] = self.symptom.judge(run)
        return self._judgements[run]

    def tally(self, recipe: Recipe, purpose: Purpose | None = None) -> Tally:
        if failure := install_failure(self._log, recipe):
            return Tally(reason=failure)
        tally = self._tallies.setdefault((recipe, purpose), Tally())
        for run in self._log.runs(recipe, purpose)[tally.runs :]:
            tally.add(self.judgement(run))
        return tally
