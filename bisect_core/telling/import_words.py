"""What there is to say of the packages that are installed because the script imports them."""

from collections.abc import Sequence

from bisect_core.telling import wording


def also_installed(names: Sequence[str]) -> str:
    return f"Also installed, for the script's imports: {wording.join(names, len(names))}."


def taken_from_later(names: Sequence[str]) -> str:
    return f"No {wording.join(names, last='or')} of that day could be installed, so a later one was used."


def stranger_question(module: str, distribution: str, corrections: Sequence[str]) -> str:
    return (
        f"The script imports {module}, which firstbad does not know{did_you_mean(corrections)}. "
        f"The index has a package called {distribution}, but anybody may have published it. Install it?"
    )


def did_you_mean(corrections: Sequence[str]) -> str:
    """Return a remark in brackets with a space before it, or nothing if there is no correction."""
    if not corrections:
        return ""
    return f" (did you mean {wording.join(corrections, last='or')}?)"
