"""What to do next."""

from bisect_core.model.environments import Noun
from bisect_core.model.runs import Verdict
from bisect_core.stages.story import Story


def next_step(story: Story) -> str | None:
    result, name = story.result, story.search.name
    culprit = result.blame.package if result.blame else name
    is_back = result.newest and result.newest[1] is Verdict.BAD
    if result.first_fixed and not is_back and story.search.listing.noun is not Noun.COMMIT:
        return f"Upgrade to {name} {result.first_fixed} or later."
    if story.search.listing.seeks_fix:
        return None
    pin = f"{name}{result.specifier}" if result.specifier else None
    if result.blame and result.blame.first_bad and (culprit != name or not pin):
        pin = f"{culprit}<{result.blame.first_bad}" if result.blame.last_good else pin
    meanwhile = f", and pin {pin} meanwhile" if pin else ""
    if result.deprecation:
        return f"Migrate the script rather than file an issue{meanwhile}."
    return f"File an issue against {culprit}{meanwhile}."
