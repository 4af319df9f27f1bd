"""Was it meant? Looks for a warning in which the last good release announced this very change."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from packaging.version import Version

from bisect_core.candidates import links
from bisect_core.evidence.failures import Failure, words
from bisect_core.judging.symptoms import Crash
from bisect_core.model.environments import Recipe
from bisect_core.model.result import Deprecation
from bisect_core.model.runs import Conditions, Observation
from bisect_core.stages.story import Story
from bisect_core.telling import wording

STAGE = "warnings"
_ON = Conditions(variables=(("PYTHONWARNINGS", "always"), ("FIRSTBAD_WARNINGS", "1")))
_WITNESSED = re.compile(r"^firstbad-warning (\[.*\])\r?$", re.MULTILINE)
_PRINTED = re.compile(
    r"(?<![^\s/\\])([^\s/\\]+:\d+): (\w+Warning): (.*)"
)  # by pytest, which takes warnings over
_ANNOUNCES = re.compile(r"(?i)deprecat|future|removed ?in|will (be removed|change|raise|no longer)")
_OTHER_RESULT = re.compile(r"(?i)will (?!be removed|raise|error|stop)|default|behaviou?r")
_DUE = re.compile(r"(?i)(?:remov|chang|rais|error)\w*[^.;]*? in (?!python)(?:[\w-]+ )?v?(\d+(?:\.\d+)+)")
_COMMON = words(
    "deprecated deprecation removed future release major next use instead please see error warning will "
    "been object module attribute import name cannot got"
)


@dataclass(frozen=True)
class _Warning:
    category: str
    message: str
    place: str  # the last line of the user's own code on the way there


def look(story: Story) -> None:
    judge, result = story.search.progress.judge, story.result
    if judge is None or result.first_bad is None:
        return
    culprit = result.blame.package if result.blame else story.search.name
    version = (result.blame and result.blame.first_bad) or result.first_bad
    good, bad = story.sides
    warned = [one for one in _warnings(story, good) if _ANNOUNCES.search(f"{one.category} {one.message}")]
    if not warned:
        return
    # What the bad release still warns of has not happened yet.
    still = {_gist(one.message) for one in _warnings(story, bad)}
    due = [one for one in warned if _gist(one.message) not in still and not _is_for_later(one, version)]
    if isinstance(judge.symptom, Crash):
        learned, seen = judge.symptom.failure, (run.failure for run in story.search.log.script_runs(bad))
        failure = next((one for one in seen if one and learned.is_like(one)), learned)
        due = [one for one in due if _foretells(one, failure, culprit, version)]
    else:
        due = [one for one in due if _OTHER_RESULT.search(one.message)]
        due = due if len({_gist(one.message) for one in due}) == 1 else []
    if due:
        changelog = links.changelog(story.builds(STAGE)[1], culprit)
        story.update(deprecation=Deprecation(due[0].category, due[0].message, changelog))
        quote = wording.shorten(due[0].message, 160)
        story.say(STAGE, f"It was announced: “{quote}”" + (f" ({changelog})." if changelog else ""))


def _warnings(story: Story, recipe: Recipe) -> list[_Warning]:
    story.search.require(STAGE, [recipe], 1, _ON)
    return [one for run in story.search.log.runs(recipe, STAGE) for one in _read(run.load())]


def _read(seen: Observation) -> list[_Warning]:
    printed = _PRINTED.findall(f"{seen.stdout}\n{seen.stderr}")
    witnessed = []
    for found in _WITNESSED.findall(seen.stderr):
        with suppress(ValueError, TypeError):  # another thread wrote into the line
            witnessed.append(_Warning(*json.loads(found)))
    return witnessed + [_Warning(category, message, place) for place, category, message in printed]


def _foretells(warning: _Warning, failure: Failure, package: str, version: str) -> bool:
    if warning.place == failure.place:
        is_due_now = any(
            Version(due).release[:2] == Version(version).release[:2] for due in _DUE.findall(warning.message)
        )
        shared = _terms(warning.message) & _terms(f"{failure.message} {failure.origin or ''}")
        # Any warning of a package may name the package.
        return is_due_now or bool(shared - _terms(package))
    missing = re.findall(r"(?:attribute|name|argument|named) '([\w.]+)'", failure.message)
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", warning.message) for name in missing)


def _is_for_later(warning: _Warning, version: str) -> bool:
    dues = _DUE.findall(warning.message)
    return bool(dues) and all(Version(due) > Version(Version(version).base_version) for due in dues)


def _terms(text: str) -> set[str]:
    return words(re.sub(r"\w+://\S+|(?<=[a-z])(?=[A-Z])|[._]", " ", text)) - _COMMON


def _gist(message: str) -> str:
    return re.sub(r"\W|\d", "", message)[:60]
