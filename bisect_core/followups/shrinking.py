"""Cuts the script down to what shows the bug."""

import hashlib

from bisect_core.findings.sequels import Shrunk
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import Script
from bisect_core.stages.story import Story


class _Cutting:
    """Kept between passes, since parsing every cut again each time would take longer than the runs."""

    def __init__(self, script: Script) -> None:
        from bisect_core.editing import reduction  # libcst takes a while to load
        from bisect_core.editing.cells import cell_cuts

        self.cuts = cell_cuts.cuts(script) if script.has_cells else reduction.cuts(script.text)
        self.on_trial = next(self.cuts)
        self.shortest: str | None = None


def shrink(story: Story) -> None:
    script = story.search.request.workload.script
    if script is None or not _keeps(story, script.text):
        story.add(Shrunk(None))
        return
    cutting = story.search.shared.remember((_Cutting, story.sides), lambda: _Cutting(script))
    while cutting.shortest is None:
        is_kept = _keeps(story, cutting.on_trial)
        try:
            cutting.on_trial = cutting.cuts.send(is_kept)
        except StopIteration as stop:
            cutting.shortest = stop.value
    story.add(Shrunk(cutting.shortest))


def _keeps(story: Story, script: str) -> bool:
    digest = hashlib.sha256(script.encode()).hexdigest()[:10]
    return story.oracle.keeps(Purpose(Stage.SHRINK, digest), script)
