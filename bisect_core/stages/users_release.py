"""The release that the user has installed. It is likely the bad one, also where the newest is good again."""

from bisect_core.findings import remarks
from bisect_core.model.environments import Noun
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.stages.state import Search


def place_of(search: Search, after: int, before: int) -> int | None:
    """Return where it stands between two places, if the user has named no bad end and it can be tested."""
    if search.request.target.bad or search.listing.noun is not Noun.RELEASE:
        return None
    installed = search.listing.imports.users_versions.get(search.name)
    for place in range(after + 1, before):
        if search.recipe(place).version.partition("+")[0] == installed:
            search.require(purpose_of(search, place), [search.recipe(place)], 1)
            return None if search.obstacle(place) else place
    return None


def purpose_of(search: Search, place: int) -> Purpose:
    return Purpose(Stage.SAMPLE, search.label(place))


def take_for_bad_end(search: Search, place: int, newest: int) -> None:
    search.remarks.append(remarks.UsersVersionIsBad(search.label(place), search.label(newest)))
