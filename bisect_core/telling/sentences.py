"""The pieces that a message is made of."""

from collections.abc import Iterable
from dataclasses import dataclass

from bisect_core.findings.finding import PackageChange, PackageChanges
from bisect_core.telling import wording


@dataclass(frozen=True)
class Tip:
    """A sentence about what to do next with firstbad. An issue leaves it out."""

    terminal: str  # it may name options and commands
    window: str = ""  # the same without them; empty where a button says it


Sentence = str | Tip


def for_terminal(sentences: Iterable[Sentence]) -> str:
    return _joined(one.terminal if isinstance(one, Tip) else one for one in sentences)


def for_window(sentences: Iterable[Sentence]) -> str:
    return _joined(one.window if isinstance(one, Tip) else one for one in sentences)


def for_issue(sentences: Iterable[Sentence]) -> str:
    return _joined(one for one in sentences if isinstance(one, str))


def package_change(change: PackageChange) -> str:
    return f"{change.name} {change.old or '(absent)'} → {change.new or '(absent)'}"


def some_changes(changes: PackageChanges) -> str:
    return wording.join(list(map(package_change, changes)))


def all_changes(changes: PackageChanges) -> str:
    return wording.join(list(map(package_change, changes)), most=len(changes))


def _joined(texts: Iterable[str]) -> str:
    return " ".join(filter(None, texts))
