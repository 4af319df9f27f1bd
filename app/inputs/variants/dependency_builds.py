"""Offers builds that the driver can run of a package that the script needs beside the searched one."""

from dataclasses import replace

from packaging.requirements import Requirement

from app.inputs.interpreters import Interpreters
from app.inputs.variants.catalogue import Catalogue, with_variant
from app.inputs.variants.driver_fit import DriverFit, cuda_of_driver
from bisect_core.candidates import variants
from bisect_core.candidates.releases import newest
from bisect_core.model.request import HuntKind, Request, Target
from bisect_core.telling.notes import input_notes
from envs import projects
from envs.indexes import pip_config, simple_api
from envs.install.pip_compile import name_in


def with_their_variants(request: Request, interpreters: Interpreters) -> tuple[Request, list[str]]:
    """Add a variant's index for each such package, and say so. Installers prefer 2.9.0+cu126 to 2.9.0."""
    if request.kind is HuntKind.ENVIRONMENTS:
        return request, []  # they say which builds they had
    names = dict.fromkeys([*map(name_in, request.setup.requirements), *request.setup.imported])
    notes = []
    for name in names:
        has_variants = name not in ("", request.name) and projects.known(name).variant_index
        if has_variants and (found := _variant_for(name, request, interpreters)):
            variant, note = found
            request = replace(request, indexes=with_variant(request.indexes, name, variant))
            notes.append(note)
    return request, notes


def _variant_for(name: str, request: Request, interpreters: Interpreters) -> tuple[str, str] | None:
    """Return a variant and the note on it, if the newest release that is allowed needs one and has one."""
    driver = cuda_of_driver(request)
    lines = [*request.setup.requirements, *request.setup.constraints]
    limits = [Requirement(line) for line in lines if name_in(line) == name]
    if driver is None or any(limit.url or "+" in str(limit.specifier) for limit in limits):
        return None

    about_it = replace(request, target=Target(name))
    fit = DriverFit(about_it, driver, interpreters.usable(), interpreters.stop)
    listed = simple_api.list_releases(name, request.indexes, pip_config.load())
    allowed = [one for one in listed if all(one.version in limit.specifier for limit in limits)]
    if not allowed:
        return None
    release = newest(allowed)
    needed = fit.need_of(release)
    if needed is None or variants.can_run(driver, needed):
        return None

    catalogue = Catalogue(about_it)
    too_old = input_notes.driver_too_old(name, str(release.version), needed, driver)
    for variant, builds in catalogue.existing(variants.fitting_variants(catalogue.names(), driver)).items():
        if any(build.version.public == release.version.public for build in builds):
            return variant, input_notes.variant_index_added(too_old, variant)
    return None
