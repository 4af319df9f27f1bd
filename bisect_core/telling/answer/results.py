"""Findings in the shape of a hunt's JSON."""

from dataclasses import replace
from typing import assert_never

from bisect_core.findings import answers, sequels
from bisect_core.findings.answers import Answer, Outcome, Step
from bisect_core.findings.plan import Findings, KernelTable, Probed
from bisect_core.findings.sequels import Sequel
from bisect_core.model.result import ChangeSummary, Kernel, ProbeSummary, Result, Status
from bisect_core.telling import amounts, behaviours
from bisect_core.telling.answer.account import Account
from bisect_core.telling.answer.grid_words import tell_grid


def result_of(findings: Findings, account: Account, hunt_id: str) -> Result:
    outcome = findings.outcome
    answer = outcome.answer
    awaits_the_user = findings.question or (findings.blocked and not findings.has_answer)
    result = Result(
        id=hunt_id,
        status=Status.INCONCLUSIVE if awaits_the_user else _status(answer),
        message=account.message,
        headline=account.headline,
        symptom=behaviours.symptom_summary(outcome.symptom) if outcome.symptom else None,
        other_symptoms=tuple(map(behaviours.symptom_summary, outcome.other_symptoms)),
        changes=_changes(outcome),
        specifier=findings.specifier,
        pins=findings.pins(),
        blame=findings.blame,
        metric=outcome.metric,
        advice=account.advice,
        why=findings.why,
        differences=findings.differences,
        kernels=kernels_of(findings.table),
        provisional=findings.has_answer and not findings.is_final,
        probes=tuple(map(probe_summary, findings.probes)),
    )
    if isinstance(answer, Step | answers.Stopped | answers.Unfinished):
        result = replace(result, suspects=answer.suspects)
    if isinstance(answer, Step):
        result = replace(
            result,
            last_good=answer.last_good,
            first_bad=answer.first_bad,
            last_bad=answer.last_bad,
            first_fixed=answer.first_fixed,
            confidence=answer.confidence,
        )
    for sequel in findings.sequels:
        result = _with_sequel(result, sequel)
    return result


def probe_summary(probed: Probed) -> ProbeSummary:
    if probed.reason is None:
        return probed.summary
    return replace(probed.summary, reason=behaviours.reason(probed.reason))


def kernels_of(table: KernelTable) -> tuple[Kernel, ...]:
    """Return the kernels, with a reason in each result that has failed."""
    reasons = {(one.key, one.candidate): behaviours.reason(one.reason) for one in table.failures}
    kernels = []
    for kernel in table.kernels:
        results = [
            replace(one, reason=reasons.get((kernel.key, one.candidate), one.reason))
            for one in kernel.results
        ]
        kernels.append(replace(kernel, results=tuple(results)))
    return tuple(kernels)


def _changes(outcome: Outcome) -> tuple[ChangeSummary, ...]:
    if outcome.changes:
        return tuple(ChangeSummary(one.candidate, behaviours.sign(one.sign)) for one in outcome.changes)
    step = outcome.answer
    if not (isinstance(step, Step) and step.first_bad):
        return ()
    metric = outcome.metric
    if metric and len(metric.steps) > 1:
        return tuple(ChangeSummary(one.first_bad, amounts.of_step(metric.name, one)) for one in metric.steps)
    summary = behaviours.sign(outcome.symptom) if outcome.symptom else "is bad by your verdict"
    return (ChangeSummary(step.first_bad, summary),)


def _status(answer: Answer) -> Status:
    match answer:
        case Step():
            return Status.FOUND if answer.is_exact else Status.RANGE
        case answers.EndsAlike():
            return Status.INCONCLUSIVE if answer.has_stand_in else Status.NO_DIFFERENCE
        case answers.Stopped():
            return Status.INCONCLUSIVE
        case answers.Unfinished():
            return Status.INTERRUPTED
        case answers.KernelsCompared():
            return Status.INCONCLUSIVE if answer.next_limit else Status.MEASURED
        case answers.WordedAnswer(result):
            return result.status
    assert_never(answer)


def _with_sequel(result: Result, sequel: Sequel) -> Result:
    """Fill in the fields that a follow-up has found. Most of them only add to the message."""
    match sequel:
        case sequels.Together(blames):
            return replace(result, blamed_together=blames)
        case sequels.StillBad(blames=blames):
            return replace(result, also_blamed=blames)
        case sequels.Announced(deprecation):
            return replace(result, deprecation=deprecation)
        case sequels.Fix(newest=newest):
            result = replace(result, last_bad=sequel.last_bad, first_fixed=sequel.first_fixed)
            return replace(result, newest=(newest.version, newest.verdict) if newest else None)
        case sequels.NightliesNarrowed(good, bad):
            return replace(result, nightlies=(good, bad))
        case sequels.CommitRange(old, new, link):
            return replace(result, commit_range=(old, new), compare_link=link, commit=sequel.commit)
        case sequels.FixCommit(sequels.CommitRange(commit=commit)):
            return replace(result, fix_commit=commit)
        case sequels.CommitDetails(commit):
            return replace(result, commit=commit)
        case sequels.GridTried():
            return replace(result, grid=tell_grid(sequel))
        case sequels.Shrunk(script):
            return replace(result, shrunk_script=script)
    return result
