"""Finds a saved comparison that has already measured the two ends of a new hunt."""

import logging
from dataclasses import replace

from app.hunt import credentials
from app.hunt.saved_hunts import Hunt, summaries
from bisect_core.model.environments import Listing
from bisect_core.model.errors import Problem
from bisect_core.model.request import HuntKind, Request
from bisect_core.planning.baselines import Measurements

logger = logging.getLogger(__name__)


def with_compared_ends(request: Request, listing: Listing) -> Listing:
    """Return the listing with what the latest fitting comparison has shown. The stages check the builds."""
    kernel = request.workload.kernel
    if not kernel or request.criteria.metric != "time" or request.target.good is None:
        return listing
    ends = listing.candidates[0].recipe, listing.candidates[-1].recipe
    concealed = credentials.conceal(request)
    for summary in sorted(summaries(), key=lambda summary: -summary.started):
        if not (summary.request and _runs_alike(summary.request, concealed)):
            continue
        try:
            with Hunt.open(summary.id) as hunt:
                compared = Measurements(hunt.log).of_ends(hunt.id, kernel, *ends)
        except Problem as problem:
            logger.debug("Passing over comparison %s: %s", summary.id, problem)
            continue
        if compared:
            return replace(listing, compared=compared)
    return listing


def _runs_alike(comparison: Request, hunt: Request) -> bool:
    script = comparison.workload.script
    if comparison.kind is not HuntKind.BENCHMARK or script is None or hunt.workload.script is None:
        return False
    workload = replace(hunt.workload, script=script, kernel=comparison.workload.kernel)
    return (
        script.text == hunt.workload.script.text
        and workload == comparison.workload
        and (hunt.machines, hunt.commits.build) == (comparison.machines, comparison.commits.build)
    )
