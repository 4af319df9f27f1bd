"""Looking into a saved hunt: list, show, rerun and shell."""

from tests.support.platforms import posix
from tests.support.widget import BAD, GOOD


def test_list_show_and_rerun(index, firstbad):
    index.history(GOOD, BAD)
    first, second = firstbad.hunt(), firstbad.hunt()
    firstbad("rerun", first["id"], "1.1")
    assert [hunt["id"] for hunt in firstbad.json("list")] == [second["id"], first["id"]]
    assert "first bad: 1.1" in firstbad("list").stdout
    assert firstbad.json("show", first["id"])["probes"][1]["runs"] == first["probes"][1]["runs"] + 1
    shown = firstbad("show", "last", "1.1").stdout
    assert "widget==1.1" in shown
    assert "the widget cannot spin" in shown


@posix
def test_a_shell_has_the_candidate_and_cannot_harm_it(index, firstbad, monkeypatch):
    index.history(GOOD, BAD)
    firstbad.hunt()
    monkeypatch.setenv("SHELL", "/bin/sh")
    vandal = "python -c \"import widget; print(widget.__version__); open(widget.__file__, 'w')\""
    assert firstbad("shell", "last", "1.0", stdin=vandal).stdout == "1.0\n"
    assert firstbad.hunt()["last_good"] == "1.0"
