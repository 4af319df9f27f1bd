"""The line that allocates more."""

from bisect_core.model.why.allocating_lines import UntracedGrowth
from bisect_core.model.why.explanation import Why
from bisect_core.telling import wording
from bisect_core.telling.why.section import SideLabels, WhySection


def allocation(why: Why, labels: SideLabels) -> WhySection | None:
    found = why.allocation
    if found is None:
        return _untraced(why.untraced_growth)
    place = f"{found.file}:{found.line}"
    owner = found.function or f"the top level of {found.file}"
    before = wording.size(found.good_bytes) if found.good_bytes else "next to nothing"
    said = [
        f"At the peak, {owner} has allocated {wording.size(found.bad_bytes)} in {labels.bad},"
        f" and {before} in {labels.good}.",
        f"That accounts for {found.share:.0%} of the growth.",
    ]
    if found.script_place in ("", place):
        said.append(f"The line that grew most is {place}.")
    else:
        said.append(f"The line that grew most is {place}, reached from {found.script_place}.")
    return WhySection(title="The line that allocates more", text=" ".join(said), code=found.code)


def _untraced(growth: UntracedGrowth | None) -> WhySection | None:
    if growth is None:
        return None
    text = (
        f"The peak has grown by {wording.size(growth.measured_bytes)}, and tracemalloc sees"
        f" {wording.size(growth.traced_bytes)} of that. The rest lies outside what it traces,"
        " as a native library's own buffers and worker processes do."
    )
    return WhySection(title="Memory", text=text, is_finding=False)
