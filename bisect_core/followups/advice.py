"""What to do about the step."""

from bisect_core.findings.sequels import Advice, Announced, FileIssue, Fix, Migrate, Upgrade
from bisect_core.model.environments import Noun
from bisect_core.stages.story import Story


def advise(story: Story) -> Advice | None:
    step = story.step
    name = story.search.name
    fix = story.found(Fix)
    fixed_in = fix.first_fixed if fix and not fix.is_back else step.first_fixed
    breaks_again = bool(story.also_barred) and story.changes_again
    if fixed_in and step.noun is not Noun.COMMIT and not breaks_again:
        return Upgrade(name, fixed_in)
    if step.seeks_fix:
        return None
    if story.found(Announced):
        return Migrate(_pin(story))
    return FileIssue(story.culprit, _pin(story))


def _pin(story: Story) -> str | None:
    """Return a requirement that keeps off the bad releases of the package to blame."""
    name = story.search.name
    own = f"{name}{story.specifier}" if story.specifier else None
    blame = story.blame
    if blame and blame.last_good and blame.first_bad and (blame.package != name or own is None):
        return f"{blame.package}<{blame.first_bad}"
    return own
