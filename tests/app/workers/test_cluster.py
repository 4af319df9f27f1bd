"""Probes on the workers of a real Dask cluster."""

import json
import shutil
import sys

from testbed import ROOT
from testbed.index import wait_until
from testbed.machines import dask_cluster
from tests.support.widget import BAD, ENDS, GOOD, SCRIPT


def test_dask_survives_a_lost_worker_and_a_lost_scheduler(index, firstbad, folder, tmp_path):
    index.history(*[GOOD] * 9, *[BAD] * 7)
    stall = (
        "import os, time, widget\n"
        "if os.environ['MACHINE'] == os.environ['STALLS'] and widget.__version__ not in ('1.0', '1.15'):\n"
        f"    open({str(tmp_path / 'stalled')!r}, 'w')\n"
        "    time.sleep(99)\n"
    )
    (folder / "repro.py").write_text(stall + SCRIPT)
    with dask_cluster(tmp_path / "dask", ["a", "b"]) as (address, scheduler, workers):

        def stalled_on(name):
            process = firstbad.start(
                "run",
                "repro.py",
                *ENDS,
                "--quick",
                "--json",
                "--timeout",
                "90",
                "--cluster",
                address,
                "--env",
                f"STALLS={name}",
            )
            wait_until(lambda: (tmp_path / "stalled").exists() or process.poll() is not None)
            (tmp_path / "stalled").unlink()
            return process

        process = stalled_on("b")
        workers["b"].kill()
        stdout, stderr = process.communicate(timeout=120)
        result = json.loads(stdout)
        assert (result["first_bad"], "b was lost" in stderr) == ("1.9", True)
        assert all(probe["verdict"] != "skip" for probe in result["probes"])

        process = stalled_on("a")
        scheduler.kill()
        _, stderr = process.communicate(timeout=120)
        assert (process.returncode, "firstbad resume" in stderr) == (2, True)
    (tmp_path / "later").mkdir()
    with dask_cluster(tmp_path / "later/dask", ["c"]) as (address, _, _):
        assert firstbad.json("resume", "last", "--cluster", address)["first_bad"] == "1.9"

        other = shutil.copytree(
            ROOT, tmp_path / "other", ignore=shutil.ignore_patterns(".*", "docs", "tests")
        )
        (other / "envs/newer.py").write_text("# another version")
        firstbad.command = (sys.executable, str(other / "firstbad.py"))
        assert "another version of firstbad" in firstbad.refusal(
            "run", "repro.py", *ENDS, "--cluster", address
        )
