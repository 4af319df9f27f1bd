"""How a run ended, coarsely enough that an environment which works ends in the same way every time."""

import re
import zlib
from collections.abc import Mapping
from typing import NamedTuple

from bisect_core.evidence.gists import gist
from bisect_core.evidence.transcripts import shortened
from bisect_core.model.failures import Failure
from bisect_core.model.runs import Observation

_COMPARED_OUTPUT = 4000  # characters at each end
_TIME_SPENT = re.compile(r"(?:time|elapsed|took|duration|seconds)\W{1,4}\d[\d.]*|\d[\d.]* ?(?:[mµun]?s|sec)")
# Zero is left, since that is what a script counts or sums when its data is gone.
_OTHER_THAN_ZERO = re.compile(r"-?\b(?!0(?:\.0+)?(?![\w.:]))\w*\d[\w.:+-]*")
_ZERO = re.compile(r"0\.0+")


class Ending(NamedTuple):
    errors: tuple[str, ...] = ()  # the names of the failures, which a test runner may have several of
    wording: int = 0  # a checksum of the failure's message or, with no failure, of the output


def ending_of(seen: Observation, failure: Failure | None, tests: Mapping[str, Failure | None]) -> Ending:
    if failure:
        errors = [f"{name} {failed.name}" for name, failed in tests.items() if failed]
        return Ending((failure.name, *errors), _checksum(gist(failure.message)))
    output = seen.stdout
    if len(output) > 2 * _COMPARED_OUTPUT:
        # Only whole lines, since the place of the cut moves with the length of each number.
        head = output[:_COMPARED_OUTPUT].splitlines()[:1]
        tail = output[-_COMPARED_OUTPUT:].splitlines()[-1:]
        output = "\n".join(head + tail)
    output = _TIME_SPENT.sub("#", shortened(output, seen).lower())
    return Ending(wording=_checksum(_ZERO.sub("0", _OTHER_THAN_ZERO.sub("#", output))))


def _checksum(text: str) -> int:
    return zlib.crc32("".join(text.split()).encode(errors="replace"))
