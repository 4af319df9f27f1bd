"""Builds that cannot use the driver or the card, in the words of torch and onnxruntime."""

import pytest

from testbed.simulation import Simulation
from tests.support.stacks import raises

PASSES = {"exit_status": 0}
BUG = raises("ValueError: shape mismatch")
NO_KERNEL = "no kernel image is available for execution on the device"
DROPPED = raises(f"RuntimeError: CUDA error: {NO_KERNEL}")
FALLS_BACK = {"stderr": f"[E:onnxruntime] CUDA failure 209: {NO_KERNEL}\n"}
OLD_DRIVER = {"stderr": "UserWarning: CUDA initialization: The NVIDIA driver on your system is too old\n"}
DISPLAY_CARD = (
    "UserWarning:\nNVIDIA GeForce GT 1030 with CUDA capability sm_61 is not compatible with the current "
    "PyTorch installation.\n"
)


def hunt(*runs):
    return Simulation(lambda place, _: runs[place], len(runs)).finish().result


@pytest.mark.parametrize("dropped", [DROPPED, FALLS_BACK])
def test_the_release_that_dropped_the_card_is_found(dropped):
    assert hunt(*[PASSES] * 3, *[dropped] * 5).first_bad == "3"


def test_a_warning_about_another_card_skips_nothing():
    runs = [PASSES] * 5 + [BUG] * 3
    warned = [{**run, "stderr": DISPLAY_CARD + run.get("stderr", "")} for run in runs]
    assert hunt(*runs[:2], *warned[2:]).first_bad == "5"


@pytest.mark.parametrize("without_the_card", [FALLS_BACK, OLD_DRIVER])
def test_a_pass_without_the_card_clears_no_release(without_the_card):
    result = hunt(PASSES, PASSES, without_the_card, BUG, BUG)
    assert (result.last_good, result.first_bad) == ("1", None)


def test_releases_from_before_the_card_do_not_hide_a_later_bug():
    assert hunt(DROPPED, DROPPED, PASSES, PASSES, PASSES, BUG, BUG).first_bad == "5"
