"""Is there a switch with which the bad side behaves as the good one does?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bisect_core.followups.why.allowance import affords
from bisect_core.model.lookups import SwitchesOf
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions, Verdict
from bisect_core.model.why.switches import Workaround, target_of
from bisect_core.stages.numbers.by_number import ByNumber
from bisect_core.stages.story import Story

_Group = tuple[str, ...]

_RUNS_FOR_A_GROUP = 6
_NOTICEABLE_SHARE = 0.15  # of the step's change


def try_switches(story: Story) -> None:
    switches = _switches(story)
    groups = _without_clashes(switches)
    if not (groups and affords(story, _RUNS_FOR_A_GROUP * len(groups))):
        return
    trials = _Trials(story)
    for group in groups:
        for helper in trials.helpers_in(group):
            if trials.confirms(helper):
                why = story.why_so_far
                story.why = replace(why, workarounds=(*why.workarounds, Workaround.of(helper)))
    story.why = replace(story.why_so_far, switches_tried=len(switches))


def _switches(story: Story) -> list[str]:
    """Return the user's own, and those of the searched package and of all that differ between the sides."""
    search = story.search
    good, bad = story.builds(Purpose(Stage.WHY))
    changed = [package.name for package in bad.packages if package not in good.packages]
    packages = tuple(dict.fromkeys([story.culprit, search.name, *changed]))
    followups = search.request.followups
    known = search.look_up(SwitchesOf(packages, is_asked=followups.why)).switches
    return list(dict.fromkeys([*followups.switches, *known]))


def _without_clashes(switches: Sequence[str]) -> list[_Group]:
    """Put the switches in as few groups as can be, where no two of a group set the same thing."""
    groups: list[dict[str, str]] = []
    for switch in switches:
        target = target_of(switch)
        if all(target in group for group in groups):
            groups.append({})
        next(group for group in groups if target not in group)[target] = switch
    return [tuple(group.values()) for group in groups]


class _Trials:
    def __init__(self, story: Story) -> None:
        # A script that merely stops failing, and prints something else, is not mended.
        self._oracle = story.oracle.for_a_fix()
        self._bad = story.sides[1]
        self._is_asked = story.search.request.followups.why

    def helpers_in(self, group: _Group) -> Iterator[_Group]:
        """Yield each switch of the group that helps alone, or else the fewest that help together."""
        verdict = self._verdict("try", group)
        if len(group) == 1:
            if verdict is Verdict.GOOD:
                yield group
        elif verdict is not Verdict.BAD:
            yield from self._helpers_in_halves(group, helps=verdict is Verdict.GOOD)
        elif self._may_hide_a_helper(group):
            for switch in group:
                yield from self.helpers_in((switch,))

    def confirms(self, group: _Group) -> bool:
        """Turn it off, and then on again, since the machine may have changed meanwhile."""
        if self._verdict("off", group, is_on=False) is not Verdict.BAD:
            return False
        return self._verdict("on", group) is Verdict.GOOD

    def _may_hide_a_helper(self, group: _Group) -> bool:
        """A switch that costs time can hide one that saves it. The group then moves the number, as a rule."""
        if not (self._is_asked and isinstance(self._oracle, ByNumber)):
            return False
        share = self._oracle.share_of(Purpose.of(Stage.WHY, "try", *group), self._bad)
        return abs(share - 1) > _NOTICEABLE_SHARE

    def _helpers_in_halves(self, group: _Group, *, helps: bool) -> Iterator[_Group]:
        middle = len(group) // 2
        found = [*self.helpers_in(group[:middle]), *self.helpers_in(group[middle:])]
        if helps and not found:
            found.append(self._fewest_of(group))
        yield from found

    def _fewest_of(self, group: _Group) -> _Group:
        needed = group
        for switch in group:
            others = tuple(one for one in needed if one != switch)
            if others and self._verdict("try", others) is Verdict.GOOD:
                needed = others
        return needed

    def _verdict(self, trial: str, group: _Group, *, is_on: bool = True) -> Verdict:
        purpose = Purpose.of(Stage.WHY, trial, *group)
        conditions = Conditions(switches=group if is_on else ())
        return self._oracle.verdict(purpose, self._bad, conditions).verdict
