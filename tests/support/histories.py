"""Made-up histories for the simulation."""

from bisect_core.model.environments import Package
from testbed.simulation import Simulation

NOW = 1_790_000_000.0


def hunt(printing, size=8, version="1.{}.0", stream="stdout", **options):
    """`printing` gets the position, its version and the number of runs so far."""

    def history(place, clock):
        printed = printing(place, version.format(place), clock)
        fields = printed if isinstance(printed, dict) else {stream: printed}
        return {"started": NOW + clock, "folders": (f"/cache/env {place}", f"/tmp/{clock}"), **fields}

    def builds(recipe):
        return {"packages": (Package("demo", version.format(recipe.version)),)}

    return Simulation(history, size, builds=builds, **options).finish().result


def raising(error, line=2, function="spin"):
    frames = f'  File "/me/repro.py", line {line}, in <module>\n  File "/env/w.py", line 9, in {function}\n'
    stderr = f"Traceback (most recent call last):\n{frames}{error}\n"
    return {"exit_status": 1, "stderr": stderr, "folders": ("/env",)}


BEHAVIOURS = {
    ".": {},
    "B": raising("ValueError: the widget cannot spin"),
    "o": raising("OSError: no config"),
    "n": raising("AttributeError: module 'widget' has no attribute 'spin'"),
    "s": {"exit_status": 125},
}


def story(text, **options):
    """A history with one character for each release."""
    return Simulation(lambda place, _: BEHAVIOURS[text[place]], len(text), **options)


def answer(simulation):
    result = simulation.finish().result
    return result.status, result.last_good, result.first_bad


def backported(truth):
    """Three branches with a patch each week, by a string of verdicts each."""
    return {
        f"1.{series}.{patch}": (patch, verdict == "b")
        for series, branch in enumerate(truth)
        for patch, verdict in enumerate(branch)
    }
