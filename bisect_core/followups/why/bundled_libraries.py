"""Which bundled native libraries differ between the two sides?"""

from dataclasses import replace

import msgspec

from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions
from bisect_core.model.why.native_libraries import LibraryChange
from bisect_core.stages.story import Story

_LISTING_LIBRARIES = Purpose(Stage.ENVIRONMENT, "libraries")
_LIBRARY_LISTER = Conditions(inspection="from _firstbad import libraries; libraries.print_all()")

# Each library's version, by its name and the distribution that bundles it.
_Versions = dict[tuple[str, str], str]


def compare(story: Story) -> None:
    builds = story.builds(_LISTING_LIBRARIES)
    # A commit's build links to the machine's own libraries, so it says nothing of what wheels bundle.
    is_built_here = any(side.from_source for side in story.sides)
    if is_built_here or not any(build.has_compiled_wheel() for build in builds):
        return
    story.search.require(_LISTING_LIBRARIES, story.sides, 1, _LIBRARY_LISTER)
    good, bad = (_versions(story, side) for side in story.sides)
    if good is not None and bad is not None:
        story.why = replace(story.why_so_far, libraries=_changes(good, bad))


def _versions(story: Story, side: Recipe) -> _Versions | None:
    (run, *_) = story.search.log.runs(side, _LISTING_LIBRARIES)
    # A .pth file may have printed something before it.
    last_line = run.load().stdout.strip().rpartition("\n")[2]
    try:
        listed = msgspec.json.decode(last_line, type=list[tuple[str, str, str]])
    except msgspec.DecodeError:
        return None
    return {(name, package): version for name, package, version in listed}


def _changes(good: _Versions, bad: _Versions) -> tuple[LibraryChange, ...]:
    good = _as_if_moved(good, bad)
    return tuple(
        LibraryChange(*key, good.get(key), bad.get(key))
        for key in sorted(good.keys() | bad.keys())
        if good.get(key) != bad.get(key)
    )


def _as_if_moved(good: _Versions, bad: _Versions) -> _Versions:
    """A library may move to another distribution, as from nvidia-cudnn-cu11 to -cu12."""
    new_homes = dict(sorted(bad.keys() - good.keys()))
    moved = {}
    for (name, package), version in good.items():
        has_moved = (name, package) not in bad and name in new_homes
        moved[name, new_homes.pop(name) if has_moved else package] = version
    return moved
