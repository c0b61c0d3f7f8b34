"""Follows this project's jobs for pi: the footer, notices of paused jobs, and wake-ups."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from contextlib import aclosing
from pathlib import Path

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.host.host import Host
from oracle_tui.host.wake_ups import WakeUps
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import PREFIX, JobStore
from oracle_tui.jobs.watch import changes
from oracle_tui.pi.messages import Json
from oracle_tui.providers import sign_ins
from oracle_tui.providers.catalog import SITES
from oracle_tui.tools.job_reports import note_read

COST_COUNTED = "cost-counted"
FOOTER_WORDS = {"waiting": "running", "queued": "queued", "paused": "paused"}


def setup(host: Host) -> None:
    # `pi --print` ends with its prompt, so its jobs wait for the session to be resumed.
    if host.session.is_attended:
        host.spawn(JobFollower(host).run())


class JobFollower:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._store = JobStore()
        self._wake_ups = WakeUps(host, self._store)
        self._current: dict[str, Job] = {}
        """The project's open and unread jobs."""
        self._announced_needs: dict[str, str] = {}
        self._footer = ""
        self._supervising: asyncio.Task[None] | None = None
        host.on("tool_execution_start", self._on_tool)

    async def run(self) -> None:
        await self._host.is_live.wait()
        self._host.spawn(self._wake_ups.run())
        async with aclosing(changes(self._store)) as batches:
            async for ids in batches:
                self._refresh(ids or self._store.ids())

    def _refresh(self, ids: Iterable[str]) -> None:
        for job_id in ids:
            self._current.pop(job_id, None)
            job = self._store.load(job_id)
            if not job or job.project != self._host.project:
                continue
            if not job.has_ended or self._store.is_unread(job):
                self._current[job_id] = job
            self._wake_ups.add_if_due(job)
            self._announce_need(job)
            self._count_cost(job)
        self._wake_ups.release(self._current.values())
        self._supervise(any(job.is_runnable for job in self._current.values()))
        if (footer := self._summary()) != self._footer:
            self._footer = footer
            self._host.pi.set_status("oracle", f"oracle: {footer}")

    def _announce_need(self, job: Job) -> None:
        """Tell the person, once for each pause. The model could do nothing about it."""
        if not job.needs:
            self._announced_needs.pop(job.id, None)
        elif self._announced_needs.get(job.id) != job.needs.message:
            self._announced_needs[job.id] = job.needs.message
            if self._wake_ups.is_recipient(job):
                notice = f"Oracle job {job.short_id} is paused. {job.needs.message}"
                self._host.pi.notify(notice, "warning")

    def _count_cost(self, job: Job) -> None:
        """Add what a `model` job cost to pi's totals. Its token counts are not stored."""
        if not (job.has_ended and job.cost_usd) or self._store.has_mark(job, COST_COUNTED):
            return
        if self._wake_ups.is_recipient(job):
            self._store.mark(job, COST_COUNTED)
            provider, _, model = job.selection.requested.partition("/")
            zeros = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite"), 0)
            usage = {**zeros, "totalTokens": 0, "cost": {**zeros, "total": job.cost_usd}}
            spent = {"provider": provider, "model": model, "usage": usage}
            self._host.spawn(self._host.pi.append_usage("oracle", spent))

    def _supervise(self, is_needed: bool) -> None:
        if is_needed and not self._supervising:
            self._supervising = self._host.spawn(WorkerClient(self._store).supervise())
        elif self._supervising and not is_needed:
            self._supervising.cancel()
            self._supervising = None

    def _summary(self) -> str:
        counts = Counter(FOOTER_WORDS.get(job.status, "unread") for job in self._current.values())
        words = [word for word in (*FOOTER_WORDS.values(), "unread") if counts[word]]
        return " · ".join(f"{counts[word]} {word}" for word in words) or self._readiness()

    def _readiness(self) -> str:
        try:
            config = load_config(self._host.project)
        except OracleError:
            return "config error"
        provider = config.defaults.provider
        is_ready = provider not in SITES or sign_ins.is_signed_in(provider, config)
        return "ready" if is_ready else "auth needed"

    def _on_tool(self, event: Json) -> None:
        """An agent that opens `response.md` itself has read the job."""
        match event:
            case {"toolName": "read", "args": {"path": str(path)}} if path.endswith("/response.md"):
                if job := self._store.load(Path(path).parent.name.removeprefix(PREFIX)):
                    note_read(self._store, job, self._host.session.session_file)
