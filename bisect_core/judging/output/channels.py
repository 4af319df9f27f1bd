"""The places where a run leaves text: its two streams, and the files that it writes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Stream
from bisect_core.judging.tokens import Printed
from bisect_core.model.written_files import WrittenFile

_MOST_FILE_CHANNELS = 50
_RECENT_TEXTS = 16
_SOMETHING = "·"  # opens the text of a file, so that an empty file differs from none


class Channel(NamedTuple):
    stream: Stream
    file: str | None = None

    @property
    def key(self) -> str:
        """What the option `symptom` takes in order to search it."""
        return f"file:{self.file}" if self.file else self.stream.value


STDOUT = Channel(Stream.STDOUT)
STDERR = Channel(Stream.STDERR)


@lru_cache(_RECENT_TEXTS)
def printed(run: Run, channel: Channel) -> Printed:
    seen = run.load()
    if channel.file is None:
        return Printed(seen, run.build, channel.stream)
    file = file_named(seen.files, channel.file)
    text = f"{_SOMETHING}\n{file.rendition or file.digest}" if file else ""
    return Printed(seen, run.build, channel.stream, text)


def file_named(files: Sequence[WrittenFile], path: str) -> WrittenFile | None:
    """Find a file by its path, or else the only one that has another version or time in its name."""
    alike = [file for file in files if _without_digits(file.path) == _without_digits(path)]
    if len(alike) == 1:
        return alike[0]
    return next((file for file in alike if file.path == path), None)


class WrittenFiles:
    """Says which files of two ends are worth comparing. It loads each run once."""

    def __init__(self, asked_for: str | None) -> None:
        self._asked_for = asked_for
        self._files: dict[Run, dict[str, WrittenFile]] = {}

    def differing(self, good: Sequence[Run], bad: Sequence[Run]) -> list[Channel]:
        paths = []
        for file in self._steadily_written(good, bad):
            is_wanted = file.is_a_result or file.path == self._asked_for
            if is_wanted and not self._is_always_the_same(file, [*good, *bad]):
                paths.append(file.path)
        paths.sort(key=lambda path: path != self._asked_for)
        return [Channel(Stream.FILE, path) for path in paths[:_MOST_FILE_CHANNELS]]

    def compared_and_not(self, good: Sequence[Run], bad: Sequence[Run]) -> tuple[list[str], list[str]]:
        """Return the paths that are compared, and those that are not although their bytes differ."""
        steady = self._steadily_written(good, bad)
        looked_at = {channel.file for channel in self.differing(good, bad)}
        same = {file.path for file in steady if self._is_always_the_same(file, [*good, *bad])}
        compared = [file.path for file in steady if file.path in looked_at | same]
        shapes = set(map(_without_digits, compared))
        others = [path for path in self._of(bad[-1]) if _without_digits(path) not in shapes]
        return compared, others

    def _steadily_written(self, good: Sequence[Run], bad: Sequence[Run]) -> list[WrittenFile]:
        """A file that neither end writes every time has a random name, or is written by chance."""
        found = [file for file in self._of(good[0]).values() if all(self._versions(file.path, good))]
        for file in self._of(bad[0]).values():
            if not any(self._versions(file.path, good[:1])) and all(self._versions(file.path, bad)):
                found.append(file)
        return found

    def _is_always_the_same(self, file: WrittenFile, runs: Sequence[Run]) -> bool:
        return all(other and other.digest == file.digest for other in self._versions(file.path, runs))

    def _versions(self, path: str, runs: Sequence[Run]) -> Iterable[WrittenFile | None]:
        for run in runs:
            files = self._of(run)
            yield files.get(path) or file_named(list(files.values()), path)

    def _of(self, run: Run) -> dict[str, WrittenFile]:
        if run not in self._files:
            files = run.load().files
            # The renditions are left behind, as they may be long.
            self._files[run] = {
                one.path: WrittenFile(one.path, one.kind, one.size, one.digest) for one in files
            }
        return self._files[run]


@lru_cache(4096)
def _without_digits(path: str) -> str:
    return re.sub(r"\d+(?:[.:_T-]\d+)*", "0", path)
