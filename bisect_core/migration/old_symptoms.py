"""The symptom of a hunt in format 1, learned again from its two sides. The bundle's test needs it."""

from collections.abc import Sequence

from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Stream, Weight
from bisect_core.judging.output.channels import Channel
from bisect_core.judging.output.good_output import Aligner
from bisect_core.judging.output.wrong_output import WrongOutput
from bisect_core.judging.same_failure import constant_failure, is_expected
from bisect_core.judging.symptoms import Crash, Pattern, Symptom, WrongCard
from bisect_core.model.failures import Failure
from bisect_core.model.request import Criteria


def old_symptom(key: str, criteria: Criteria, good: Sequence[Run], bad: Sequence[Run]) -> Symptom | None:
    """Return the symptom that has this key. A number has none."""
    baseline = constant_failure(good)
    kind, _, line = key.partition(":")
    match kind:
        case "crash":
            failures = (run.failure for run in bad if not is_expected(run, baseline))
            failure = next(failures, None)
            return Crash(failure, baseline) if failure else None
        case "pattern":
            return Pattern(criteria.bad_if, criteria.good_if, baseline, constant_failure(bad))
        case "gpu":
            return WrongCard(good[-1].cards, bad[-1].cards)
        case "stdout" | "stderr":
            return _wrong_output(Stream(kind), int(line) if line else None, good, bad, baseline)
    return None


def _wrong_output(
    stream: Stream, line: int | None, good: Sequence[Run], bad: Sequence[Run], baseline: Failure | None
) -> WrongOutput | None:
    usual = [run for run in good if is_expected(run, baseline)]
    if not usual:
        return None
    output = Aligner(Channel(stream), Weight.WARNING).good_output(usual)
    for run in bad:
        wrong = output.without_noise(output.changes_in(run))
        if line is not None:
            wrong = {place: tokens for place, tokens in wrong.items() if place.line == line - 1}
        if wrong and is_expected(run, baseline):
            return WrongOutput(
                good=output,
                wrong=wrong,
                examples=(run,),
                varying=frozenset(wrong),
                in_parts=True,
                baseline=baseline,
                key=stream.value,
            )
    return None
