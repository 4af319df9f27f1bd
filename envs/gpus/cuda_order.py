"""The order in which CUDA counts cards of several models. It puts first the one that it thinks fastest."""

import logging
import os
import subprocess
import sys
from functools import cache

from envs.system.processes import INSIDE

logger = logging.getLogger(__name__)

_SECONDS_FOR_CUDA = 30


@cache
def in_cuda_order(models: tuple[tuple[int, str], ...]) -> tuple[int, ...]:
    """Given NVML's index and name of each card, return the indices as CUDA counts them."""
    left = dict(models)
    names = _names_from_cuda()
    if sorted(names) != sorted(left.values()):
        logger.debug("CUDA lists %s, so NVML's order is taken for its own", names)
        return tuple(left)

    indices = []
    for name in names:
        index = next(index for index in left if left[index] == name)  # equals go by their bus
        del left[index]
        indices.append(index)
    return tuple(indices)


def _names_from_cuda() -> list[str]:
    """Ask in another process, since CUDA reads its mask only once, and stays loaded."""
    unmasked = {name: value for name, value in os.environ.items() if name != "CUDA_VISIBLE_DEVICES"}
    command = [sys.executable, "-I", "-S", str(INSIDE / "cuda_names.py")]
    try:
        ended = subprocess.run(
            command, env=unmasked, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS_FOR_CUDA
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        logger.debug("CUDA does not answer: %r", error)
        return []
    return ended.stdout.decode(errors="replace").splitlines()
