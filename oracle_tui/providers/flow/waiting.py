"""Waits for the answer. The page says when to look; the site's record says what is true."""

import time
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import Literal

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import Missing
from oracle_tui.providers.flow import page_turn, recovery, turn_watcher
from oracle_tui.providers.flow.page_turn import PageTurn
from oracle_tui.providers.flow.read_schedule import ReadSchedule
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.site import Question, Turn
from oracle_tui.text import duration

PARTIAL = "partial.md"
MOST_FRUITLESS_RELOADS = 2

# Seconds for which nothing may change before the job acts on it.
SETTLED = 4.0  # An image ends the turn, an error is believed, or the page stands in for the record.
DOUBTFUL = 45.0  # A notice in unknown words is believed, or the page stands in under throttling.
STALLED = 120.0  # A page that is the only witness is loaded again.
SILENT = 900.0  # A turn without work, answer or notice is given up.


@dataclass
class Outcome:
    turn: Turn
    source: Literal["json", "copy", "dom"]
    question: Question | None
    shown: PageTurn


class AnswerWaiter:
    def __init__(self, job: SiteJob, deadline: float) -> None:
        self._job = job
        self._deadline = deadline
        self._poll = job.handle.config.worker.poll_ms / 1000
        self._page = turn_watcher.TurnWatcher(job)
        self._schedule = ReadSchedule(time.monotonic())
        self._ruled_out: set[str] = set()
        self._partial = ""
        self._reading: Turn | Unreadable | None = None
        self._reading_since = time.monotonic()
        """Since when the record has given this same turn, or has been unreadable."""

    async def outcome(self) -> Outcome:
        job = self._job
        async for snapshot in job.tab.watch(*turn_watcher.CONTROLS, seconds=inf, every=self._nap):
            await self._page.observe(snapshot)
            self._update_schedule()
            is_overdue = time.monotonic() >= self._deadline
            is_due = is_overdue or time.monotonic() >= self._schedule.due
            if is_due and (outcome := await self._consult_record()):
                return outcome
            trouble = self._reading
            if isinstance(trouble, Unreadable) and (outcome := await self._consult_page(trouble)):
                return outcome
            if is_overdue:
                break
        limit = duration(job.handle.config.worker.completion_timeout_ms / 1000)
        message = f"{job.site.name} has not finished after {limit}.{self._keep_partial()}"
        raise OracleError("answer_timeout", message)

    def _nap(self) -> float:
        """A change among the controls wakes the job by itself. Only text needs looking at."""
        page = self._page
        poll = self._poll if page.shown.length else self._poll * 4
        if isinstance(self._reading, Unreadable) and (page.has_ending or page.notice):
            poll = min(poll, turn_watcher.STEADY_SECONDS / 3)
        return min(poll, min(self._schedule.due, self._deadline) - time.monotonic())

    def _update_schedule(self) -> None:
        page, stream_ended = self._page, self._job.site.submission.stream_ended
        is_stalled = page.is_busy and page.shown.length > 0 and page.quiet_seconds >= self._poll / 2
        cues = (not page.is_busy, page.has_ending, is_stalled, stream_ended)
        first_gap = 0.2 if page.has_ending else self._poll if page.is_busy else min(self._poll, 1.5)
        story = (cues, page.shown.alert, self._job.handle.delivery.conversation_id)
        self._schedule.follow(story, time.monotonic(), first_gap=first_gap, is_news=any(cues))

    async def _read(self) -> tuple[Question, Turn]:
        record = await recovery.search(self._job, self._ruled_out, most=5)
        if not (record and (question := recovery.find_question(self._job, record))):
            raise Unreadable("it does not hold the question", 404)
        return question, record.turn(question.id)

    async def _consult_record(self) -> Outcome | None:
        page = self._page
        try:
            question, turn = await self._read()
        except Unreadable as trouble:
            self._schedule.has_read(time.monotonic(), trouble.retry_after)
            if not isinstance(self._reading, Unreadable):
                self._reading_since = time.monotonic()
                self._job.handle.log(f"The site's record cannot be read yet: {trouble}")
            self._reading = trouble
            return None
        self._schedule.has_read(time.monotonic())
        if turn != self._reading:
            self._reading_since = time.monotonic()
        self._reading, self._partial = turn, turn.markdown
        failure = self._job.site.submission.failure
        if turn.state == "broken" or (failure and turn.state != "running"):
            await page.until(lambda: page.notice, SETTLED / 2)
            reason = turn.problem if turn.state == "broken" else failure
            raise self._broken(page.notice.text if page.notice else reason)
        if turn.state == "ended" and (turn.alternatives or turn.has_open_branch):
            # Only the page tells a rival answer from a discarded one.
            await page.until(lambda: page.has_ending, SETTLED)
        is_done = turn.state == "ended" and not (turn.has_open_branch and page.shown.is_comparison)
        if turn.state == "idle" and turn.markdown and self._is_whole(turn):
            is_done = not await self._is_generating()
        if is_done or (not page.is_busy and await self._has_come_to_rest(turn)):
            return Outcome(turn, "json", question, page.shown)
        return None

    async def _has_come_to_rest(self, turn: Turn) -> bool:
        """Judge a turn without an ending, on a page without a Stop. Most are still at work."""
        page, notice = self._page, self._page.notice
        if self._is_whole(turn) or (notice and notice.is_error):
            patience = SETTLED
        elif notice or turn.state == "idle":
            patience = DOUBTFUL if notice else SILENT
        else:
            return False
        if turn.state == "running" or turn.has_open_branch:
            patience *= 4
        if turn.state == "idle":
            patience = min(patience, self._job.site.silent_seconds)
        quiet = min(page.quiet_seconds, time.monotonic() - self._reading_since)
        if quiet < patience or await self._is_generating():
            return False
        await page.reload()  # A fresh page shows its Stop again if the site is still at work.
        with suppress(Unreadable):
            if not page.promises_more and (await self._read())[1] == turn:
                if self._is_whole(turn):
                    return True
                reason = turn.problem or "nothing has happened for a long while"
                raise self._broken(notice.text if notice else reason)
        self._schedule.due = 0
        return False

    async def _is_generating(self) -> bool:
        job = self._job
        return await job.site.is_generating(job.handle.delivery.conversation_id or "")

    def _is_whole(self, turn: Turn) -> bool:
        is_vouched_for = self._page.looks_finished if turn.markdown else not self._page.notice
        is_unmarked = turn.state == "idle" and turn.may_be_whole
        return turn.state == "ended" or (is_unmarked and is_vouched_for)

    async def _consult_page(self, trouble: Unreadable) -> Outcome | None:
        """Without a record, only a fresh load proves the page: a frozen one looks finished too."""
        job, page, notice = self._job, self._page, self._page.notice
        troubled = time.monotonic() - self._reading_since
        if troubled < (DOUBTFUL if trouble.status == 429 else SETTLED):
            return None
        if failure := job.site.submission.failure:
            raise self._broken(notice.text if notice else failure)
        can_reload = bool(job.handle.delivery.conversation_id)
        if page.quiet_seconds < (self._patience_with_page(trouble) if can_reload else STALLED):
            return None
        if page.shown.length and not page.is_busy:
            self._partial = (await page_turn.copy(job, page.shown))[0].markdown
        if can_reload:
            await page.reload()
            # The load may have been all that the record needed.
            outcome = None if trouble.status == 429 else await self._consult_record()
            if not isinstance(self._reading, Unreadable):
                return outcome
            if page.looks_finished:
                return Outcome(*await page_turn.copy(job, page.shown), None, page.shown)
        if page.promises_more:
            return None
        if notice and notice.is_error:
            raise self._broken(notice.text)
        if 0 < page.reloads < MOST_FRUITLESS_RELOADS or trouble.status == 429:
            return None
        job.handle.log(f"The answer cannot be proven whole.{self._keep_partial()}")
        fault = f"was not found, and the record cannot be read ({trouble})"
        if not can_reload:
            raise Missing("conversation", fault)
        raise Missing("answer_actions" if page.shown.length else "answer", fault)

    def _patience_with_page(self, trouble: Unreadable) -> float:
        page = self._page
        if page.looks_finished or (page.notice and page.notice.is_error and not page.is_busy):
            return turn_watcher.STEADY_SECONDS
        if trouble.status in (0, 401) and not page.reloads:
            return 0  # Offline or signed out: a load tells which.
        return (STALLED if page.is_busy else STALLED / 4) * 2.0**page.reloads

    def _keep_partial(self) -> str:
        if not self._partial:
            return ""
        return f" What had arrived is in {self._job.save_in_logs(PARTIAL, self._partial)}."

    def _broken(self, reason: str) -> OracleError:
        job = self._job
        return OracleError(
            "answer_broken",
            f"The answer broke off: {reason.rstrip('.')}.{self._keep_partial()}",
            f"Regenerate it at {job.address}; `oracle-tui retry {job.short_id}` then collects it.",
        )
