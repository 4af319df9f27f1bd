"""What can be wrong with a saved hunt, or with what is asked of it."""

from collections.abc import Sequence

from bisect_core.model.errors import Problem, Unavailable
from bisect_core.telling import wording


def no_hunts() -> Problem:
    return Problem("there are no saved hunts yet; start one with `firstbad run` or `firstbad demo`")


def unknown_id(prefix: str) -> Problem:
    return Problem(f"no hunt's ID starts with {prefix!r}; `firstbad list` shows them")


def ambiguous_id(prefix: str, matches: Sequence[str]) -> Problem:
    return Problem(f"{prefix!r} could be {wording.join(matches)}; give more of the ID")


def newer_format(hunt_id: str, number: int) -> Problem:
    return Problem(f"hunt {hunt_id} was saved by a newer firstbad (format {number}); upgrade to open it")


def damaged(path: str, reason: str) -> Problem:
    return Problem(f"the saved hunt {path} is damaged ({reason}); move it away, the others are safe")


def without_format(path: str) -> Problem:
    return damaged(path, "it has no format version")


def cannot_save(folder: str, error: Exception) -> Unavailable:
    return Unavailable(f"cannot save a hunt in {folder}: {error}")


def cannot_use(path: str, error: Exception) -> Unavailable:
    return Unavailable(f"cannot use {path}: {error}")


def running_already(hunt_id: str) -> Problem:
    return Problem(f"hunt {hunt_id} is running already, in another window or terminal")


def no_mark(label: str) -> Problem:
    return Problem(f"{label} has no mark to undo")


def no_such_candidate(hunt_id: str, candidate: str, known: Sequence[str]) -> Problem:
    return Problem(f"hunt {hunt_id} has no candidate {candidate}; it has {wording.join(known, 12)}")


def not_of_releases() -> Problem:
    return Problem(
        "only a hunt through releases or between two environments can go on to the commits", "repo"
    )


def no_step(hunt_id: str) -> Problem:
    return Problem(f"hunt {hunt_id} has found no step, so there are no two sides to run")


def judged_by_hand(hunt_id: str) -> Problem:
    return Problem(f"hunt {hunt_id} was judged by hand, so its runs cannot be judged without you")


def never_ran(hunt_id: str) -> Problem:
    return Problem(f"the bad side of hunt {hunt_id} does not install, so the script has no share in it")


def no_script_to_shrink(hunt_id: str) -> Problem:
    return Problem(f"hunt {hunt_id} ran a command, so there is no script to shrink")


def would_overwrite_the_script(path: str) -> Problem:
    return Problem(f"{path} is the original, which is never changed; choose another file")


def unknown_condition() -> Problem:
    return Problem(
        "--vary takes python=…, gpu=…, index=… or env:NAME=…, with commas between the values", "grid"
    )


def condition_without_values(name: str) -> Problem:
    return Problem(f"{name} needs at least one value", "grid")


def credential_in_a_grid(variable: str) -> Problem:
    return Problem(f"{variable} looks like a credential, and the values of a grid are saved", "grid")
