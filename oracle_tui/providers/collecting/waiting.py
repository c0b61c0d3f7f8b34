"""Waits for the answer: observes the turn, and takes each step that `verdict.judge` asks for."""

import re
import time
from math import inf
from urllib.parse import urlsplit

import msgspec
from playwright.async_api import Request

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.collecting import page_turn, recovery, results
from oracle_tui.providers.collecting.observation import Observation
from oracle_tui.providers.collecting.results import Outcome
from oracle_tui.providers.collecting.turn_watcher import CONTROLS, TurnWatcher
from oracle_tui.providers.collecting.verdict import Step, judge
from oracle_tui.providers.site import Record, SentQuestion, Turn
from oracle_tui.providers.site_job import SiteJob

CONVERSATIONS_SEARCHED = 5
WRITING_LOOK_SECONDS = 2.0
CHARACTERS_A_SECOND = 8000
"""A long text is looked at less often, which keeps the cost of watching it even."""


def _is_stop(request: Request) -> bool:
    return request.method == "POST" and bool(re.search(r"/stop[^/]*$", urlsplit(request.url).path))


class AnswerWaiter:
    def __init__(self, job: SiteJob, deadline: float) -> None:
        self._job = job
        self._started = time.monotonic()
        self._seen = Observation(
            deadline=deadline - self._started,
            poll_seconds=job.handle.config.worker.poll_ms / 1000,
            silent_seconds=job.site.silent_seconds,
            wants_report=job.handle.selection.get("tool") == "research",
        )
        self._page = TurnWatcher(job, self._seen.page, self._now)
        self._question: SentQuestion | None = None
        self._last_turn: Turn | None = None
        self._next_step_at = 0.0
        self._page_text = ""
        self._page_text_at = -inf

    async def outcome(self) -> Outcome:
        if not self._job.sending.request:  # The page was opened on the conversation.
            await self._take_loaded_record()
        watch = self._job.tab.watch(*CONTROLS, seconds=inf, every=self._seconds_to_next_look)
        async for snapshot in watch:
            await self._page.observe(snapshot)
            step, self._next_step_at = judge(self._observation())
            if self._next_step_at <= self._now():
                if outcome := await self._take(step):
                    return outcome
                self._next_step_at = judge(self._observation()).at
            await self._show_progress()
        raise AssertionError("an endless watch has ended")

    def _now(self) -> float:
        return time.monotonic() - self._started

    def _seconds_to_next_look(self) -> float:
        """A change among the controls wakes the job by itself. Only text needs polling."""
        seen, now = self._seen, self._now()
        is_writing = now - seen.page.changed_at < seen.poll_seconds
        poll = min(seen.poll_seconds, WRITING_LOOK_SECONDS) if is_writing else seen.poll_seconds
        poll = max(poll, min(seen.page.turn.length / CHARACTERS_A_SECOND, 2 * seen.poll_seconds))
        return min(poll, self._next_step_at - now)

    def _observation(self) -> Observation:
        seen, site, now = self._seen, self._job.site, self._now()
        streamed, sent = site.streamed(self._job.handle.delivery.message_id), site.sending
        seen.stream = msgspec.structs.replace(
            streamed, has_ended=sent.stream_ended, failure=sent.failure or streamed.failure
        )
        seen.was_stopped |= any(map(_is_stop, site.endpoints.page_requests))
        seen.has_conversation = bool(self._job.handle.delivery.conversation_id)
        allowed, spare = site.reads.seconds_until_allowed, site.reads.seconds_until_spare
        seen.record.allowed_at, seen.record.spare_at = (
            allowed and now + allowed,
            spare and now + spare,
        )
        seen.note_signs(now)
        return seen

    async def _take(self, step: Step) -> Outcome | None:
        job, seen = self._job, self._seen
        shown = seen.page.turn
        match step:
            case "take_record" if seen.record.turn:
                return Outcome(seen.record.turn, "json", self._question, shown)
            case "take_stream" if seen.stream.turn:
                return Outcome(seen.stream.turn, "stream", None, shown)
            case "take_page" if copied := seen.page.copied:
                return Outcome(copied.turn, copied.source, None, shown)
            case "read":
                await self._read()
            case "ask_status":
                await self._ask_status()
            case "reload":
                await self._reload()
            case "copy":
                seen.page.copied = await page_turn.copy(job, shown)
            case _:
                job.save_in_logs("observation.json", msgspec.json.encode(seen))
                raise await results.failure(job, step, seen, await self._text_so_far())
        return None

    async def _read(self) -> None:
        job, seen, started = self._job, self._seen.record, self._now()
        try:
            record = await recovery.search(job, most=CONVERSATIONS_SEARCHED)
            if not self._note_record(record):
                raise Unreadable("it does not hold the question", 404)
        except Unreadable as error:
            if not seen.failures:
                job.handle.log(f"The site's record cannot be read yet: {error}")
            if not seen.failures or (error.status == 429) != (seen.fault_status == 429):
                seen.changed_at, seen.failures = self._now(), 0
            seen.turn, seen.fault, seen.fault_status = None, str(error) or "no reason", error.status
            seen.failures += 1
        seen.read_at = started

    async def _take_loaded_record(self) -> bool:
        thread = self._job.handle.delivery.conversation_id
        return bool(thread and self._note_record(await self._job.site.loaded(thread)))

    def _note_record(self, record: Record | None) -> bool:
        """Whether it holds the question."""
        if not (record and (question := recovery.find_question(self._job, record))):
            return False
        seen, turn = self._seen.record, record.turn(question.id)
        if turn != self._last_turn:
            seen.changed_at = self._now()
        seen.turn, seen.fault, seen.fault_status, seen.failures = turn, "", 0, 0
        self._question, self._last_turn = question, turn
        return True

    async def _ask_status(self) -> None:
        job, seen, started = self._job, self._seen.status, self._now()
        is_generating = await job.site.is_generating(job.handle.delivery.conversation_id or "")
        if is_generating != seen.is_generating:
            seen.is_generating, seen.changed_at = is_generating, started
        seen.asked_at = started

    async def _reload(self) -> None:
        seen = self._seen
        self._page_text = await self._text_so_far()
        await self._page.reload()
        if not await self._take_loaded_record():
            await self._read()
        seen.record.read_at = self._now()
        if not (seen.record.turn and seen.record.turn.state == "ended"):
            await self._page.settle()
            if seen.record.fault:
                await self._take_loaded_record()

    async def _show_progress(self) -> None:
        """It uses only what the job has anyway, and so costs no read."""
        seen, now = self._seen, self._now()
        shown, turn = seen.page.turn, seen.record.turn
        if turn and turn.work == "research":
            self._job.handle.show_progress(turn.activity, turn.markdown)
            return
        is_new = shown.length and seen.page.changed_at > self._page_text_at
        is_due = now - self._page_text_at >= shown.length / CHARACTERS_A_SECOND
        if is_new and is_due and not (seen.stream.text and not seen.stream.has_ended):
            self._page_text, self._page_text_at = await page_turn.rebuilt_text(self._job), now
        text = "" if seen.wants_report else max(seen.stream.text, self._page_text, key=len)
        activity = (
            "Writing" if text and seen.stream.text else seen.stream.activity or shown.activity
        )
        activity = activity or ("Writing" if text else "Thinking")
        if seen.record.fault_status == 429:
            activity = f"Waiting until {self._job.site.name} lets the conversation be read"
        self._job.handle.show_progress(activity, text)

    async def _text_so_far(self) -> str:
        seen = self._seen
        if turn := seen.record.turn or (seen.page.copied and seen.page.copied.turn):
            return turn.markdown
        on_page = await page_turn.rebuilt_text(self._job) if seen.page.turn.length else ""
        return on_page or seen.stream.text or self._page_text
