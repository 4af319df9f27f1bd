"""Spares a search of commits most of its builds, by searching them first on the newer end's files."""

from bisect_core.findings.plan import Adjustments
from bisect_core.judging.tally import Judge
from bisect_core.model.environments import Loan, Noun, Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.stages.behaviour.runs_as_verdicts import Runs
from bisect_core.stages.behaviour.tracing import Tracer
from bisect_core.stages.state import Search

FEWEST_WORTH_A_LOAN = 5  # commits; fewer take no more builds than the two beside the step


def loan_of(search: Search, side: Recipe, commit: str) -> Loan:
    build = search.built(Purpose(Stage.COMMIT), side)
    is_installed = any(package.name == search.name for package in build.packages)
    return Loan(side, commit, search.name if is_installed else build.subject, build.python_series)


def build_where_borrowed_files_turn(search: Search, judge: Judge, good: int, bad: int) -> None:
    """Have the commits beside each turn built and run. Only those runs are evidence for the search."""
    if search.listing.noun is not Noun.COMMIT or bad - good < FEWEST_WORTH_A_LOAN or search.marks:
        return
    if not search.recipe(good + 1).from_source:
        return
    newer = search.recipe(good if search.listing.seeks_fix else bad)
    borrowed = search.over(search.listing)
    borrowed.adjustments = Adjustments(loan=loan_of(search, newer, newer.commit))

    runs = Runs(borrowed, judge, Purpose.of(Stage.COMMIT, "borrowed", judge.symptom.key))
    ends = [borrowed.recipe(good), borrowed.recipe(bad)]
    runs.require(Purpose(Stage.ENDS, within=runs.scope), ends, 1)
    if not (runs.tally(good).good and runs.tally(bad).bad):
        return
    course = Tracer(runs, good, bad).trace()
    sides = [side for turn in course.turns for side in search.sides(turn.gap)] if course else []
    search.require(Purpose(Stage.SEARCH), [side for side in sides if not search.log.runs(side)], 1)
