"""Keeps track of what the page shows of the job's turn, and of when that last changed."""

import re
from collections.abc import Callable

from msgspec import structs

from oracle_tui.providers.browser.tab import Snapshot
from oracle_tui.providers.collecting import page_turn, verdict
from oracle_tui.providers.collecting.observation import Notice, PageSeen, PageTurn
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.obstacles import blockers
from oracle_tui.providers.obstacles.loading import load_page
from oracle_tui.providers.site_data import SiteData
from oracle_tui.providers.site_job import SiteJob
from oracle_tui.text import one_line

CONTROLS = ("stop", "answer_actions", "alert")
LOOK_SECONDS = 0.1
SAME_TEXT_SECONDS = 0.25
"""A fresh page has settled after this, if it showed the same finished text before."""
LONGEST_NOTICE = 300


class TurnWatcher:
    def __init__(self, job: SiteJob, seen: PageSeen, clock: Callable[[], float]) -> None:
        self._job = job
        self._seen = seen
        self._clock = clock
        self._notice_before_reload: Notice | None = None
        self._finished_before: tuple[int, str] | None = None

    async def observe(self, snapshot: Snapshot) -> None:
        job, seen, data = self._job, self._seen, self._job.tab.data
        job.sending.save()
        turn = await page_turn.read(job)
        is_busy = bool(snapshot["stop"]) and turn.is_latest
        if (_timeless(turn), is_busy) != (_timeless(seen.turn), seen.is_busy):
            seen.changed_at, seen.is_fresh, seen.copied = self._clock(), False, None
        seen.turn, seen.is_busy = turn, is_busy
        seen.was_ever_busy |= is_busy
        seen.says_running = data.says("still_running", f"{turn.alert} {turn.surroundings}")
        if seen.looks_running or seen.has_ending:
            self._notice_before_reload = None
        seen.notice = None if seen.says_running else _notice(turn, data, is_busy=is_busy)
        seen.notice = seen.notice or self._notice_before_reload
        if turn.found and not job.handle.delivery.conversation_id:
            job.record(conversation_id=conversation_id(job.tab.page.url) or turn.conversation_id)

    async def reload(self) -> None:
        job, seen = self._job, self._seen
        job.handle.log("Loading the conversation again")
        self._notice_before_reload = seen.notice
        self._finished_before = (seen.turn.length, seen.turn.tail) if seen.looks_finished else None
        seen.reloads, seen.reloaded_at = seen.reloads + 1, self._clock()
        async with job.send_lock:
            await load_page(job.site, job.address)
        seen.turn, seen.changed_at, seen.copied = PageTurn(), self._clock(), None

    async def settle(self) -> None:
        """After a reload, wait until the turn is drawn and has stopped changing."""
        seen, is_steady = self._seen, False
        with blockers.closing_dialogs(self._job.site):
            async for snapshot in self._job.tab.watch(*CONTROLS, every=lambda: LOOK_SECONDS):
                await self.observe(snapshot)
                text = (seen.turn.length, seen.turn.tail)
                is_same = seen.looks_finished and text == self._finished_before
                needed = SAME_TEXT_SECONDS if is_same else verdict.STEADY_SECONDS
                is_steady = self._clock() - seen.changed_at >= needed
                if seen.turn.found and (seen.is_busy or is_steady):
                    break
        # Text that never stopped changing proves nothing, whatever buttons it has.
        seen.changed_at, seen.is_fresh = self._clock(), is_steady


def _timeless(turn: PageTurn) -> PageTurn:
    """A ticking "Thinking 12s" is no progress, but a new step of the reasoning is."""
    return structs.replace(
        turn, surroundings="", activity=re.sub(r"\d+\s*\w*", "", turn.activity).strip()
    )


def _notice(turn: PageTurn, data: SiteData, *, is_busy: bool) -> Notice | None:
    """While the model is at work, the words around its turn are its reasoning."""
    for text in (turn.alert, "" if is_busy else turn.surroundings):
        if data.says("answer_failed", text) or data.says("limit", text):
            return Notice(_ending(text), is_error=True)
    text = turn.alert or (turn.surroundings if turn.has_retry else "")
    return Notice(_ending(text), is_error=turn.has_retry) if text else None


def _ending(text: str) -> str:
    return one_line(text[-LONGEST_NOTICE:], LONGEST_NOTICE)
