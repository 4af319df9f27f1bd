"""The environment that a user has, as far as firstbad reads it."""

import io
import zipfile

from testbed.index import wheel


def install_for_user(prefix, name, version, files=None):
    """Unpack a made-up wheel into an environment's folder, and return its .dist-info."""
    site = prefix / "lib/python3.12/site-packages"
    zipfile.ZipFile(io.BytesIO(wheel(name, version, "", files=files)[1])).extractall(site)
    return site / f"{name}-{version}.dist-info"
