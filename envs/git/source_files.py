"""What a commit's files are: which are compiled, and where those of a wheel lie among them."""

import re
from collections import Counter
from collections.abc import Collection

from envs.git.repository import Repository

_COMPILED_SOURCE = re.compile(
    r"\.(c|cc|cpp|cxx|cu|cuh|h|hpp|pyx|pxd|pxi|rs|f|f90|gitmodules)(\.in|\.src|\.tp)?$", re.IGNORECASE
)
_FOLDERS_NOT_BUILT = ("tests/", "docs/", "examples/")
_SUBMODULE = "160000"
_PLAIN_FILE = "100"  # how the modes of all but links and submodules begin


def is_compiled_source(path: str) -> bool:
    return _COMPILED_SOURCE.search(path) is not None and not path.startswith(_FOLDERS_NOT_BUILT)


def blobs_of(repository: Repository, commit: str) -> dict[str, str]:
    """Return the hash of each plain file, by its path."""
    blobs = {}
    for entry in repository("ls-tree", "-r", "-z", commit).split("\0"):
        if entry.startswith(_PLAIN_FILE):
            facts, _, path = entry.partition("\t")
            blobs[path] = facts.split()[2]
    return blobs


def compiled_sources(repository: Repository, commit: str) -> list[str]:
    """A list of submodules counts, since they may hold compiled code."""
    return list(filter(is_compiled_source, blobs_of(repository, commit)))


def compiled_changes(repository: Repository, old: str, new: str) -> list[str]:
    """Return the compiled sources and the submodules in which two commits differ."""
    fields = repository("diff-tree", "-r", "-z", "--no-renames", old, new).split("\0")
    changes = zip(fields[::2], fields[1::2], strict=False)
    return [path for facts, path in changes if _SUBMODULE in facts[:14] or is_compiled_source(path)]


def as_installed(blobs: dict[str, str], installed: Collection[str], subfolder: str) -> dict[str, str]:
    """Return the files of a wheel's packages by the paths that they have once installed.

    A package lies in the folder that holds most of the wheel's modules, such as src/ or python/.
    """
    modules = {path for path in installed if path.endswith(".py")}
    tops = {path.partition("/")[0] for path in modules}
    votes: dict[str, Counter[str]] = {}
    for path in sorted(blobs, key=len):  # among equals, the outermost folder wins
        parts = path.split("/")
        for depth, part in enumerate(parts):
            if part in tops and path.startswith(subfolder) and "/".join(parts[depth:]) in modules:
                votes.setdefault(part, Counter())["/".join(parts[: depth + 1])] += 1

    found = {}
    for top, places in votes.items():
        ((place, _),) = places.most_common(1)
        for path, blob in blobs.items():
            if path == place or path.startswith(place + "/"):
                found[top + path.removeprefix(place)] = blob
    return found
