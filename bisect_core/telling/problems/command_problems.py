"""How a command says that it cannot go on. `firstbad --help` loads this module, so it imports little."""

from bisect_core.model.errors import Problem


def unfit_arguments(reason: str, program: str) -> Problem:
    return Problem(f"{reason} (see `{program} --help`)")


def system_error(error: OSError) -> Problem:
    if error.filename:
        return Problem(f"{error.filename}: {error.strerror}")
    return Problem(str(error))


def interrupted() -> Problem:
    return Problem("interrupted")


def resume_later(obstacle: Problem, hunt_id: str) -> Problem:
    return Problem(f"{obstacle}. Then go on with: firstbad resume {hunt_id}")


def unknown_ending(name: str, endings: tuple[str, ...]) -> str:
    """Return the reason alone, since argparse puts the flag before it."""
    return f"{name} must end in one of {' '.join(endings)}"
