"""The native libraries that wheels bundle, such as BLAS and cuDNN."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LibraryChange:
    """A library's versions on the two sides. None means that it is absent there."""

    name: str
    package: str  # the distribution that bundles it
    good: str | None
    bad: str | None
