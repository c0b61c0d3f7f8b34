"""Runs jobs on the sites for the worker, in one browser with a window per job."""

import asyncio
import time
from contextlib import suppress

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.providers import sign_ins, site_data
from oracle_tui.providers.accounts import AccountManager
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import BROWSER_ERRORS, Missing
from oracle_tui.providers.catalog import SITES
from oracle_tui.providers.collecting.steps import collect, stop
from oracle_tui.providers.contract import Artifact, Interrupted, JobHandle, Paused
from oracle_tui.providers.learned import Learned
from oracle_tui.providers.links import host, site_url
from oracle_tui.providers.obstacles import blockers, pauses
from oracle_tui.providers.sending import by_hand, own_choice
from oracle_tui.providers.sending.steps import deliver
from oracle_tui.providers.site_job import SiteJob
from oracle_tui.text import one_line

SHOWN_SECONDS = 1800


class SiteRunner(AccountManager):
    def __init__(self) -> None:
        super().__init__()
        self._jobs: dict[str, SiteJob] = {}
        self._waiting_since: dict[str, float] = {}
        self._putting_back: dict[str, asyncio.Task[None]] = {}
        self._crashed: set[str] = set()

    async def warm_up(self) -> None:
        """Start the browser while the client still packs. A job reports any failure."""
        with suppress(OracleError, *BROWSER_ERRORS):
            config = load_config()
            if not config.browser.attach and any(sign_ins.load(site, config) for site in SITES):
                await self._own.warm_up()

    async def ask(self, handle: JobHandle) -> list[Artifact]:
        """Take a job from wherever its delivery stands to its kept answer, then save its files."""
        provider = handle.selection.provider
        if handle.id not in self._jobs and not sign_ins.load(provider, handle.config):
            raise blockers.signed_out(provider)
        try:
            handle.enter("launching_browser")
            if self._browser is self._attached:
                await self._attached.prepare_for(handle)
            return await self._ask(await self._open_job(handle))
        except BROWSER_ERRORS as error:
            await self._close_window(handle.id)
            cause = one_line(str(error).partition("\n")[0].rpartition(": ")[2], 120)
            if "crashed" in cause:
                await self._note_crash(handle.id)
            raise Interrupted(f"The browser was lost ({cause or 'it hung'})") from error

    async def stop(self, handle: JobHandle) -> None:
        """End the generation of a cancelled job. A failure is logged: the job stays cancelled."""
        if job := self._jobs.get(handle.id):
            job.sending.save()
        if handle.delivery.state == "not_sent":
            return
        try:
            await stop(await self._open_job(handle))
        except (Paused, Interrupted, Missing, Unreadable, OracleError, *BROWSER_ERRORS) as error:
            handle.log(f"The answer could not be stopped on the site: {one_line(str(error), 200)}")

    async def release(self, job_id: str) -> None:
        self._waiting_since.pop(job_id, None)
        self._crashed.discard(job_id)
        await self._close_window(job_id)

    async def show(self, handle: JobHandle) -> None:
        if not self._browser.has_display:
            raise OracleError(
                "display_missing",
                "There is no display on which to show the browser.",
                f"Use a desktop or `ssh -X`; or send the job by hand with `oracle-tui export"
                f" {handle.id[:8]} DIR` and `finish`.",
            )
        if not self._browser.is_headed:
            async with self._between_sends():
                await self._own.become_headed()
        job = await self._open_job(handle)
        job.shown_at = time.monotonic()
        await job.tab.bring_forward()
        if job.tab.page.url.startswith("about:blank"):
            with suppress(*BROWSER_ERRORS):  # The window then shows why.
                await job.tab.page.goto(job.address, wait_until="commit")

    async def wait_while_shown(self, job_id: str) -> None:
        if job := self._jobs.get(job_id):
            with suppress(TimeoutError):
                await asyncio.wait_for(job.closed.wait(), SHOWN_SECONDS)

    async def close(self) -> None:
        for task in self._putting_back.values():
            task.cancel()
        await self._own.close()
        await self._attached.close()
        for job_id in list(self._jobs):
            await self.release(job_id)

    async def _ask(self, job: SiteJob) -> list[Artifact]:
        job_id, has_display = job.handle.id, self._browser.has_display
        try:
            try:
                try:
                    await deliver(job)
                finally:
                    self._put_choice_back_soon(job.site.provider)
                since = self._waiting_since.setdefault(job_id, time.monotonic())
                return await collect(job, since)
            except Missing as missing:
                raise await by_hand.pause_for(job, missing, has_display=has_display) from None
        except Paused as unwatched:
            self._waiting_since.pop(job_id, None)
            pause = pauses.with_watch(job, unwatched, has_display=has_display)
            if not (pause.until or job.shown_at):
                await self._close_window(job_id)
            raise pause from None

    def _put_choice_back_soon(self, provider: str) -> None:
        """Of jobs that follow each other closely, only the last one has to do it."""

        async def put_back() -> None:
            await asyncio.sleep(tabs.REACTION_SECONDS)
            with suppress(Paused, Interrupted, OracleError):
                async with self._send_locks[provider]:
                    if own_choice.pending(Learned(host(site_url(provider, load_config())))):
                        async with self._window(provider) as site:
                            await own_choice.put_back(site.sender)

        if earlier := self._putting_back.get(provider):
            earlier.cancel()
        self._putting_back[provider] = asyncio.create_task(put_back())

    async def _open_job(self, handle: JobHandle) -> SiteJob:
        """The job's window: the one that was kept for it, else a new one."""
        provider = handle.selection.provider
        job = self._jobs.get(handle.id)
        if job and not job.closed.is_set():
            job.handle = handle
            job.tab.data = site_data.load(provider)
            return job
        await self._close_window(handle.id)
        site = await self._open(provider)
        if handle.id in self._jobs:  # `show` and `ask` can both get here.
            await site.close()
        return self._jobs.setdefault(handle.id, SiteJob(handle, site, self._send_locks[provider]))

    async def _note_crash(self, job_id: str) -> None:
        """Restart our browser at a job's second crash, since a new window has not helped."""
        if job_id in self._crashed and self._browser is self._own:
            self._crashed.clear()
            await self._own.close()
        else:
            self._crashed.add(job_id)

    async def _close_window(self, job_id: str) -> None:
        if job := self._jobs.pop(job_id, None):
            await job.site.close()
