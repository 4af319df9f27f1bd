"""torch's profiler on a real card. `python3 dev.py gpu` runs this without our fixtures or dependencies."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

INSIDE = Path(__file__).parents[3] / "envs/system/inside"
SCRIPT = """import _firstbad, time, torch
square = torch.rand(2048, 2048, device="cuda")
time.sleep(1)  # the profiler notices the card
for _ in range(20):
    square @ square
"""


@pytest.mark.gpu
def test_the_kernels_of_a_product_are_in_the_table(tmp_path):
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a GPU")
    hooks = shutil.copytree(INSIDE / "site-files/_firstbad", tmp_path / "_firstbad")
    shutil.copy(INSIDE / "watchers/operators.py", hooks)
    report = tmp_path / "report"
    report.write_text("")
    own = {"PYTHONPATH": str(tmp_path), "FIRSTBAD_REPORT": str(report), "FIRSTBAD_WATCHER": "operators"}
    subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | own, check=True)
    (line,) = [line for line in report.read_text().splitlines() if line.startswith("operators ")]
    rows = json.loads(line.removeprefix("operators "))["rows"]
    assert [row["calls"] for row in rows if row["name"] == "aten::mm"] == [20]
    assert any(row["place"] == "GPU" and row["calls"] >= 20 and row["seconds"] > 0 for row in rows)
