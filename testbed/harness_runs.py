"""Runs the timing harness on its own, in the current interpreter."""

import json
import os
import subprocess
import sys

from kernels_bench import HARNESS, SUITES


def by_harness(folder, file=SUITES["torch"], check=True):
    """Run one process of the harness on a file of kernels, and return what it reports, by kernel."""
    report = folder / "report"
    report.write_text("")
    orders = json.dumps({"strict": True, "check": check})
    command = [sys.executable, HARNESS, file, file, folder, orders]
    variables = os.environ | {"FIRSTBAD_REPORT": str(report)}
    subprocess.run(command, env=variables, check=True, stdout=subprocess.DEVNULL)
    timings = [json.loads(line.removeprefix("kernel ")) for line in report.read_text().splitlines()]
    # A kernel is reported several times, and its last line counts.
    return {timing["key"]: timing for timing in timings}
