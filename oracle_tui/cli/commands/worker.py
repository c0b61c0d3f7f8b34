"""Show or stop the background worker. Stopped jobs go on at the next ask or retry."""

import os
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from oracle_tui.cli.output import show
from oracle_tui.jobs import launcher
from oracle_tui.jobs.store import JobStore

PID_WAIT_SECONDS = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("status", "stop"), nargs="?", default="status")


def run(args: Namespace) -> int:
    if args.action == "stop":
        import asyncio

        from oracle_tui.jobs.connection import stop_worker

        asyncio.run(stop_worker(JobStore()))
    pid = _pid()
    is_running = pid is not None or launcher.is_running()
    if is_running:
        state = f"running, as process {pid}" if pid else "running"
    else:
        state = "stopped until the next ask or retry" if launcher.is_held() else "not running"
    show(args, {"running": is_running, "pid": pid}, f"The worker is {state}.")
    return 0


def _pid() -> int | None:
    """A worker names itself an instant after it takes the lock. One in a container has no pid."""
    deadline = time.monotonic() + PID_WAIT_SECONDS
    while launcher.is_running() and time.monotonic() < deadline:
        with suppress(OSError):
            pid = int(launcher.pid_path().readlink().name)
            os.kill(pid, 0)
            return pid
        time.sleep(0.005)
    return None
