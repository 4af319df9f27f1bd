"""A hunt that names no step offers something to do next."""

import pytest

from bisect_core.findings.remedies import DropSymptom, Measure, RunAgain
from testbed.simulation import Simulation
from tests.support.histories import raising

FAILS = raising("ValueError: no")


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
