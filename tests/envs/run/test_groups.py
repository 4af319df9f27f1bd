"""Comparisons whose processes live together, and those whose processes cannot."""

import json

from tests.support.platforms import posix

SLEEPS = "import time\nspin = lambda: time.sleep({})"
KERNEL = "import widget\ndef bench_spin():\n    widget.spin()\n"
IN_TURNS = "Timing the versions in turns: "
ON_A_CARD = """import os
with open(os.environ["GPU_SIM_PROCESSES"], "w") as processes:
    processes.write("0 %d %s" % (os.getpid(), os.environ["MIB"]))
__import__("atexit").register(lambda: open(os.environ["GPU_SIM_PROCESSES"], "w").close())
"""
# It fails where another version's process is alive.
TAKES_A_LOCK = """import fcntl, os
lock = open(os.environ["LOCK"])
fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
"""


def two_rounds(firstbad, script, *options):
    """Return the results, and each reason that was given for timing in turns."""
    (firstbad.folder / "bench.py").write_text(script + KERNEL)
    versions = ("--versions", "1.0", "1.1")
    done = firstbad("bench", "bench.py", *versions, "--max-runs", "6", "--json", "--verbose", *options)
    results = json.loads(done.stdout)["kernels"][0]["results"]
    assert [len(result["samples"]) for result in results] == [2, 2]
    return results, [line.partition(IN_TURNS)[2] for line in done.stderr.splitlines() if IN_TURNS in line]


def test_versions_share_a_card_where_they_fit_and_are_no_neighbours(index, firstbad, gpus):
    index.history(SLEEPS.format(0.001), SLEEPS.format(0.002))
    results, reasons = two_rounds(firstbad, ON_A_CARD, "--gpu", "0", "--env", "MIB=100")
    assert (reasons, [result["notes"] for result in results]) == ([], [[], []])

    _, reasons = two_rounds(firstbad, ON_A_CARD, "--gpu", "0", "--env", "MIB=18000")
    assert reasons == ["low-memory"]


@posix
def test_what_fails_only_in_company_is_timed_in_turns(index, firstbad, tmp_path):
    index.history(SLEEPS.format(0.001), SLEEPS.format(0.002))
    (tmp_path / "lock").touch()
    results, reasons = two_rounds(firstbad, TAKES_A_LOCK, "--env", f"LOCK={tmp_path / 'lock'}")
    assert reasons == ["process-ended"] * 2
    assert [result["verdict"] for result in results] == ["baseline", "unsure"]
