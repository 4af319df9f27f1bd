"""What the vendors' libraries say of the cards."""

import sys
from types import SimpleNamespace

import pytest

from bisect_core.model.cards import Card, Survey, Vendor
from bisect_core.telling.notes import gpu_notes
from envs.gpus.amd import Amd
from envs.gpus.masks import masked
from envs.gpus.selection import pinned, suggested_variant


@pytest.mark.parametrize(
    ("vendor", "cuda", "variant"),
    [
        ("nvidia", "12.4", "cu124"),
        ("nvidia", "12.2", "cu121"),
        ("nvidia", "10.2", "cpu"),
        ("amd", None, "rocm6.10"),
        (None, None, "cpu"),
    ],
)
def test_the_newest_variant_that_the_driver_supports(vendor, cuda, variant):
    cards = [Card(0, "", "", vendor, cuda=cuda)] if vendor else []
    assert (
        suggested_variant(["cpu", "cu118", "cu121", "cu124", "cu130", "rocm6.2", "rocm6.10"], cards)
        == variant
    )


def test_amd_cards_in_the_shapes_of_amdsmi(monkeypatch):
    answers = {
        "asic_info": {"market_name": "Instinct MI300X"},
        "enumeration_info": {"hip_uuid": "GPU-0123abcd"},
        "vram_usage": {"vram_total": 1024, "vram_used": 16},
        "activity": {"gfx_activity": "N/A"},
        "metrics_info": {"throttle_status": True, "temperature_hotspot": 37},  # as some Radeons idle
        "process_list": [{"pid": 7, "memory_usage": {"vram_mem": 4096}}],
    }
    queries = {f"amdsmi_get_gpu_{name}": lambda _, answer=answer: answer for name, answer in answers.items()}
    library = SimpleNamespace(
        amdsmi_init=list, amdsmi_get_processor_handles=lambda: [0], AmdSmiException=OSError, **queries
    )
    monkeypatch.setitem(sys.modules, "amdsmi", library)
    (card,) = Amd().survey().cards
    assert (card.name, gpu_notes.state(card), Amd().processes(card)) == (
        "Instinct MI300X",
        "16 of 1024 MiB, load not reported",
        {7: 4096},
    )
    answers["metrics_info"]["temperature_hotspot"] = 108
    assert Amd().survey().cards[0].is_throttled
    if sys.platform != "win32":
        assert pinned({"CUDA_VISIBLE_DEVICES": "3"}, [card]) == {"ROCR_VISIBLE_DEVICES": "GPU-0123abcd"}
    monkeypatch.setitem(sys.modules, "amdsmi", None)
    assert "no GPU was found" in Amd().survey().absence


@pytest.mark.skipif(sys.platform == "win32", reason="ROCR_VISIBLE_DEVICES is Linux's")
def test_hips_mask_counts_within_rocms(monkeypatch):
    survey = Survey(tuple(Card(index, "Instinct", f"GPU-{index}a", Vendor.AMD) for index in range(4)))
    monkeypatch.setenv("ROCR_VISIBLE_DEVICES", "3,GPU-1a")
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "1")
    assert [card.index for card in masked(survey).cards] == [1]
