"""Reads the two kinds of entry whose shape in format 1 was another: observations and replies.

The names here are those that format 1 was saved with, so they do not follow changes to today's.
"""

from typing import Any

import msgspec

from bisect_core.model import lookups
from bisect_core.model.lookups import Lookup, Naming, Reply, Selection
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Observation

_FORMAT_1_STAGES = {
    "ends": Stage.ENDS,
    "look-back": Stage.LOOK_BACK,
    "today": Stage.TODAY,
    "today-ends": Stage.TODAYS_ENDS,
    "sample": Stage.SAMPLE,
    "qualify": Stage.QUALIFY,
    "search": Stage.SEARCH,
    "confirm": Stage.CONFIRM,
    "common-python": Stage.COMMON_PYTHON,
    "by-hand": Stage.BY_HAND,
    "rerun": Stage.RERUN,
    "warm-up": Stage.WARM_UP,
    "rest": Stage.REST,
    "rank": Stage.RANK,
    "check": Stage.CHECK,
    "round": Stage.ROUND,
    "blame": Stage.BLAME,
    "warnings": Stage.WARNINGS,
    "fix": Stage.FIX,
    "nightly": Stage.NIGHTLY,
    "commit": Stage.COMMIT,
    "recorded-commit": Stage.RECORDED_COMMIT,
    "clean": Stage.CLEAN,
    "grid": Stage.GRID,
    "shrink": Stage.SHRINK,
    "environment": Stage.ENVIRONMENT,
}
_FIELD_OF_A_REPLYS_TEXT = {"commit": "diff", "commits": "link", "project": "script"}


def observation(saved: dict[str, Any]) -> Observation:
    saved["purpose"] = _purpose(saved.pop("stage"))
    saved["has_conditions"] = saved.pop("aside", False)
    return msgspec.convert(saved, Observation)


def reply(saved: dict[str, Any]) -> Reply:
    kind = saved["lookup"]["kind"]
    saved["lookup"] = _lookup(kind, saved["lookup"]["terms"])
    if kind in _FIELD_OF_A_REPLYS_TEXT:
        saved[_FIELD_OF_A_REPLYS_TEXT[kind]] = saved.pop("text")
    return msgspec.convert(saved, Reply)


def _purpose(text: str) -> Purpose:
    """Read such as "confirm 1.2 1.3", or "fix 1.9 1.4 › search" for a part of a later search."""
    name, _, subject = text.partition(" ")
    stage = _FORMAT_1_STAGES[name]
    # The conditions of a grid are the user's own text, and may hold anything.
    if " › " in subject and stage is not Stage.GRID:
        outer, _, inner = subject.partition(" › ")
        part = _purpose(inner)
        return Purpose(part.stage, part.subject, within=Purpose(stage, outer))
    return Purpose(stage, subject.removeprefix("on Python "))


def _lookup(kind: str, terms: list[str]) -> Lookup:
    match kind, terms:
        case "releases", [name]:
            return lookups.ReleasesOf(name)
        case "nightlies", []:
            return lookups.Nightlies()
        case "project", [name]:
            return lookups.CommitScript(name)
        case "commit", [repo, python, name]:
            return lookups.CommitNamed(repo, python, name)
        case "commit", [repo, python, name, naming]:
            return lookups.CommitNamed(repo, python, name, Naming(naming))
        case "commits", [repo, python, old, new, selection]:
            return lookups.CommitsBetween(repo, python, old, new, Selection(selection))
    raise KeyError(kind)
