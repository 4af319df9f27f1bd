"""Puts real pure-Python packages on the test's index, packed from those that are installed here."""

import io
import zipfile
from functools import cache
from importlib.metadata import distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def publish_installed(index, name):
    """Publish the package and all that it needs, as of yesterday: later than any release of the widget."""
    package = distribution(name)
    index.upload(_wheel_of(name), days_ago=1, python=package.metadata["Requires-Python"])
    for requirement in map(Requirement, package.requires or ()):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            publish_installed(index, requirement.name)


@cache
def _wheel_of(name):
    package = distribution(name)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        kept = [file for file in package.files if file.parts[0] != ".." and file.suffix != ".pyc"]
        for file in kept:
            if file.name == "RECORD":
                archive.writestr(str(file), "".join(f"{one},,\n" for one in kept))
            elif file.name not in ("INSTALLER", "REQUESTED"):
                archive.write(file.locate(), str(file))
    stem = canonicalize_name(name).replace("-", "_")
    return f"{stem}-{package.version}-py3-none-any.whl", data.getvalue()
