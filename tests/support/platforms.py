"""Marks for the tests that not every system can run."""

import sys

import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or a POSIX shell")
