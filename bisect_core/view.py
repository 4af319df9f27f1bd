"""A hunt as the terminal and the window show it. Neither decides anything of its own."""

import math
from dataclasses import dataclass, replace
from datetime import datetime

from bisect_core import wording
from bisect_core.log import Log, Run
from bisect_core.model import Build, Observation, Recipe, Verdict
from bisect_core.request import Request
from bisect_core.result import ProbeSummary, Result, Status
from bisect_core.stages.inquiry import Inquiry
from bisect_core.stages.measuring import WARM_UP
from bisect_core.stages.standings import summarise

_CHARTED_VALUES = 40
_LOGGED_RUNS = 20
_SURE_ENOUGH = 0.95
_CONFIRMING_RUNS = 4


@dataclass(frozen=True)
class Cell:
    label: str
    released: datetime | None
    yanked: bool
    tested: ProbeSummary | None = None
    marked: Verdict | None = None
    inferred: Verdict | None = None
    chance: float = 0  # that this is the release sought
    values: tuple[float, ...] = ()

    @property
    def verdict(self) -> Verdict | None:
        return self.marked or (self.tested.verdict if self.tested else None)


@dataclass(frozen=True)
class Side:
    """A typical run of the good or the bad side."""

    build: Build
    seen: Observation
    outcome: str
    alike: int  # runs that were judged as this one was
    runs: int

    @property
    def label(self) -> str:
        return self.build.recipe.version

    @property
    def caption(self) -> str:
        runs = f"{self.alike} of {wording.count(self.runs, 'run')}"
        return f"{self.label} · Python {self.build.python_series} · {self.outcome} · {runs}"


@dataclass(frozen=True)
class View:
    request: Request
    cells: tuple[Cell, ...]  # from old to new
    runs: int
    suspects: int
    seconds_left: float | None
    symptom: str | None
    question: str | None = None  # the candidate that awaits the user's verdict
    result: Result | None = None
    sides: tuple[Side, Side] | None = None

    @property
    def status(self) -> str:
        parts = [f"{wording.count(self.suspects, 'suspect')} left", wording.count(self.runs, "run")]
        return " · ".join(
            parts + ([f"about {wording.duration(self.seconds_left)} to go"] if self.seconds_left else [])
        )


def view_of(inquiry: Inquiry, result: Result | None = None, question: str | None = None) -> View:
    log, belief = inquiry.log, inquiry.progress.belief
    suspects = len(inquiry.candidates) - 1
    if belief:
        # Until a symptom shows itself flaky, people count as plain bisection does.
        gap = belief.likeliest
        suspects = len(belief.suspects(_SURE_ENOUGH)) if belief.is_noisy else gap.bad - gap.good
    costs, steps = inquiry.costs(), math.log2(max(suspects, 1))
    # A flaky symptom takes many runs for each halving; so far it has taken this many.
    runs_per_step = max(log.spent / max(len(log.builds), 1) / 2, 1)
    seconds = (
        steps * (costs.install + runs_per_step * costs.run) + _CONFIRMING_RUNS * runs_per_step * costs.run
    )
    cells = _cells(inquiry)
    return View(
        log.request,
        tuple(cells[::-1] if log.listing.seeks_fix else cells),
        log.spent,
        suspects,
        seconds if log.spent else None,
        inquiry.progress.symptom.summary if inquiry.progress.symptom else None,
        question,
        result,
        _sides(inquiry) if result and result.status is not Status.INTERRUPTED else None,
    )


def outcome(run: Run) -> str:
    failure = run.failure
    if failure is None or failure.kind == "metric":
        return "exit 0"
    return {"exit": f"exit {failure.name}", "hang": f"no end after {run.limit:.0f} s"}.get(
        failure.kind, failure.name
    )


def history(log: Log, label: str) -> list[tuple[Build, list[Run]]]:
    """Every environment that was made for a candidate, with its runs."""
    return [
        (build, list(log.runs(recipe))) for recipe, build in log.builds.items() if recipe.version == label
    ]


def run_log(environments: list[tuple[Build, list[Run]]], *, with_packages: bool = False) -> str:
    """A candidate's installs and latest runs, as text."""
    parts = []
    for build, runs in environments:
        if build.error:
            parts.append(f"{wording.capital(build.error)}.\n\n{build.log}")
            continue
        cutoff = f"{build.recipe.cutoff:%Y-%m-%d}" if build.recipe.cutoff else "the day of the run"
        parts.append(" ".join([f"Python {build.python}, with dependencies as of {cutoff}.", *build.notes]))
        if with_packages:
            parts.append("\n".join(f"{package.name}=={package.version}" for package in build.packages))
        for number, run in list(enumerate(runs, 1))[-_LOGGED_RUNS:]:
            seen = run.load()
            title = f"--- run {number} of {len(runs)}: {outcome(run)}, {run.seconds:.2f} s"
            parts.append("\n".join(text.rstrip() for text in (title, seen.stdout, seen.stderr) if text))
    return "\n\n".join(parts) or "It has not been run."


def _cells(inquiry: Inquiry) -> list[Cell]:
    log, belief, marks = inquiry.log, inquiry.progress.belief, inquiry.log.marks
    cells = [
        Cell(candidate.label, candidate.released, candidate.yanked, marked=marks.get(place))
        for place, candidate in enumerate(inquiry.candidates)
    ]
    for place in inquiry.positions_of(log.builds):
        recipe = inquiry.recipe(place)
        runs, build = log.runs(recipe), log.builds[recipe]
        if build.error or (runs and not log.request.by_hand):
            recent = (run for run in runs[-_CHARTED_VALUES:] if run.stage != WARM_UP and not run.failure)
            values = tuple(run.value for run in recent if run.value is not None)
            cells[place] = replace(cells[place], tested=summarise(inquiry, build), values=values)

    before, total = 0.0, 1 - belief.unchanged if belief else 0
    for gap in belief.gaps if belief else ():
        for place in range(gap.good + 1, gap.bad + 1):
            before += (chance := gap.chance / (gap.bad - gap.good))
            if max(before, total - before) >= _SURE_ENOUGH:
                cells[place] = replace(cells[place], inferred=Verdict.BAD if before > 0.5 else Verdict.GOOD)
            sought = place - log.listing.seeks_fix
            cells[sought] = replace(cells[sought], chance=chance)
    return cells


def _sides(inquiry: Inquiry) -> tuple[Side, Side] | None:
    """The two sides of the step or, with no step, the outermost releases that ran."""
    ran = sorted(
        place for place in inquiry.positions_of(inquiry.log.builds) if inquiry.log.runs(inquiry.recipe(place))
    )
    recipes = inquiry.progress.sides or (len(ran) > 1 and (inquiry.recipe(ran[0]), inquiry.recipe(ran[-1])))
    if not recipes or not all(map(inquiry.log.runs, recipes)):
        return None
    return _side(inquiry, recipes[0], Verdict.GOOD), _side(inquiry, recipes[1], Verdict.BAD)


def _side(inquiry: Inquiry, recipe: Recipe, wanted: Verdict) -> Side:
    runs, judge = inquiry.log.runs(recipe), inquiry.progress.judge
    alike = [run for run in runs if judge and judge.symptom.judge(run).verdict is wanted]
    alike = alike or [run for run in runs if outcome(run) == outcome(runs[-1])]
    return Side(alike[-1].build, alike[-1].load(), outcome(alike[-1]), len(alike), len(runs))
