"""Gives each release of a range a build that this driver can run."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from app.inputs.variants.catalogue import Catalogue
from app.inputs.variants.driver_fit import DriverFit, asks_for_a_card
from bisect_core.candidates import variants
from bisect_core.candidates.releases import Release, is_before
from bisect_core.model.environments import USUAL, variant_in
from bisect_core.model.request import Request
from bisect_core.telling.notes import input_notes
from bisect_core.telling.problems import input_problems

_Offer = dict[str, Release]  # the builds of one release that can run here, by their variants


@dataclass(frozen=True)
class BuildChoice:
    releases: Sequence[Release]  # one build of each, from the good side to the bad side
    spares: Sequence[Release] = ()  # other builds of them, on which a step can be confirmed
    notes: list[str] = field(default_factory=list)


def variant_of(release: Release) -> str:
    return variant_in(str(release.version))


def for_the_driver(
    request: Request, releases: Sequence[Release], catalogue: Catalogue, fit: DriverFit
) -> BuildChoice | None:
    """Return other builds if the driver is too old for these. No release needs less than an earlier one."""
    runs_backwards = is_before(releases[-1], releases[0])
    oldest_first = list(reversed(releases) if runs_backwards else releases)
    testable = [release for release in oldest_first if fit.python_for(release)]
    needed = fit.need_of(testable[-1]) if testable else None
    if needed is None or variants.can_run(fit.driver, needed):
        return None

    newest = testable[-1]
    too_old = input_notes.driver_too_old(request.name, str(newest.version), needed, fit.driver)
    target = request.target
    is_users_choice = target.variant or any(variant_in(end or "") for end in (target.good, target.bad))
    if is_users_choice and not asks_for_a_card(request):
        return BuildChoice(releases, notes=[input_notes.without_the_card(too_old)])
    fitting = catalogue.existing(variants.fitting_variants(catalogue.names(), fit.driver))
    if is_users_choice:
        raise input_problems.no_build_for_the_driver(too_old, list(fitting), catalogue.trouble)

    offers = _offers(testable, fitting, fit)
    chosen = _one_each(testable, offers, [*fitting, USUAL])
    stranded = [release for release, offer in zip(testable, offers, strict=True) if not offer]
    left_out = _beyond_the_last_offer(testable, offers) if asks_for_a_card(request) else []
    if left_out and len(testable) - len(left_out) < 2:
        raise input_problems.no_build_for_the_driver(too_old, [], catalogue.trouble)

    stretches = _stretches([chosen[release] for release in testable if release not in stranded])
    notes = [input_notes.builds_used(too_old, stretches)]
    if stranded:
        versions = [str(release.version) for release in stranded]
        notes.append(input_notes.no_fitting_build(versions, len(left_out), catalogue.trouble))
    spares = [build for offer in offers for build in offer.values()]
    if not asks_for_a_card(request):
        spares += testable
    if left_out:
        releases = [release for release in releases if is_before(release, left_out[0])]
    return BuildChoice([chosen.get(release, release) for release in releases], spares, notes)


def for_a_comparison(
    name: str, releases: Sequence[Release], catalogue: Catalogue, fit: DriverFit
) -> BuildChoice | None:
    """Like `for_the_driver`, but with one variant or none, since a mix would be what is measured."""
    newest = max(releases, key=lambda release: release.version)
    needed = fit.need_of(newest)
    if needed is None or variants.can_run(fit.driver, needed):
        return None
    too_old = input_notes.driver_too_old(name, str(newest.version), needed, fit.driver)
    fitting = catalogue.existing(variants.fitting_variants(catalogue.names(), fit.driver))
    offers = _in_variants(releases, fitting, fit)
    variant = _common_to_all(offers, fitting)
    if variant is None:
        return BuildChoice(releases, notes=[input_notes.no_variant_for_all(too_old)])
    builds = [offer[variant] for offer in offers]
    return BuildChoice(builds, notes=[input_notes.builds_used(too_old, _stretches(builds))])


def _common_to_all(offers: Sequence[_Offer], preferred: Iterable[str]) -> str | None:
    return next((variant for variant in preferred if all(variant in offer for offer in offers)), None)


def _in_variants(
    releases: Sequence[Release], fitting: dict[str, list[Release]], fit: DriverFit
) -> list[_Offer]:
    offers = []
    for release in releases:
        offer = {}
        for variant, builds in fitting.items():
            for build in builds:
                if build.version.public == release.version.public and fit.python_for(build):
                    offer[variant] = _dated_like(release, build)
        offers.append(offer)
    return offers


def _offers(releases: Sequence[Release], fitting: dict[str, list[Release]], fit: DriverFit) -> list[_Offer]:
    """The usual builds are looked into only if no variant has all the releases."""
    offers = _in_variants(releases, fitting, fit)
    if _common_to_all(offers, fitting):
        return offers

    usual = [
        (release, offer) for release, offer in zip(releases, offers, strict=True) if not variant_of(release)
    ]
    first_too_new = bisect_left(usual, True, key=lambda pair: fit.is_too_new(pair[0]))
    for release, offer in usual[:first_too_new]:
        offer[USUAL] = release
    return offers


def _one_each(
    releases: Sequence[Release], offers: Sequence[_Offer], preferred: Sequence[str]
) -> dict[Release, Release]:
    # A step is likeliest among the newest releases, so they get the longest stretch of one variant.
    names = reversed(variants.cover(offers[::-1], preferred))
    return {
        release: release if name is None else offer[name]
        for release, offer, name in zip(releases, offers, names, strict=True)
    }


def _beyond_the_last_offer(releases: Sequence[Release], offers: Sequence[_Offer]) -> Sequence[Release]:
    """Only the newest can be left out. One that was missing from the middle would pass its blame on."""
    last = max((place for place, offer in enumerate(offers) if offer), default=-1)
    return releases[last + 1 :]


def _dated_like(usual: Release, build: Release) -> Release:
    """A variant's index may give no dates, and does not say what was yanked."""
    files = [
        replace(file, uploaded=usual.date or file.uploaded, yanked=usual.yanked or file.yanked)
        for file in build.files
    ]
    return replace(build, files=tuple(files))


def _stretches(builds: Sequence[Release]) -> list[tuple[str, list[str]]]:
    return [
        (variant, [build.version.public for build in stretch])
        for variant, stretch in groupby(builds, variant_of)
    ]
