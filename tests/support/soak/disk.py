"""A small disk of the run's own, which can be filled. The real one never is."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from tempfile import gettempdir

INSIDE = "ORACLE_TUI_OWN_MOUNTS"
MOUNT = ("mount", "-t", "tmpfs", "-o", "size=256m,mode=700", "soak")


def enter_own_mounts():
    """Start this program afresh in a mount namespace of its own, where that is allowed."""
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else [])]
    if INSIDE not in os.environ:
        with suppress(FileNotFoundError, subprocess.CalledProcessError):
            subprocess.run([*unshare, *MOUNT, gettempdir()], check=True, capture_output=True)
            command = [*unshare, sys.executable, *sys.orig_argv[1:]]
            os.execvpe("unshare", command, os.environ | {INSIDE: "1"})


@contextmanager
def small_disk(folder):
    """Mount one on `folder`. Without mounts of our own it stays a plain folder."""
    folder.mkdir()
    if INSIDE not in os.environ:
        yield
        return
    subprocess.run([*MOUNT, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder):
    assert folder.is_mount(), "Only the run's own disk may be filled."
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(1 << 20))
    try:
        yield
    finally:
        ballast.unlink()
