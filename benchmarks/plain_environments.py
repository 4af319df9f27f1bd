"""Whether real packages behave under firstbad's hooks as without them: python -m benchmarks.plain_environments

The newest CPU build of each package is installed alone, used three times, and removed: in a plain environment,
with the hooks in a mirror, and there again as the package that is searched. All that a run prints must be the
same: a result, the warnings with their places, each loaded module with its loader and file, and a traceback.
"""

import argparse
import difflib
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from benchmarks.common import print_heading, print_row
from bisect_core.model.request import Script, Workload
from envs.install import hooks
from envs.install.environment import Environment
from envs.install.site_packages import installed_in
from envs.run.mirror.outside_files import OutsideFiles
from envs.run.mirror.private_view import Mirror
from envs.run.run_report import RunReport
from envs.system.scratch import scratch_folder

# Each distribution has an import, and an expression that puts it to work.
USES = {
    "opencv-python-headless": ("import cv2, numpy", "cv2.blur(numpy.eye(3), (2, 2))"),
    "numpy": ("import numpy", "numpy.linalg.inv(numpy.eye(2)) / 0"),
    "scipy": ("import scipy", "scipy.stats.norm.cdf(1)"),
    "pandas": ("import pandas", "pandas.DataFrame({'a': [1, 1]}).groupby('a').size()"),
    "matplotlib": ("import matplotlib.pyplot as plt", "plt.legend().get_visible(), plt.savefig('a.png')"),
    "scikit-learn": ("from sklearn import svm", "svm.SVC().fit([[0], [1]], [0, 1]).predict([[1]])"),
    "torch": ("import torch", "torch.func.grad(torch.sin)(torch.zeros(()))"),
    "tensorflow-cpu": ("import tensorflow as tf", "tf.function(tf.square)(3.0)"),
    "jax": ("import jax", "jax.jit(jax.grad(jax.numpy.sin))(0.0)"),
    "pillow": ("from PIL import Image", "Image.new('L', (2, 2)).save('a.png'), Image.open('a.png').size"),
    "pyarrow": ("import pyarrow.compute", "pyarrow.compute.sum(pyarrow.array([1, 2]))"),
    "polars": ("import polars", "polars.LazyFrame({'a': [1, 2]}).sum().collect().rows()"),
    "numba": ("import numba", "numba.njit(lambda x: x + 1)(1)"),
    "scikit-image": ("import skimage", "skimage.filters.threshold_otsu(skimage.morphology.disk(3))"),
    "xgboost-cpu": ("import xgboost", "xgboost.train({}, xgboost.DMatrix([[0.0]], [1]), 2).num_features()"),
    "lightgbm": ("import lightgbm, numpy", "lightgbm.Dataset(numpy.eye(3)).construct().num_data()"),
    "transformers": ("import transformers", "transformers.BertConfig().hidden_size"),
    "onnxruntime": ("import onnxruntime", "onnxruntime.get_available_providers()"),
    "statsmodels": ("import statsmodels.api as sm", "sm.OLS([2, 4], [1, 2]).fit().params"),
    "sympy": ("import sympy", "sympy.integrate(sympy.sympify('x**2'))"),
    "networkx": ("import networkx", "networkx.shortest_path(networkx.path_graph(3), 0, 2)"),
    "h5py": ("import h5py", "h5py.File('a.h5', 'w').create_dataset('x', data=[1, 2])[:]"),
    "xarray": ("import xarray", "xarray.DataArray([1, 2]).mean().item()"),
    "dask": ("import dask", "dask.delayed(abs)(-1).compute()"),
    "seaborn": ("import seaborn", "len(seaborn.histplot([1, 2, 2]).patches)"),
    "plotly": ("import plotly.graph_objects as go", "go.Figure(go.Bar(y=[1])).data"),
    "astropy": ("from astropy import units", "(1 * units.km).to('m')"),
    "spacy": ("import spacy", "list(spacy.blank('en')('One, two.'))"),
    "duckdb": ("import duckdb", "duckdb.sql('select 1 + 1').fetchall()"),
    "protobuf": ("from google.protobuf import duration_pb2", "duration_pb2.Duration(seconds=1)"),
}

SCRIPT = """import sys, warnings
warnings.simplefilter("always")
if __name__ == "__main__":
    {imports}
    print(({expression}))
    for name, module in sorted(sys.modules.items()):
        # Any other way of asking would set off a lazy module.
        spec = object.__getattribute__(module, "__dict__").get("__spec__") if module is not None else None
        if spec and spec.origin != "built-in" and not name.startswith(("_firstbad", "fcntl")):
            print(name, type(module), type(spec), type(spec.loader), spec.origin)
    import {top_level}.no_such_module
"""
QUIET = {"PYTHONHASHSEED": "0", "TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0"}  # no times in logs


def install(name, environment, torch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment.prefix], check=True)
    wanted = [name]
    if name == "torch":
        wanted = [torch] if torch else [name, "--torch-backend", "cpu"]
    options = ["--quiet", "--no-cache", "--only-binary", ":all:", "--python", environment.python]
    subprocess.run([find_uv_bin(), "pip", "install", *options, *wanted], check=True)
    return next(one for one in installed_in(environment.site) if one.name == name)


def printed(environment, folder, variables):
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [environment.python, "use.py"]
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    return f"{done.stdout}{done.stderr}exit status {done.returncode}"


def printed_under_hooks(environment, workload, modules):
    """Return what a run prints, and whether the hooks saw it import the searched modules."""
    with scratch_folder(in_cache=True) as scratch:
        report = scratch / "report"
        report.touch()
        mirror = Mirror(workload, scratch, [], OutsideFiles())
        with mirror.visit([environment.folder, scratch], []):
            folder = mirror.inside(workload.folder)
            own = {"FIRSTBAD_REPORT": str(report), "FIRSTBAD_MODULES": " ".join(modules)}
            variables = mirror.variables(environment.variables(QUIET | own)) | hooks.unattended(folder)
            text = mirror.with_real_paths(printed(environment, folder, variables))
        return text, RunReport(report).imported


def verdict(plain, tested):
    differences = list(difflib.unified_diff(plain.splitlines(), tested.splitlines(), lineterm="", n=0))
    sys.stderr.writelines(f"{line}\n" for line in differences)
    return "differs" if differences else "same"


def check(name, scratch, torch):
    """Print a package's row, and return whether all is well."""
    environment = Environment(scratch / "environment")
    distribution = install(name, environment, torch)
    imports, expression = USES[name]
    top_level = imports.replace(",", " ").replace(".", " ").split()[1]
    text = SCRIPT.format(imports=imports, expression=expression, top_level=top_level)
    folder = scratch / "folder"
    folder.mkdir()
    (folder / "use.py").write_text(text)
    workload = Workload(folder=str(folder), script=Script("use.py", text, str(folder / "use.py")))

    printed(environment, folder, environment.variables(QUIET))  # a first run compiles, and fills caches
    plain = printed(environment, folder, environment.variables(QUIET))
    if f"No module named '{top_level}.no_such_module'" not in plain:
        sys.stderr.write(plain[-2000:])
        print_row(name, "", "does not work in a plain environment", "")
        return False

    hooks.install(environment.site)
    imported, _ = printed_under_hooks(environment, workload, [])
    searched, was_seen = printed_under_hooks(environment, workload, distribution.modules())
    verdicts = [verdict(plain, imported), verdict(plain, searched) if was_seen else "its import was not seen"]
    print_row(name, distribution.folder.stem.partition("-")[2], *verdicts)
    return verdicts == ["same", "same"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(USES), help="the packages (default: all)")
    parser.add_argument("--torch", type=Path, help="a CPU wheel, in place of the one on PyTorch's index")
    arguments = parser.parse_args()

    print_heading("package", "version", "imported", "searched")
    results = []
    for name in arguments.names:
        with scratch_folder(in_cache=True) as scratch:
            results.append(check(name, scratch, arguments.torch))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
