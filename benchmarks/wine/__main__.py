"""Runs firstbad as a Windows program, under Wine.

python -m benchmarks.wine FOLDER [PYTEST_ARG...]

It needs Linux on x86-64, micromamba, and Debian's wine, wine64, xvfb and binutils. The first run puts a Wine
prefix in FOLDER, with conda-forge's Python for Windows and firstbad's dependencies. The checks are in checks.py.
"""

import os
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import uv

from testbed import ROOT

PROGRAMS = ("wine", "xvfb-run", "micromamba", "ld")
PYTHON = "3.11"
# Qt 6.10 began to use the ICU of Windows, which Wine 8 lacks.
PACKAGES = ("pytest", "pytest-qt", "PySide6-Essentials<6.10")
# Rust's programs, uv among them, import this function. Wine 8 has it only under its older name.
RANDOM_NUMBERS = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
# These hold paths of this side, or would hide how a plain Windows behaves.
LEFT_OUT = ("SSL_CERT_", "REQUESTS_CA_", "CURL_CA_", "PIP_FIND_LINKS", "PYTHON", "VIRTUAL_ENV", "QT_", "XDG_")


def variables_for(prefix):
    variables = {name: value for name, value in os.environ.items() if not name.startswith(LEFT_OUT)}
    variables["WINEPREFIX"] = str(prefix)
    variables["WINEDEBUG"] = "-all"
    # No dialog may wait for a click, and numpy needs the C library that comes with Python.
    variables["WINEDLLOVERRIDES"] = "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b"
    # uv's check against the system's store ends in Wine's check for revocation, which may fail.
    certificates = os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile
    if certificates:
        variables["PIP_CERT"] = f"Z:{certificates}"
    return variables


def make_prefix(prefix):
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=variables_for(prefix), check=True)
    library = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
    if not library.exists():
        exports = prefix / "exports.def"
        exports.write_text(RANDOM_NUMBERS)
        subprocess.run(["ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports], check=True)


def install_python(folder):
    options = ["--yes", "--quiet", "--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    subprocess.run(["micromamba", "create", *options, "--prefix", folder, f"python={PYTHON}"], check=True)
    # micromamba puts pip where Linux has it, and Wine would take that folder for Lib.
    shutil.rmtree(folder / "lib", ignore_errors=True)


def install_packages(folder):
    options = ["--quiet", "--python", sys.executable, "--only-binary", ":all:", "--link-mode", "copy"]
    options += ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON]
    options += ["--target", folder / "Lib/site-packages", "-r", ROOT / "pyproject.toml"]
    subprocess.run([uv.find_uv_bin(), "pip", "install", *options, *PACKAGES], check=True)


def main(folder, pytest_arguments):
    missing = [name for name in PROGRAMS if not shutil.which(name)]
    if missing:
        sys.exit(f"This needs {', '.join(missing)}.")

    prefix = folder / "prefix"
    python = prefix / "drive_c/Python"
    if not (python / "python.exe").exists():
        folder.mkdir(parents=True, exist_ok=True)
        make_prefix(prefix)
        install_python(python)
    install_packages(python)

    pytest = [python / "python.exe", "-m", "pytest", "-p", "no:cacheprovider", "benchmarks/wine/checks.py"]
    command = ["xvfb-run", "--auto-servernum", "wine", *pytest, *pytest_arguments]
    # Wine gives Python no usable standard stream for a file, so all goes through pipes.
    with subprocess.Popen(
        command,
        cwd=ROOT,
        env=variables_for(prefix),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        for line in process.stdout:
            print(line.decode(errors="replace").rstrip(), flush=True)
    return process.returncode


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
