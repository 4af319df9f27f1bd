"""Which cards a scheduler has left us, and how they are named."""

import subprocess
import sys

import pytest

from bisect_core.model.errors import Problem
from envs import gpus as machine
from envs.gpus.selection import find_cards, pinned
from envs.system.processes import INSIDE

pytestmark = pytest.mark.usefixtures("loaded_driver")


def labels(cards):
    return [card.label for card in cards]


@pytest.mark.slow
@pytest.mark.parametrize("order", ["FASTEST_FIRST", "PCI_BUS_ID"])
@pytest.mark.parametrize(
    "mask",
    ["", "0", "1", "1,0", " 1", "0,-1,1", "-1", "2", "1,odd", "1gpu", "NoDevFiles", "GPU-2222", "GPU-"],
)
def test_a_mask_leaves_us_what_it_leaves_cuda(monkeypatch, mask, order):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", mask)
    monkeypatch.setenv("CUDA_DEVICE_ORDER", order)
    by_cuda = subprocess.check_output([sys.executable, "-S", INSIDE / "cuda_names.py"], text=True)
    survey = machine.survey()
    assert sorted(card.name for card in survey.cards) == sorted(by_cuda.splitlines())
    assert len(survey.cards + survey.withheld) == 2


@pytest.mark.parametrize(
    ("mask", "visible"),
    [("MIG-4444", ["1.2"]), ("GPU-2", ["1.0", "1.2"]), ("MIG-", []), ("MIG-3,MIG-9", ["1.0"]), ("0,0", [])],
)
def test_a_mask_on_a_split_card(monkeypatch, mask, visible):
    monkeypatch.setenv("GPU_SIM_MIG", "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", mask)
    assert labels(machine.survey().cards) == visible


@pytest.mark.parametrize(
    ("mask", "choice", "refusal"),
    [
        ("GPU-2222", "0", "GPU 0 is outside CUDA_VISIBLE_DEVICES=GPU-2222; within it there is only 1 "),
        ("GPU-2222", "1,gpu-1111", "GPU 0 is outside CUDA_VISIBLE_DEVICES"),
        ("0", "0", "GPU 0 is outside CUDA_VISIBLE_DEVICES=0, as CUDA counts the fastest card first"),
        ("GPU-2222", "7", "'7' is not one GPU's index or UUID; there is only 1 "),
        ("", "0", "every GPU is hidden by CUDA_VISIBLE_DEVICES=''"),
    ],
)
def test_a_card_outside_the_mask_is_refused(monkeypatch, mask, choice, refusal):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", mask)
    with pytest.raises(Problem, match=refusal):
        find_cards(machine.survey(), choice)


def test_a_mig_instance_is_a_card_of_its_own(monkeypatch):
    monkeypatch.setenv("GPU_SIM_MIG", "1")
    monkeypatch.setenv("GPU_SIM_THROTTLE", str(0x40))
    survey = machine.survey()
    assert labels(survey.cards) == ["0", "1.0", "1.2"]
    (instance,) = find_cards(survey, "MIG-4444,1.2")
    assert (instance.memory, instance.load, instance.is_throttled) == (6144 * 2**20, None, True)
    assert pinned({}, [instance]) == {"CUDA_VISIBLE_DEVICES": "MIG-44444444-4444-4444-4444-444444444444"}
    with pytest.raises(Problem, match=r"1\.0 \(.* and 1\.2 \("):
        find_cards(survey, "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", instance.uuid)
    assert labels(find_cards(machine.survey(), "1")) == ["1.2"]


@pytest.mark.parametrize(
    ("reasons", "is_throttled"), [(0x1, False), (0x4, False), (0x4 | 0x20, True), (0x8, True), (0x80, True)]
)
def test_the_power_cap_is_no_throttling(monkeypatch, reasons, is_throttled):
    monkeypatch.setenv("GPU_SIM_THROTTLE", str(reasons))
    assert machine.survey().cards[0].is_throttled == is_throttled
