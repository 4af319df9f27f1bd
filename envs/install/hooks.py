"""Puts firstbad's own package, which watches the runs from inside, into an environment."""

import hashlib
import shutil
from functools import cache
from pathlib import Path

from envs.system.processes import INSIDE

_HOOKS = INSIDE / "site-files" / "_firstbad"


def install(site: Path) -> None:
    """Install it in place of what any other version of firstbad has left there."""
    for earlier in site.glob("_firstbad_witness.*"):
        earlier.unlink()
    target = site / _HOOKS.name
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    for source in _sources():
        shutil.copyfile(source, target / source.name)
    (site / "_firstbad.pth").write_text("import _firstbad, _firstbad.copy_on_write\n")


def unattended(figures: Path | str | None) -> dict[str, str]:
    """Return the variables of a run that nobody watches. What it shows is saved in `figures`, if given."""
    return {"FIRSTBAD_UNATTENDED": "1", "FIRSTBAD_FIGURES": str(figures or ""), "PYTHONBREAKPOINT": "0"}


@cache
def version() -> str:
    """Return a digest that changes whenever the package does."""
    sources = [path.read_bytes() for path in _sources()]
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def _sources() -> list[Path]:
    watchers = sorted((INSIDE / "watchers").glob("[!_]*.py"))
    # The last one lies apart, since firstbad imports it too.
    return [*sorted(_HOOKS.glob("*.py")), *watchers, INSIDE / "copy_on_write.py"]
