"""Makes candidates of releases that may come in several variants."""

from collections.abc import Sequence
from dataclasses import replace

from app.inputs.interpreters import Interpreters, Say
from app.inputs.variants import build_choice, driver_fit
from app.inputs.variants.build_choice import BuildChoice, variant_of
from app.inputs.variants.catalogue import Catalogue, with_variant
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release, span
from bisect_core.model.environments import Candidate, Listing, variant_in
from bisect_core.model.request import Request


def listing(
    request: Request, listed: Sequence[Release], interpreters: Interpreters, say: Say
) -> tuple[Request, Listing]:
    """Return the request with the variant that was chosen for it, if any, and the candidates."""
    catalogue = Catalogue(request, listed)
    known = [*listed, *_named_by_the_ends(request, catalogue)]
    releases = span(known, request)
    pythons = interpreters.usable(releases)

    choice = None
    if catalogue.has_variants and (driver := driver_fit.cuda_of_driver(request)):
        fit = driver_fit.DriverFit(request, driver, pythons, interpreters.stop)
        choice = build_choice.for_the_driver(request, releases, catalogue, fit)
    choice = choice or BuildChoice(releases, spares=known)
    for note in choice.notes:
        say(note)

    if choice.releases != releases or len(known) > len(listed):
        request = _with_newest_variant(request, choice.releases, catalogue)
    return request, _as_listing(request, choice, catalogue, pythons)


def _named_by_the_ends(request: Request, catalogue: Catalogue) -> list[Release]:
    """Return the builds of a variant that an end such as 2.5.1+cu124 names, where the indexes lack them."""
    target = request.target
    if target.variant or not catalogue.has_variants:
        return []
    found = {}
    for side, end in (("good", target.good), ("bad", target.bad)):
        if variant := variant_in(end or ""):
            if not (builds := catalogue.builds(variant)):
                raise catalogue.no_such(variant, side)
            if catalogue.needs_own_index(variant):
                found[variant] = builds
    return [build for builds in found.values() for build in builds]


def _with_newest_variant(request: Request, releases: Sequence[Release], catalogue: Catalogue) -> Request:
    """Later releases and nightlies are to be of this variant too."""
    newest = max(filter(variant_of, releases), key=lambda release: release.version, default=None)
    if newest is None:
        return request
    variant = variant_of(newest)
    indexes = request.indexes
    if catalogue.needs_own_index(variant):
        indexes = with_variant(indexes, request.name, variant)
    return replace(
        request, target=replace(request.target, variant=variant, is_variant_ours=True), indexes=indexes
    )


def _as_listing(
    request: Request, choice: BuildChoice, catalogue: Catalogue, pythons: Sequence[Python]
) -> Listing:
    def with_its_index(candidate: Candidate) -> Candidate:
        # With all the indexes side by side, torchvision would come from another variant than torch.
        variant = variant_in(candidate.recipe.version)
        if variant == request.target.variant or not catalogue.needs_own_index(variant):
            return candidate
        return replace(candidate, recipe=replace(candidate.recipe, index=variant))

    listed = recipes.make_listing(choice.releases, request, pythons)
    in_range = {release.version.public for release in choice.releases}
    spares = [spare for spare in choice.spares if spare.version.public in in_range]
    is_mixed = len(set(map(variant_of, choice.releases))) > 1
    others = recipes.make_listing(spares, request, pythons).candidates if is_mixed else ()
    return replace(
        listed,
        candidates=tuple(map(with_its_index, listed.candidates)),
        notes=(*listed.notes, *choice.notes),
        spare_builds=tuple(with_its_index(other).recipe for other in others),
    )
