"""Bad input gets one clear line."""

import pytest

from tests.support.widget import BAD, ENDS, GOOD, RUN


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("run", "repro.py", "--package", "widgte"), "did you mean widget?"),
        (("run", "repro.py", "--package", "sklearn"), "scikit-learn"),
        (("run", "repro.py", "--package", "widget==1.0"), "versions go in --good"),
        ((*RUN, "--bad", "1.1.5"), "the nearest: 1.0, 1.1 and 1.2"),
        ((*RUN, "--bad", "latest!"), "not a version"),
        ((*RUN, "--bad", "1.0"), "nothing between"),
        (("run", "gone.py", *ENDS), "gone.py: no such file"),
        (("run", "broken.py", *ENDS), "syntax error in broken.py, line 2"),
        (("run", "broken.ipynb", *ENDS), "not a Jupyter notebook"),
        (("run", *ENDS), "give a script or --command"),
        ((*RUN, "-r", "gone.txt"), "gone.txt"),
        ((*RUN, "--with", "a b"), "not a requirement"),
        ((*RUN, "--bad-if", "("), "not a regular expression"),
        ((*RUN, "--confidence", "99"), "such as 0.99"),
        ((*RUN, "--timeout", "soon"), "--timeout"),
        ((*RUN, "--env", "X"), "NAME=VALUE"),
        ((*RUN, "--python", "2.6"), "installed:"),
        ((*RUN, "--find-links", "nowhere"), "no index or folder"),
        (("show", "last"), "no saved hunts"),
        (("cache", "--limit", "lots"), "not a size"),
        (("frobnicate",), "invalid choice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(index, firstbad, folder, arguments, words):
    index.history(GOOD, GOOD, BAD)
    (folder / "broken.py").write_text("import widget\nprint(")
    (folder / "broken.ipynb").write_text("{")
    done = firstbad(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert words in done.stderr
