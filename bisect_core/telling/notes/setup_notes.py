"""What the set-up page says about a hunt before it starts."""

from bisect_core.telling import wording


def estimate(releases: int, installs: int, largest_size: int) -> str:
    """Return how much work a search is. A size of 0 means that the index gives none."""
    parts = [wording.count(releases, "release"), f"about {installs} to install"]
    if largest_size:
        parts.append(f"up to {wording.size(largest_size)} each, and their dependencies")
    return " · ".join(parts)


def suitable_variant(variant: str) -> str:
    return f"Under “Build”, {variant} is the newest that suits this machine."
