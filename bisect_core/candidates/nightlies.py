"""Which nightlies go with a release: those of its own variant."""

from collections.abc import Sequence

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from bisect_core.candidates.releases import Release, commit_in
from bisect_core.candidates.variants import cuda_among
from bisect_core.model.environments import Build, Metadata, variant_in

WITHOUT_A_GPU = "cpu"


def variant_of(build: Build, name: str) -> str | None:
    """Return which build of a package an environment has, such as cu126, if anything shows it.

    The main index allows no local versions, so there it shows only in the CUDA libraries that it requires.
    """
    for package in build.packages:
        own = Version(package.version) if package.name == name and package.version else None
        if own and own.local and not commit_in(own):
            return own.local
    requires = build.metadata.get(name, Metadata()).requires
    required = {canonicalize_name(Requirement(line).name) for line in requires}
    is_for_cuda = cuda_among([package for package in build.packages if package.name in required])
    cuda = cuda_among(build.packages) if is_for_cuda else None
    return f"cu{cuda[0]}{cuda[1]}" if cuda else None


def of_variant(nightlies: Sequence[Release], variant: str | None) -> list[Release]:
    """Return the nightlies of this variant, or else those that name none."""
    own = [one for one in nightlies if one.version.local == (variant or WITHOUT_A_GPU)]
    plain = [one for one in nightlies if not variant_in(str(one.version))]
    if variant:
        return own or plain
    return plain or own
