"""Reads what is installed in the folder of a virtual or conda environment."""

import json
import logging
import re
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.utils import canonicalize_name

from app.inputs.freezes.pins import Freeze, Pin, checkout_url, series_in
from app.inputs.freezes.pip_lists import installed_from
from bisect_core.telling.problems import freeze_problems

logger = logging.getLogger(__name__)


def read_folder(folder: Path, side: str) -> Freeze:
    site = site_packages_in(folder)
    if site is None:
        raise freeze_problems.not_an_environment(str(folder), side)
    # An interrupted uninstall can leave a .dist-info folder without its metadata.
    installed = [one for one in distributions(path=[str(site)]) if one.metadata and "Name" in one.metadata]
    return Freeze(
        pins=[_pin_of_distribution(one) for one in installed],
        unreadable=[link.stem for link in site.glob("*.egg-link")],
        python=python_of(folder),
    )


def site_packages_in(folder: Path) -> Path | None:
    for pattern in ("lib/python3*/site-packages", "Lib/site-packages"):
        if found := sorted(folder.glob(pattern), key=Path.is_symlink):
            return found[0]
    return None


def python_of(folder: Path) -> str | None:
    """Return the series that a virtual environment's settings, conda's records or the layout name."""
    clues = []
    settings = folder / "pyvenv.cfg"
    if settings.is_file():
        clues += re.findall(r"(?m)^version\w* *= *(\S+)", settings.read_text(errors="replace"))
    clues += [record.name for record in folder.glob("conda-meta/python-3*.json")]
    if site := site_packages_in(folder):
        clues.append(site.resolve().parent.name)
    return series_in(" ".join(clues))


def _pin_of_distribution(distribution: Distribution) -> Pin:
    is_condas = (distribution.read_text("INSTALLER") or "").strip() == "conda"
    if not is_condas and (url := _direct_url(distribution)):
        return installed_from(url, distribution.name, distribution.version)
    return Pin(canonicalize_name(distribution.name), distribution.version)


def _direct_url(distribution: Distribution) -> str | None:
    """Return where a package came from, if that was not an index (PEP 610)."""
    record = distribution.read_text("direct_url.json")
    if record is None:
        return None
    try:
        origin = json.loads(record)
        if vcs := origin.get("vcs_info"):
            return checkout_url(vcs["vcs"], origin["url"], vcs["commit_id"], origin.get("subdirectory"))
        return str(origin["url"])
    except (ValueError, KeyError) as error:
        logger.debug("Ignoring the direct_url.json of %s: %r", distribution.name, error)
        return None
