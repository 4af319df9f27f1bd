"""Answers the lookup `CommitsThatRan`."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, partial
from itertools import islice
from typing import TypeVar

from bisect_core.model.lookups import CommitsThatRan, Reply
from bisect_core.model.secrets import redact
from bisect_core.model.why.studied_commits import HunkThatRuns, ReleaseNote, StudiedCommit
from envs.git.repository import Repository
from envs.git.suspects import blaming, release_notes
from envs.git.suspects.changed_lines import AT_IMPORT_ALONE, ChangedLine, weigh_changes
from envs.git.suspects.patch_lines import ADDED, REMOVED, Patches, patches_of

T = TypeVar("T")

_MOST_LIKELY_COMMITS = 5
_MOST_SIZED_COMMITS = 30
_MOST_BLAMED_FILES = 60
_FILES_FOR_ONE_GIT = 20
_GITS_AT_ONCE = 4
_WHOLE_FILE = 10**6  # lines of context
_NOTE_CONTEXT = 12
_LONGEST_KEPT_DIFF = 100_000
_TESTS_OR_DOCS = re.compile(r"(^|/)(tests?|docs?|asv_bench|benchmarks)/|\.(rst|md|txt)$")


def study(repository: Repository, lookup: CommitsThatRan) -> Reply:
    with patches_of(repository) as patches:
        history = _History(repository, patches, lookup)
        shas = [lookup.only] if lookup.only else history.likely_commits()
        studied = [history.studied(sha) for sha in shas]
    return Reply(
        lookup,
        studied=tuple(commit for commit, _ in studied),
        diffs={commit.sha: diff for commit, diff in studied},
    )


class _History:
    def __init__(self, repository: Repository, patches: Patches, lookup: CommitsThatRan) -> None:
        self._repository = repository
        self._patches = patches
        self._patch_of = cache(patches.of_commit)
        self._old = lookup.old
        self._new = lookup.new
        self._notes_until = lookup.notes_until or lookup.new
        self._sides = {REMOVED: lookup.on_old, ADDED: lookup.on_new}
        self._trees = [
            repository("ls-tree", "-r", "-z", "--name-only", end).split("\0")
            for end in (self._old, self._new)
        ]
        files = {file.path for side in self._sides.values() for file in side.executed.files}
        self._in_wheel: dict[str, str] = {}
        for tree in self._trees:
            self._in_wheel |= _paths_in(tree, files, repository.subfolder)
        if lookup.only:
            touched = {self._in_wheel.get(path) for path in repository.commit(lookup.only).files}
            files &= touched
        self._changed = self._changed_lines(sorted(files))

    def likely_commits(self) -> list[str]:
        changed = [one for one in self._changed if one.weight > AT_IMPORT_ALONE] or self._changed
        by_file: dict[str, float] = defaultdict(float)
        for one in changed:
            by_file[one.file] += one.weight
        files = _heaviest(by_file, _MOST_BLAMED_FILES)
        batches = self._in_batches(partial(self._patches.of_each, self._old, self._new), files)
        patches = (item for batch in batches for item in batch.items())
        weights = blaming.blame(changed, patches, self._in_wheel)
        sizes = self._sizes(_heaviest(weights, _MOST_SIZED_COMMITS))
        scores = {sha: weights[sha] / math.sqrt(size) for sha, size in sizes.items()}
        # One that moved a file by way of a third path has only seemed to write all of it.
        confirmed = filter(self._changes_what_runs, _heaviest(scores, _MOST_SIZED_COMMITS))
        return list(islice(confirmed, _MOST_LIKELY_COMMITS))

    def studied(self, sha: str) -> tuple[StudiedCommit, str]:
        """Return a commit with its diff, in which the file that the script runs comes first."""
        commit = self._repository.commit(sha)
        patch = self._patch_of(sha)
        merges = self._merges_above(sha)
        # A pull request may have its note in another of its commits, and its number only in the merge.
        of_the_merge = self._repository.commit(merges[-1]).pull_request if merges else None
        whole = merges[-1] if of_the_merge else sha
        messages = self._repository("log", "--no-walk", "--no-show-signature", "--format=%B", sha, whole)
        own_notes = release_notes.notes_in(self._patch_of(whole) if of_the_merge else patch)

        if line := blaming.heaviest_hunk(patch, self._changed, self._in_wheel):
            patch = _led_by(patch, line.hunk)
        diff = redact(patch[:_LONGEST_KEPT_DIFF])
        line = blaming.heaviest_hunk(diff, self._changed, self._in_wheel)
        studied = StudiedCommit(
            sha=sha,
            subject=commit.subject,
            pull_request=commit.pull_request or of_the_merge,
            link=commit.link,
            merges=merges,
            hunk=HunkThatRuns(line.path, line.scope, line.hunk) if line else None,
            notes=release_notes.about(release_notes.numbers_in(messages), own_notes, self._released_notes),
        )
        return studied, diff

    def _changes_what_runs(self, sha: str) -> bool:
        return blaming.heaviest_hunk(self._patch_of(sha), self._changed, self._in_wheel) is not None

    def _changed_lines(self, files: Sequence[str]) -> list[ChangedLine]:
        compare = partial(self._patches.between, self._old, self._new, context=_WHOLE_FILE)
        return weigh_changes("\n".join(self._in_batches(compare, files)), self._sides, self._in_wheel)

    def _in_batches(self, ask: Callable[[list[str]], T], files: Sequence[str]) -> list[T]:
        """A file that has moved is asked about under both of its paths at once, so git sees the move."""
        batches = []
        for start in range(0, len(files), _FILES_FOR_ONE_GIT):
            batch = files[start : start + _FILES_FOR_ONE_GIT]
            batches.append([path for path, file in self._in_wheel.items() if file in batch])
        with ThreadPoolExecutor(_GITS_AT_ONCE) as pool:
            return list(pool.map(ask, filter(None, batches)))

    def _sizes(self, shas: Sequence[str]) -> dict[str, int]:
        """Return how many lines each commit changes, apart from its tests and its documentation."""
        if not shas:
            return {}
        options = ("--no-walk", "--no-show-signature", "--numstat", "--find-renames", "--format=%x00%H")
        sizes = {}
        for commit in self._repository("log", *options, *shas).split("\0")[1:]:
            counts = re.findall(r"(?m)^(\d+)\t(\d+)\t(.*)", commit)
            lines = [int(new) + int(old) for new, old, path in counts if not _TESTS_OR_DOCS.search(path)]
            sizes[commit.split()[0]] = max(sum(lines), 1)
        return sizes

    @cached_property
    def _released_notes(self) -> list[ReleaseNote]:
        """Only those that are new in the range count, since a commit may also name an old issue."""
        changed = self._repository("diff", "--name-only", "-z", self._old, self._notes_until).split("\0")
        paths = list(filter(release_notes.holds_notes, changed))
        if not paths:
            return []
        return release_notes.notes_in(
            self._patches.between(self._old, self._notes_until, paths, _NOTE_CONTEXT)
        )

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        """Those of each commit in the range. No commit comes before its parents."""
        listed = self._repository(
            "rev-list", "--parents", "--topo-order", "--reverse", f"{self._old}..{self._new}"
        )
        return {sha: parents for sha, *parents in map(str.split, listed.splitlines())}

    def _merges_above(self, sha: str) -> tuple[str, ...]:
        holders = {sha}
        for commit, parents in self._parents.items():
            if not holders.isdisjoint(parents):
                holders.add(commit)
        merges = []
        at = self._new
        while at != sha and at in holders:
            parents = self._parents[at]
            if parents[0] not in holders:
                merges.append(at)
            at = next(parent for parent in parents if parent in holders)
        return tuple(merges)


def _paths_in(tree: Iterable[str], files: set[str], subfolder: str) -> dict[str, str]:
    """Return the wheel's files by their paths in the repository, which may begin with src/ or the like."""
    found: dict[str, str] = {}
    for path in sorted(tree, key=lambda path: (not path.startswith(subfolder), len(path))):
        parts = path.split("/")
        for tail in ("/".join(parts[start:]) for start in range(len(parts))):
            if tail in files:
                found.setdefault(tail, path)
                break
    return {path: file for file, path in found.items()}


def _heaviest(weights: dict[str, float], most: int) -> list[str]:
    return sorted(weights, key=lambda key: (-weights[key], key))[:most]


def _led_by(patch: str, place: int) -> str:
    """Move the file that has this line of the patch to the front."""
    lines = patch.split("\n")
    starts = [number for number, line in enumerate(lines) if line.startswith("diff --git ")]
    start = max(number for number in starts if number < place)
    end = min((number for number in starts if number > place), default=len(lines))
    return "\n".join([*lines[start:end], *lines[:start], *lines[end:]])
