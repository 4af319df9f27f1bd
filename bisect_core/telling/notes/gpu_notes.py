"""A GPU in words, and the reasons why a machine has none."""

import shlex
from collections.abc import Mapping

from bisect_core.model.cards import Card, Survey
from bisect_core.telling import wording

_BYTES_PER_MEBIBYTE = 2**20


def title(card: Card) -> str:
    parts = [f"GPU {card.label}: {card.name}"]
    if card.driver:
        parts.append(f"driver {card.driver}")
    if card.cuda:
        parts.append(f"CUDA {card.cuda}")
    return ", ".join(parts)


def state(card: Card) -> str:
    parts = [_memory(card)]
    if card.instance is None:  # MIG never reports a load
        parts.append(_load(card))
    if card.is_throttled:
        parts.append("throttled")
    return ", ".join(parts)


def _memory(card: Card) -> str:
    if card.memory is None or card.used is None:
        return "memory not reported"
    return f"{card.used // _BYTES_PER_MEBIBYTE} of {card.memory // _BYTES_PER_MEBIBYTE} MiB"


def _load(card: Card) -> str:
    if card.load is None:
        return "load not reported"
    return f"load {card.load}%"


def mask(variables: Mapping[str, str]) -> str:
    return " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())


def all_withheld(mask: str) -> str:
    return f"every GPU is hidden by {mask}"


def withheld(survey: Survey) -> str:
    cards = wording.join([f"GPU {card.label}" for card in survey.withheld], most=8)
    return f"{survey.mask} hides {cards}{numbering(survey)}"


def numbering(survey: Survey) -> str:
    """Return what explains a mask that seems to hide the very card that it names."""
    return ", as CUDA counts the fastest card first" if survey.is_renumbered else ""


def nvidia_not_installed() -> str:
    return "no GPU was found, since no NVIDIA driver is installed"


def nvidia_not_loaded() -> str:
    return "no GPU was found, since the NVIDIA driver is not loaded"


def nvidia_version_mismatch() -> str:
    return "the NVIDIA driver and its library do not match (a version mismatch); a reboot usually cures that"


def nvidia_forbidden() -> str:
    return "this user may not talk to the NVIDIA driver"


def nvidia_silent(code: int) -> str:
    return f"the NVIDIA driver does not answer (NVML error {code})"


def nvidia_sees_none() -> str:
    return "the NVIDIA driver sees no GPU"


def neither_vendor_sees_any() -> str:
    return "no GPU was found, by NVIDIA's driver or by AMD's"
