"""What the user's own environment has installed. Only its records are read, and nothing in it is run."""

import logging
import os
import shutil
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from bisect_core.model.request import Request
from envs.install.site_packages import modules_among

logger = logging.getLogger(__name__)

_USUAL_FOLDERS = (".venv", "venv", "env", ".conda", ".pixi/envs/default")
_SITE_PATTERNS = ("lib/python3*/site-packages", "Lib/site-packages")
_FARTHEST_ABOVE = 3  # folders between a script and its project's environment


@dataclass(frozen=True)
class Installed:
    """One distribution in the user's environment."""

    name: str
    version: str
    modules: tuple[str, ...]  # only those that were asked about
    is_from_an_index: bool  # if it came from conda, a folder or a repository, its name may be a stranger's


def installed_by_user(request: Request, modules: Collection[str]) -> dict[str, Installed]:
    """Return the distributions of the likeliest environment that has the package or any of the modules."""
    top_levels = {module.partition(".")[0] for module in modules}
    for site in _likely_sites(request):
        found = {one.name: one for one in _read_site(site, top_levels)}
        if request.name in found or any(one.modules for one in found.values()):
            logger.info("Taking %s for the user's own environment", site)
            return found
    return {}


def _likely_sites(request: Request) -> Iterator[Path]:
    for prefix in dict.fromkeys(_likely_prefixes(request)):
        for pattern in _SITE_PATTERNS:
            yield from sorted(prefix.glob(pattern), key=Path.is_symlink)[:1]


def _likely_prefixes(request: Request) -> Iterator[Path]:
    yield from _prefixes_of(request.setup.python)
    if active := os.environ.get("VIRTUAL_ENV"):
        yield Path(active)

    # Conda activates its base in every shell, so that is left to the PATH.
    conda = os.environ.get("CONDA_PREFIX")
    if conda and os.environ.get("CONDA_DEFAULT_ENV") != "base":
        yield Path(conda)
    script = request.workload.script
    above_script = Path(script.path).parents[:_FARTHEST_ABOVE] if script and script.path else ()
    for folder in (*above_script, Path(request.workload.folder)):
        for name in _USUAL_FOLDERS:
            # A clone of firstbad has such a folder too.
            if os.path.realpath(folder / name) != os.path.realpath(sys.prefix):
                yield folder / name
    yield from _prefixes_of(shutil.which("python") or shutil.which("python3"))


def _prefixes_of(python: str | None) -> Sequence[Path]:
    """Return where the environment of an interpreter may be, if that is given by its path."""
    path = Path(python or "").expanduser()
    if len(path.parts) <= 1:
        return ()
    return path.absolute().parents[:2]  # conda on Windows has no bin or Scripts above it


def _read_site(site: Path, top_levels: Collection[str]) -> Iterator[Installed]:
    for folder in sorted([*site.glob("*.dist-info"), *site.glob("*.egg-info")]):
        name, _, rest = folder.stem.partition("-")
        distribution = metadata.PathDistribution(folder)
        try:
            modules = _modules_of(distribution, top_levels)
            is_condas = (distribution.read_text("INSTALLER") or "").strip() == "conda"
        except (OSError, UnicodeDecodeError) as error:
            logger.debug("Passing over %s: %s", folder, error)
            continue
        has_own_origin = is_condas or (folder / "direct_url.json").exists()
        yield Installed(canonicalize_name(name), rest.partition("-")[0], modules, not has_own_origin)


def _modules_of(distribution: metadata.Distribution, top_levels: Collection[str]) -> tuple[str, ...]:
    if not top_levels:
        return ()
    record = distribution.read_text("RECORD")
    if record is None:
        declared = (distribution.read_text("top_level.txt") or "").split()
        return tuple(module for module in declared if module in top_levels)
    prefixes = tuple(f"{name}{end}" for name in top_levels for end in "/.")
    paths = [line.partition(",")[0] for line in record.splitlines() if line.startswith(prefixes)]
    return tuple(modules_among(paths))
