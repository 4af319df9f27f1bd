"""A real driver. `python3 dev.py gpu` runs this in a Python that may lack our dependencies."""

import pytest


@pytest.mark.gpu
def test_a_real_card_is_listed_with_its_memory():
    machine = pytest.importorskip("envs.gpus")
    cards = [card for card in machine.survey().cards if "Simulated" not in card.name]
    if not cards:
        pytest.skip("needs a GPU")
    assert cards[0].memory > cards[0].used >= 0
