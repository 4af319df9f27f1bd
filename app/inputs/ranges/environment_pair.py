"""Two whole environments as the ends: lock files, freezes, folders, or the same requirements on two days."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from app.inputs import freezes
from app.inputs.freezes import lock_history
from app.inputs.freezes.pins import Freeze
from app.inputs.imports.matching import Matcher
from app.inputs.interpreters import Interpreters
from app.inputs.ranges import freeze_pythons
from app.inputs.ranges.freeze_contents import Contents, chosen_pins, contents_of, may_be_on_an_index
from app.inputs.ranges.freeze_indexes import with_their_indexes
from app.inputs.ranges.freeze_pythons import Evidence
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import is_day
from bisect_core.model.environments import Candidate, Listing, Noun, Recipe
from bisect_core.model.request import Request
from bisect_core.telling.notes import input_notes
from bisect_core.telling.problems import freeze_problems, input_problems
from envs.indexes import pip_config, simple_api
from envs.indexes.wheel_needs import WheelNeeds
from envs.install.pip_compile import name_in

_DAY_FORMAT = "%Y-%m-%d"


def are_ends(good: str | None, bad: str | None, folder: str, has_requirements: bool) -> bool:
    """Return whether the ends are whole environments, so that no package need be named."""
    if good and is_day(good):
        return has_requirements
    return any(freezes.is_one(end, folder) for end in (good, bad) if end)


def listing(request: Request, interpreters: Interpreters) -> tuple[Request, Listing]:
    """Return the request with the indexes that the ends need, and the two ends as candidates."""
    good = request.target.good
    bad = request.target.bad
    if good and is_day(good):
        today = datetime.now(UTC).strftime(_DAY_FORMAT)
        return request, _on_two_days(request, good, bad or today, interpreters.usable())

    folder = request.workload.folder
    good, bad = freezes.settled(good, bad, folder)
    if not (good and bad):
        past = lock_history.to_offer(request)
        raise freeze_problems.good_end_is_missing(past) if past else input_problems.an_end_is_missing()
    by_side = {"good": freezes.read(good, folder, "good"), "bad": freezes.read(bad, folder, "bad")}
    request = replace(
        request,
        target=replace(request.target, good=good, bad=bad),
        indexes=with_their_indexes(request.indexes, list(by_side.values())),
    )
    return request, _from_freezes(by_side, request, interpreters)


def _on_two_days(request: Request, good: str, bad: str, usable: Sequence[Python]) -> Listing:
    if not (request.setup.requirements or request.setup.imported):
        raise input_problems.days_need_requirements()
    days = [_parse_day(good, "good"), _parse_day(bad, "bad")]
    if days[0] == days[1]:
        raise input_problems.ends_are_one_day()

    pythons = recipes.pythons_for_dates(min(days), max(days), usable)
    candidates = []
    for day in days:
        end_of_day = day + timedelta(days=1)
        recipe = Recipe(version="", pythons=pythons, cutoff=end_of_day, title=day.strftime(_DAY_FORMAT))
        candidates.append(Candidate(recipe, day))
    return Listing(tuple(candidates), noun=Noun.ENVIRONMENT)


def _parse_day(text: str, side: str) -> datetime:
    try:
        return datetime.strptime(text, _DAY_FORMAT).replace(tzinfo=UTC)
    except ValueError:
        raise input_problems.not_a_day(text, side) from None


def _from_freezes(by_side: Mapping[str, Freeze], request: Request, interpreters: Interpreters) -> Listing:
    ends = list(by_side.values())
    evidence = _evidence(ends, request, interpreters)
    likeliest = freeze_pythons.likeliest(ends, interpreters.conceivable(), evidence)
    usable = interpreters.with_series([python.series for python in likeliest])
    pythons = [_pythons_of(*pair, usable, evidence) for pair in zip(ends, likeliest, strict=True)]
    contents = _contents_of_both(ends, pythons, evidence)
    is_outline = _are_outlines(ends)

    candidates = []
    notes = [*interpreters.notes]
    for place, (side, freeze) in enumerate(by_side.items()):
        found = contents[place]
        if not (found.held or found.unpinned):
            raise freeze_problems.nothing_installable(getattr(request.target, side), side)
        # What a file of the past leaves open was then settled by the index of that day.
        is_dated = request.setup.dated and (is_outline or found.unpinned)
        recipe = Recipe(
            version="",
            pythons=tuple(python.series for python in pythons[place]),
            cutoff=freeze.date if is_dated else None,
            undeclared=tuple(found.unpinned),
            title=side,
            held=tuple(found.held[name] for name in sorted(found.held)),
            is_outline=is_outline,
        )
        candidates.append(Candidate(recipe))
        made_for = freeze.python or likeliest[place].series
        if made_for != recipe.pythons[0]:
            notes.append(input_notes.ran_on_another_python(side, made_for, recipe.pythons[0]))
    notes += _notes_on(ends, contents)
    return Listing(tuple(candidates), notes=tuple(dict.fromkeys(notes)), noun=Noun.ENVIRONMENT)


def _contents_of_both(
    ends: Sequence[Freeze], pythons: Sequence[Sequence[Python]], evidence: Evidence
) -> list[Contents]:
    pins = [chosen_pins(end, own[0].version, evidence.wanted) for end, own in zip(ends, pythons, strict=True)]

    def contents(vouched: Collection[str]) -> list[Contents]:
        return [contents_of(*pair, evidence.known, vouched) for pair in zip(pins, pythons, strict=True)]

    # If only one end lost a package of conda's, its absence there could be blamed.
    held = {name for found in contents(evidence.vouched) for name in found.held}
    return contents({*evidence.vouched, *held})


def _evidence(ends: Sequence[Freeze], request: Request, interpreters: Interpreters) -> Evidence:
    imported = Matcher(request).matches({})
    vouched = {*request.setup.imported, *map(name_in, request.setup.requirements)}
    vouched.update(match.name for match in imported if match.is_trusted)
    wanted = vouched.union(match.name for match in imported)
    names = {pin.name for freeze in ends for pin in freeze.pins if may_be_on_an_index(pin, wanted)}
    known = simple_api.list_releases_of_each(sorted(names), request.indexes, pip_config.load())
    needs = WheelNeeds(request.indexes, interpreters.stop)
    return Evidence(known, wanted, vouched, needs.read, request.workload.folder)


def _are_outlines(ends: Sequence[Freeze]) -> bool:
    """Return whether what the packages need may be added. It may not where its lack could be the cause."""
    if any(freeze.is_outline for freeze in ends):
        return True
    good, bad = ({pin.name for pin in freeze.pins} for freeze in ends)
    return good == bad and not any(freeze.is_whole for freeze in ends)


def _pythons_of(
    freeze: Freeze, its_own: Python, usable: Sequence[Python], evidence: Evidence
) -> list[Python]:
    """Return the interpreters for one end, with its own or the nearest one first."""
    pythons = sorted(usable, key=lambda python: abs(python.minor - its_own.minor))
    lacking = [python for python in pythons if evidence.without_wheels(freeze, python)]
    if pythons[0] not in lacking or len(lacking) == len(pythons):
        return pythons
    # The installer would take the first that has all the wheels. What pip built once can be built again.
    if not any(pin.is_condas for pin in freeze.pins):
        return lacking
    return sorted(pythons, key=lambda python: python in lacking)


def _notes_on(ends: Sequence[Freeze], contents: Sequence[Contents]) -> list[str]:
    notes = []
    for freeze, found in zip(ends, contents, strict=True):
        if freeze.unreadable or found.left_out:
            notes.append(input_notes.packages_left_out(freeze.unreadable, found.left_out))
        if found.substitutes:
            notes.append(input_notes.stand_ins(found.substitutes))
    good, bad = contents
    if good.of_conda or bad.of_conda:
        notes.append(input_notes.conda_packages_left_out(good.of_conda, bad.of_conda))
    return notes
