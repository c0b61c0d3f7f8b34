"""Keeps track of what the page shows of the job's turn, and of when that last changed."""

import re
import time
from collections.abc import Callable
from typing import NamedTuple

from msgspec import structs

from oracle_tui.providers.browser.tab import Snapshot
from oracle_tui.providers.flow import loading, page_turn
from oracle_tui.providers.flow.page_turn import PageTurn
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.links import UUID, conversation_id
from oracle_tui.text import one_line

CONTROLS = ("stop", "answer_actions", "retry", "alert", "comparison", "conversation")
STEADY_SECONDS = 1.5
"""Text that has not changed over three looks in this time has stopped growing."""


class Notice(NamedTuple):
    text: str
    is_error: bool
    """False for words that we do not know, which may only report a delay."""


class TurnWatcher:
    def __init__(self, job: SiteJob) -> None:
        self._job = job
        self._data = job.tab.data
        self.shown = PageTurn()
        self.is_busy = False
        self.reloads = 0
        self._changed_at = time.monotonic()

    @property
    def quiet_seconds(self) -> float:
        return time.monotonic() - self._changed_at

    @property
    def has_ending(self) -> bool:
        return self.shown.has_actions or self.shown.is_comparison

    @property
    def looks_finished(self) -> bool:
        return self.has_ending and self.shown.length > 0 and not (self.is_busy or self.notice)

    @property
    def promises_more(self) -> bool:
        return self.is_busy or self._data.says("still_running", self.shown.surroundings)

    @property
    def notice(self) -> Notice | None:
        """What the page itself says has gone wrong with the turn."""
        shown, data = self.shown, self._data
        if data.says("still_running", f"{shown.alert} {shown.surroundings}"):
            return None
        for text in (shown.alert, shown.surroundings):
            if data.says("answer_failed", text) or data.says("limit", text):
                return Notice(one_line(text[-300:], 300), True)
        text = shown.alert or (shown.surroundings if shown.has_retry else "")
        return Notice(one_line(text[-300:], 300), shown.has_retry) if text else None

    async def observe(self, snapshot: Snapshot) -> None:
        job = self._job
        job.record_submission()
        shown = await page_turn.read(job)
        is_busy = bool(snapshot["stop"]) and shown.is_latest
        # A ticking "Thinking 12s" is no progress.
        before = structs.replace(self.shown, surroundings=shown.surroundings)
        if (shown, is_busy) != (before, self.is_busy):
            self._changed_at = time.monotonic()
        self.shown, self.is_busy = shown, is_busy
        if shown.found and not job.handle.delivery.conversation_id:
            values = [value for it in snapshot["conversation"] for value in it.attributes.values()]
            candidates = [conversation_id(job.tab.page.url) or "", *values]
            job.record(
                conversation_id=next((it for it in candidates if re.fullmatch(UUID, it)), None)
            )

    async def until(self, holds: Callable[[], object], seconds: float = 0) -> None:
        watch = self._job.tab.watch(
            *CONTROLS, "question", seconds=seconds, every=lambda: STEADY_SECONDS / 3
        )
        async for snapshot in watch:
            await self.observe(snapshot)
            if holds():
                break

    async def reload(self) -> None:
        """Load the thread afresh, and wait until its turn is drawn and holds still."""
        job = self._job
        self.reloads += 1
        job.handle.log("Loading the conversation again")
        async with job.send_lock:
            await loading.load_page(job.site, job.address)
        self.shown, self._changed_at = PageTurn(), time.monotonic()
        with loading.dialogs_cleared(job.site):
            await self.until(
                lambda: self.shown.found and (self.is_busy or self.quiet_seconds >= STEADY_SECONDS)
            )
        # Text that never held still proves nothing, whatever buttons it has.
        self.is_busy |= self.quiet_seconds < STEADY_SECONDS
        self._changed_at = time.monotonic()
