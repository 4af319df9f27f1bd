"""A hunt as the terminal and the window show it. Neither decides anything of its own."""

import math
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from bisect_core.candidates import specifiers
from bisect_core.evidence.log import Run
from bisect_core.evidence.transcripts import transcript
from bisect_core.model.environments import Build, Listing, Noun, Recipe
from bisect_core.model.request import Request
from bisect_core.model.result import Difference, Kernel, ProbeSummary, Result, Status
from bisect_core.model.runs import Observation, Verdict
from bisect_core.stages.inquiry import Inquiry
from bisect_core.stages.numbers.measuring import WARM_UP
from bisect_core.stages.probe_summaries import summarise
from bisect_core.telling import wording

_CHARTED_VALUES = 40
_LOGGED_RUNS = 20
_SURE_ENOUGH = 0.95
_CONFIRMING_RUNS = 4
_MOST_SHADED = 5000  # in a longer list, no one cell could be seen


@dataclass(frozen=True)
class Cell:
    label: str
    released: datetime | None
    yanked: bool
    caption: str  # the label without the package's name, which the strip's title has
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

    label: str
    build: Build
    seen: Observation
    outcome: str
    alike: int  # runs that were judged as this one was
    runs: int

    @property
    def caption(self) -> str:
        runs = f"{self.alike} of {wording.count(self.runs, 'run')}"
        return f"{self.label} · Python {self.build.python_series} · {self.outcome} · {runs}"


@dataclass(frozen=True)
class Strip:
    title: str
    cells: tuple[Cell, ...]  # from old to new


@dataclass(frozen=True)
class View:
    request: Request
    strip: Strip
    branch: Strip | None  # commits, nightlies or a dependency's releases
    runs: int
    suspects: int
    seconds_left: float | None
    symptom: str | None
    question: str | None = None  # the candidate that awaits the user's verdict
    result: Result | None = None
    sides: tuple[Side, Side] | None = None
    differences: tuple[Difference, ...] = ()
    kernels: tuple[Kernel, ...] = ()

    @property
    def cells(self) -> tuple[Cell, ...]:
        return self.strip.cells

    @property
    def doing(self) -> str:
        if self.request.target.versions:
            return "Timing the kernels, in turns"
        return f"The bad side {self.symptom}" if self.symptom else "Checking the ends"

    def cell(self, label: str | None) -> Cell | None:
        cells = (*self.cells, *(self.branch.cells if self.branch else ()))
        return next((cell for cell in cells if cell.label == label), None)

    @property
    def status(self) -> str:
        if self.request.target.versions or (self.result and self.result.provisional and self.suspects < 2):
            return wording.count(self.runs, "run")
        parts = [f"{wording.count(self.suspects, 'suspect')} left", wording.count(self.runs, "run")]
        return " · ".join(
            parts + ([f"about {wording.duration(self.seconds_left)} to go"] if self.seconds_left else [])
        )


def view_of(inquiry: Inquiry, result: Result | None = None, question: str | None = None) -> View:
    latest = next((search for search in inquiry.shared.searches[::-1] if search.progress.belief), inquiry)
    log, belief = inquiry.log, latest.progress.belief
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
    return View(
        log.request,
        *_strips(inquiry),
        log.spent,
        suspects,
        seconds if log.spent else None,
        inquiry.progress.symptom.summary if inquiry.progress.symptom else None,
        question,
        result,
        _sides(inquiry) if result and result.status is not Status.INTERRUPTED else None,
        inquiry.shared.differences,
        inquiry.shared.kernels,
    )


def outcome(run: Run) -> str:
    failure = run.failure
    if failure is None or failure.kind == "metric":
        return "exit 0"
    return {"exit": f"exit {failure.name}", "hang": f"no end after {run.limit:.0f} s"}.get(
        failure.kind, failure.name
    )


def history(inquiry: Inquiry, label: str, stage: str | None = None) -> list[tuple[Build, list[Run]]]:
    """Every environment that was made for a candidate, with its runs, or with those of one stage."""
    log = inquiry.log
    holders = (search for search in inquiry.shared.searches if label in search.positions)
    labels = {label, *(search.recipe(search.positions[label]).label for search in holders)}
    found = [
        (build, list(log.runs(recipe, stage) if stage else log.script_runs(recipe)))
        for recipe, build in log.builds.items()
        if recipe.label in labels
    ]
    return [(build, runs) for build, runs in found if runs or build.error or not stage]


def run_log(
    environments: list[tuple[Build, list[Run]]], *, with_packages: bool = False, most: int = _LOGGED_RUNS
) -> str:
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
        for number, run in list(enumerate(runs, 1))[-most:]:
            seen = run.load()
            facts = [outcome(run), f"{run.seconds:.2f} s", seen.aside and run.stage, run.slot, *seen.gpus]
            title = f"--- run {number} of {len(runs)}: {', '.join(map(str, filter(None, facts)))}"
            parts.append("\n".join(filter(None, [title, transcript(seen)])))
    return "\n\n".join(parts) or "It has not been run."


def _cells(inquiry: Inquiry) -> list[Cell]:
    """From old to new."""
    log, belief, marks = inquiry.log, inquiry.progress.belief, inquiry.marks
    untested = partial(_untested, inquiry.listing)
    cells = list(
        inquiry.memo(("cells", inquiry.label(0), inquiry.label(-1), len(inquiry.candidates)), untested)
    )
    for place, mark in marks.items():
        cells[place] = replace(cells[place], marked=mark)
    for place in inquiry.positions_of(log.builds):
        recipe = inquiry.recipe(place)
        runs, build = log.runs(recipe), log.builds[recipe]
        if build.error or (log.every_run(recipe) and not log.request.criteria.by_hand):
            recent = (run for run in runs[-_CHARTED_VALUES:] if run.stage != WARM_UP and not run.failure)
            values = tuple(run.value for run in recent if run.value is not None)
            cells[place] = replace(cells[place], tested=summarise(inquiry, build), values=values)
    before, total = 0.0, 1 - belief.unchanged if belief else 0
    for gap in belief.gaps if belief and len(cells) <= _MOST_SHADED else ():
        for place in range(gap.good + 1, gap.bad + 1):
            before += (chance := gap.chance / (gap.bad - gap.good))
            if max(before, total - before) >= _SURE_ENOUGH:
                cells[place] = replace(cells[place], inferred=Verdict.BAD if before > 0.5 else Verdict.GOOD)
            sought = place - inquiry.listing.seeks_fix
            cells[sought] = replace(cells[sought], chance=chance)
    return cells[::-1] if inquiry.listing.seeks_fix else cells


def _untested(listing: Listing) -> list[Cell]:
    return [
        Cell(one.label, one.released, one.yanked, one.label.removeprefix(f"{listing.name} "))
        for one in listing.candidates
    ]


def _strips(inquiry: Inquiry) -> tuple[Strip, Strip | None]:
    """The hunt's own list, widened to all that was tried for a fix, and the latest other list."""
    story = inquiry.shared.story
    main = story.search if story and inquiry.listing.noun is Noun.ENVIRONMENT else inquiry
    cells = _cells(main)
    if story and story.timeline:
        whole, seen = story.timeline
        own, verdicts = {cell.label: cell for cell in cells}, specifiers.inferred(seen, len(whole.candidates))
        start = min(min(seen), whole.positions.get(cells[0].label, 0))
        cells = [
            replace(cell, inferred=verdicts.get(place), chance=own.get(cell.label, cell).chance)
            for place, cell in enumerate(_cells(whole))
            if start <= place <= max(seen)
        ]
    shown = {cell.label for cell in cells}
    others = (search for search in inquiry.shared.searches[::-1] if not search.positions.keys() <= shown)
    other = next((search for search in others if search.progress.belief and search is not inquiry), None)
    if other and other.listing.noun is Noun.ENVIRONMENT and inquiry.listing.noun is not Noun.ENVIRONMENT:
        other = None  # the table of packages says more than a strip of mixes
    return _strip(main, cells), _strip(other, _cells(other)) if other else None


def _strip(inquiry: Inquiry, cells: list[Cell]) -> Strip:
    noun = wording.count(len(cells), inquiry.listing.noun)
    return Strip(
        noun if inquiry.listing.noun is Noun.ENVIRONMENT else f"{noun} of {inquiry.name}", tuple(cells)
    )


def _sides(inquiry: Inquiry) -> tuple[Side, Side] | None:
    """The two sides of the step or, with no step, the outermost releases that ran."""
    ran = sorted(
        place for place in inquiry.positions_of(inquiry.log.builds) if inquiry.log.runs(inquiry.recipe(place))
    )
    story = inquiry.shared.story
    recipes = story.sides if story else len(ran) > 1 and (inquiry.recipe(ran[0]), inquiry.recipe(ran[-1]))
    if not recipes or not all(inquiry.log.usual_runs(recipe) for recipe in recipes):
        return None
    good, bad = _side(inquiry, recipes[0], Verdict.GOOD), _side(inquiry, recipes[1], Verdict.BAD)
    if story:
        return replace(good, label=story.search.label(story.gap.good)), replace(
            bad, label=story.search.label(story.gap.bad)
        )
    return good, bad


def _side(inquiry: Inquiry, recipe: Recipe, wanted: Verdict) -> Side:
    runs, judge = inquiry.log.usual_runs(recipe), inquiry.progress.judge
    alike = [run for run in runs if judge and judge.symptom.judge(run).verdict is wanted]
    alike = alike or [run for run in runs if outcome(run) == outcome(runs[-1])]
    return Side(recipe.label, alike[-1].build, alike[-1].load(), outcome(alike[-1]), len(alike), len(runs))
