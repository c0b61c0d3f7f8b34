"""Gets each ended job into the session exactly once.

Nothing goes into pi's own queue, which Esc empties without a trace. A message waits here until pi
is idle, and counts as delivered only when the session holds it.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from uuid import uuid4

from oracle_tui.host.host import Host
from oracle_tui.host.wake_up_text import short_answer, wake_up_text
from oracle_tui.jobs.record import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.pi.hosts import live_hosts
from oracle_tui.pi.primitives import Json, custom_message
from oracle_tui.text import now
from oracle_tui.tools import job_reports as reports

WAKE_UP = "oracle-job-wakeup"
HAND_OVER = "oracle-job-handover"
DELIVERED = "delivered"
RECHECK_SECONDS = 1  # pi has no event for becoming idle after a compaction.

Key = tuple[str, int, str | None]
"""A job's id and attempt, and for an answer that the person handed over, an id of its own."""


@dataclass
class Letter:
    job: Job
    due_since: datetime
    is_sent: bool = False


class WakeUps:
    def __init__(self, host: Host, store: JobStore) -> None:
        self._host = host
        self._store = store
        self._letters: dict[Key, Letter] = {}
        self._stirred = asyncio.Event()
        self._stopped_at: datetime | None = None
        host.on("agent_settled", self._on_settled)
        host.on("message_end", lambda event: self._stirred.set())

    def is_owed(self, job: Job) -> bool:
        """Whether this session still has to hear of the job's end."""
        return (
            job.has_ended
            and reports.asked_by(job, self._host.session.session_file)
            and not any(self._store.has_mark(job, mark) for mark in (DELIVERED, reports.AGENT_READ))
        )

    def is_recipient(self, job: Job) -> bool:
        """Of the pis that share the job's session: the one that asked, else the oldest."""
        sharing = [host for host in live_hosts() if reports.asked_by(job, host.session_file)]
        chosen = [host for host in sharing if host.asker == job.asker] or sharing
        return bool(chosen) and chosen[-1].pid == self._host.session.pid

    def post(self, job: Job) -> None:
        if self.is_owed(job):
            self._letters.setdefault(
                (job.id, job.attempt, None), Letter(job, job.completed_at or now())
            )
            self._stirred.set()

    def hand_over(self, job: Job) -> None:
        """Give the agent any job's answer, in place of a wake-up that it is still owed."""
        reports.note_read(self._store, job, self._host.session.session_file)
        self._letters[job.id, job.attempt, uuid4().hex] = Letter(job, now())
        self._stirred.set()

    async def run(self) -> None:
        while True:
            with suppress(TimeoutError):
                patience = RECHECK_SECONDS if self._letters else None
                await asyncio.wait_for(self._stirred.wait(), patience)
            self._stirred.clear()
            if self._letters:
                await self._send(await self._undelivered())

    def _on_settled(self, event: Json) -> None:
        self._stopped_at = now() if event["aborted"] else None
        for letter in self._letters.values():
            letter.is_sent = False  # Whatever the session does not hold by now was discarded.
        self._stirred.set()

    async def _undelivered(self) -> list[Key]:
        """Drop what has arrived or is no longer news. Gives what is ours to send now."""
        known, was_busy = dict(self._letters), self._host.busy
        sendable = [key for key, letter in known.items() if not letter.is_sent]
        held = {
            (details.get("jobId"), details.get("attempt"), details.get("handOver"))
            for kind in (WAKE_UP, HAND_OVER)
            for details in await self._host.pi.custom_entries(kind)
            if details
        }
        for key, letter in known.items():
            job = self._store.load(letter.job.id)
            if key in held:
                self._note_delivered(self._letters.pop(key).job)
            elif not job or job.attempt != key[1] or not (key[2] or self.is_owed(job)):
                del self._letters[key]
        if was_busy or self._host.busy:
            return []
        waiting = [key for key in sendable if key in self._letters]
        return [key for key in waiting if key[2] or self.is_recipient(known[key].job)]

    async def _send(self, keys: list[Key]) -> None:
        """All of them start one turn, unless they fell due before the person stopped the agent."""
        stopped_at = self._stopped_at
        wakes = any(not stopped_at or self._letters[key].due_since > stopped_at for key in keys)
        for key in keys:
            letter = self._letters[key]
            letter.is_sent = True
            message, starts_turn = self._message(key, letter.job), wakes and key == keys[-1]
            if await self._host.pi.send_message(
                message, trigger_turn=starts_turn, only_if_idle=True
            ):
                self._stirred.set()
            else:
                letter.is_sent = False

    def _note_delivered(self, job: Job) -> None:
        if reports.asked_by(job, self._host.session.session_file):
            self._store.mark(job, DELIVERED)
        if job.status != "complete" or short_answer(self._store, job):
            self._store.mark(job, "read")

    def _message(self, key: Key, job: Job) -> Json:
        text = wake_up_text(self._store, job)
        details: Json = {"jobId": job.id, "status": job.status, "attempt": job.attempt}
        if hand_over := key[2]:
            text += "\n\nThe user handed you this from the oracle window."
            return custom_message(HAND_OVER, text, handOver=hand_over, **details)
        return custom_message(WAKE_UP, text, **details)
