"""Keeps track of what the page shows of the job's turn, and of when that last changed."""

import re
import time
from collections.abc import Callable
from typing import NamedTuple

from msgspec import structs

from oracle_tui.providers.browser.tab import Snapshot
from oracle_tui.providers.collecting import page_turn
from oracle_tui.providers.collecting.page_turn import PageTurn
from oracle_tui.providers.flow import blockers
from oracle_tui.providers.flow.loading import load_page
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.links import UUID, conversation_id
from oracle_tui.text import one_line

CONTROLS = ("stop", "answer_actions", "retry", "alert", "comparison", "conversation")
LOOK_SECONDS = 0.1
STEADY_SECONDS = 1.5
"""On a fresh page, text that does not change for this long has stopped growing."""
SAME_TEXT_SECONDS = 0.25
"""This is enough when the page showed the same finished text before it was loaded again."""
STALLED_SECONDS = 120.0
"""A page that shows Stop, and nothing new for this long, may be out of date."""
LONGEST_NOTICE = 300


class Notice(NamedTuple):
    text: str
    is_error: bool
    """False for unknown words, which may only report a delay."""


class TurnWatcher:
    def __init__(self, job: SiteJob) -> None:
        self._job = job
        self._data = job.tab.data
        self.shown = PageTurn()
        self.is_busy = False
        """The page shows Stop for this turn."""
        self.was_ever_busy = False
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
    def looks_running(self) -> bool:
        return self.is_busy or self._data.says("still_running", self.shown.surroundings)

    @property
    def notice(self) -> Notice | None:
        """What the page itself says has gone wrong with the turn."""
        shown, data = self.shown, self._data
        if data.says("still_running", f"{shown.alert} {shown.surroundings}"):
            return None
        for text in (shown.alert, shown.surroundings):
            if data.says("answer_failed", text) or data.says("limit", text):
                return Notice(_ending(text), is_error=True)
        text = shown.alert or (shown.surroundings if shown.has_retry else "")
        return Notice(_ending(text), is_error=shown.has_retry) if text else None

    @property
    def notice_text(self) -> str:
        return self.notice.text if self.notice else ""

    @property
    def shows_error(self) -> bool:
        return bool(self.notice and self.notice.is_error)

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
        self.was_ever_busy |= is_busy
        if shown.found and not job.handle.delivery.conversation_id:
            job.record(conversation_id=_shown_conversation(job.tab.page.url, snapshot))

    async def until(self, holds: Callable[[], object], seconds: float = 0) -> None:
        watch = self._job.tab.watch(*CONTROLS, seconds=seconds, every=lambda: LOOK_SECONDS)
        async for snapshot in watch:
            await self.observe(snapshot)
            if holds():
                break

    async def reload(self) -> None:
        """Load the thread afresh, and wait until its turn is drawn and has stopped changing."""
        job = self._job
        finished_text = self.shown.fingerprint if self.looks_finished else None

        def is_steady() -> bool:
            is_same = self.looks_finished and self.shown.fingerprint == finished_text
            return self.quiet_seconds >= (SAME_TEXT_SECONDS if is_same else STEADY_SECONDS)

        self.reloads += 1
        job.handle.log("Loading the conversation again")
        async with job.send_lock:
            await load_page(job.site, job.address)
        self.shown, self._changed_at = PageTurn(), time.monotonic()
        with blockers.closing_dialogs(job.site):
            await self.until(lambda: self.shown.found and (self.is_busy or is_steady()))
        # Text that never stopped changing proves nothing, whatever buttons it has.
        self.is_busy |= not is_steady()
        self._changed_at = time.monotonic()


def _shown_conversation(url: str, snapshot: Snapshot) -> str | None:
    """The lasting id, from the address or the page. Either can hold a provisional one at first."""
    in_page = (
        value
        for element in snapshot["conversation"]
        for name, value in element.attributes.items()
        if "message" not in name
    )
    candidates = (conversation_id(url) or "", *in_page)
    return next((it for it in candidates if re.fullmatch(UUID, it)), None)


def _ending(text: str) -> str:
    return one_line(text[-LONGEST_NOTICE:], LONGEST_NOTICE)
