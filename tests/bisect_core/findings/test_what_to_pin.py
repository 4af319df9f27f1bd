"""What to pin, where another package than the searched one is blamed."""

import pytest

from bisect_core.findings.answers import Step
from bisect_core.findings.what_to_pin import pins_for
from bisect_core.model.environments import Noun
from bisect_core.model.result import Blame, Pin

STEP = Step("widget", Noun.RELEASE, False, "1.0", "1.1", ("1.1",), 1.0)


@pytest.mark.parametrize(
    ("blame", "pin"),
    [
        (Blame("gear", "2", "3"), Pin("gear", "<3")),
        (Blame("gear", "3", "2"), Pin("gear", ">=3")),
        (Blame("gear", "2+cpu", "3+cpu"), Pin("gear", "<3")),
        (Blame("python", "3.9", "3.10"), Pin("python", "<3.10")),
        (Blame("gear", "2+cpu", "2+cu124"), Pin("widget", "!=1.1")),
        (Blame("gear", None, "2"), Pin("widget", "!=1.1")),
        (Blame("widget", "1.0", "1.1"), Pin("widget", "!=1.1")),
    ],
)
def test_the_culprit_is_pinned_wherever_a_limit_can_keep_it_off(blame, pin):
    assert pins_for(STEP, blame, "!=1.1", (), "widget") == (pin,)
