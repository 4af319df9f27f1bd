"""Cuts the script down to what shows the bug."""

import hashlib
from collections.abc import Generator
from dataclasses import dataclass

from bisect_core.stages.story import Story


@dataclass
class _Search:
    """Kept between passes, since parsing every cut again each time would take longer than the runs."""

    cuts: Generator[str, bool, str]
    on_trial: str
    shrunk: str | None = None


def shrink(story: Story) -> None:
    from bisect_core.editing import reduction

    script = story.search.request.workload.script
    if script is None or not _keeps(story, script.text):
        story.say("shrink", "The script could not be shrunk, since it did not show the symptom again.")
        return

    def begin() -> _Search:
        cuts = reduction.cuts(script.text)
        return _Search(cuts, next(cuts))

    search = story.search.memo(("shrink", story.sides), begin)
    while search.shrunk is None:
        is_kept = _keeps(story, search.on_trial)
        try:
            search.on_trial = search.cuts.send(is_kept)
        except StopIteration as stop:
            search.shrunk = stop.value
    story.update(shrunk_script=search.shrunk)


def _keeps(story: Story, text: str) -> bool:
    return story.oracle.keeps(f"shrink {hashlib.sha256(text.encode()).hexdigest()[:10]}", text)
