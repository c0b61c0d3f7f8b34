"""The worker's one door to the sites: a browser, a window per job, and the sign-ins."""

import asyncio
import time
from collections import defaultdict
from contextlib import nullcontext, suppress

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.providers import sign_ins, site_data
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import LOST, Missing
from oracle_tui.providers.catalog import PROVIDERS, SITES
from oracle_tui.providers.contract import Artifact, Interrupted, JobHandle, Paused
from oracle_tui.providers.flow import arrival, hand_over, job
from oracle_tui.providers.flow.visit import Visit
from oracle_tui.providers.reception import Reception
from oracle_tui.providers.site import site_class
from oracle_tui.text import one_line

SHOWN_SECONDS = 1800


class Desk(Reception):
    def __init__(self) -> None:
        super().__init__()
        self._visits: dict[str, Visit] = {}
        self._waiting_since: dict[str, float] = {}
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def warm_up(self) -> None:
        """Start the browser while the client still packs. A job reports any failure."""
        with suppress(OracleError, *LOST):
            config = load_config()
            if any(sign_ins.load(site, config) for site in SITES):
                await self._browser.warm_up()

    async def ask(self, handle: JobHandle) -> list[Artifact]:
        """Take a job from wherever its delivery stands to its kept answer, then save its files."""
        provider = handle.selection.provider
        if handle.id not in self._visits and not sign_ins.load(provider, handle.config):
            raise arrival.signed_out(PROVIDERS[provider].name, provider)
        async with self._turns[provider] if site_class(provider).one_at_a_time else nullcontext():
            try:
                handle.enter("launching_browser")
                return await self._ask(await self._visit(handle))
            except LOST as error:
                await self._leave(handle.id)
                cause = one_line(str(error).partition("\n")[0].rpartition(": ")[2], 120)
                raise Interrupted(f"The browser was lost ({cause or 'it hung'})") from error

    async def stop(self, handle: JobHandle) -> None:
        """End the generation of a cancelled job. A failure is logged: the job stays cancelled."""
        if visit := self._visits.get(handle.id):
            visit.note_dispatch()
        if handle.delivery.state == "not_sent":
            return
        try:
            await job.stop(await self._visit(handle))
        except (Paused, Interrupted, Missing, Unreadable, OracleError, *LOST) as error:
            handle.log(f"The answer could not be stopped on the site: {one_line(str(error), 200)}")

    async def release(self, job_id: str) -> None:
        self._waiting_since.pop(job_id, None)
        await self._leave(job_id)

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
                await self._browser.become_headed()
        visit = await self._visit(handle)
        visit.mark_shown()
        await visit.tab.bring_forward()
        if visit.tab.page.url == "about:blank":
            with suppress(*LOST):  # The window then shows why.
                await visit.tab.page.goto(visit.address, wait_until="commit")

    async def wait_while_shown(self, job_id: str) -> None:
        if visit := self._visits.get(job_id):
            with suppress(TimeoutError):
                await asyncio.wait_for(visit.closed.wait(), SHOWN_SECONDS)

    async def close(self) -> None:
        await self._browser.close()
        for job_id in list(self._visits):
            await self.release(job_id)

    async def _ask(self, visit: Visit) -> list[Artifact]:
        job_id, has_display = visit.handle.id, self._browser.has_display
        try:
            try:
                await job.deliver(visit)
                since = self._waiting_since.setdefault(job_id, time.monotonic())
                return await job.collect(visit, since)
            except Missing as missing:
                raise await hand_over.changed_page(
                    visit, missing, has_display=has_display
                ) from None
        except Paused as plain:
            self._waiting_since.pop(job_id, None)
            pause = hand_over.watched(visit, plain, has_display=has_display)
            if not (pause.until or visit.shown_at):
                await self._leave(job_id)
            raise pause from None

    async def _visit(self, handle: JobHandle) -> Visit:
        """The job's window: the one that was kept for it, else a new one."""
        provider = handle.selection.provider
        visit = self._visits.get(handle.id)
        if visit and not visit.closed.is_set():
            visit.handle = handle
            visit.tab.data = site_data.load(provider)
            return visit
        await self._leave(handle.id)
        site = await self._open(provider)
        if handle.id in self._visits:  # `show` and `ask` can both get here.
            await site.close()
        return self._visits.setdefault(handle.id, Visit(handle, site, self._gates[provider]))

    async def _leave(self, job_id: str) -> None:
        if visit := self._visits.pop(job_id, None):
            await visit.site.close()
