"""Requests to the worker, which is started or resumed first if need be."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import Awaitable
from contextlib import closing, suppress
from subprocess import Popen
from typing import TYPE_CHECKING, Any, TypeVar

from oracle_tui import locations, rpc
from oracle_tui.errors import OracleError
from oracle_tui.files import locked
from oracle_tui.jobs import launcher
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.store import JobStore
from oracle_tui.version import VERSION

if TYPE_CHECKING:
    import psutil

T = TypeVar("T")

STARTS = 3
RETRY_SECONDS = 0.02
CONNECT_SECONDS = 0.01
PING_SECONDS = 1
IDLE_PING_SECONDS = 5  # For a client that only waits for jobs.
STALLED_SECONDS = 8  # A worker that is silent this long, and uses no CPU, will not answer.
BUSY_SECONDS = 60


class Unresponsive(OracleError):
    """The worker lives, but answers nothing."""


async def request(store: JobStore, method: str, **arguments: Any) -> Any:
    """Call the worker. Every request is safe to repeat, so one that a dying worker drops is."""
    peer, result = await open_request(store, method, **arguments)
    peer.close()
    return result


async def keep_until_closed(store: JobStore) -> None:
    """Start the worker if need be, and return when it ends."""
    peer, _ = await open_request(store, "wake")
    with closing(peer):
        await _while_responsive(peer, peer.wait_closed(), IDLE_PING_SECONDS)


async def open_request(store: JobStore, method: str, **arguments: Any) -> tuple[rpc.Peer, Any]:
    """Like `request`, leaving the connection open: it closes when the worker ends."""
    starter = _Starter(store)
    while True:
        peer = await starter.connect()
        try:
            call = peer.call(method, _params(store, arguments))
            return peer, await _while_responsive(peer, call, PING_SECONDS)
        except BaseException as error:
            peer.close()
            if getattr(error, "code", "") not in ("disconnected", "worker_leaving"):
                raise
        await asyncio.sleep(RETRY_SECONDS)


async def stop_worker(store: JobStore) -> None:
    """Stop the worker until the next submit or retry. One that does not answer is killed."""
    launcher.hold_path().touch(0o600)
    silence = _Silence()
    while launcher.is_running():
        try:
            silence.check()
        except Unresponsive:
            if not (process := _worker_process()):
                raise
            os.kill(process.pid, signal.SIGKILL)
            silence = _Silence()
        with suppress(OSError, OracleError):  # A timeout is an `OSError` too.
            async with asyncio.timeout(PING_SECONDS):
                with closing(await rpc.connect(locations.socket_path("worker"))) as peer:
                    await peer.call("stop", _params(store, {}))
                    await peer.wait_closed()
        await asyncio.sleep(RETRY_SECONDS)


async def _while_responsive(peer: rpc.Peer, work: Awaitable[T], ping_seconds: float) -> T:
    """Await `work`, however long it takes, for as long as the worker answers pings."""
    task = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([task], timeout=ping_seconds))[0]:
            silence = _Silence()
            while not (task.done() or await _answers_ping(peer)):
                silence.check()
        return task.result()
    finally:
        task.cancel()


async def _answers_ping(peer: rpc.Peer) -> bool:
    try:
        with suppress(OracleError):  # A refusal or a closed connection is an answer too.
            await asyncio.wait_for(peer.call("ping"), PING_SECONDS)
    except TimeoutError:
        return False
    return True


class _Silence:
    """A time without a word from the worker."""

    def __init__(self) -> None:
        self._began = self._checked = self._last_working = time.monotonic()
        self._cpu_seconds = 0.0

    def excuse(self) -> None:
        """The worker is still starting, which a loaded machine can make slow."""
        self._last_working = time.monotonic()

    def check(self) -> None:
        """Resume the worker if it is suspended. Raises once it is of no use to wait longer."""
        if (now := time.monotonic()) - self._checked < PING_SECONDS:
            return
        import psutil

        if now - self._checked > STALLED_SECONDS:  # It was this process that stood still.
            self._began = self._last_working = now
        self._checked = now
        if process := _worker_process():
            with suppress(psutil.Error):
                if process.status() == psutil.STATUS_STOPPED:
                    # Its browser too, in case their whole process group was suspended.
                    for stopped in (process, *process.children(recursive=True)):
                        stopped.resume()
                if (cpu_seconds := sum(process.cpu_times()[:2])) > self._cpu_seconds:
                    self._cpu_seconds, self._last_working = cpu_seconds, now
        if now - self._last_working > STALLED_SECONDS or now - self._began > BUSY_SECONDS:
            raise Unresponsive(
                "worker_unresponsive",
                "The worker is running but does not answer.",
                "End it with `oracle-tui worker stop`, then retry the job. No job is lost by that.",
            )


def _worker_process() -> "psutil.Process | None":
    """None if its pid means another process here, as it does from inside a container."""
    import psutil

    with suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(int(launcher.pid_path().readlink().name))
        if launcher.MODULE in process.cmdline():
            return process
    return None


class _Starter:
    def __init__(self, store: JobStore) -> None:
        self._store = store
        self._starts = 0
        self._child: Popen[bytes] | None = None

    async def connect(self) -> rpc.Peer:
        silence = _Silence()
        while True:
            with suppress(FileNotFoundError, ConnectionError):
                return await rpc.connect(locations.socket_path("worker"))
            is_starting = self._child and self._child.returncode is None
            if not is_starting and not launcher.is_running():
                self._start()
            if is_starting or not launcher.pid_path().is_symlink():
                silence.excuse()
            silence.check()
            await asyncio.sleep(CONNECT_SECONDS)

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
