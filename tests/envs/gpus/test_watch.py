"""What a run is seen to use, and what is said to disturb it. The test plays the run's part."""

import os
import threading

import pytest

from envs.gpus import Gpus, watch
from envs.gpus.usage import CardUse
from envs.gpus.watch import Watch
from envs.system.stopping import Stop

MIB = 2**20
OURS = os.getpid()  # it descends from its parent, which stands for the warden
ON_THE_HOST = 2**22 + 1  # above any process ID


@pytest.fixture
def driver(loaded_driver):
    with Gpus() as opened:
        yield opened


@pytest.fixture
def run(driver, loaded_driver):
    """Sample card 1 once in each of these states of the driver, and end the run in the last."""

    def through(*states, is_expected=True):
        loaded_driver.write_text(states[0])
        use = CardUse(driver, driver.survey().cards[1], is_expected=is_expected)
        for state in states[1:]:
            loaded_driver.write_text(state)
            use.sample(os.getppid())
        use.conclude()
        return use.peak and use.peak // MIB, use.is_by_whole_card

    return through


@pytest.mark.parametrize("unlisted", ["0", "1", "2", "3"])
def test_the_whole_card_stands_in_for_what_the_driver_does_not_list(run, monkeypatch, unlisted):
    monkeypatch.setenv("GPU_SIM_UNLISTED", unlisted)
    notebook = "1 1 500\n"
    states = [notebook, f"{notebook}1 {OURS} 300", f"{notebook}1 {OURS} 100", notebook]
    assert run(*states) == (300, unlisted != "0")


def test_a_neighbours_memory_is_not_the_runs(run, monkeypatch):
    assert run("", "1 1 500", "") == (None, False)
    monkeypatch.setenv("GPU_SIM_UNLISTED", "1")
    assert run("", "1 1 500") == (None, False)  # it outlasts the run
    assert run("", "1 1 20", "") == (None, False)  # it is too little for a context
    assert run("", "1 1 500", "", is_expected=False) == (None, False)
    monkeypatch.setenv("GPU_SIM_DESKTOP", "1")
    assert run("", "1 1 500", "") == (None, False)


def test_on_a_card_that_it_was_not_given_only_its_own_processes_count(run):
    assert run("", f"1 {ON_THE_HOST} 500", "") == (500, False)
    assert run("", f"1 {ON_THE_HOST} 500", "", is_expected=False) == (None, False)
    assert run("", f"1 {OURS} 500", "", is_expected=False) == (500, False)


@pytest.mark.parametrize(
    ("samples", "was_throttled"), [("x", False), ("..x.", False), ("x....x......", False), ("..xx", True)]
)
def test_throttling_must_last(driver, samples, was_throttled):
    use = CardUse(driver, driver.survey().cards[0], is_expected=True)
    for sample in samples:
        use.sample_throttling(is_throttled=sample == "x")
    assert use.was_throttled == was_throttled


def notes_of_a_timed_run(driver):
    watching = Watch(driver)
    cards = watching.cards[:1]
    with watching.reserved(cards, Stop()), watching.watching(cards):
        pass
    return watching.notes(cards, is_timed=True)


@pytest.mark.parametrize(
    ("load", "unlisted", "notes"), [(0, 0, ()), (4, 0, ()), (90, 0, ("gpu-busy",)), (90, 1, ("gpu-busy",))]
)
def test_busy_means_load(driver, loaded_driver, monkeypatch, load, unlisted, notes):
    monkeypatch.setattr(watch, "_LONGEST_WAIT_FOR_QUIET", 0)
    monkeypatch.setenv("GPU_SIM_LOAD", str(load))
    monkeypatch.setenv("GPU_SIM_UNLISTED", str(unlisted))
    loaded_driver.write_text("0 1 9000")
    assert notes_of_a_timed_run(driver) == notes


def test_load_that_passes_is_waited_for(driver, loaded_driver, monkeypatch):
    monkeypatch.setattr(watch, "_LONGEST_WAIT_FOR_QUIET", 60)
    loaded_driver.write_text("0 1 9000")
    threading.Timer(0.2, loaded_driver.unlink).start()
    assert notes_of_a_timed_run(driver) == ()
