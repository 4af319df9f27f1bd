"""Tells whether this machine's driver can run a build, without installing it."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import closing

from packaging.version import Version

from bisect_core.candidates import recipes, variants
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release
from bisect_core.candidates.variants import Cuda
from bisect_core.model.environments import Package, variant_in
from bisect_core.model.request import Request
from envs.indexes import pip_config
from envs.install.installer import Installer, Refused
from envs.install.pip_compile import Compiler
from envs.system.processes import Processes
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

_MENTIONS_CUDA = re.compile(r"^[^#\n]*cuda", re.IGNORECASE | re.MULTILINE)


def cuda_of_driver(request: Request) -> Cuda | None:
    """Return the newest CUDA that the driver supports, if the runs are made here and can see a card."""
    variables = {**os.environ, **request.workload.variables}
    are_hidden = variables.get("CUDA_VISIBLE_DEVICES") in ("", "-1") and not request.machines.gpus
    if request.machines.are_remote or are_hidden:
        return None
    from envs import gpus  # the driver's library takes a while to load

    return next((variants.cuda_numbered(card.cuda) for card in gpus.survey().cards if card.cuda), None)


def asks_for_a_card(request: Request) -> bool:
    """Return whether a build is plainly of no use without the card. Any build runs on the CPU."""
    workload = request.workload
    text = workload.script.text if workload.script else workload.command or ""
    return bool(
        request.machines.gpus or request.criteria.metric == "gpu-memory" or _MENTIONS_CUDA.search(text)
    )


class DriverFit:
    """Reads each build's metadata once. uv gets that without the wheel, where the index allows it."""

    def __init__(self, request: Request, driver: Cuda, pythons: Sequence[Python], stop: Stop) -> None:
        self.driver = driver
        self._request = request
        self._pythons = pythons
        self._stop = stop
        self._needs: dict[Version, Cuda | None] = {}

    def python_for(self, release: Release) -> Python | None:
        """Return an interpreter for which the release has a wheel."""
        return next((one for one in self._pythons if recipes.suitability(one, [release])[0]), None)

    def is_too_new(self, release: Release) -> bool:
        return not variants.can_run(self.driver, self.need_of(release))

    def need_of(self, release: Release) -> Cuda | None:
        """Return the CUDA that a build needs, or None if it does not say."""
        if variant := variant_in(str(release.version)):
            return variants.cuda_of_variant(variant)
        if release.version not in self._needs:
            self._needs[release.version] = self._read(release)
        return self._needs[release.version]

    def _read(self, release: Release) -> Cuda | None:
        python = self.python_for(release)
        if python is None:
            return None
        request = self._request
        with closing(Processes()) as processes:
            installer = Installer(request.indexes, pip_config.load(), processes, self._stop)
            compiler = Compiler(installer, python, wheels_only=True)
            try:
                # For a lock, uv would download each wheel whose hash the index does not give.
                pins = compiler.pins([f"{request.target.package}==={release.version}"], preferred=())
            except Refused as refused:
                logger.info("The CUDA of %s stays unknown: %s", release.version, refused.reason)
                return None
        return variants.cuda_among(
            [Package(name, pin.partition("==")[2]) for name, pin in pins.items() if "==" in pin]
        )
