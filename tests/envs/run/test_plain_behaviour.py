"""A package behaves under the hooks as in a plain environment, whether it is searched or only imported."""

import io
import sys
import zipfile

import pytest

from envs.install import hooks, pythons
from envs.run.run_report import RunReport
from envs.system.processes import INSIDE
from testbed.index import wheel
from tests.support.hooked import hooked_environment, observe
from tests.support.widget import BAD, GOOD

# OpenCV loads its compiled part in this way, under the name of the package itself.
IMPORTS_ITSELF = """import os, sys
assert not hasattr(sys, "is_loading"), "recursion is detected"
sys.is_loading = True
package = sys.modules.pop(__name__)
sys.path.insert(1, {folder})
native = __import__(__name__)
del sys.path[1], sys.is_loading
sys.modules[__name__] = package
spin = native.spin
"""
FROM_ITS_FOLDER = IMPORTS_ITSELF.format(folder="os.path.dirname(__file__)")
LAZILY = """import importlib.util, sys
spec = importlib.util.find_spec({name!r})
spec.loader = importlib.util.LazyLoader(spec.loader)
module = sys.modules[{name!r}] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
"""
SPIN = "import {name}; print({name}.spin())"

# Each has the code of a package, a script, and something that a plain run prints.
HABITS = {
    "imports itself from its folder": (FROM_ITS_FOLDER, SPIN, "0"),
    "imports itself from elsewhere": (IMPORTS_ITSELF.format(folder="'unpacked'"), SPIN, "elsewhere"),
    "replaces itself": (
        "import sys\nclass Proxy:\n    def spin(self): return 'proxy'\nsys.modules[__name__] = Proxy()",
        SPIN,
        "proxy",
    ),
    "is reloaded": (
        "print('loaded')",
        "import importlib, {name}; importlib.reload({name}); print(type({name}.__spec__).__module__)",
        "loaded\nloaded\n_frozen_importlib",
    ),
    "is loaded lazily": (GOOD, LAZILY + "print(module.spin(), type(spec).__module__)", "0 _frozen_importlib"),
    "is never set off": ("print('loaded')", LAZILY + "print('done')", "done"),
    "is only looked for": (
        "",
        "import importlib.util, pickle; print(pickle.loads(pickle.dumps(importlib.util.find_spec({name!r}))).name)",
        "{name}",
    ),
    "reads its data through its loader": (
        "import pkgutil; print(type(__loader__), pkgutil.get_data(__name__, 'data.txt'))",
        "import {name}; print(type({name}.__spec__), sorted(vars({name}.__spec__)))",
        "SourceFileLoader'> b'data'",
    ),
    "warns its importer": (
        "import warnings; warnings.warn('gone soon', DeprecationWarning, stacklevel=2)",
        "\nimport {name}",
        "main.py:2: DeprecationWarning: gone soon",
    ),
    "fails as it is imported": ("raise OSError('no oil')", "import {name}", "OSError: no oil"),
    "forgets an import": ("import importlib; importlib.machinery", "import {name}", "AttributeError"),
    "lists the modules": (
        "import sys",
        "import sys, {name}; print([one for one in sys.modules if one.startswith({name!r})])",
        "['{name}']",
    ),
}


def install(environment, name, code):
    files = {f"{name}/{name}.py": GOOD, f"{name}/data.txt": "data"}
    zipfile.ZipFile(io.BytesIO(wheel(name, "1.0", code, files=files)[1])).extractall(environment.site)


def bare_environment(folder, python):
    """Without our own packages, whose start-up files would import more than a plain Python does."""
    environment = hooked_environment(folder, python)
    (environment.site / "ours.pth").unlink(missing_ok=True)
    return environment


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return bare_environment(tmp_path_factory.mktemp("environment"), sys.executable)


def run(environment, folder, script, **variables):
    (folder / "main.py").write_text(script)
    seen = observe(environment, folder, ["-B", "main.py"], **variables)
    return f"{seen.stdout}{seen.stderr}exit {seen.exit_status}"


def run_plainly(environment, folder, script):
    return run(environment, folder, script, FIRSTBAD_REPORT="")


def run_searching(environment, folder, script, name):
    return run(environment, folder, script, FIRSTBAD_MODULES=name, **hooks.unattended(None))


# The hooks adapt cv2 once it is imported, and only watch the widget.
@pytest.mark.slow
@pytest.mark.parametrize("name", ["widget", "cv2"])
@pytest.mark.parametrize("habit", HABITS)
def test_a_package_behaves_as_in_a_plain_environment(environment, tmp_path, habit, name):
    code, script, expected = HABITS[habit]
    script = script.format(name=name)
    install(environment, name, code)
    (tmp_path / "unpacked").mkdir()
    (tmp_path / "unpacked" / f"{name}.py").write_text("def spin(): return 'elsewhere'")

    plain = run_plainly(environment, tmp_path, script)
    assert expected.format(name=name) in plain
    assert run_searching(environment, tmp_path, script, "another") == plain
    assert run_searching(environment, tmp_path, script, name) == plain
    report = RunReport(tmp_path / "report")
    assert (report.imported, report.passed_over) == (True, None)


@pytest.mark.slow
@pytest.mark.parametrize("python", pythons.installed(), ids=lambda python: python.series)
def test_on_every_python_a_package_imports_itself_past_the_users_copy_and_is_adapted(tmp_path, python):
    environment = bare_environment(tmp_path / "environment", python.path)
    install(environment, "cv2", FROM_ITS_FOLDER + "def waitKey(): raise OSError('no screen')")
    (tmp_path / "cv2.py").write_text(BAD)
    script = "import cv2; print(cv2.spin(), chr(cv2.waitKey()))"
    assert run_searching(environment, tmp_path, script, "cv2") == "0 q\nexit 0"


def test_the_standard_library_comes_before_a_backport(tmp_path):
    environment = bare_environment(tmp_path / "environment", sys.executable)
    install(environment, "colorsys", "raise SyntaxError('this is for Python 2')")
    assert run_searching(environment, tmp_path, "import colorsys", "colorsys") == "exit 0"
    assert not RunReport(tmp_path / "report").imported


@pytest.mark.slow
def test_a_plug_in_that_pytest_imports_by_itself_counts_as_imported(tmp_path):
    environment = hooked_environment(tmp_path / "environment")
    install(environment, "widget", GOOD)
    (tmp_path / "test_it.py").write_text("def test_it(): pass")
    arguments = ["-m", "pytest", "-p", "widget"]
    observe(environment, tmp_path, arguments, FIRSTBAD_MODULES="widget", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert RunReport(tmp_path / "report").imported


def test_the_hooks_load_no_module_that_the_users_folder_could_hold(environment, tmp_path):
    install(environment, "widget", GOOD)
    script = "import sys, widget; print(*set(sys.modules).difference(sys.builtin_module_names), '')"
    plain = run_plainly(environment, tmp_path, script).split()
    added = set(run_searching(environment, tmp_path, script, "widget").split()).difference(plain)
    assert added == {"_firstbad.witness", "_firstbad.prompts"}


def test_a_traceback_has_no_frame_of_a_function_that_the_hooks_replaced(environment, tmp_path):
    plain = run_plainly(environment, tmp_path, "answer = input()")
    assert "EOFError" in plain
    assert run_searching(environment, tmp_path, "answer = input()", "widget") == plain


def test_the_saved_copy_of_a_script_has_the_builtins_of_a_file(environment, tmp_path):
    plain = run_plainly(environment, tmp_path, "print(__builtins__)")
    seen = observe(environment, tmp_path, [INSIDE / "launcher.py", "main.py", "main.py", "."])
    assert f"{seen.stdout}exit 0" == plain


def test_a_package_that_imports_itself_can_be_searched(index, firstbad):
    for minor, code in enumerate([GOOD, GOOD, BAD]):
        index.publish("widget", f"1.{minor}", FROM_ITS_FOLDER, 50 - minor, files={"widget/widget.py": code})
    result = firstbad.hunt()
    assert result["first_bad"] == "1.2"
    assert "was not used" not in result["message"]
