"""A step that coincides with a change of variant is the release's only if it shows on one variant too."""

from collections.abc import Iterator

from msgspec import structs

from bisect_core.findings.remarks import ConfirmedOnVariant
from bisect_core.findings.sequels import OthersDiffer
from bisect_core.findings.stops import VariantInDoubt
from bisect_core.model.environments import USUAL, Noun, Recipe, variant_in
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.result import Blame
from bisect_core.model.runs import Verdict
from bisect_core.stages import outcomes
from bisect_core.stages.state import Sides
from bisect_core.stages.story import Story

_ON_ONE_VARIANT = Purpose(Stage.COMMON_VARIANT)


def lies_between(sides: Sides) -> bool:
    """Return whether both the release and the variant differ."""
    good, bad = sides
    return variant_in(good.version) != variant_in(bad.version) and _release(good) != _release(bad)


def rule_out(story: Story) -> None:
    """Move the story's sides to one variant, or stop the hunt if they do not differ there."""
    search = story.search
    if search.listing.noun is not Noun.RELEASE or not lies_between(story.sides):
        return
    good, bad = story.sides
    doubt = VariantInDoubt(good.label, bad.label)
    for variant, sides in _pairs(story):
        search.require(_ON_ONE_VARIANT, [side for side in sides if side not in story.sides], 1)
        on_good = _verdict(story, sides[0])
        on_bad = _verdict(story, sides[1])
        if (on_good, on_bad) == (Verdict.GOOD, Verdict.BAD):
            _move(story, variant, sides)
            return
        if on_good is on_bad and on_good is not Verdict.SKIP:
            doubt = VariantInDoubt(good.label, bad.label, variant, on_good)
            break
    outcomes.stop(search, doubt)


def _verdict(story: Story, recipe: Recipe) -> Verdict:
    known = dict(zip(story.sides, (Verdict.GOOD, Verdict.BAD), strict=True))
    return known.get(recipe) or story.verdict(_ON_ONE_VARIANT, recipe).verdict


def _pairs(story: Story) -> Iterator[tuple[str, Sides]]:
    """Yield the two releases in each variant that both have. One that saves an install comes first."""
    good, bad = story.sides
    python = story.builds(_ON_ONE_VARIANT)[1].python_series
    of_good = _builds_of(story, good, python)
    of_bad = _builds_of(story, bad, python)
    at_hand = [variant_in(bad.version), variant_in(good.version)]
    for variant in dict.fromkeys([*filter(None, at_hand), *of_bad, USUAL]):
        if variant in of_good and variant in of_bad:
            yield variant, (of_good[variant], of_bad[variant])


def _builds_of(story: Story, side: Recipe, python: str) -> dict[str, Recipe]:
    search = story.search
    builds = {}
    for spare in search.listing.spare_builds:
        if _release(spare) == _release(side) and python in spare.pythons:
            builds[variant_in(spare.version)] = search.adjustments.apply(spare).on(python)
    return builds | {variant_in(side.version): side}


def _move(story: Story, variant: str, sides: Sides) -> None:
    search = story.search
    search.confirmed_sides = sides
    story.context = structs.replace(
        story.context, remarks=(*story.context.remarks, ConfirmedOnVariant(variant))
    )

    if earlier := story.found(OthersDiffer):
        del story.sequels[earlier.topic]
    step = story.step
    older, newer = reversed(sides) if step.seeks_fix else sides
    story.blame = None
    if others := outcomes.other_differences(search, older, newer):
        story.add(OthersDiffer(others))
    elif step.first_bad:
        story.blame = Blame(step.name, step.last_good, step.first_bad)


def _release(recipe: Recipe) -> str:
    return recipe.version.partition("+")[0]
