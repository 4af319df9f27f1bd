"""Turns what the user gave into a hunt: checks it, lists the candidates and chooses the interpreters."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from app.inputs import requirements, scripts
from app.inputs.interpreters import Interpreters, Offer, Say
from app.inputs.ranges import benchmark_versions, commit_range, environment_pair, release_range
from app.inputs.request_checks import check_request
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
    stop: Stop | None = None,
) -> tuple[Request, Listing]:
    """`offer` asks whether an interpreter may be downloaded."""
    check_request(request)
    header = scripts.header(request.workload.script) if request.workload.script else scripts.Header()
    request = requirements.gather(_with_kernels(request), requirement_files, header.dependencies)
    request, notes = _with_cards(_with_indexes(request))
    if request.commits.repo:
        request = commit_range.with_clone(request, say, stop or Stop())
    interpreters = Interpreters(request, offer, say)
    if request.target.versions:
        request, listing = benchmark_versions.listing(request, interpreters)
    elif request.target.package:
        request, listing = release_range.listing(request, interpreters)
    elif request.commits.repo:
        listing = commit_range.listing(request, interpreters)
    else:
        request, listing = environment_pair.listing(request, interpreters)
    return request, replace(listing, notes=(*listing.notes, *notes))


def _with_indexes(request: Request) -> Request:
    indexes = pip_config.load().complete(request.indexes)
    if request.target.variant:
        project = projects.known(request.name)
        if project.variant_index is None:
            raise Problem(f"no variants of {request.project} are known; give its --index-url", "variant")
        variant = pip_config.as_url(project.index_of(request.target.variant))
        indexes = replace(indexes, extra_index_urls=(*indexes.extra_index_urls, variant))
    nightly = request.commits.nightly_index and pip_config.as_url(request.commits.nightly_index)
    return replace(request, commits=replace(request.commits, nightly_index=nightly), indexes=indexes)


def _with_kernels(request: Request) -> Request:
    """A file of bench_* functions is run by the harness."""
    names = scripts.kernels(request.workload.script) if request.workload.script else []
    if not (
        request.target.versions
        or request.workload.kernel
        or (names and request.criteria.metric in KERNEL_METRICS)
    ):
        return request
    if not names:
        error = request.workload.script and scripts.syntax_error(request.workload.script)
        raise error or Problem(f"{request.subject} has no bench_* function", "script")
    if (
        request.workload.kernel
        and request.workload.kernel.removeprefix("bench_").partition("[")[0] not in names
    ):
        raise Problem(
            f"there is no kernel {request.workload.kernel}; there are {wording.join(names, 12)}", "metric"
        )
    metric = None if request.target.versions else request.criteria.metric or "time"
    return replace(
        request,
        workload=replace(request.workload, kernel=(request.workload.kernel or "").removeprefix("bench_")),
        criteria=replace(request.criteria, metric=metric),
    )


def _with_cards(request: Request) -> tuple[Request, list[str]]:
    """Cards are saved by UUID, which no reboot changes. Those of other machines are looked up there."""
    if (
        request.machines.ssh
        or request.machines.cluster
        or not (request.machines.gpus or request.criteria.metric == "gpu-memory")
    ):
        return request, []
    from envs import gpus

    survey = gpus.survey()
    if not (survey.cards or request.machines.gpus):
        raise Problem(f"gpu-memory cannot be measured: {survey.absence}", "metric")
    slots = [survey.find(choice) for choice in request.machines.gpus]
    alike = [cards for cards in slots if [card.name for card in cards] == [card.name for card in slots[0]]]
    unused = [f"GPU {card.index}" for cards in slots if cards not in alike for card in cards]
    notes = (
        [f"{wording.join(unused)} was left out, being another model than GPU {slots[0][0].index}."]
        if unused
        else []
    )
    return replace(
        request,
        machines=replace(
            request.machines,
            gpus=tuple(dict.fromkeys(",".join(card.uuid for card in cards) for cards in alike)),
        ),
    ), notes
