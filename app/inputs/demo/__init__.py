"""A real regression in a small public package, to try firstbad on."""

from pathlib import Path

SCRIPT = Path(__file__).with_name("parse_version.py")
PACKAGE, GOOD, BAD = "packaging", "20.0", "24.0"
