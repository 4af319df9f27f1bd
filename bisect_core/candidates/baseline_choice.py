"""Which of a comparison's versions the user means by `--baseline`."""

import re

from packaging.version import InvalidVersion, Version

from bisect_core.model.environments import Candidate, Listing
from bisect_core.model.request import PREVIOUS
from bisect_core.telling.problems import input_problems


def baseline_named(text: str, listing: Listing) -> str:
    """Return the label of the one version that the text names, or PREVIOUS."""
    labels = [candidate.label for candidate in listing.candidates]
    if text == PREVIOUS or text in labels:
        return text
    named = [candidate.label for candidate in listing.candidates if _is_another_name(text, candidate)]
    if len(named) != 1:
        raise input_problems.no_such_baseline(text, labels)
    return named[0]


def _is_another_name(text: str, candidate: Candidate) -> bool:
    recipe = candidate.recipe
    if recipe.commit:
        return len(text) >= 4 and recipe.commit.startswith(text)
    if recipe.wheel and re.split(r"[/\\]", text)[-1] == candidate.label:
        return True
    try:
        version = Version(recipe.version)
        # A build that suits the driver may have been put in place of the release that was typed.
        return Version(text) in (version, Version(version.public))
    except InvalidVersion:
        return False
