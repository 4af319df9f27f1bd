"""The names of the environments that a hunt makes up. A recipe is saved with its name, and found by it."""

BEFORE = "before"
AFTER = "after"


def mix(moved: int, total: int, *, is_second_way: bool) -> str:
    return f"mix {moved}/{total}+" if is_second_way else f"mix {moved}/{total}"


def version_in_mix(version: str | None, mix: str) -> str:
    return f"{version} in {mix}"


def release(name: str, version: str) -> str:
    return f"{name} {version}"


def crossed(last_good: str | None) -> str:
    return f"{last_good} crossed"


def forced(name: str) -> str:
    return f"{name} forced"


def alone(name: str) -> str:
    return f"{name} alone"
