"""What the tests and the benchmarks share: real servers on loopback, and a simulation of hunts."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
ENTRY_POINT = ROOT / "firstbad.py"
