"""The programs that packages bring."""

import subprocess

from envs.system.processes import ignore
from envs.system.stopping import Stop
from tests.support.building import build_all, provider_of_widget


def test_a_script_starts_its_own_environment(index, folder):
    for version in ("1.0", "1.1"):
        entry_points = {
            f"widget-{version}.dist-info/entry_points.txt": "[console_scripts]\nspin = widget:main"
        }
        index.publish("widget", version, "def main(): print(__version__)", files=entry_points)

    with provider_of_widget() as provider:
        for version in ("1.0", "1.1"):
            (build,) = build_all(provider, version)
            with provider.open(build, Stop(), ignore) as (environment, _):
                assert subprocess.check_output(environment.programs / "spin", text=True) == f"{version}\n"
