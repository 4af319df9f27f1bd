"""Turns a hunt to another of the script's packages."""

from dataclasses import replace

from app.inputs import requirements
from app.inputs.interpreters import Interpreters, Say
from app.inputs.ranges import release_range
from bisect_core.findings.plan import Redirect
from bisect_core.model.environments import Listing
from bisect_core.model.request import Request
from bisect_core.telling.answer import redirect_words
from envs.system.stopping import Stop


def redirected(
    request: Request, earlier: Listing, redirect: Redirect, say: Say, stop: Stop
) -> tuple[Request, Listing]:
    """Return the request and the candidates with which the hunt begins again."""
    why = redirect_words.why(redirect, request.name)
    say(redirect_words.going_on(why, redirect.package))
    target = replace(
        request.target,
        package=redirect.package,
        good=redirect.good,
        bad=redirect.bad,
        alternatives=redirect.alternatives,
        variant=None,  # that was of the other package, whose index stays
        is_variant_ours=False,
    )
    setup = replace(request.setup, requirements=(*request.setup.requirements, request.target.package))
    # Gathering again drops the new package from the requirements.
    request = requirements.gather(replace(request, target=target, setup=setup), (), ())
    request, listing = release_range.listing(request, Interpreters(request, lambda _: False, say, stop), say)
    notes = dict.fromkeys([*earlier.notes, *listing.notes, why])
    return request, replace(listing, notes=tuple(notes), imports=earlier.imports)
