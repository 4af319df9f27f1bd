"""The words on the charts."""

NO_SWEEPS = "No kernel sweeps sizes."
DOTS_ARE_PROCESSES = "One dot for each process, and their median"


def dots_are_runs(metric: str) -> str:
    return f"{metric}, one dot for each run"


def ratio_legend(baseline: str | None, *, has_peaks: bool) -> str:
    signs = "▲ slower   ▼ faster   ? unsure   ! see its notes"
    measure = "Time or peak memory" if has_peaks else "Time"
    return f"{measure} over that of {baseline or 'the version before'}.   {signs}"


def step_from(before: str, change: str) -> str:
    return f"against {before}: {change}"


def timed_as(name: str, *, is_warm: bool) -> str:
    return f"{name} (warm)" if is_warm else name


def kernel_in(kernel: str, candidate: str) -> str:
    return f"{kernel} in {candidate}"
