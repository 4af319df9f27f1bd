"""What a worker builds ahead."""

import os

import pytest

from app.hunt import scheduling
from tests.support.histories import story


class OneWorker:
    name = ""
    pythons = ()
    ready = ()


@pytest.mark.parametrize(("cores", "ahead"), [(2, {"8", "4"}), (8, {"8", "4", "2", "6", "5", "7"})])
def test_an_install_is_a_guess_only_with_spare_cores(monkeypatch, cores, ahead):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    simulation = story(".......BB")
    built = set()
    while (plan := simulation.plan()).needs:
        (task,) = scheduling.assign(plan.needs, [OneWorker()], plan, simulation.log).values()
        built |= {recipe.version for recipe in task.likely}
        simulation.carry_out(task.probe)
    assert built == ahead
