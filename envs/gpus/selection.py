"""Finds the cards that the user names, pins a process to them, and picks a build that suits them."""

import re
import sys
from collections.abc import Iterable, Sequence

from bisect_core.model.cards import Card, Survey, Vendor
from bisect_core.telling.problems import system_problems


def find_cards(survey: Survey, choice: str) -> list[Card]:
    """Return the cards that a choice such as "1" or "0,1" names, by index or by the start of a UUID."""
    if not survey.cards:
        raise system_problems.no_gpu_to_choose(choice, survey.absence)
    # CUDA would answer a repeated card by hiding them all.
    return list(dict.fromkeys(_find_card(survey, part.strip()) for part in choice.split(",")))


def _find_card(survey: Survey, text: str) -> Card:
    matches = [card for card in survey.cards if _is_called(card, text)]
    if len(matches) == 1:
        return matches[0]
    withheld = [card for card in survey.withheld if _is_called(card, text)]
    if withheld and not matches:
        raise system_problems.gpu_withheld(withheld[0], survey)
    raise system_problems.not_one_gpu(text, survey.cards)


def _is_called(card: Card, text: str) -> bool:
    if text in (card.label, str(card.index)):
        return True
    if text.isdigit():
        return False
    uuids = [card.uuid.lower(), (card.parent or "").lower()]
    return bool(text) and any(uuid.startswith(text.lower()) for uuid in uuids)


def pinned(variables: dict[str, str], cards: Sequence[Card]) -> dict[str, str]:
    """Return the environment variables with which a process sees these cards alone."""
    if cards[0].vendor == Vendor.NVIDIA:
        # CUDA does not count the cards in NVML's order, so they go by UUID.
        return variables | {"CUDA_VISIBLE_DEVICES": ",".join(card.uuid for card in cards)}

    # ROCm applies these filters one after the other, so only one of them may be set.
    others = {name: value for name, value in variables.items() if not name.endswith("_VISIBLE_DEVICES")}
    if sys.platform == "win32":
        return others | {"HIP_VISIBLE_DEVICES": ",".join(str(card.index) for card in cards)}
    return others | {"ROCR_VISIBLE_DEVICES": ",".join(map(_rocm_name, cards))}


def _rocm_name(card: Card) -> str:
    if card.uuid.startswith("GPU-"):
        return card.uuid
    return str(card.index)


def suggested_variant(variants: Iterable[str], cards: Sequence[Card]) -> str | None:
    """Return the newest of builds such as cu124, rocm6.2 and cpu that the driver supports."""
    offered = list(variants)
    if cards:
        supported = [variant for variant in offered if _supports(cards[0], variant)]
        if supported:
            return max(supported, key=_numbers_in)
    if "cpu" in offered:
        return "cpu"
    return None


def _supports(card: Card, variant: str) -> bool:
    if card.vendor == Vendor.AMD:
        return variant.startswith("rocm")
    needed = re.fullmatch(r"cu(\d+)", variant)
    if not needed or not card.cuda:
        return False
    return int(needed[1]) <= int(card.cuda.replace(".", ""))


def _numbers_in(variant: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", variant)]
