"""What a maintainer reads first: the issue's title, and the verdict with its list of facts."""

from bisect_core.model.lookups import Commit
from bisect_core.model.result import Result, Status
from bisect_core.model.runs import Verdict
from bisect_core.report.case import Case
from bisect_core.report.markdown import inert, paragraphs
from bisect_core.telling import wording
from bisect_core.telling.notes import window_notes
from bisect_core.telling.sentences import blamed_release

_NEWEST_RELEASE = "Newest release"
_STATE_OF_NEWEST = {
    Verdict.GOOD: "is good",
    Verdict.BAD: "still has it",
    Verdict.SKIP: "could not be judged",
}


def title(case: Case) -> str:
    result = case.result
    if case.step and case.step.stops_working:
        return case.scrub(_title_of_two_failures(case, case.step.stops_working))
    first_bad = result.blame.first_bad if result.blame else result.first_bad
    if first_bad and result.status is Status.FOUND:
        text = f"Regression in {case.culprit} {wording.short(first_bad)}"
        if partners := [one for one in result.blamed_together if one.package != case.culprit]:
            text += f" with {wording.join(list(map(blamed_release, partners)))}"
    else:
        text = window_notes.headline(result)
    findings = case.view.conclusion.findings
    is_about_an_outage = findings.blocked and not findings.has_answer
    if result.symptom and not is_about_an_outage:
        text += f": {wording.shorten(result.symptom.summary, 90)}"
    return case.scrub(text)


def _title_of_two_failures(case: Case, stops_working: str) -> str:
    """Put each release beside its own failure. The hunt's symptom is that of the later one."""
    changes = case.result.changes
    start = [change.candidate for change in changes].index(stops_working)
    first, then = (
        f"{wording.short(change.candidate)} {wording.shorten(change.summary, 70)}"
        for change in changes[start : start + 2]
    )
    return f"Regression: {case.culprit} {first}; {then}"


def verdict(case: Case) -> str:
    """Return the hunt's story, and below it the facts as a list."""
    result = case.result
    facts = _facts(case)
    items = [_item(label, inert(case.scrub(value))) for label, value in facts.items()]
    if result.commit and result.commit.pull_request:
        place = len(items) - 1 if _NEWEST_RELEASE in facts else len(items)
        # This one is not made inert, so that GitHub links it.
        items.insert(place, _item("Pull request", f"#{result.commit.pull_request}"))
    if result.advice:
        items.append(_item("What to do", inert(case.scrub(result.advice))))
    return paragraphs(inert(case.scrub(case.view.account.issue_story)), "\n".join(items))


def _item(label: str, value: str) -> str:
    return f"- **{label}:** {value}"


def _facts(case: Case) -> dict[str, str]:
    """Return the facts that the hunt has established, by their labels."""
    result = case.result
    stops_working = case.step.stops_working if case.step else None
    fails_since = case.step.fails_since if case.step else None
    facts = {
        "Result": None if stops_working else _lack_of_culprit(result),
        "Fails in another way from": _release(case, fails_since),
        "Last without it" if fails_since else "Last good": _release(case, result.last_good),
        "Stops working": _release(case, stops_working),
        "First bad": _release(case, result.first_bad),
        "Suspects for the second failure" if stops_working else "Suspects": _suspects(result),
        "Cause": _other_package(case),
        "Commit": _commit(result.commit),
        "Commits": _commit_range(result),
        "Last bad": _release(case, result.last_bad),
        "First fixed": _release(case, result.first_fixed),
        "Fixed by": _commit(result.fix_commit),
        _NEWEST_RELEASE: _newest_release(case),
        "Announced": _announcement(result),
    }
    return {label: value for label, value in facts.items() if value}


def _lack_of_culprit(result: Result) -> str | None:
    if result.status in (Status.FOUND, Status.MEASURED):
        return None
    return f"{result.status}: no one culprit is named"


def _release(case: Case, version: str | None) -> str | None:
    if not version:
        return None
    name = case.request.name
    if not name and case.result.blame:
        name = case.result.blame.package
    return f"{name} {version}".strip()


def _suspects(result: Result) -> str | None:
    if result.status is Status.FOUND:
        return None
    return wording.join(result.suspects, most=20)


def _other_package(case: Case) -> str | None:
    """Return the step in a dependency, if that is to blame and not the package that was searched."""
    blame = case.result.blame
    searched = case.request.name
    if not blame or not searched or blame.package == searched:
        return None
    return f"{blame.package} {blame.last_good or '(absent)'} → {blame.first_bad or '(not known)'}"


def _commit(commit: Commit | None) -> str | None:
    if commit is None:
        return None
    day = commit.date[:10]
    borrowed = "; shown on borrowed binaries" if commit.borrowed_binaries else ""
    return f"{commit.link or commit.sha} {commit.subject} ({commit.author}, {day}{borrowed})"


def _commit_range(result: Result) -> str | None:
    if result.commit or not result.commit_range:
        return None
    return result.compare_link or "..".join(result.commit_range)


def _newest_release(case: Case) -> str | None:
    if case.result.newest:
        version, its_verdict = case.result.newest
        changes_again = any(one.candidate == case.result.first_bad for one in case.result.changes[:-1])
        if changes_again and its_verdict is Verdict.BAD:
            return f"{version} is bad too"
        return f"{version} {_STATE_OF_NEWEST[its_verdict]}"
    if case.result.first_bad and case.request.name:
        return "not tried"
    return None


def _announcement(result: Result) -> str | None:
    warning = result.deprecation
    if warning is None:
        return None
    return f"{warning.category}: {wording.shorten(warning.message, 400)}"
