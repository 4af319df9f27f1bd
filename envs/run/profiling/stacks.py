"""Turns py-spy's samples, in speedscope's format, into stacks of the user's and the libraries' functions."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import msgspec

from bisect_core.model.runs import Timing
from bisect_core.model.secrets import redact
from bisect_core.model.why.hotspots import Function, Look, Profile, Sampling, Stack

logger = logging.getLogger(__name__)

_MOST_STACKS = 1500
_LONGEST_SYMBOL = 120  # a C++ template can fill a page

_PROCESS = re.compile(r"Process (\d+)")
_TIMED_KERNEL = re.compile(r"<timed (.*)>", re.DOTALL)  # the harness makes its timed calls from such a file
_OUR_FILE = re.compile(r"/_firstbad/|/(?:kernels_bench|envs/system)/inside/")
_IN_STANDARD_LIBRARY = re.compile(r".*/(?:lib(?:64)?/python3[\d.]*t?|Lib)/(.*\.py)")
_COMPILED_FILE = re.compile(r".*\.(?:so[\d.]*|dll|pyd|exe|c|cc|cpp|cxx|h|hpp|src|pyx|pxd|pxi|rs|f|S)")


class _Frame(msgspec.Struct):
    name: str
    file: str | None = None


class _Shared(msgspec.Struct):
    frames: list[_Frame]


class _Thread(msgspec.Struct):
    name: str
    samples: list[list[int]]  # in the order of time


class _Samples(msgspec.Struct):
    shared: _Shared
    profiles: list[_Thread]


class _Role(Enum):
    USERS = auto()
    LIBRARY = auto()
    HIDDEN = auto()
    IMPORT = auto()  # hidden, and marks what it calls as a part of an import
    UNTIMED = auto()  # spoils the whole sample
    THREAD = auto()  # the root of any thread but the main one


class _Call(NamedTuple):
    function: Function
    role: _Role
    kernel: str | None = None


class _Key(NamedTuple):
    functions: tuple[Function, ...]
    is_import: bool
    kernel: str | None


@dataclass(frozen=True)
class StackReader:
    sampling: Sampling
    modules: Sequence[str]  # of the package whose functions count as its own
    scripts: Collection[str]  # the IDs of the processes that are no children of another Python
    secrets: Sequence[str] = ()

    def read(self, path: Path, timings: Sequence[Timing], *, was_ended: bool) -> Profile | None:
        """With `timings`, only the timed calls count, and each kernel's add up to its time per call."""
        try:
            sampled = msgspec.json.decode(path.read_bytes(), type=_Samples)
        except (OSError, msgspec.DecodeError) as error:
            logger.debug("py-spy has left no samples: %s", error)
            return None
        calls = list(map(self._call, sampled.shared.frames))
        counts: Counter[_Key] = Counter()
        has_helpers = False
        for thread in sampled.profiles:
            process = _PROCESS.match(thread.name)
            is_the_script = process is None or process[1] in self.scripts
            samples = thread.samples[len(thread.samples) // 2 :] if was_ended else thread.samples
            for places, count in Counter(map(tuple, samples)).items():
                stack = [calls[place] for place in places]
                roles = {call.role for call in stack}
                if _Role.UNTIMED in roles:
                    continue
                is_main = is_the_script and _Role.THREAD not in roles
                has_helpers |= not is_main
                if is_main or self.sampling.look is Look.BUSY:
                    counts[_key_of(stack)] += count

        counts = _fewer(counts)
        functions = tuple(dict.fromkeys(function for key in counts for function in key.functions))
        return Profile(functions, tuple(self._stacks(counts, functions, timings)), has_helpers, was_ended)

    def _stacks(
        self, counts: Counter[_Key], functions: Sequence[Function], timings: Sequence[Timing]
    ) -> Iterator[Stack]:
        places = {function: place for place, function in enumerate(functions)}
        per_call = {timing.key: timing.seconds for timing in timings if timing.seconds}
        totals: Counter[str | None] = Counter()
        for key, count in counts.items():
            totals[key.kernel] += count
        for key, count in counts.items():
            if not timings or self.sampling.duration:
                seconds = count / self.sampling.rate
            elif key.kernel in per_call:
                seconds = count / totals[key.kernel] * per_call[key.kernel]
            else:
                continue
            if key.functions:
                yield Stack(tuple(places[one] for one in key.functions), count, seconds, key.is_import)

    def _call(self, frame: _Frame) -> _Call:
        path = (frame.file or "").replace("\\", "/")
        name = redact(frame.name, self.secrets)[:_LONGEST_SYMBOL]
        _, is_installed, installed = path.rpartition("/site-packages/")
        standard = _IN_STANDARD_LIBRARY.fullmatch(path)
        is_compiled = _COMPILED_FILE.fullmatch(path) is not None
        file = path.rpartition("/")[2]
        is_own = False
        if is_installed:
            file = installed
            is_own = any(f"{file.replace('/', '.')}.".startswith(f"{module}.") for module in self.modules)
        elif standard:
            file = standard[1]
        elif is_compiled and not path.startswith("/usr/"):
            # With debug information, the path is that of the source, on the machine that built it.
            is_source = not re.search(r"\.(?:so[\d.]*|dll|exe)$", path)
            is_own = is_source and not set(path.split("/")).isdisjoint(self.modules)

        function = Function(name, redact(file, self.secrets), is_own)
        if timed := _TIMED_KERNEL.fullmatch(frame.file or ""):
            return _Call(function, _Role.HIDDEN, timed[1])
        is_library = bool(is_installed or standard or is_compiled or path.startswith("<frozen"))
        return _Call(function, _role_of(function, path) or (_Role.LIBRARY if is_library else _Role.USERS))


def _role_of(function: Function, path: str) -> _Role | None:
    """Return the role of a frame that is never shown."""
    if _OUR_FILE.search(path):
        sets_up_a_benchmark = path.endswith("/asv_files.py") and function.bare_name == "renew"
        return _Role.UNTIMED if sets_up_a_benchmark or path.endswith("/profiled.py") else _Role.HIDDEN
    if path.startswith(("<frozen importlib", "<frozen zipimport")):
        return _Role.IMPORT
    if function.file in ("<frozen site>", "site.py") and function.name == "main":
        return _Role.UNTIMED
    if function.file == "threading.py" and function.bare_name == "_bootstrap":
        return _Role.THREAD
    if not path or function.name.startswith("0x"):
        return _Role.HIDDEN
    return None


def _key_of(stack: Sequence[_Call]) -> _Key:
    kernel = next((call.kernel for call in stack if call.kernel is not None), None)
    shown = [call for call in stack if call.role in (_Role.USERS, _Role.LIBRARY)]
    # What leads up to the user's code, such as pytest or IPython, explains nothing.
    starts = (place for place, call in enumerate(shown) if call.role is _Role.USERS or call.function.is_own)
    functions = (call.function for call in shown[next(starts, 0) :])
    is_import = any(call.role is _Role.IMPORT for call in stack)
    # A recursive function counts once.
    return _Key(tuple(dict.fromkeys(functions)), is_import, kernel)


def _fewer(counts: Counter[_Key]) -> Counter[_Key]:
    """Give the rarest stacks to their callers, until there are few enough to be saved."""
    while len(counts) > _MOST_STACKS:
        ranked = counts.most_common()
        counts = Counter(dict(ranked[: _MOST_STACKS // 2]))
        for key, count in ranked[_MOST_STACKS // 2 :]:
            counts[key._replace(functions=key.functions[:-1])] += count
    return counts
