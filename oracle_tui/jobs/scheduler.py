"""The worker's open jobs: starts them as slots come free, and wakes the paused ones."""

import asyncio
import gc
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakValueDictionary

from oracle_tui import environment
from oracle_tui.config import Browser
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.jobs import launcher
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.notify import notify
from oracle_tui.jobs.queue import needs_worker, next_to_start
from oracle_tui.jobs.run import run_job
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.catalog import Selection, site_id
from oracle_tui.providers.contract import Artifact, JobHandle, Runner
from oracle_tui.tasks import cancel_and_wait
from oracle_tui.text import now

if TYPE_CHECKING:
    from oracle_tui.providers.site_runner import SiteRunner

POSTPONE_SECONDS = 2  # For a job that cannot be saved, or that another worker is running.

logger = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self.open: dict[str, StoredJobHandle] = {}
        self._on_change = on_change
        self._seen: dict[Path, set[str]] = {}
        self._running: dict[str, asyncio.Task[None]] = {}
        self._watching: dict[str, asyncio.Task[None]] = {}
        self._background: set[asyncio.Task[None]] = set()
        self._job_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._runners: dict[str, Runner] = {}
        self._environments: dict[str, environment.Variables] = {}
        """By job. They hold API keys, so they stay in memory."""
        self._is_closing = False

    def runner(self, provider: str) -> Runner:
        """Imported late, so that a new worker acknowledges at once. Sites share one runner."""
        if not (name := Selection(provider).descriptor.runner):
            raise OracleError("invalid_provider", f"The provider {provider!r} is not installed.")
        if name not in self._runners:
            self._runners[name] = resolve_name(name)()
        return self._runners[name]

    def site_runner(self, site: str) -> "SiteRunner":
        return cast("SiteRunner", self.runner(site_id(site)))

    @property
    def stores(self) -> list[JobStore]:
        return [JobStore(root) for root in self._seen]

    @property
    def is_busy(self) -> bool:
        return bool(self._running or self._watching or self._background)

    @property
    def has_work_for_later(self) -> bool:
        """Whether some job will want the worker later, as after a usage limit."""
        return needs_worker(handle.job for handle in self.open.values()) and not launcher.is_held()

    def adopt(self, store: JobStore) -> None:
        """Take in new jobs. An ended job only reopens through us, so each is read once."""
        present = set(store.ids())
        for job_id in present - self._seen.get(store.root, set()):
            if (job := store.load(job_id)) and not job.has_ended:
                self.open.setdefault(job_id, StoredJobHandle(store, job))
        for job_id in self._seen.get(store.root, set()) - present:
            if removed := self.open.pop(job_id, None):
                self.in_background(self._abandon(removed))
        self._seen[store.root] = present

    def handle(self, store: JobStore, job_id: str) -> StoredJobHandle:
        handle = self.open.get(job_id) or StoredJobHandle(store, store.get(job_id))
        handle.catch_up()
        return handle

    def lend_environment(self, job_id: str) -> None:
        """Have the job run with the current request's variables, and not with the worker's."""
        self._environments[job_id] = environment.variables()

    def job_lock(self, job_id: str) -> asyncio.Lock:
        """Held by a request that is changing the job. Meanwhile the job does not start."""
        return self._job_locks.setdefault(job_id, asyncio.Lock())

    def advance(self) -> None:
        """Start whatever can start now."""
        if launcher.is_held():
            return
        for handle in self.open.values():
            if (need := handle.job.needs) and need.wake_at and need.wake_at <= now():
                with suppress(OSError, OracleError):
                    self.requeue(handle, "The wait is over")
        jobs = [handle.job for handle in self.open.values()]
        if all(job.is_settled or job.id in self._running for job in jobs):
            return  # As on nearly every tick, which then need not read the config.
        held = {job_id for job_id, lock in self._job_locks.items() if lock.locked()}
        for job in next_to_start(jobs, self._running, held, _slots()):
            self._start(self._running, job.id, self._run(self.open[job.id]))

    def requeue(self, handle: StoredJobHandle, message: str, **changes: Any) -> None:
        handle.move("queued", message, **changes)
        self.open[handle.id] = handle
        if watcher := self._watching.get(handle.id):
            watcher.cancel()
        self._on_change()

    @asynccontextmanager
    async def interrupted(self, store: JobStore, job_id: str) -> AsyncIterator[StoredJobHandle]:
        """Stop working on a job, to move it. It keeps its place, so that its follow-ups wait."""
        async with self.job_lock(job_id):
            handle = self.handle(store, job_id)
            await self._stop_work_on(job_id)
            try:
                with handle.claim():
                    yield handle
            except BlockingIOError:
                raise OracleError(
                    "job_state_conflict",
                    f"The worker of another state folder is running job {handle.job.short_id}.",
                    "Repeat this with that worker's PI_ORACLE_STATE_DIR.",
                ) from None
            finally:
                if handle.job.has_ended:
                    self.open.pop(job_id, None)
                    self._environments.pop(job_id, None)

    def is_watching(self, handle: StoredJobHandle) -> bool:
        return handle.id in self._watching

    def _watch(self, handle: StoredJobHandle, until: Callable[[], Awaitable[bool]]) -> None:
        """Keep a paused job's page open, and go on when its need is met there."""

        async def resume_when_met() -> None:
            if await until() and handle.job.status == "paused":
                self.requeue(handle, "Going on")

        self._start(self._watching, handle.id, resume_when_met())

    def in_background(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Work that keeps the worker alive, whether or not anyone waits for it."""
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        task.add_done_callback(self._finished)
        return task

    async def release(self, handle: StoredJobHandle) -> None:
        if runner := self._runners.get(handle.selection.descriptor.runner):
            await runner.release(handle.id)
            gc.collect()  # A closed page is one big cycle, and Python would let dozens pile up.

    async def close_runners(self) -> None:
        runners, self._runners = self._runners, {}
        for runner in runners.values():
            await runner.close()

    async def close(self) -> None:
        """Put running jobs back in the queue; the next worker collects them."""
        self._is_closing = True
        await cancel_and_wait(*self._running.values(), *self._watching.values(), *self._background)
        await self.close_runners()

    async def _stop_work_on(self, job_id: str) -> None:
        tasks = self._running.get(job_id), self._watching.get(job_id)
        await cancel_and_wait(*filter(None, tasks))

    async def _abandon(self, handle: StoredJobHandle) -> None:
        """Free the slot and the waiters of a job whose folder has gone."""
        handle.store.announce(handle.id)
        async with self.job_lock(handle.id):
            await self._stop_work_on(handle.id)
            await self.release(handle)

    async def _run(self, handle: StoredJobHandle) -> None:
        environment.use(self._environments.get(handle.id, os.environ))
        try:
            with handle.claim():
                if not handle.job.is_settled:
                    await self._work_on(handle)
        except (OSError, OracleError) as error:
            if not isinstance(error, BlockingIOError):
                logger.warning("job %s is postponed: %s", handle.id, error)
            if handle.store.load(handle.id):
                await asyncio.sleep(POSTPONE_SECONDS)
                return
            self.open.pop(handle.id, None)
        if handle.job.has_ended or handle.id not in self.open:
            self.open.pop(handle.id, None)
            self._environments.pop(handle.id, None)
            self.in_background(self.release(handle))

    async def _work_on(self, handle: StoredJobHandle) -> None:
        try:
            pause = await run_job(handle, self._ask)
        except asyncio.CancelledError:
            if self._is_closing and handle.job.status == "waiting":
                with suppress(OSError):
                    handle.move("queued", "The worker was stopped")
            raise
        self.in_background(notify(handle.job, handle.config))
        if pause and pause.until:
            self._watch(handle, pause.until)

    async def _ask(self, handle: JobHandle) -> list[Artifact]:
        return await self.runner(handle.selection.provider).ask(handle)

    def _start(
        self, tasks: dict[str, asyncio.Task[None]], job_id: str, work: Coroutine[Any, Any, None]
    ) -> None:
        def forget(done: asyncio.Task[None]) -> None:
            if tasks.get(job_id) is done:  # Or else a newer task has taken its place.
                del tasks[job_id]

        tasks[job_id] = task = asyncio.create_task(work)
        task.add_done_callback(forget)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            details = None if isinstance(error, OracleError | OSError) else error
            logger.error("a background task failed: %s", error, exc_info=details)
        self._on_change()


def _slots() -> int:
    try:
        return load_config().browser.max_concurrent_jobs
    except (OracleError, OSError):  # Each job that starts reports the broken file.
        return Browser().max_concurrent_jobs
