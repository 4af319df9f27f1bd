"""A user's own project, called churn, that builds without an index."""

import json

# Like setuptools, it litters the folder that it builds in. It also generates a module, and compiles native.c.
BACKEND = r"""
import glob, os, subprocess, sysconfig, zipfile

def build_wheel(folder, *args, **options):
    os.makedirs("build/lib")
    with open(os.environ["OUTSIDE"] + "/builds", "a") as builds:
        builds.write(".")
    tag = "py3-none-any"
    if os.path.exists("native.c"):
        module = "src/churn/native" + sysconfig.get_config_var("EXT_SUFFIX")
        include = "-I" + sysconfig.get_path("include")
        subprocess.run(["cc", "-shared", "-fPIC", include, "native.c", "-o", module], check=True)
        tag = "py3-none-" + sysconfig.get_platform().replace("-", "_")
    contents = {path[4:]: open(path, "rb").read() for path in glob.glob("src/churn/*.*")}
    contents["churn/_version.py"] = "VERSION = '0.1'"
    info = "churn-0.1.dist-info/"
    contents[info + "METADATA"] = "Metadata-Version: 2.1\nName: churn\nVersion: 0.1\nRequires-Dist: widget>=1.3\n"
    contents[info + "WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: %s\n" % tag
    contents[info + "entry_points.txt"] = "[console_scripts]\nchurn = churn:fit\n"
    contents[info + "RECORD"] = "".join(path + ",,\n" for path in contents)
    name = "churn-0.1-%s.whl" % tag
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for path, data in contents.items():
            wheel.writestr(path, data)
    return name
"""
BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
USES_CHURN = "import churn\nprint(churn.fit())\n"
STRANGER = "raise SystemExit('a stranger')"


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def churn(folder, dependencies=("widget>=1.3",), code="from widget import spin as fit", more=""):
    """`more` is added to the table [project]."""
    table = f'[project]\nname = "churn"\nversion = "0.1"\n{more}\n'
    if dependencies:
        table += f"dependencies = {json.dumps(dependencies)}\n"
    files = {"pyproject.toml": BUILD_SYSTEM + table, "backend.py": BACKEND, "src/churn/__init__.py": code}
    write(folder, {**files, "repro.py": USES_CHURN})
