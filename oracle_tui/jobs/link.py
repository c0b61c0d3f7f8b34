"""Reaching the worker: start it if need be, and fail its jobs if it will not start."""

import asyncio
import os
import threading
from contextlib import suppress
from subprocess import Popen
from typing import Any

from oracle_tui import locations, rpc
from oracle_tui.errors import OracleError
from oracle_tui.files import locked
from oracle_tui.jobs import launcher
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.store import JobStore
from oracle_tui.version import VERSION

STARTS = 3
TIMEOUT_SECONDS = 60
RETRY_SECONDS = 0.02
CONNECTS_A_SECOND = 100
ANSWERED_AT_ONCE = ("wake", "warm_up")


async def request(store: JobStore, method: str, **arguments: Any) -> Any:
    """Call the worker. Every request is safe to repeat, so one that a dying worker drops is."""
    peer, result = await open_request(store, method, **arguments)
    peer.close()
    return result


async def open_request(store: JobStore, method: str, **arguments: Any) -> tuple[rpc.Peer, Any]:
    """Like `request`, leaving the link open: it closes when the worker ends."""
    starter = _Starter(store)
    while True:
        peer = await starter.connect()
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS if method in ANSWERED_AT_ONCE else None):
                return peer, await peer.call(method, _params(store, arguments))
        except TimeoutError:
            peer.close()
            raise _unresponsive() from None
        except BaseException as error:
            peer.close()
            if getattr(error, "code", "") not in ("disconnected", "worker_leaving"):
                raise
        await asyncio.sleep(RETRY_SECONDS)


async def stop_worker(store: JobStore) -> None:
    """Stop the worker until the next submit or retry."""
    launcher.hold_path().touch(0o600)
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while launcher.is_running():
                with suppress(OSError, OracleError):
                    peer = await rpc.connect(locations.socket_path("worker"))
                    await peer.call("stop", _params(store, {}))
                    await peer.wait_closed()
                await asyncio.sleep(RETRY_SECONDS)
    except TimeoutError:
        raise _unresponsive() from None


class _Starter:
    def __init__(self, store: JobStore) -> None:
        self._store = store
        self._starts = 0
        self._child: Popen[bytes] | None = None

    async def connect(self) -> rpc.Peer:
        for _ in range(TIMEOUT_SECONDS * CONNECTS_A_SECOND):
            with suppress(FileNotFoundError, ConnectionError):
                return await rpc.connect(locations.socket_path("worker"))
            is_starting = self._child and self._child.returncode is None
            if not is_starting and not launcher.is_running():
                self._start()
            await asyncio.sleep(1 / CONNECTS_A_SECOND)
        raise _unresponsive()

    def _start(self) -> None:
        if self._starts == STARTS:
            raise self._give_up()
        self._starts += 1
        self._child = launcher.spawn(self._store)
        threading.Thread(target=self._child.wait, daemon=True).start()  # Leaves no zombie.

    def _give_up(self) -> OracleError:
        """Fail the waiting jobs, so that whoever waits for them hears why."""
        log = launcher.log_path()
        last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
        error = OracleError(
            "worker_failed",
            f"The worker ended {STARTS} times on starting: {last_line or 'it gave no reason'}.",
            f"See {log}, run `oracle-tui doctor`, then retry the job.",
        )
        with suppress(BlockingIOError), locked(launcher.lock_path(), wait=False):
            for job in self._store.jobs():
                if job.is_runnable:
                    handle = StoredJobHandle(self._store, job)
                    with suppress(BlockingIOError), handle.claim():
                        handle.fail(error)
        return error


def _params(store: JobStore, arguments: dict[str, Any]) -> dict[str, Any]:
    return {
        "version": VERSION,
        "jobsDir": str(store.root),
        "environment": {**os.environ, **launcher.folder_variables(store)},
        "arguments": arguments,
    }


def _unresponsive() -> OracleError:
    return OracleError(
        "worker_unresponsive",
        "The worker is running but does not answer.",
        "End the process that `oracle-tui worker status` names; no job is lost by that.",
    )
