"""Starting the worker and telling whether it lives. Light, since `status` uses it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from oracle_tui import locations
from oracle_tui.files import is_locked, private_dir
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.queue import needs_worker
from oracle_tui.jobs.store import JobStore

if TYPE_CHECKING:
    from subprocess import Popen

MODULE = "oracle_tui.jobs.worker"


def lock_path() -> Path:
    """Held by the worker for as long as it lives."""
    return private_dir(locations.state_dir()) / "worker.lock"


def pid_path() -> Path:
    return locations.state_dir() / "worker.pid"


def log_path() -> Path:
    """What the latest worker printed, which is nothing unless something went wrong."""
    return locations.state_dir() / "worker.log"


def hold_path() -> Path:
    """Left by `worker stop`: no job runs until the next submit or retry."""
    return private_dir(locations.state_dir()) / "worker.hold"


def is_held() -> bool:
    return hold_path().exists()


def lift_hold() -> None:
    hold_path().unlink(missing_ok=True)


def is_running() -> bool:
    return is_locked(lock_path())


def revive(store: JobStore, jobs: Iterable[Job]) -> None:
    """Start the worker if these jobs need one, without waiting for it."""
    with suppress(OSError):  # A full disk must not keep anyone from reading.
        if needs_worker(jobs) and not is_held() and not is_running():
            spawn(store)


def spawn(store: JobStore) -> "Popen[bytes]":
    from oracle_tui.detach import detach

    return detach(MODULE, log_path(), variables=folder_variables(store))


def folder_variables(store: JobStore) -> dict[str, str]:
    """The caller's folders as absolute paths, since the worker has another working folder."""
    return {
        "PI_CODING_AGENT_DIR": str(locations.agent_dir()),
        "PI_ORACLE_STATE_DIR": str(locations.state_dir()),
        "PI_ORACLE_JOBS_DIR": str(store.root),
    }
