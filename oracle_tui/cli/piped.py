"""Telling output that is piped into this command from a stdin that it merely inherited.

A test run may print nothing for minutes, and an inherited pipe may never close, so waiting cannot
tell them apart. Who else holds the pipe can.
"""

import fcntl
import os
import select
import stat
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path
from typing import Literal

from oracle_tui.cli.output import tell

GRACE_SECONDS = 1.0

Origin = Literal["pipeline", "inherited", "caller"]
"""`caller`: the program that started this one holds the other end, and may never write."""


def read_piped(limit: int, *, is_asked_for: bool = False) -> bytes:
    """What was piped or redirected into this command, up to just past `limit`."""
    if not is_asked_for and not _may_hold_output():
        return b""
    # For `ask < FILE`, some shells redirect their own stdin too. A loop has read part of its file.
    is_unread_file = stat.S_ISREG(os.fstat(0).st_mode) and os.lseek(0, 0, os.SEEK_CUR) == 0
    origin = "pipeline" if is_asked_for or is_unread_file else _origin(os.getppid())
    if origin == "inherited":
        if _has_input(0) and _unread_bytes():
            tell("Stdin is shared with the calling script, so it is not attached; see --attach -.")
        return b""
    content, has_told = bytearray(), False
    while len(content) <= limit:
        if not _has_input(GRACE_SECONDS):
            if origin == "caller":
                tell("Stdin is open but silent, so no more of it is attached; see --attach -.")
                break
            if not has_told:
                tell("Waiting for the piped output to end…")
            has_told = True
        elif chunk := os.read(0, 1 << 20):
            content += chunk
        else:
            break
    return bytes(content)


def _may_hold_output() -> bool:
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or stat.S_ISSOCK(mode)


def _has_input(seconds: float) -> bool:
    return bool(select.select([0], [], [], seconds)[0])


def _unread_bytes() -> bool:
    return any(fcntl.ioctl(0, termios.FIONREAD, bytes(4)))


def _origin(parent: int) -> Origin:
    if not Path("/proc/self/fd").exists():
        return _origin_by_lsof(parent)
    ours, others = os.fstat(0), []
    try:
        for link in Path(f"/proc/{parent}/fd").iterdir():
            with suppress(FileNotFoundError):
                if os.path.samestat(link.stat(), ours):
                    others.append((link.name, link.lstat().st_mode & stat.S_IWUSR))
        words = Path(f"/proc/{parent}/cmdline").read_bytes().split(b"\0")[:-1]
        status = Path(f"/proc/{parent}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return "caller"
    if any(name == "0" for name, _ in others):
        # `uv run` and `timeout` pass on our arguments, and their stdin is meant for us.
        arguments = list(map(os.fsencode, sys.argv[1:]))
        return _origin(int(status[1])) if words[-len(arguments) :] == arguments else "inherited"
    is_held = stat.S_ISSOCK(ours.st_mode) or any(is_writing for _, is_writing in others)
    return "caller" if is_held else "pipeline"


def _origin_by_lsof(parent: int) -> Origin:
    """macOS has no /proc. Only a shell builds pipelines, and it keeps neither end of one."""
    command = ["lsof", "-a", "-p", f"{parent},{os.getpid()}", "-d", "0", "-F", "cdDi"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    except OSError:
        return "caller"
    entries = {
        int(pid): (name[1:], identity)
        for pid, name, *identity in map(str.splitlines, f"\n{listed.stdout}".split("\np")[1:])
    }
    if not {parent, os.getpid()} <= entries.keys():
        return "caller"
    name, identity = entries[parent]
    if not name.endswith("sh"):
        return "caller" if os.getpgrp() == os.getpgid(parent) else "pipeline"
    return "inherited" if identity == entries[os.getpid()][1] else "pipeline"
