"""What the set-up page says about a hunt before it starts."""

from bisect_core.model.request import Script, ScriptKind
from bisect_core.telling import wording


def estimate(releases: int, installs: int, largest_size: int) -> str:
    """Return how much work a search is. A size of 0 means that the index gives none."""
    parts = [wording.count(releases, "release"), f"about {installs} to install"]
    if largest_size:
        parts.append(f"up to {wording.size(largest_size)} each, and their dependencies")
    return " · ".join(parts)


def suitable_variant(variant: str) -> str:
    if variant.startswith("cu"):
        return "If this driver cannot run the usual builds, others are chosen. “Build” overrides that."
    return f"Under “Build”, {variant} is the newest that suits this machine."


def script_caption(script: Script) -> str:
    """Return the script's name, and how it is run unless that is as plain Python."""
    name = script.name if script.path else "Script"
    match script.kind:
        case ScriptKind.PYTHON:
            return name
        case ScriptKind.TESTS:
            return f"{name} · runs under pytest"
        case ScriptKind.NOTEBOOK:
            return f"{name} · runs cell by cell"
        case ScriptKind.PYTHON_PASTE | ScriptKind.IPYTHON_PASTE:
            return f"{name} · runs as at the prompt"
