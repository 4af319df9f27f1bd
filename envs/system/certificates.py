"""Trusts the certificates that pip trusts: the system's, beside any that the user has named."""

import os
import ssl
from functools import cache
from pathlib import Path

from envs.system import files
from envs.system.home import cache_folder

# pip obeys these through requests. uv knows neither.
_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def settings_for_uv(pips_cert: str | None) -> dict[str, str]:
    """Return the variables that make uv trust the certificates that the user has named for pip."""
    named = next(filter(None, [pips_cert, *map(os.environ.get, _BUNDLE_VARIABLES)]), None)
    if named is None:
        return {}
    path = Path(named).expanduser().absolute()  # uv runs in another folder
    if path.is_dir():
        return {"SSL_CERT_DIR": str(path)}
    if not path.is_file():
        return {"SSL_CERT_FILE": str(path)}  # uv says what is wrong with it
    return {"SSL_CERT_FILE": str(_joined_with_the_systems(path))}


def _joined_with_the_systems(path: Path) -> Path:
    """uv trusts a file in place of the system's store, so it gets one that holds both."""
    system_file = ssl.get_default_verify_paths().cafile
    if system_file and path.samefile(system_file):
        return path
    text = files.decode(files.read_bytes(path)) + "\n" + _system_certificates(system_file)
    bundle = cache_folder() / "certificates" / f"{files.name_for(text)}.pem"
    if not bundle.exists():
        files.write_atomically(bundle, text.encode())
    return bundle


@cache
def _system_certificates(system_file: str | None) -> str:
    context = ssl.create_default_context(cafile=system_file)
    context.load_default_certs()  # on Windows, those in its store
    return "".join(map(ssl.DER_cert_to_PEM_cert, context.get_ca_certs(binary_form=True)))
