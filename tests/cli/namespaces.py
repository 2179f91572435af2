"""Network namespaces of a test's own, which reach nothing but each other."""

import shutil
import subprocess
import uuid
from contextlib import contextmanager

import pytest


def require_programs(*names):
    if missing := [name for name in names if not shutil.which(name)]:
        pytest.skip(f"needs {', '.join(missing)}: run launch/install-deps cluster")


def ip(namespace, command):
    subprocess.run(["ip", "-n", namespace, *command.split()], check=True)


@contextmanager
def network_namespace():
    require_programs("ip")
    name = f"rankcover-{uuid.uuid4().hex[:8]}"
    made = subprocess.run(["ip", "netns", "add", name], capture_output=True, text=True, check=False)
    if made.returncode != 0:
        pytest.skip(f"may not make a network namespace: {made.stderr.strip()}")
    try:
        ip(name, "link set lo up")
        yield name
    finally:
        subprocess.run(["ip", "netns", "delete", name], check=True)
