"""Whole hunts on scripts that keep files."""

from tests.support.platforms import posix
from tests.support.widget import BAD, ENDS, GOOD, SCRIPT, WRONG

CACHING = """
import os, widget
if not os.path.exists({path!r}):
    open({path!r}, "w").write(str(widget.spin()))
print(open({path!r}).read())
"""
DOWNLOADING = """
import os
if not os.path.exists("data"):
    os.mkdir("data")
    open("data/set.bin", "wb").write(bytes(11_000_000) + {extra})
    open(os.environ["OUTSIDE"] + "/downloads", "a").write(".")
"""


def test_a_cache_in_the_folder_hides_nothing_unless_runs_are_in_place(index, firstbad, folder):
    index.history(GOOD, GOOD, WRONG, WRONG)
    assert firstbad.hunt(script=CACHING.format(path="cache"))["first_bad"] == "1.2"
    assert not (folder / "cache").exists()
    assert firstbad.hunt("--in-place")["status"] == "no-difference"
    assert (folder / "cache").exists()


def test_a_cache_elsewhere_is_named(index, firstbad, tmp_path):
    index.history(GOOD, WRONG)
    result = firstbad.hunt(script=CACHING.format(path=str(tmp_path / "cache")))
    assert f"One run wrote {tmp_path / 'cache'} and a later one used that" in result["message"]


def test_a_repeated_download_is_offered_to_be_kept(index, firstbad, folder, tmp_path):
    index.history(GOOD, BAD, BAD)
    (folder / "repro.py").write_text(DOWNLOADING.format(extra="b''") + SCRIPT)
    assert "resume it with --keep data" in firstbad("run", "repro.py", *ENDS, "--quick").stderr
    result = firstbad.json("show", "last")
    (args,) = [remedy["args"] for remedy in result["remedies"] if "--keep" in remedy["args"]]

    (tmp_path / "downloads").unlink()
    assert "--keep" not in firstbad.json(*args)["message"]
    for _ in range(2):
        firstbad("rerun", "last", "1.0")
    assert (tmp_path / "downloads").read_text() == "."
    assert (folder / "data/set.bin").exists()


def test_a_large_file_that_depends_on_the_release_is_not_offered(index, firstbad):
    index.history(GOOD, BAD)
    script = "import widget" + DOWNLOADING.format(extra="widget.__version__.encode()") + SCRIPT
    assert "--keep" not in firstbad.hunt(script=script)["message"]


@posix
def test_a_traceback_shows_the_real_path(index, firstbad, folder):
    index.history(GOOD, BAD)
    firstbad.hunt()
    shown = firstbad("show", "last", "1.1", "--json").stdout
    assert "mirror" not in shown.replace(folder.parent.name, "")
    assert "repro.py" in shown
