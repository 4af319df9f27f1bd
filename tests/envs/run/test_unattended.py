"""Nothing in a run waits for a person."""

import pytest
from PIL import Image

from envs.install import hooks
from tests.support.hooked import hooked_environment, observe
from tests.support.widget import BAD, GOOD

PLOTS = """import matplotlib.pyplot as plt, os
os.mkdir('elsewhere'); os.chdir('elsewhere')
plt.figure(figsize=(2, 1), dpi=100); plt.plot([1, 2]); plt.show()
print(plt.get_fignums())
figure = plt.figure(figsize=(3, 1), dpi=100); figure.show(); plt.pause(0); plt.waitforbuttonpress(); plt.show()
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return hooked_environment(tmp_path_factory.mktemp("environment"))


@pytest.fixture
def run(environment, tmp_path):
    def run(script, figures=tmp_path, **variables):
        variables = {"DISPLAY": "", "WAYLAND_DISPLAY": ""} | hooks.unattended(figures) | variables
        seen = observe(environment, tmp_path, ["-c", script], **variables)
        assert (seen.exit_status, seen.stderr) == (0, "")
        return seen.stdout

    return run


def widths(folder):
    return {path.name: Image.open(path).width for path in folder.glob("figure-*.png") if path.stat().st_size}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "variables"),
    [("import matplotlib; matplotlib.use('TkAgg')\n", {}), ("", {"MPLBACKEND": "Qt5Agg"})],
)
def test_figures_are_saved_and_closed_as_a_person_would(run, tmp_path, first, variables):
    (tmp_path / "figure-1.png").touch()
    assert run(first + PLOTS, **variables) == "[]\n"
    assert widths(tmp_path) == {"figure-2.png": 200, "figure-3.png": 300}


@pytest.mark.slow
def test_figures_stay_open_where_no_window_would_have_opened(run, tmp_path):
    assert run(PLOTS, MPLBACKEND="agg") == "[1]\n"
    assert widths(tmp_path) == {"figure-1.png": 200, "figure-2.png": 300}


def test_a_picture_is_saved_only_where_there_is_a_folder_for_it(run, tmp_path):
    script = "from PIL import Image; Image.new('CMYK', (7, 7)).show()"
    run(script, figures=None)
    assert widths(tmp_path) == {}
    run(script)
    assert widths(tmp_path) == {"figure-1.png": 7}


def test_a_script_goes_on_from_pauses_debuggers_and_browsers(run, tmp_path):
    script = """import pdb, webbrowser
input('Press Enter'); breakpoint(); pdb.set_trace()
assert webbrowser.open_new_tab('page.html')
try: answer = input()
except EOFError: print(', no answer')"""
    assert run(script, BROWSER="touch opened %s") == "Press Enter, no answer\n"
    assert not (tmp_path / "opened").exists()


def test_a_hunt_gets_past_a_pause(index, firstbad):
    index.history(GOOD, GOOD, BAD)
    assert (
        firstbad.hunt(script="import widget\ninput('Ready?')\nbreakpoint()\nwidget.spin()")["first_bad"]
        == "1.2"
    )


def test_a_shown_picture_is_a_written_file_and_stays_out_of_the_users_folder(index, firstbad, folder):
    code = "class Image:\n    mode = 'L'\n    def show(self): input()\n    def save(self, file, _): file.write(b'png')"
    index.publish("pillow", "1.0", days_ago=300, files={"PIL/__init__.py": "", "PIL/Image.py": code})
    index.history(GOOD, BAD, requires=["pillow"])
    script = "import os, widget, PIL.Image\nPIL.Image.Image().show()\nprint(os.path.exists('figure-1.png'))\nwidget.spin()"
    firstbad.hunt(script=script)
    assert firstbad.json("show", "last", "1.0")["environments"][0]["runs"][0]["stdout"] == "True\n"
    assert not (folder / "figure-1.png").exists()
