"""What the window says beside a hunt's own answer."""

from collections.abc import Sequence
from datetime import datetime

from bisect_core.model.cards import Card, Survey
from bisect_core.model.lookups import Commit
from bisect_core.model.request import HuntKind, Request
from bisect_core.model.result import ProbeSummary, Result, Status
from bisect_core.model.runs import Verdict
from bisect_core.telling import wording
from bisect_core.telling.notes import gpu_notes

GOING_ON = "Going on with the later stages. Stopping keeps this answer."
AWAITING_MARK = "Look at what it did, and then mark it."
COLLECTING = "Asking the bad environment about itself, for the issue…"
NUMBER_HINT = "Its name, such as loss, or a template: took {} ms"
STOPPING = "Stopping…"
PREPARING_HUNT = "Preparing the hunt…"
GRID_RUNNING = "Running both sides under each condition…"
WITHIN_RANGE = "The change is within this range."
TEXT_ON_CLIPBOARD = "The link cannot carry all of it, so the text is on the clipboard: paste it in."
ALREADY_PINNED = "It avoids the bad releases already."
NO_VERDICT = "no verdict"
LIKE_NEITHER_END = "like neither end"
MACHINE_NEEDS_A_LOOK = "This machine · needs a look"

# The rest are in the tooltip, and on the machine's page.
_MOST_LISTED_CARDS = 4
_SECONDS_PER_PURE_BUILD = 4


def searching(request: Request, first: str, last: str) -> str:
    verb = "Comparing" if request.kind is HuntKind.BENCHMARK else "Searching"
    return f"{verb} {request.project} {first} to {last}"


def headline(result: Result) -> str:
    return result.headline.removesuffix(".")


def closing_words(result: Result, status: str) -> str:
    """Return what stands below the details: the confidence and the advice, or how far the hunt has come."""
    if result.status is Status.INTERRUPTED:
        return f"Nothing is lost. {status}."
    sentences = []
    if result.confidence:
        sentences.append(f"Confidence {wording.percent(result.confidence)}.")
    if result.advice:
        sentences.append(result.advice)
    return " ".join(sentences)


def more_alike(count: int) -> str:
    return f"{count} more like this…"


def starts_a_hunt(remedy: str) -> str:
    return f"{remedy}\nThis starts a new hunt with the same options, and keeps this one."


def activity(doing: str, label: str, download_size: int | None, slot: str) -> str:
    text = f"{doing.title()} {label}"
    if download_size:
        text += f" ({wording.size(download_size)})"
    if slot:
        text += f" on {slot}"
    return text


def branch_title(title: str) -> str:
    return f"Then {title}:"


def candidate(label: str, released: datetime | None, *, yanked: bool, standing: str) -> str:
    """Describe a cell of the strip. `standing` comes from `candidate_standing`."""
    facts = [label]
    if released:
        facts.append(f"released {released:%Y-%m-%d}")
    if yanked:
        facts.append("yanked")
    return " · ".join([*facts, standing])


def candidate_standing(marked: Verdict | None, tested: ProbeSummary | None, inferred: Verdict | None) -> str:
    if marked:
        return f"marked {marked} by you"
    if tested and tested.verdict is Verdict.SKIP:
        return f"{NO_VERDICT}: {tested.reason}" if tested.reason else NO_VERDICT
    if tested and tested.is_bad_for_not_installing:
        return f"{tested.verdict}: it does not install"
    if tested:
        runs = wording.count(tested.runs, "run")
        return f"{tested.verdict}: it shows the symptom in {tested.failures} of {runs}"
    if inferred:
        return f"not tested, inferred to be {inferred}"
    return f"{NO_VERDICT} yet"


def commit_facts(commit: Commit) -> str:
    day = commit.date[:10]
    facts = [commit.sha, commit.author, day]
    if commit.pull_request:
        facts.append(f"pull request {commit.pull_request}")
    if commit.borrowed_binaries:
        facts.append("shown on borrowed binaries")
    return " · ".join(filter(None, facts))


def issue_note(tracker: str | None, form_file: str | None, removed: Sequence[str]) -> str:
    """Say where the issue is meant to go, and what was taken out of it."""
    sentences = []
    if tracker and form_file:
        sentences.append(f"For {tracker}, in its form {form_file}.")
    elif tracker:
        sentences.append(f"For {tracker}.")
    if removed:
        sentences.append(f"Removed, to be safe to publish: {wording.join(removed, len(removed))}.")
    return " ".join(sentences)


def bundle_saved(folder: str) -> str:
    return f"The bundle is in {folder}."


def slow_spot(text: str) -> str:
    return f"{text}\nClick to find where it got slower."


def shrunk_title(lines: int) -> str:
    return f"Down to {wording.count(lines, 'line')}, which the issue now shows"


def pin_title(file_name: str) -> str:
    return f"Keep {file_name} off the bad releases"


def build_estimate(builds: int, *, is_pure: bool) -> str:
    if is_pure:
        total = wording.duration(_SECONDS_PER_PURE_BUILD * builds)
        return f"About {builds} builds of a few seconds each: around {total}."
    return (
        f"About {builds} builds. It has compiled code, so allow the time of 3 to {builds} full builds of it."
    )


def commit_search_estimate(builds: int, *, is_pure: bool) -> str:
    first = "Commits are first tried on the release's own files, which takes no compiler."
    return f"{first} If that does not settle it: {build_estimate(builds, is_pure=is_pure)}"


def machine_with_cache(size: int) -> str:
    return f"This machine · cache {wording.size(size)}"


def gpu_list(survey: Survey) -> str:
    """Return the sidebar's lines about the first few cards and their driver."""
    hidden = f"{wording.count(len(survey.withheld), 'GPU')} not given to this shell"
    if survey.withheld and not survey.cards:
        return hidden
    if not survey.cards:
        return "The GPU driver has a fault" if survey.is_faulty else "No GPU"
    listed = survey.cards[:_MOST_LISTED_CARDS]
    lines = [f"GPU {card.label}  {card.name}\n    {gpu_notes.state(card)}" for card in listed]
    if survey.withheld:
        lines.append(hidden)
    if listed[0].driver:
        lines.append(_driver(listed[0]))
    return "\n".join(lines)


def _driver(card: Card) -> str:
    if card.cuda:
        return f"Driver {card.driver}, CUDA {card.cuda}"
    return f"Driver {card.driver}"


def gpu_details(survey: Survey) -> str:
    """Return a line for every card, or else the reason why there is none."""
    if not survey.cards:
        return survey.absence
    lines = [f"{gpu_notes.title(card)}; {gpu_notes.state(card)}" for card in survey.cards]
    if survey.withheld:
        lines.append(gpu_notes.withheld(survey))
    return "\n".join(lines)


def gpu_names(survey: Survey) -> str:
    return "; ".join(gpu_notes.title(card) for card in survey.cards) or survey.absence
