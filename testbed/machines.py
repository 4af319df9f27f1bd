"""Other machines, all on loopback: a real sshd with keys of its own, and a real Dask cluster."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from testbed import ROOT
from testbed.index import wait_until

SSHD = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")
SERVER_CONFIG = """\
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
PidFile none
StrictModes no
PasswordAuthentication no
UsePAM no
MaxStartups 100
AcceptEnv FIRSTBAD_HOME MACHINE
SetEnv PATH={path} PIP_CONFIG_FILE=/dev/null HOME={folder}
"""
# The hosts are one server. They differ in the variables that the client sends.
HOST_CONFIG = """\
Host {name}
SetEnv FIRSTBAD_HOME={folder}/{name} MACHINE={name}
"""
CLIENT_CONFIG = """\
Host down
Port {closed_port}
Host *
HostName 127.0.0.1
Port {port}
IdentityFile {folder}/user
IdentitiesOnly yes
UserKnownHostsFile {folder}/known_hosts
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(*command, **options):
    """Keep a server running, in silence, for the length of the block."""
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def ssh_hosts(folder, names):
    """Start an sshd, and yield a folder for PATH, whose `ssh` knows these hosts.

    Each has a home of its own. One more host, `down`, never answers.
    """
    folder.mkdir()
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    port = free_port()
    path = f"{Path(sys.base_prefix, 'bin')}:{os.defpath}"
    (folder / "sshd_config").write_text(SERVER_CONFIG.format(port=port, folder=folder, path=path))
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    hosts = "".join(HOST_CONFIG.format(name=name, folder=folder) for name in names)
    (folder / "config").write_text(
        hosts + CLIENT_CONFIG.format(closed_port=free_port(), port=port, folder=folder)
    )
    (folder / "bin").mkdir()
    (folder / "bin/ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n')
    (folder / "bin/ssh").chmod(0o755)
    with running(SSHD, "-D", "-f", folder / "sshd_config"):
        wait_until(lambda: listens(port))
        yield folder / "bin"


@contextmanager
def dask_cluster(folder, names):
    """Start a cluster, and yield its address, the scheduler's process and the workers' by name."""
    from distributed import Client

    folder.mkdir()
    dask = [sys.executable, "-m", "dask"]
    file = folder / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", file]
    with ExitStack() as stack:
        scheduler = stack.enter_context(running(*dask, "scheduler", "--port", "0", *local, cwd=folder))
        workers = {}
        for name in names:
            variables = os.environ | {
                "FIRSTBAD_HOME": str(folder / name),
                "MACHINE": name,
                "PYTHONPATH": str(ROOT),
            }
            options = ["--name", name, "--no-nanny", "--nthreads", "1", *local]
            workers[name] = stack.enter_context(running(*dask, "worker", *options, env=variables, cwd=folder))
        announcement = wait_until(lambda: file.exists() and file.read_text())
        address = json.loads(announcement)["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(len(names), timeout=120)
        yield address, scheduler, workers
