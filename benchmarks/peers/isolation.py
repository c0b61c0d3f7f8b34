"""A network namespace with only loopback. The peers' defaults name the real chatgpt.com."""

import os
import subprocess
import sys
from pathlib import Path

import psutil

OUTER_NAMESPACE = "ORACLE_TUI_OUTER_NAMESPACE"


def is_isolated():
    outer = os.environ.get(OUTER_NAMESPACE)
    return outer not in (None, _namespace()) and _interfaces_up() <= {"lo"}


def rerun_isolated():
    """Replace this process with the same command, in a new namespace."""
    if OUTER_NAMESPACE in os.environ:
        sys.exit("The new network namespace has more than loopback, so nothing was started.")
    environment = {
        name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")
    }
    as_root = ["--map-root-user"] if os.getuid() else []
    command = ["unshare", "--net", *as_root, sys.executable, *sys.orig_argv[1:]]
    os.execvpe("unshare", command, environment | {OUTER_NAMESPACE: _namespace()})


def start_loopback():
    if not is_isolated():
        sys.exit("The peers run only in a network namespace of their own.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def _namespace():
    return str(Path("/proc/self/ns/net").readlink())


def _interfaces_up():
    return {name for name, state in psutil.net_if_stats().items() if state.isup}
