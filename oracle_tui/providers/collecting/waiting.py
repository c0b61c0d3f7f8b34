"""Waits for the answer. The page says when to look; the site's record says what is true."""

import time
from dataclasses import dataclass
from math import inf
from typing import Literal

from oracle_tui.providers.collecting import turn_watcher, unfinished
from oracle_tui.providers.collecting.page_fallback import answer_from_page
from oracle_tui.providers.collecting.page_turn import PageTurn
from oracle_tui.providers.collecting.record_reader import RecordReader
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.site import Question, Turn

# The first gap between reads of the record, on a page without Stop.
FINISHED_READ_SECONDS = 0.2
UNCLEAR_READ_SECONDS = 1.5

# For how long nothing may change before the job acts.
SETTLED_SECONDS = 4.0  # On an error, or on an answer that has no mark of its end.
DOUBTFUL_SECONDS = 45.0  # On a notice in unknown words.
SILENT_SECONDS = 900.0  # On a turn without work, answer or notice.
WORKING_FACTOR = 4
"""Waits are this many times longer while the site seems to be at work."""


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
        self._record = RecordReader(job)

    async def outcome(self) -> Outcome:
        job, page, record = self._job, self._page, self._record
        watch = job.tab.watch(*turn_watcher.CONTROLS, seconds=inf, every=self._seconds_to_next_look)
        async for snapshot in watch:
            await page.observe(snapshot)
            self._update_schedule()
            is_overdue = time.monotonic() >= self._deadline
            is_due = is_overdue or time.monotonic() >= record.schedule.due
            if is_due and (outcome := await self._outcome_from_record()):
                return outcome
            if copied := await answer_from_page(job, page, record):
                return Outcome(copied.turn, copied.source, None, page.shown)
            if is_overdue:
                break
        raise unfinished.timed_out(job)

    def _seconds_to_next_look(self) -> float:
        """A change among the controls wakes the job by itself. Only text needs polling."""
        page = self._page
        poll = self._poll if page.shown.length else self._poll * WORKING_FACTOR
        if self._record.error and (page.has_ending or page.notice):
            poll = min(poll, turn_watcher.SAME_TEXT_SECONDS)
        return min(poll, min(self._record.schedule.due, self._deadline) - time.monotonic())

    def _update_schedule(self) -> None:
        page, job = self._page, self._job
        is_stalled = page.is_busy and page.shown.length > 0 and page.quiet_seconds >= self._poll / 2
        signs = (not page.is_busy, page.has_ending, is_stalled, job.site.submission.stream_ended)
        first_gap = self._poll if page.is_busy else min(self._poll, UNCLEAR_READ_SECONDS)
        self._record.schedule.observe(
            (signs, page.shown.alert, job.handle.delivery.conversation_id),
            time.monotonic(),
            first_gap=FINISHED_READ_SECONDS if page.has_ending else first_gap,
            may_have_ended=any(signs),
        )

    async def _outcome_from_record(self) -> Outcome | None:
        job, page = self._job, self._page
        if not (found := await self._record.read()):
            return None
        question, turn = found
        if turn.state == "broken" or (job.site.submission.failure and turn.state != "running"):
            await page.until(lambda: page.notice, SETTLED_SECONDS / 2)
            problem = turn.problem if turn.state == "broken" else ""
            raise await unfinished.broken_off(job, page.notice_text, problem)
        if await self._has_ended(turn) or await self._has_ended_quietly(turn):
            return Outcome(turn, "json", question, page.shown)
        return None

    async def _has_ended(self, turn: Turn) -> bool:
        """Whether the record shows the turn's end, or else the page and the site agree on it."""
        page = self._page
        if turn.state == "ended":
            if turn.alternatives or turn.has_open_branch:
                # Only the page tells a second answer on offer from a discarded one.
                await page.until(lambda: page.has_ending, SETTLED_SECONDS)
            return not (turn.has_open_branch and page.shown.is_comparison)
        if page.is_busy or not self._may_be_whole(turn):
            return False
        is_generating = await self._record.is_generating()
        if turn.markdown:
            return not is_generating
        # Text can still follow an image, so a missing Stop is not enough.
        is_over = page.has_ending if is_generating is None else not is_generating
        return is_over and await self._record.still_shows(turn)

    async def _has_ended_quietly(self, turn: Turn) -> bool:
        """Judge a turn that has gone quiet. A fresh page shows Stop if it is still running."""
        page, record, notice = self._page, self._record, self._page.notice_text
        quiet = min(page.quiet_seconds, record.quiet_seconds)
        if quiet < self._quiet_seconds_needed(turn) or await record.is_generating():
            return False
        await page.reload()
        if page.looks_running or not await record.still_shows(turn):
            return False
        if turn.state == "ended" or self._may_be_whole(turn):
            return True
        raise await unfinished.broken_off(self._job, notice, turn.problem)

    def _quiet_seconds_needed(self, turn: Turn) -> float:
        page, is_idle = self._page, turn.state == "idle"
        if page.is_busy:  # Stop can linger after the end.
            return turn_watcher.STALLED_SECONDS if is_idle and turn.may_be_whole else inf
        if turn.state == "ended" or self._may_be_whole(turn) or page.shows_error:
            seconds = SETTLED_SECONDS
        elif page.notice:
            seconds = DOUBTFUL_SECONDS
        else:
            seconds = SILENT_SECONDS if is_idle else inf
        if turn.state == "running" or turn.has_open_branch:
            seconds *= WORKING_FACTOR
        return min(seconds, self._job.site.silent_seconds) if is_idle else seconds

    def _may_be_whole(self, turn: Turn) -> bool:
        """The record has no mark of the turn's end, and the page has nothing against one."""
        agrees = self._page.looks_finished if turn.markdown else not self._page.notice
        return turn.state == "idle" and turn.may_be_whole and agrees
