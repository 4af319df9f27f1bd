"""A hunt that names no step offers something to do next."""

import pytest

from bisect_core.findings.remedies import DropSymptom, Measure, RunAgain
from testbed.simulation import Simulation
from tests.support.histories import raising

FAILS = raising("ValueError: no")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("behave", "options", "remedy"),
    [
        (lambda *_: {}, {}, RunAgain()),
        (lambda *_: {}, {}, Measure("time")),
        (lambda *_: FAILS, {}, RunAgain()),
        (lambda *_: {"stdout": "done"}, {"metric": "loss"}, RunAgain()),
        (lambda place, _: FAILS if place > 4 else {}, {"symptom": "install"}, DropSymptom()),
    ],
)
def test_a_dead_end_has_its_remedy(behave, options, remedy):
    outcome = Simulation(behave, 10, **options).finish()
    assert not outcome.result.has_step
    assert remedy in outcome.plan.remedies


def test_an_old_release_that_lacks_the_feature_puts_no_blame_on_the_script():
    lacks_it = raising("AttributeError: module 'demo' has no attribute 'style'")
    result = Simulation(lambda place, _: {} if place else lacks_it, 10, good=None, bad=None).finish().result
    assert (result.status, "at fault" in result.message) == ("no-difference", False)
