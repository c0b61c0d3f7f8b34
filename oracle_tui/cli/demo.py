"""`--demo`: the same program, with its own state, jobs and profile, on the stand-in sites."""

import os
import sys
from typing import Any

from oracle_tui import locations
from oracle_tui.files import private_dir

MARKER = ".oracle-demo"


def is_demo() -> bool:
    return (locations.state_dir() / MARKER).exists()


def enter_demo() -> None:
    """Move this process, and those that it starts, into the demo. Twice is the same as once."""
    from oracle_tui.standin.demo import launcher

    folder = locations.state_dir()
    if not is_demo():
        folder = private_dir(folder / "demo")
        (folder / MARKER).touch(0o600)
    os.environ["PI_ORACLE_STATE_DIR"] = str(folder)
    os.environ["PI_ORACLE_JOBS_DIR"] = str(folder / "jobs")
    launcher.ensure_running(__name__)


def demo_cookies(site: str) -> list[dict[str, Any]]:
    """The cookies that sign in to one of the demo's sites, which no browser of the user's has."""
    from oracle_tui.standin.demo import launcher

    return launcher.account(site).cookies()


def _serve_sites() -> None:
    """Run as a program, this module is the demo's detached site process."""
    from oracle_tui.jobs import launcher as worker
    from oracle_tui.jobs.store import JobStore
    from oracle_tui.standin.demo.process import serve

    def has_work() -> bool:
        return worker.is_running() or any(not job.has_ended for job in JobStore().jobs())

    serve(sys.argv[1:], has_work)


if __name__ == "__main__":
    _serve_sites()
