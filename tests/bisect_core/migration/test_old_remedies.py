"""A hunt of format 1 saved no remedies, so they are worked out from its runs."""

import shutil

import pytest

from app.hunt.saved_hunts import Hunt
from bisect_core.findings.remedies import AddPackage, SwapEnds
from tests.support.saved import SAVED


@pytest.mark.parametrize(
    ("name", "remedies"),
    [("swapped-ends", (SwapEnds("1.2", "1.0"),)), ("no-difference", (AddPackage("pyyaml"),)), ("range", ())],
)
def test_the_remedies_of_a_saved_hunt(name, remedies, home):
    (home / "hunts").mkdir(parents=True)
    shutil.copy(SAVED / "1" / f"{name}.sqlite", home / "hunts")
    with Hunt.open(name) as hunt:
        assert hunt.view().remedies == remedies
