"""The worker process: one per user, alive while there is work, and proven alive by its lock."""

import asyncio
import logging
import os
import signal
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from oracle_tui import environment, locations, rpc
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.files import locked, remove_drafts
from oracle_tui.jobs import launcher
from oracle_tui.jobs.queue import needs_worker
from oracle_tui.jobs.scheduler import Scheduler
from oracle_tui.jobs.service import Service
from oracle_tui.jobs.store import JobStore
from oracle_tui.version import VERSION

IDLE_SECONDS = 10  # Long enough for a quick follow-up to find the browser still open.
ATTACHED_IDLE_SECONDS = 1800  # Chrome would ask the user again at the next connection.
TICK_SECONDS = 2  # Timers stand still while a laptop sleeps, so wake times go by the clock.

FileIdentity = tuple[int, int] | None


class WorkerProcess:
    def __init__(self, was_reinstalled: Callable[[], bool]) -> None:
        self._was_reinstalled = was_reinstalled
        self._changed = asyncio.Event()
        self._requests = 0
        self._peers: set[rpc.Peer] = set()
        self._last_active = time.monotonic()
        self._is_leaving = False
        self.was_stopped = False
        self.scheduler = Scheduler(self._note_activity)

    async def serve(self, stores: list[JobStore]) -> None:
        """Work until stopped, idle, reinstalled, or out of reach because the socket is gone."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self._stop)
        methods = {**Service(self.scheduler).methods(), "stop": self._stop_on_request}
        handlers = {name: partial(self._handle, method) for name, method in methods.items()}
        socket = locations.socket_path("worker")
        server = await rpc.listen(socket, {**handlers, "ping": _answer_ping}, self._keep_peer)
        own_socket = _identity(socket)
        for store in stores:
            self.scheduler.adopt(store)
        try:
            await self._work(is_reachable=lambda: _identity(socket) == own_socket)
        finally:
            self._is_leaving = True
            _remove_own(socket, own_socket)
            server.close()
            for peer in self._peers:
                peer.close()
            await self.scheduler.close()

    async def _work(self, is_reachable: Callable[[], bool]) -> None:
        while not self.was_stopped and is_reachable():
            self._changed.clear()
            for store in self.scheduler.stores:
                self.scheduler.adopt(store)
            if not self._was_reinstalled():
                self.scheduler.advance()
            elif not self.scheduler.is_busy:
                return
            if self._requests or self.scheduler.is_busy:
                self._last_active = time.monotonic()
            elif time.monotonic() - self._last_active >= _idle_seconds():
                if not self.scheduler.has_work_for_later:
                    return
                await self.scheduler.close_runners()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), TICK_SECONDS)

    async def _handle(self, method: Callable[..., Awaitable[Any]], request: rpc.Request) -> Any:
        """Serve one request in its caller's environment: display, proxy and pi's folder."""
        params = request.params
        if self._was_reinstalled() or _is_newer(params["version"]):
            self._stop()
        if self.was_stopped or self._is_leaving:
            raise OracleError("worker_leaving", "The worker is making way for another.")
        environment.use(params["environment"] | {"PI_ORACLE_STATE_DIR": str(locations.state_dir())})
        store = JobStore(Path(params["jobsDir"]))
        self.scheduler.adopt(store)
        self._requests += 1
        try:
            return await method(store, **params["arguments"])
        finally:
            self._requests -= 1
            self._note_activity()

    async def _stop_on_request(self, _: JobStore) -> None:
        self._stop()

    def _stop(self) -> None:
        self.was_stopped = True
        self._changed.set()

    def _note_activity(self) -> None:
        self._last_active = time.monotonic()
        self._changed.set()

    def _keep_peer(self, peer: rpc.Peer) -> None:
        self._peers = {peer, *(other for other in self._peers if other.is_open)}


async def _answer_ping(_: rpc.Request) -> None:
    """A reply proves that the worker's loop turns."""


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.raiseExceptions = False  # On a full disk, each line would bring a traceback.
    stores = [JobStore()]
    installation = _identity(Path(__file__))

    def was_reinstalled() -> bool:
        """Modules and site data are loaded late, and new ones may not fit the running code."""
        return _identity(Path(__file__)) != installation

    while True:
        with ExitStack() as held:
            if not _take_lock(held):
                return
            pid_path = launcher.pid_path()
            pid_path.unlink(missing_ok=True)
            pid_path.symlink_to(str(os.getpid()))  # Atomic, and needs no free block.
            held.callback(_remove_own, pid_path, _identity(pid_path))
            remove_drafts(locations.state_dir() / "sign-ins")  # They hold cookies.
            worker = WorkerProcess(was_reinstalled)
            asyncio.run(worker.serve(stores))
        # A client that found the lock taken just now has started nobody, so look once more.
        stores = worker.scheduler.stores
        jobs = (job for store in stores for job in store.jobs())
        if worker.was_stopped or launcher.is_held() or not needs_worker(jobs):
            return
        if was_reinstalled():
            os.execv(sys.executable, sys.orig_argv)


def _take_lock(held: ExitStack) -> bool:
    """False if another worker has it. A client that is only looking holds it for an instant."""
    while True:
        try:
            held.enter_context(locked(launcher.lock_path(), wait=False))
        except BlockingIOError:
            if launcher.is_running():
                return False
            time.sleep(0.002)
        else:
            return True


def _idle_seconds() -> float:
    with suppress(OracleError):
        browser = load_config().browser
        if browser.attach and not browser.attaches_by_url:
            return ATTACHED_IDLE_SECONDS
    return IDLE_SECONDS


def _identity(path: Path) -> FileIdentity:
    """Changes when the file is removed or replaced."""
    try:
        status = path.lstat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _remove_own(path: Path, identity: FileIdentity) -> None:
    """If the state folder was removed, the file of this name may be the next worker's."""
    if _identity(path) == identity:
        path.unlink(missing_ok=True)


def _is_newer(version: str) -> bool:
    if version == VERSION:
        return False
    from packaging.version import Version

    return Version(version) > Version(VERSION)


if __name__ == "__main__":
    main()
