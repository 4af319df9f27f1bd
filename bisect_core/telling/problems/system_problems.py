"""What can be wrong with this machine's files, processes and GPUs, or with a run on it."""

from collections.abc import Sequence

from bisect_core.model.cards import Card
from bisect_core.model.errors import Problem, Unavailable
from bisect_core.telling import wording


def cannot_read(path: str, reason: str | None, field: str | None) -> Problem:
    return Problem(f"cannot read {path}: {(reason or 'unknown error').lower()}", field)


def unusable_project_file(path: str, reason: str) -> Problem:
    return Problem(f"{path} cannot be used: {reason}")


def cannot_run_process(reason: str | None) -> Unavailable:
    return Unavailable(f"could not run a process: {reason or 'its warden was killed'}")


def working_folder_gone(folder: str) -> Problem:
    return Problem(f"the folder that the hunt runs in, {folder}, is gone")


def interpreter_outside_environment(name: str) -> Problem:
    return Problem(
        f"{name} is an interpreter outside the tested environment; write plain `python`", "command"
    )


def program_outside_environment(name: str) -> Problem:
    return Problem(
        f"{name} is not in the tested environment; add its package, as in --with {name}", "command"
    )


def no_gpu_to_choose(choice: str, absence: str) -> Problem:
    return Problem(f"GPU {choice} cannot be used: {absence}", "gpu")


def not_one_gpu(choice: str, cards: Sequence[Card]) -> Problem:
    known = wording.join([f"{card.index} ({card.name})" for card in cards], most=8)
    return Problem(f"{choice!r} is not one GPU's index or UUID; there are {known}", "gpu")
