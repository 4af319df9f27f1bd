"""A candidate that is like neither end has a behaviour of its own, with a boundary on each side."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from bisect_core.evidence.log import Run
from bisect_core.findings.reasons import (
    BAD,
    GOOD,
    FailedOtherwise,
    Judgement,
    OtherCards,
    OtherOutput,
    skipped,
)
from bisect_core.findings.signs import Fails, RunsElsewhere, Sign, Weight
from bisect_core.judging.output.wrong_output import WrongOutput, wrong_in
from bisect_core.judging.same_failure import is_same
from bisect_core.judging.symptoms import Symptom, WrongCard
from bisect_core.judging.tally import Judge
from bisect_core.model.failures import Failure
from bisect_core.model.runs import Verdict


class LikeAnEnd(Enum):
    GOOD = Verdict.GOOD
    BAD = Verdict.BAD

    def is_in(self, run: Run, judgement: Judgement) -> bool:
        return judgement.verdict is self.value


@dataclass(frozen=True)
class OtherFailure:
    failure: Failure

    @property
    def sign(self) -> Sign:
        return Fails(self.failure)

    def is_in(self, run: Run, judgement: Judgement) -> bool:
        reason = judgement.reason
        return isinstance(reason, FailedOtherwise) and is_same(self.failure, reason.failure)


@dataclass(frozen=True)
class OtherValue:
    symptom: WrongOutput  # the hunt's, whose lines are watched
    own: WrongOutput

    @property
    def sign(self) -> Sign:
        return self.own.sign

    def is_in(self, run: Run, judgement: Judgement) -> bool:
        if not isinstance(judgement.reason, OtherOutput):
            return False
        return self.symptom.departures(run).keys() <= self.own.wrong.keys() and self.own.judge(run) == BAD


@dataclass(frozen=True)
class OtherGpus:
    sign: RunsElsewhere

    def is_in(self, run: Run, judgement: Judgement) -> bool:
        return judgement.reason == OtherCards(self.sign.bad)


Third = OtherFailure | OtherValue | OtherGpus
Behaviour = LikeAnEnd | Third


def third_behaviour(judge: Judge, runs: Sequence[Run]) -> Third | None:
    """Return the behaviour that the first of these runs has, allowing for what varies among them."""
    symptom = lead_of(judge.symptom)
    match judge.judgement(runs[0]).reason:
        case FailedOtherwise(failure):
            return OtherFailure(failure)
        case OtherCards(cards) if isinstance(symptom, WrongCard):
            return OtherGpus(RunsElsewhere(symptom.good, cards))
        case OtherOutput() if isinstance(symptom, WrongOutput):
            showing = {run: symptom.departures(run) for run in runs}
            places = {place for found in showing.values() for place in found}
            return OtherValue(symptom, wrong_in(symptom.good, places, showing, symptom.baseline))
    return None


@dataclass(frozen=True)
class Boundary:
    """A symptom by which some behaviours are good and others bad."""

    judge_of_hunt: Judge
    before: tuple[Behaviour, ...]
    after: tuple[Behaviour, ...]

    @property
    def lead(self) -> Symptom:
        """The plain symptom that is closest to this one."""
        first = self.after[0]
        return first.own if isinstance(first, OtherValue) else lead_of(self.judge_of_hunt.symptom)

    @property
    def key(self) -> str:
        return self.judge_of_hunt.symptom.key

    @property
    def weight(self) -> Weight:
        return self.lead.weight

    @property
    def sign(self) -> Sign:
        first = self.after[0]
        return self.lead.sign if isinstance(first, LikeAnEnd) else first.sign

    def judge(self, run: Run) -> Judgement:
        judgement = self.judge_of_hunt.judgement(run)
        if any(behaviour.is_in(run, judgement) for behaviour in self.before):
            return GOOD
        if any(behaviour.is_in(run, judgement) for behaviour in self.after):
            return BAD
        return skipped(judgement.reason)


def lead_of(symptom: Symptom) -> Symptom:
    return symptom.lead if isinstance(symptom, Boundary) else symptom
