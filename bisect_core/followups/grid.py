"""Under which conditions? Reruns both sides of the step under others."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from bisect_core.model.environments import Recipe
from bisect_core.model.result import Grid, GridRow
from bisect_core.model.runs import Conditions, Verdict
from bisect_core.stages.inquiry import together
from bisect_core.stages.story import Story
from bisect_core.telling import wording


def stage_of(row: GridRow) -> str:
    return f"grid {row.title}"


def vary(story: Story) -> None:
    varied = story.search.request.followups.grid
    rows = [GridRow(dict(zip(varied, values, strict=True))) for values in product(*varied.values())]
    labels = [side.label for side in story.sides]

    def fill(place: int) -> None:
        rows[place] = _judged(story, rows[place])

    try:
        together(partial(fill, place) for place in range(len(rows)))
    finally:
        summary = _summary(rows) if all(row.bad for row in rows) else ""
        story.update(grid=Grid(summary, labels[0], labels[1], tuple(rows)))
        story.say("grid", summary)


def _judged(story: Story, row: GridRow) -> GridRow:
    values, python = row.conditions, row.conditions.get("python")
    # As listed, since the story's own sides may have been bound to one interpreter.
    for side in (story.search.candidates[place].recipe for place in (story.gap.good, story.gap.bad)):
        is_listed = side.version and not (side.held or story.search.request.setup.python)
        if python and is_listed and python not in side.pythons:
            return replace(
                row,
                good=Verdict.SKIP,
                bad=Verdict.SKIP,
                reason=f"{side.label} has no wheel for Python {python}",
            )

    def adapted(side: Recipe) -> Recipe:
        if python and python != story.search.log.builds[side].python_series:
            side = replace(side, pythons=(python,))
        if "index" in values:
            side = replace(
                side, index=values["index"], version=side.version.partition("+")[0], title=side.label
            )
        return side

    variables = tuple((name[4:], value) for name, value in values.items() if name.startswith("env:"))
    sides = adapted(story.sides[0]), adapted(story.sides[1])
    good, bad = story.oracle.contrast(stage_of(row), sides, Conditions(variables, values.get("gpu")))
    return replace(row, good=good.verdict, bad=bad.verdict, reason=good.reason or bad.reason)


def _summary(rows: Sequence[GridRow]) -> str:
    tested = [row for row in rows if row.bad is not Verdict.SKIP]
    shown = [row for row in tested if row.bad is Verdict.BAD]
    if not tested:
        return "None of the other conditions could be tested."
    said = f"It shows {_where(shown, tested)}." if shown else f"It does not show {_named(tested)}."
    if also := [row for row in shown if row.good is Verdict.BAD]:
        said += f" The good side has it too {_named(also)}."
    if skipped := [row for row in rows if row not in tested]:
        said += f" It could not be tested {_named(skipped)}."
    return said


def _where(shown: Sequence[GridRow], tested: Sequence[GridRow]) -> str:
    names = list(tested[0].conditions)
    if len(shown) == len(tested):
        if names == ["gpu"] and len(shown) > 1:
            return "on both cards" if len(shown) == 2 else f"on all {len(shown)} cards"
        return _named(shown) if len(names) == 1 else f"under all {len(shown)} conditions"
    for name in names:
        values = list(dict.fromkeys(row.conditions[name] for row in shown))
        if all((row in shown) == (row.conditions[name] in values) for row in tested):
            return f"only {_phrase(name, values)}"
    return f"only {_named(shown)}"


def _named(rows: Sequence[GridRow]) -> str:
    with suppress(ValueError):
        (name,) = rows[0].conditions
        return _phrase(name, [row.conditions[name] for row in rows])
    return wording.join(
        [" ".join(_phrase(name, [value]) for name, value in row.conditions.items()) for row in rows]
    )


def _phrase(name: str, values: Sequence[str]) -> str:
    if name.startswith("env:"):
        return "with " + wording.join(
            [f"{name[4:]}={value}" if value else f"{name[4:]} unset" for value in values]
        )
    return {"python": "on Python ", "gpu": "on card ", "index": "with the build from "}[name] + wording.join(
        values
    )
