"""A saved hunt, opened: its store, the log read from it, and the planner over that."""

import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from packaging.version import InvalidVersion, Version

from app import credentials
from app.store import Store, resolve_id, saved_ids
from bisect_core import report, wording
from bisect_core.errors import Problem
from bisect_core.log import Entry, Log
from bisect_core.model import Listing, Mark, Verdict
from bisect_core.planner import Planner, Question
from bisect_core.request import Request
from bisect_core.result import Result, Status
from bisect_core.view import View, view_of
from envs.locks import try_lock


class Hunt:
    def __init__(self, store: Store) -> None:
        self.id = store.id
        self._store = store
        self._read = 0
        self.log = Log(store.first(Request)[0], store.first(Listing)[0])
        self.planner = Planner(self.log)
        self.sync()

    @classmethod
    def create(cls, request: Request, listing: Listing) -> Self:
        return cls(Store.create(credentials.conceal(request), listing))

    @classmethod
    def open(cls, prefix: str) -> Self:
        return cls(Store(resolve_id(prefix)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._store.close()

    def sync(self) -> None:
        """Catch up with the store, where a mark may have come from the window or another terminal."""
        for number, entry in self._store.entries(self._read):
            self.log.add(entry, partial(self._store.observation, number))
            self._read = number

    def record(self, entry: Entry) -> None:
        self._store.append(entry)
        self.sync()

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        lock = try_lock(self._store.path.with_suffix(".lock"))
        if lock is None:
            raise Problem(f"hunt {self.id} is running already, in another window or terminal")
        try:
            yield
        finally:
            lock.release()

    def view(self) -> View:
        """The hunt as it stands, without running anything."""
        step = self.planner.next()
        question = step.label if isinstance(step, Question) else None
        result = self.log.result or (step if isinstance(step, Result) else self._unfinished(question))
        return view_of(self.planner.inquiry, replace(result, id=self.id), question)

    def settle(self) -> View:
        """Save the result, if the log as it stands is enough for one."""
        if self.log.result is None and isinstance(step := self.planner.next(), Result):
            self.record(replace(step, id=self.id))
        return self.view()

    def mark(self, candidate: str, verdict: Verdict | None) -> View:
        label = self.label(candidate)
        if verdict is None and self.log.positions[label] not in self.log.marks:
            raise Problem(f"{label} has no mark to undo")
        self.record(Mark(label, verdict))
        return self.settle()

    def amend(self, request: Request) -> None:
        request.check()
        if request != self.log.request:
            self.record(request)

    def label(self, candidate: str) -> str:
        """The candidate's own spelling of a version."""
        labels = list(self.log.positions)
        try:
            return next(label for label in labels if Version(label) == Version(candidate))
        except (InvalidVersion, StopIteration):
            tested = list(dict.fromkeys(recipe.version for recipe in self.log.builds)) or labels
            raise Problem(
                f"hunt {self.id} has no candidate {candidate}; it has {wording.join(tested, 12)}"
            ) from None

    def _unfinished(self, question: str | None) -> Result:
        result = self.planner.unfinished()
        if question is None:
            return replace(result, message=f"{result.message} Go on with: firstbad resume {self.id}")
        headline = f"Is {self.log.request.name} {question} good or bad?"
        mark = f"firstbad mark {self.id} {shlex.quote(question)} good|bad|skip"
        message = f"{headline} Answer with `{mark}`, and then `firstbad resume {self.id}`."
        return replace(result, status=Status.INCONCLUSIVE, headline=headline, message=message)


def issue_of(view: View) -> str:
    assert view.result
    home = Path.home()
    return report.issue(view.request, view.result, view.sides, {str(home): "~"} if home.name else {})


@dataclass(frozen=True)
class Summary:
    """A line in the list of hunts."""

    id: str
    request: Request | None = None
    started: float = 0
    result: Result | None = None
    damage: str | None = None

    @property
    def status(self) -> Status:
        return self.result.status if self.result else Status.INTERRUPTED

    @property
    def outcome(self) -> str:
        if self.result is None:
            return "damaged" if self.damage else "not finished"
        if self.result.first_bad:
            return f"first bad: {self.result.first_bad}"
        if self.result.first_fixed:
            return f"first fixed: {self.result.first_fixed}"
        if self.status is Status.RANGE:
            return f"one of {self.result.suspects[0]} to {self.result.suspects[-1]}"
        return self.status.replace("-", " ")


def summaries() -> list[Summary]:
    found = []
    for hunt_id in saved_ids():
        try:
            with closing(Store(hunt_id)) as store:
                found.append(Summary(hunt_id, *store.first(Request), store.result()))
        except Problem as problem:
            found.append(Summary(hunt_id, damage=str(problem)))
    return found
