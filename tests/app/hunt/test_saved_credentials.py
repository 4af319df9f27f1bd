"""Credentials are used, and never saved."""

import sqlite3
import zlib

from tests.support.widget import BAD, GOOD, SCRIPT


def saved_text(firstbad):
    """All that is saved of the hunts, unpacked."""
    rows = [
        sqlite3.connect(path).execute("SELECT body FROM entries")
        for path in firstbad.home.glob("hunts/*.sqlite")
    ]
    return b"".join(zlib.decompress(body) for found in rows for (body,) in found).decode()


def test_credentials_work_and_are_never_kept(index, firstbad):
    index.login = "me:hunter2secret"
    index.history(GOOD, GOOD, BAD)
    url = f"http://me:hunter2secret@{index.address}/simple"
    script = f"import os\nprint(os.environ['API_TOKEN'], {url!r})\n{SCRIPT}"
    given = ("--index-url", url, "--env", "API_TOKEN=tok-12345678")
    assert firstbad.hunt(*given, "--max-runs", "3", script=script)["status"] == "inconclusive"
    assert "API_TOKEN" in firstbad.refusal("resume", "last", "--max-runs", "100")
    resumed = firstbad("resume", "last", *given)
    assert "1.2 is the first bad" in resumed.stdout
    files = b"".join(
        path.read_bytes() for path in firstbad.home.rglob("*") if path.is_file() and not path.is_symlink()
    )
    said = [saved_text(firstbad), firstbad("report", "last").stdout, resumed.stdout, resumed.stderr]
    everything = "".join(said) + files.decode(errors="ignore")
    assert "hunter2secret" not in everything
    assert "tok-12345678" not in everything
