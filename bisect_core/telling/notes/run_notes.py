"""How a process ended, for the kernel that it was timing."""


def ending(status: int, crash: str | None, *, timed_out: bool) -> str:
    if timed_out:
        return "it hangs"
    if crash:
        return f"it crashes with {crash}"
    return f"exit {status}"
