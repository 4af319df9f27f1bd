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


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(*command, **options):
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def ssh_hosts(folder, names):
    """Yields a folder for PATH, whose `ssh` knows these hosts and `down`. Each has a home of its own."""
    folder.mkdir()
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    port, path = free_port(), f"{Path(sys.base_prefix, 'bin')}:{os.defpath}"
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\nPidFile none\n"
        f"StrictModes no\nPasswordAuthentication no\nUsePAM no\nMaxStartups 100\nAcceptEnv FIRSTBAD_HOME MACHINE\n"
        f"SetEnv PATH={path} PIP_CONFIG_FILE={os.devnull} HOME={folder}\n"
    )
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        "".join(f"Host {name}\nSetEnv FIRSTBAD_HOME={folder / name} MACHINE={name}\n" for name in names)
        + f"Host down\nPort {free_port()}\n"
        f"Host *\nHostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/user\nIdentitiesOnly yes\n"
        f"UserKnownHostsFile {folder}/known_hosts\n"
    )
    (folder / "bin").mkdir()
    (folder / "bin/ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n')
    (folder / "bin/ssh").chmod(0o755)
    with running(SSHD, "-D", "-f", folder / "sshd_config"):
        wait_until(lambda: listens(port))
        yield folder / "bin"


@contextmanager
def dask_cluster(folder, names):
    """Yields its address, its scheduler and its workers by name."""
    from distributed import Client

    folder.mkdir()
    dask, file = [sys.executable, "-m", "dask"], folder / "scheduler.json"
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        file,
    ]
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
        address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(len(names), timeout=120)
        yield address, scheduler, workers
