"""The runs that tell whether the script itself still works. They come before those of any stage."""

from bisect_core.findings.stops import Blocked
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions
from bisect_core.stages.state import Search

_FAILURES_BEFORE_PATIENCE = 2  # a machine that has only become slow is no outage
_QUOTED_LINE = 300  # characters


def run_control(search: Search, *, is_ending: bool) -> None:
    """Return once no run is in doubt. `is_ending` says that the stages want no more runs."""
    log = search.log
    watch = log.watch
    recipe = watch.wanted(is_ending=is_ending)
    has_runs_left = log.spent < log.request.limits.max_runs
    if recipe is None or watch.control is None or not (has_runs_left or watch.outage):
        return
    is_the_control = recipe == watch.control.build.recipe
    slot = watch.control.slot if is_the_control else ""
    is_patient = not is_the_control or len(watch.streak) >= _FAILURES_BEFORE_PATIENCE
    # The run is evidence like any other, but those of a follow-up stay out of the first search.
    conditions = None
    if slot or not log.runs(recipe):
        conditions = Conditions(slot=slot or None)
    search.run(Purpose(Stage.CONTROL), recipe, conditions, patient=is_patient)


def blocked(search: Search) -> Blocked | None:
    """Return the outage that keeps the hunt from going on."""
    watch = search.log.watch
    run = watch.outage
    if run is None or watch.control is None:
        return None
    label = run.build.recipe.label
    if run.failure:
        return Blocked(label, run.failure)
    usual = set(watch.control.load().stdout.splitlines())
    new_lines = (line for line in run.load().stdout.splitlines() if line.strip() and line not in usual)
    return Blocked(label, None, next(new_lines, "").strip()[:_QUOTED_LINE])
