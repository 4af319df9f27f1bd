"""A project's variants, such as cu126: which of them a driver can run, and which to use for each release."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

from packaging.version import Version

from bisect_core.model.environments import Package

Cuda = tuple[int, int]

_CUDA_VARIANT = re.compile(r"cu(\d+)(\d)")
# These are numbered as CUDA itself is. The runtime has lost its suffix with CUDA 13.
_NUMBERED_AS_CUDA = re.compile(r"nvidia-cuda-runtime(-cu\d+)?|cuda-toolkit")
_NAMED_AFTER_CUDA = re.compile(r"nvidia-.+-cu(\d\d)")
_FIRST_WITH_COMPATIBLE_MINORS = 11


def cuda_of_variant(variant: str) -> Cuda | None:
    found = _CUDA_VARIANT.fullmatch(variant)
    return (int(found[1]), int(found[2])) if found else None


def cuda_numbered(version: str) -> Cuda:
    parsed = Version(version)
    return parsed.major, parsed.minor


def cuda_among(packages: Sequence[Package]) -> Cuda | None:
    """Return the CUDA that a wheel was built for, going by the packages that it brings."""
    exact = [cuda_numbered(one.version) for one in packages if _NUMBERED_AS_CUDA.fullmatch(one.name)]
    suffixes = [_NAMED_AFTER_CUDA.fullmatch(one.name) for one in packages]
    return max(exact or [(int(suffix[1]), 0) for suffix in suffixes if suffix], default=None)


def can_run(driver: Cuda, needed: Cuda | None) -> bool:
    if needed is None:
        return True
    if needed[0] < _FIRST_WITH_COMPATIBLE_MINORS:
        return needed <= driver
    return needed[0] <= driver[0]


def fitting_variants(names: Iterable[str], driver: Cuda) -> list[str]:
    """Return the CUDA variants that a driver can run, the best first."""
    needs = {name: cuda for name in names if (cuda := cuda_of_variant(name)) and can_run(driver, cuda)}

    def preference(name: str) -> tuple[int, bool, int]:
        major, minor = needs[name]
        # A later minor runs, but the driver cannot compile its PTX.
        is_later = needs[name] > driver
        return -major, is_later, minor if is_later else -minor

    return sorted(needs, key=preference)


def cover(offers: Sequence[Collection[str]], preferred: Sequence[str]) -> list[str | None]:
    """Given the variants that each release has, choose one for each, with as few changes as can be.

    It begins at the first release. None stands for a release that has no variant to offer.
    """

    def reach(variant: str, start: int) -> int:
        return len(list(takewhile(lambda offer: variant in offer or not offer, offers[start:])))

    chosen: list[str | None] = []
    current = None
    for place, offer in enumerate(offers):
        if offer and current not in offer:
            reaches = {variant: reach(variant, place) for variant in preferred if variant in offer}
            current = max(reaches, key=reaches.__getitem__)
        chosen.append(current if offer else None)
    return chosen
