"""What the terminal says around a result."""

from collections.abc import Sequence
from datetime import datetime

from bisect_core.model.result import ProbeSummary
from bisect_core.model.runs import Verdict
from bisect_core.telling import wording


def how_to_report(hunt_id: str) -> str:
    return f"For an issue to paste: firstbad report {hunt_id}"


def how_to_see_the_diff(hunt_id: str) -> str:
    return f"For its diff: firstbad show {hunt_id} --diff"


def removed(things: Sequence[str]) -> str:
    return f"Removed, to be safe to publish: {wording.join(things, len(things))}."


def belongs_at(tracker: str, form: str | None) -> str:
    return f"It belongs at {tracker}, in the form {form}" if form else f"It belongs at {tracker}"


def search_for_duplicates(url: str | None) -> str:
    return f"Search for duplicates: {url}"


def file_it(url: str, *, is_partial: bool) -> str:
    return f"File it, pasting what the link cannot carry: {url}" if is_partial else f"File it: {url}"


def verdict_on(project: str, label: str, verdict: Verdict | None) -> str:
    return f"{project} {label}: {verdict or 'no verdict'}"


def bad_runs(probe: ProbeSummary) -> str:
    if probe.is_bad_for_not_installing:
        return "does not install"
    borrowed = f" on the binaries of {probe.lender}" if probe.lender else ""
    return f"{probe.failures} of {probe.runs} bad{borrowed}"


def probe_row(probe: ProbeSummary) -> list[str]:
    python = f"Python {probe.python or '-'}"
    return [wording.short(probe.candidate), probe.verdict, bad_runs(probe), python, probe.reason or ""]


def used_at(moment: datetime) -> str:
    return f"used {moment:%Y-%m-%d %H:%M}"


def cache_total(environments: int, use: str, folder: str) -> str:
    return f"{wording.count(environments, 'environment')}, {use}, in {folder}"
