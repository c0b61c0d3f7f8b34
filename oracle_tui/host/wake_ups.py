"""Gets each ended job into the session exactly once.

Nothing goes into pi's own queue, which Esc empties without a trace. A message waits here until pi
is idle, and counts as delivered only when the session holds it.
"""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from oracle_tui.host.host import Host
from oracle_tui.host.wake_up_text import short_answer, wake_up_card, wake_up_text
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.pi.hosts import live_hosts
from oracle_tui.pi.messages import Json, custom_message
from oracle_tui.text import now
from oracle_tui.tools import job_reports as reports

WAKE_UP = "oracle-job-wakeup"
DELIVERED = "delivered"
RECHECK_SECONDS = 1  # pi has no event for becoming idle after a compaction.


class Key(NamedTuple):
    job_id: str
    attempt: int


@dataclass
class Pending:
    job: Job
    due_since: datetime
    is_held: bool = False
    """Whether it had to wait for other members of its council."""
    is_sent: bool = False


class WakeUps:
    def __init__(self, host: Host, store: JobStore) -> None:
        self._host = host
        self._store = store
        self._session_file = host.session.session_file
        self._ended: dict[Key, Pending] = {}
        self._pending: dict[Key, Pending] = {}
        self._changed = asyncio.Event()
        self._stopped_at: datetime | None = None
        host.on("agent_settled", self._on_settled)
        host.on("message_end", lambda event: self._changed.set())

    def is_recipient(self, job: Job) -> bool:
        """Of the pis that share the job's session: the one that asked, else the oldest."""
        sharing = [host for host in live_hosts() if reports.asked_by(job, host.session_file)]
        chosen = [host for host in sharing if host.asker == job.asker] or sharing
        return bool(chosen) and chosen[-1].pid == self._host.session.pid

    def add_if_due(self, job: Job) -> None:
        if self._is_due(job):
            self._ended.setdefault(
                Key(job.id, job.attempt), Pending(job, job.completed_at or now())
            )

    def release(self, jobs: Collection[Job]) -> None:
        """Queue what has ended, unless its council is still at work. `jobs` hold all open ones."""
        paused = {job.thread_id for job in jobs if job.needs}
        at_work = {
            job.group_id
            for job in jobs
            if not job.has_ended
            and job.thread_id not in paused
            and reports.asked_by(job, self._session_file)
        }
        for key, pending in list(self._ended.items()):
            if pending.job.group_id in at_work:
                pending.is_held = True
            else:
                pending.due_since = now() if pending.is_held else pending.due_since
                self._pending.setdefault(key, self._ended.pop(key))
                self._changed.set()

    async def run(self) -> None:
        while True:
            with suppress(TimeoutError):
                timeout = RECHECK_SECONDS if self._pending else None
                await asyncio.wait_for(self._changed.wait(), timeout)
            self._changed.clear()
            if self._pending:
                await self._check_and_send()

    def _is_due(self, job: Job) -> bool:
        """Whether this session still has to hear of the job's end."""
        return (
            job.has_ended
            and reports.asked_by(job, self._session_file)
            and not any(self._store.has_mark(job, mark) for mark in (DELIVERED, reports.AGENT_READ))
        )

    def _on_settled(self, event: Json) -> None:
        self._stopped_at = now() if event["aborted"] else None
        for pending in self._pending.values():
            pending.is_sent = False  # Whatever the session does not hold by now was discarded.
        self._changed.set()

    async def _check_and_send(self) -> None:
        # Noted before the check, since a run that ends during it makes its result out of date.
        was_busy = self._host.busy
        unsent = [key for key, pending in self._pending.items() if not pending.is_sent]
        self._drop_finished(await self._in_session())
        if not (was_busy or self._host.busy):
            await self._send([key for key in unsent if self._is_ours_to_send(key)])

    def _is_ours_to_send(self, key: Key) -> bool:
        pending = self._pending.get(key)
        return pending is not None and self.is_recipient(pending.job)

    async def _in_session(self) -> set[Key]:
        return {
            Key(told.get("jobId", ""), told.get("attempt", 0))
            for details in await self._host.pi.custom_entries(WAKE_UP)
            if details
            for told in (details, *details.get("others", ()))
        }

    def _drop_finished(self, in_session: set[Key]) -> None:
        """Drop what has arrived, and what was deleted, retried or read meanwhile."""
        for key in list(self._pending):
            job = self._store.load(key.job_id)
            if key in in_session:
                self._mark_delivered(self._pending.pop(key).job)
            elif not job or job.attempt != key.attempt or not self._is_due(job):
                del self._pending[key]

    async def _send(self, keys: list[Key]) -> None:
        """All of them start one turn, unless they fell due before the person stopped the agent."""
        stopped_at = self._stopped_at
        wakes = any(not stopped_at or self._pending[key].due_since > stopped_at for key in keys)
        by_group = defaultdict(list)
        for key in keys:
            by_group[self._pending[key].job.group_id].append(self._pending[key])
        for number, members in enumerate(by_group.values(), 1):
            # In a thread, since finding what long answers share would hold up the guard.
            message = await asyncio.to_thread(self._message, [pending.job for pending in members])
            for pending in members:
                pending.is_sent = True  # Before the call, so that `_on_settled` can reset it.
            was_taken = await self._host.pi.send_message(
                message,
                trigger_turn=wakes and number == len(by_group),
                only_if_idle=True,
            )
            if was_taken:
                self._changed.set()
            else:
                for pending in members:
                    pending.is_sent = False

    def _mark_delivered(self, job: Job) -> None:
        if reports.asked_by(job, self._session_file):
            self._store.mark(job, DELIVERED)
        if job.status != "complete" or short_answer(self._store, job):
            self._store.mark(job, "read")

    def _message(self, jobs: list[Job]) -> Json:
        """One message for a job, or for the members of a council that have ended."""
        jobs = sorted(jobs, key=lambda job: job.created_at)
        first, *others = ({"jobId": j.id, "status": j.status, "attempt": j.attempt} for j in jobs)
        details: Json = {**first, "others": others} if others else first
        text, card = wake_up_text(self._store, jobs), wake_up_card(self._store, jobs)
        return custom_message(WAKE_UP, text, card=card, **details)
