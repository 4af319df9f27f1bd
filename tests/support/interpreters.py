"""The interpreters on this machine, for the tests that need more than one."""

import sys

import pytest
from packaging.version import Version

from envs.install import pythons

SERIES = sorted((python.series for python in pythons.installed()), key=Version)
two_pythons = pytest.mark.skipif(len(SERIES) < 2, reason="needs two interpreters")
OWN_SERIES = f"3.{sys.version_info.minor}"
older_python = pytest.mark.skipif(SERIES[0] == OWN_SERIES, reason="needs an older interpreter")
FAILS_ON_OWN = f"import sys\ndef spin():\n    assert sys.version_info[1] != {OWN_SERIES[2:]}\n    return 0"

needs_python_310_and_311 = pytest.mark.skipif(
    not {"3.10", "3.11"} <= set(SERIES), reason="needs Python 3.10 and 3.11"
)
