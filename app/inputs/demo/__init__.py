"""A real regression in a small public package, to try firstbad on."""

from pathlib import Path

from app.inputs import scripts
from bisect_core.model.request import Followups, Request, Target, Workload

SCRIPT = Path(__file__).with_name("parse_version.py")
PACKAGE = "packaging"
GOOD_VERSION = "20.0"
BAD_VERSION = "24.0"


def request(folder: Path) -> Request:
    """Return the demo's request, which the terminal and the window both start."""
    return Request(
        target=Target(package=PACKAGE, good=GOOD_VERSION, bad=BAD_VERSION),
        workload=Workload(folder=str(folder), script=scripts.load(SCRIPT)),
        followups=Followups(quick=True),
    )
