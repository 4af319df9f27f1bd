"""Turns what the user gave into a hunt: checks it, lists the candidates and chooses the interpreters."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from app.inputs import requirements, scripts
from app.inputs.interpreters import Interpreters, Offer, Say
from app.inputs.ranges import benchmark_versions, commit_range, environment_pair, release_range
from bisect_core.model.environments import Listing
from bisect_core.model.errors import Problem
from bisect_core.model.request import KERNEL_METRICS, Request
from bisect_core.telling import wording
from envs import projects
from envs.indexes import pip_config
from envs.system.stopping import Stop


def prepare(
    request: Request,
    requirement_files: Sequence[Path] = (),
    offer: Offer = lambda _: False,
    say: Say = lambda _: None,
) -> tuple[Request, Listing]:
    """`offer` asks whether an interpreter may be downloaded."""
    request.check()
    header = scripts.header(request.script) if request.script else scripts.Header()
    request = requirements.gather(_with_kernels(request), requirement_files, header.dependencies)
    request, notes = _with_cards(_with_indexes(request))
    if request.repo:
        request = commit_range.with_clone(request, say, Stop())
    interpreters = Interpreters(request, offer, say)
    if request.versions:
        request, listing = benchmark_versions.listing(request, interpreters)
    elif request.package:
        request, listing = release_range.listing(request, interpreters)
    elif request.repo:
        listing = commit_range.listing(request, interpreters)
    else:
        request, listing = environment_pair.listing(request, interpreters)
    return request, replace(listing, notes=(*listing.notes, *notes))


def _with_indexes(request: Request) -> Request:
    indexes = pip_config.load().complete(request.indexes)
    if request.variant:
        project = projects.known(request.name)
        if project.variant_index is None:
            raise Problem(f"no variants of {request.project} are known; give its --index-url", "variant")
        variant = pip_config.as_url(project.index_of(request.variant))
        indexes = replace(indexes, extra_index_urls=(*indexes.extra_index_urls, variant))
    nightly = request.nightly_index and pip_config.as_url(request.nightly_index)
    return replace(request, indexes=indexes, nightly_index=nightly)


def _with_kernels(request: Request) -> Request:
    """A file of bench_* functions is run by the harness."""
    names = scripts.kernels(request.script) if request.script else []
    if not (request.versions or request.kernel or (names and request.metric in KERNEL_METRICS)):
        return request
    if not names:
        error = request.script and scripts.syntax_error(request.script)
        raise error or Problem(f"{request.subject} has no bench_* function", "script")
    if request.kernel and request.kernel.removeprefix("bench_").partition("[")[0] not in names:
        raise Problem(f"there is no kernel {request.kernel}; there are {wording.join(names, 12)}", "metric")
    metric = None if request.versions else request.metric or "time"
    return replace(request, kernel=(request.kernel or "").removeprefix("bench_"), metric=metric)


def _with_cards(request: Request) -> tuple[Request, list[str]]:
    """Cards are saved by UUID, which no reboot changes. Those of other machines are looked up there."""
    if request.ssh or request.cluster or not (request.gpus or request.metric == "gpu-memory"):
        return request, []
    from envs import gpus

    survey = gpus.survey()
    if not (survey.cards or request.gpus):
        raise Problem(f"gpu-memory cannot be measured: {survey.absence}", "metric")
    slots = [survey.find(choice) for choice in request.gpus]
    alike = [cards for cards in slots if [card.name for card in cards] == [card.name for card in slots[0]]]
    unused = [f"GPU {card.index}" for cards in slots if cards not in alike for card in cards]
    notes = (
        [f"{wording.join(unused)} was left out, being another model than GPU {slots[0][0].index}."]
        if unused
        else []
    )
    return replace(
        request, gpus=tuple(dict.fromkeys(",".join(card.uuid for card in cards) for cards in alike))
    ), notes
