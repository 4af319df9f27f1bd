"""A hunt that is killed leaves no temporary folder."""

from testbed.index import wait_until
from tests.support.widget import BAD, ENDS, GOOD

KEEPS_WRITING = """
import os, tempfile, time, widget
open(os.environ["OUTSIDE"] + "/running", "w").close()
while True:
    os.makedirs(os.environ["TMPDIR"], exist_ok=True)
    tempfile.mkdtemp()
    time.sleep(0.01)
"""


def test_kill_9_during_a_run(firstbad, index, folder, tmp_path, monkeypatch):
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    index.history(GOOD, BAD)
    (folder / "repro.py").write_text(KEEPS_WRITING)

    hunt = firstbad.start("run", "repro.py", *ENDS)
    wait_until((tmp_path / "running").exists)
    assert any(temporary.iterdir())
    hunt.kill()
    wait_until(lambda: not any(temporary.iterdir()), seconds=20)
    wait_until(lambda: not any(firstbad.home.glob("cache/scratch/*")), seconds=20)
    assert [path.name for path in folder.iterdir()] == ["repro.py"]
