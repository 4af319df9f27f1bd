"""Works out which cards a scheduler, or the user's shell, has left to this process."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from bisect_core.model.cards import Card, Survey, Vendor
from bisect_core.telling.notes import gpu_notes
from envs.gpus.cuda_order import in_cuda_order

_CUDA_MASK = "CUDA_VISIBLE_DEVICES"
_ORDINAL = re.compile(r"\+?[0-9]+")  # CUDA ignores what follows the digits


def masked(survey: Survey) -> Survey:
    """Return the survey with the cards that are not ours set apart. The vendors' tools list them all."""
    if not survey.cards:
        return survey
    names = _masks_in_force(survey.cards[0].vendor)
    if not names:
        return survey

    visible = list(survey.cards)
    for name in names:
        visible = _let_through(os.environ[name], visible)
    mask = gpu_notes.mask({name: os.environ[name] for name in names})
    return replace(
        survey,
        cards=tuple(card for card in survey.cards if card in visible),
        withheld=tuple(card for card in survey.cards if card not in visible),
        mask=mask,
        is_renumbered=_is_renumbered(survey.cards),
        absence="" if visible else gpu_notes.all_withheld(mask),
    )


def _masks_in_force(vendor: Vendor) -> list[str]:
    """Return the variables that filter the cards, in the order in which the runtime applies them."""
    names = [_CUDA_MASK]
    if vendor == Vendor.AMD:
        if "HIP_VISIBLE_DEVICES" in os.environ:
            names = ["HIP_VISIBLE_DEVICES"]
        if sys.platform != "win32":
            names.insert(0, "ROCR_VISIBLE_DEVICES")
    return [name for name in names if name in os.environ]


def _let_through(mask: str, cards: Sequence[Card]) -> list[Card]:
    """Return the cards that a mask names, in its order."""
    visible: list[Card] = []
    for entry in mask.split(","):
        named = _named_by(entry.strip(), cards)
        if not named:
            break  # an invalid entry hides all that follow it
        if any(card in visible for card in named):
            return []  # and a repeated one hides everything
        visible += named
    return visible


def _named_by(entry: str, cards: Sequence[Card]) -> list[Card]:
    """Return the card that one entry names, or all the MIG instances of that card."""
    if digits := _ORDINAL.match(entry):
        indices = _indices_by_ordinal(cards)
        ordinal = int(digits[0])
        if ordinal >= len(indices):
            return []
        return [card for card in cards if card.index == indices[ordinal]]
    if entry.startswith("MIG-"):
        matches = [card for card in cards if card.uuid.startswith(entry)]
        return matches if len(matches) == 1 else []
    if entry.startswith("GPU-"):
        matches = [card for card in cards if (card.parent or card.uuid).startswith(entry)]
        return matches if len({card.index for card in matches}) == 1 else []
    return []


def _is_renumbered(cards: Sequence[Card]) -> bool:
    if not _ORDINAL.match(os.environ.get(_CUDA_MASK, "").strip()):
        return False
    indices = list(_indices_by_ordinal(cards))
    return indices != sorted(indices)


def _indices_by_ordinal(cards: Sequence[Card]) -> Sequence[int]:
    models = {card.index: card.name for card in cards}
    is_cuda = any(card.vendor == Vendor.NVIDIA for card in cards)
    goes_by_bus = os.environ.get("CUDA_DEVICE_ORDER") == "PCI_BUS_ID"
    if is_cuda and not goes_by_bus and len(set(models.values())) > 1:
        return in_cuda_order(tuple(models.items()))
    return list(models)
