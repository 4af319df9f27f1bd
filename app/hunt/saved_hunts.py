"""A saved hunt, opened: its store, the log read from it, and the planner over that."""

import re
import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from packaging.version import InvalidVersion, Version

from app.hunt import credentials
from app.hunt.store import Store, resolve_id, saved_ids
from app.inputs.request_checks import check_request
from bisect_core.evidence.log import Entry, Log
from bisect_core.model.environments import Listing, Recipe
from bisect_core.model.errors import Problem
from bisect_core.model.request import Request
from bisect_core.model.result import Result, Status
from bisect_core.model.runs import Mark, Verdict
from bisect_core.planner import Planner
from bisect_core.stages.inquiry import Question
from bisect_core.telling import wording
from bisect_core.viewing.view import View, view_of
from envs.system.file_locks import try_lock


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
        store = Store.create(credentials.conceal(request), listing)
        credentials.remember(store.id, request)
        return cls(store)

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
        if verdict is None and label not in self.log.marks:
            raise Problem(f"{label} has no mark to undo")
        self.record(Mark(label, verdict))
        return self.settle()

    def amend(self, request: Request) -> None:
        check_request(request)
        credentials.remember(self.id, request)
        request = credentials.conceal(request)
        if request != self.log.request:
            self.record(request)

    def label(self, candidate: str) -> str:
        """The candidate's own spelling of a version or a hash."""
        self.planner.next()
        searches = self.planner.inquiry.shared.searches
        known = self.log.candidates() | {one.label: one for search in searches for one in search.candidates}
        if candidate in known:
            return candidate
        is_hash = re.fullmatch(r"[0-9a-f]{4,40}", candidate)
        for label, one in known.items():
            with suppress(InvalidVersion):
                if (is_hash and one.recipe.commit.startswith(candidate)) or Version(label) == Version(
                    candidate
                ):
                    return label
        tested = list(dict.fromkeys(recipe.label for recipe in self.log.builds)) or list(known)
        raise Problem(f"hunt {self.id} has no candidate {candidate}; it has {wording.join(tested, 12)}")

    def diff(self) -> str | None:
        """Of the commit that was found."""
        result = self.view().result
        commit = result.commit if result else None
        replies = (reply for reply in self.log.replies.values() if reply.lookup.kind == "commit")
        return next(
            (reply.text for reply in replies if commit and reply.commit and reply.commit.sha == commit.sha),
            None,
        )

    def recipe(self, candidate: str) -> Recipe:
        """As the stages last used it."""
        label = self.label(candidate)
        for search in self.planner.inquiry.shared.searches:
            if label in search.positions:
                return search.recipe(search.positions[label])
        return self.log.candidates()[label].recipe

    def _unfinished(self, question: str | None) -> Result:
        result = self.planner.unfinished()
        if question is None:
            more = "The later stages are not finished; go" if result.provisional else "Go"
            return replace(result, message=f"{result.message} {more} on with: firstbad resume {self.id}")
        headline = f"Is {self.log.request.project} {question} good or bad?"
        mark = f"firstbad mark {self.id} {shlex.quote(question)} good|bad|skip"
        message = f"{headline} Answer with `{mark}`, and then `firstbad resume {self.id}`."
        return replace(result, status=Status.INCONCLUSIVE, headline=headline, message=message)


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
        result, blame = self.result, self.result.blame
        if blame and blame.package != (self.request and self.request.name):
            return f"cause: {blame.package} {blame.first_bad or ''}"
        if result.first_bad:
            return f"first bad: {wording.short(result.first_bad)}"
        if result.first_fixed:
            return f"first fixed: {wording.short(result.first_fixed)}"
        if self.status is Status.RANGE:
            return f"one of {wording.short(result.suspects[0])} to {wording.short(result.suspects[-1])}"
        if self.status is Status.MEASURED:
            slower = sum(one.verdict == "slower" for kernel in result.kernels for one in kernel.results)
            return f"{wording.count(len(result.kernels), 'kernel')}, {slower or 'none'} slower"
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
