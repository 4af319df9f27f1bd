"""Times kernels in several versions at once, or in turns where their processes cannot live together."""

import logging
import os
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil

from bisect_core.model.cards import Card
from bisect_core.model.environments import Build, Recipe
from bisect_core.model.runs import CPU_BUSY, Conditions, Observation, Probe
from envs.gpus import Gpus
from envs.provider import Provider
from envs.run import conductor
from envs.run.conductor import Disbanded, Player, Setback
from envs.run.headroom import FreeMemory, OthersLoad
from envs.run.mirror.private_view import InPlace
from envs.run.runner import Runner
from envs.system.processes import Ended, Job, OnOutput
from envs.system.stopping import Stop, in_background

logger = logging.getLogger(__name__)

_MOST_SETBACKS = 3  # after which a group is not tried again
# A process may wait for a lock that a suspended one holds. Giving up costs only a repeat in turns.
_PATIENCE = 5  # times the longest run so far
_LEAST_PATIENCE = 20.0  # seconds


class Seat(Runner):
    """Runs one process of a group, with a view of the user's files that is its own."""

    def take_part(
        self, probe: Probe, build: Build, cards: list[Card], stop: Stop, on_output: OnOutput
    ) -> Observation:
        return self._run_once(probe, build, cards, stop, on_output)

    def _carry_out(self, job: Job, cards: list[Card], stop: Stop, on_output: OnOutput) -> Ended:
        """The cards are watched once, for the whole group."""
        return self._run_job(job, stop, on_output)


class GroupRunner(Runner):
    """A runner that also takes the probes which time kernels in more than one version.

    Whatever goes wrong in a group may be due to the company: a full card, a port, a lock. So the group is
    ended and its runs are made again in turns, and only what fails there is held against a version.
    """

    def __init__(
        self,
        provider: Provider,
        gpus: Gpus,
        scratch: Path,
        harness: Path,
        gpu: str | None,
        view: InPlace,
        new_seat: Callable[[], Seat],
    ) -> None:
        super().__init__(provider, gpus, scratch, harness, gpu, view)
        self._new_seat = new_seat
        self._seats: list[Seat] = []
        self._setbacks = 0
        self._have_fitted: set[Recipe] = set()
        self._longest_run = 0.0

    def run(
        self, probe: Probe, builds: Mapping[Recipe, Build], stop: Stop, on_output: OnOutput
    ) -> Iterator[Observation]:
        if self._suits_a_group(probe, builds):
            try:
                yield from self._run_together(probe, builds, stop, on_output)
                return
            except Disbanded as reason:
                logger.info("Timing the versions in turns: %s", reason)
                self._setbacks += 1

        for part in (replace(probe, beside=()), *probe.beside):
            for seen in super().run(part, builds, stop, on_output):
                self._longest_run = max(self._longest_run, seen.seconds)
                yield seen

    def _suits_a_group(self, probe: Probe, builds: Mapping[Recipe, Build]) -> bool:
        request = self._request
        times_kernels = request.workload.kernel is not None and request.criteria.metric == "time"
        if not (probe.beside or (probe.reference and times_kernels)):
            return False
        if probe.conditions and probe.conditions.sampling:
            return False  # a suspended process would be sampled too
        # An environment serves one run at a time, and so does the user's real folder.
        environments = {(builds[recipe].python, builds[recipe].packages) for recipe, _ in probe.turns}
        share_nothing = len(environments) == len(probe.turns) and not request.workload.in_place
        return share_nothing and self._setbacks < _MOST_SETBACKS

    def _run_together(
        self, probe: Probe, builds: Mapping[Recipe, Build], stop: Stop, on_output: OnOutput
    ) -> list[Observation]:
        parts = _parts_of(probe)
        while len(self._seats) < len(parts):
            self._seats.append(self._new_seat())
        cards = self._cards_for(probe)
        with self._machine(cards, stop, alone=True), self._watch.watching(cards):
            self._watch.follow(os.getpid())  # every version's process is ours, and none is a neighbour
            runs, is_busy = self._play(parts, builds, cards, stop, on_output)
        if any(timing.error and not timing.skipped for seen in runs for timing in seen.timings):
            raise Disbanded(Setback.KERNEL_FAILED)
        self._have_fitted.update(part.recipe for part in parts)

        notes = self._watch.notes(cards, is_timed=True)
        if is_busy:
            notes += (CPU_BUSY,)
        pair = uuid.uuid4().hex[:12] if probe.reference else None
        return [
            replace(
                seen,
                seconds=seen.seconds / len(runs),  # its share
                limit=probe.limit,
                has_conditions=probe.conditions is not None,
                gpus=self._gpu_titles(probe, cards),
                notes=notes,
                pair=pair,
                is_reference=is_reference,
            )
            for seen, (_, is_reference) in zip(runs, probe.turns, strict=True)
        ]

    def _play(
        self,
        parts: Sequence[Probe],
        builds: Mapping[Recipe, Build],
        cards: list[Card],
        stop: Stop,
        on_output: OnOutput,
    ) -> tuple[list[Observation], bool]:
        """Return what each process did, and whether other programs kept the CPU busy meanwhile."""
        check_room = partial(self._check_room, FreeMemory(self._gpus))
        patience = self._patience(parts[0].limit)
        own_stop = Stop()
        players = []
        runs: list[Future[Observation]] = []
        with ExitStack() as stack:
            stack.enter_context(stop.reacting(own_stop.set))
            try:
                for part, seat in zip(parts, self._seats, strict=False):
                    player = stack.enter_context(closing(Player(patience)))
                    players.append(player)
                    conducted = _conducted(part, player, len(parts))
                    work = partial(seat.take_part, conducted, builds[part.recipe], cards, own_stop, on_output)
                    runs.append(in_background(work))
                for player, run in zip(players, runs, strict=True):
                    player.greet(run.done)

                have_fitted = all(part.recipe in self._have_fitted for part in parts)
                conductor.load(players, check_room, at_once=have_fitted)
                others = OthersLoad([player.process for player in players])
                conductor.time_kernels(players, check_room)
                is_busy = others.is_high()
                for player in players:
                    player.tell(None)
            except (OSError, psutil.Error) as error:
                stop.check()
                raise Disbanded(Setback.NO_ANSWER) from error
            except Disbanded:
                stop.check()
                raise
            else:
                return [run.result() for run in runs], is_busy
            finally:
                own_stop.set()
                wait(runs)

    def _patience(self, limit: float) -> float:
        if not self._longest_run:
            return limit
        return min(limit, max(_LEAST_PATIENCE, _PATIENCE * self._longest_run))

    def _check_room(self, memory: FreeMemory) -> None:
        if memory.is_half_gone():
            self._setbacks = _MOST_SETBACKS
            raise Disbanded(Setback.LOW_MEMORY)


def _parts_of(probe: Probe) -> list[Probe]:
    """Return a probe of one run for each of its turns."""
    if probe.beside:
        return [replace(probe, beside=()), *probe.beside]
    return [
        replace(probe.for_the_reference() if is_reference else probe, recipe=recipe, reference=None)
        for recipe, is_reference in probe.turns
    ]


def _conducted(part: Probe, player: Player, processes: int) -> Probe:
    """Tell the harness where its conductor is, and allow for the time that it waits for the others."""
    conditions = part.conditions or Conditions()
    variables = (*conditions.variables, (conductor.ADDRESS_VARIABLE, player.address))
    return replace(part, limit=part.limit * processes, conditions=replace(conditions, variables=variables))
