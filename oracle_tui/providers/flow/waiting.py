"""Waits for the answer. The page says when to look; the site's record says what is true."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from msgspec import structs

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import Missing, Sight
from oracle_tui.providers.flow import arrival, page_turn, recovery
from oracle_tui.providers.flow.pace import Pace
from oracle_tui.providers.flow.page_turn import PageTurn
from oracle_tui.providers.flow.visit import Visit
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.site import Question, Turn
from oracle_tui.text import duration, one_line

CONTROLS = ("stop", "answer_actions", "retry", "alert", "comparison", "conversation")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)

# Seconds for which nothing may change before the job acts on it.
STEADY = 1.5  # The page's finished text is taken.
SETTLED = 4.0  # An image ends the turn, or an error notice is believed.
DOUBTFUL = 45.0  # A notice in unknown words is believed, or a throttled record is given up.
STALLED = 120.0  # A page that is the only witness is loaded again.
SILENT = 600.0  # A turn without work, answer or notice is given up.


@dataclass
class Outcome:
    turn: Turn
    source: Literal["json", "copy", "dom"]
    question: Question | None
    shown: PageTurn


class Vigil:
    def __init__(self, visit: Visit, deadline: float) -> None:
        self._visit = visit
        self._site = visit.site
        self._deadline = deadline
        self._poll = visit.errand.config.worker.poll_ms / 1000
        now = time.monotonic()
        self._pace = Pace(now)
        self._shown, self._is_busy = PageTurn(), False
        self._page_changed_at = self._turn_changed_at = now
        self._turn: Turn | None = None
        self._ruled_out: set[str] = set()
        self._trouble: Unreadable | None = None
        self._troubled_since = now
        self._reloads = 0

    async def outcome(self) -> Outcome:
        watch = self._site.tab.watch(*CONTROLS, seconds=float("inf"), every=self._nap)
        async for sight in watch:
            await self._observe(sight)
            is_overdue = time.monotonic() >= self._deadline
            is_due = is_overdue or time.monotonic() >= self._pace.due
            if is_due and (outcome := await self._consult_record()):
                return outcome
            if self._trouble and (outcome := await self._consult_page(self._trouble)):
                return outcome
            if is_overdue:
                break
        limit = duration(self._visit.errand.config.worker.completion_timeout_ms / 1000)
        raise self._failure("answer_timeout", f"{self._site.name} has not finished after {limit}.")

    def _nap(self) -> float:
        poll = STEADY / 3 if self._trouble and not self._is_busy else self._poll
        return min(poll, min(self._pace.due, self._deadline) - time.monotonic())

    async def _observe(self, sight: Sight) -> None:
        visit = self._visit
        visit.note_dispatch()
        shown = await page_turn.read(visit)
        is_busy = bool(sight["stop"]) and shown.is_latest
        now = time.monotonic()
        # A ticking "Thinking 12s" is no progress.
        if (_gist(shown), is_busy) != (_gist(self._shown), self._is_busy):
            self._page_changed_at = now
        self._shown, self._is_busy = shown, is_busy
        if shown.found and not visit.errand.delivery.conversation_id:
            values = [value for it in sight["conversation"] for value in it.attributes.values()]
            ids = filter(UUID.fullmatch, [conversation_id(visit.tab.page.url) or "", *values])
            visit.record(conversation_id=next(ids, None))

        is_stalled = shown.length > 0 and now - self._page_changed_at >= self._poll * 0.9
        has_ended = shown.has_actions or shown.is_comparison
        stream_ended = self._site.dispatch.stream_ended
        self._pace.follow(
            (is_busy, has_ended, is_busy and is_stalled, stream_ended, shown.alert),
            now,
            first_gap=0.2 if has_ended else self._poll if is_busy else min(self._poll, 1.5),
            is_news=has_ended or is_stalled or stream_ended or not is_busy,
        )

    async def _read(self) -> tuple[Question, Turn]:
        record = await recovery.search(self._visit, self._ruled_out, most=5)
        if not (record and (question := recovery.find_question(self._visit, record))):
            raise Unreadable("it does not hold the question", 404)
        return question, record.turn(question.id)

    async def _consult_record(self) -> Outcome | None:
        visit = self._visit
        try:
            question, turn = await self._read()
        except Unreadable as trouble:
            self._pace.has_read(time.monotonic(), trouble.retry_after)
            if not self._trouble:
                self._troubled_since = time.monotonic()
                visit.errand.log(f"The site's record cannot be read yet: {trouble}")
            self._trouble = trouble
            return None
        self._pace.has_read(time.monotonic())
        if turn != self._turn:
            self._turn_changed_at = time.monotonic()
        self._turn, self._trouble = turn, None
        if turn.state == "broken":
            raise self._failure("answer_broken", f"The answer broke off: {turn.problem}")
        if turn.state == "ended" and (turn.alternatives or turn.has_open_branch):
            await self._await_drawing()  # Only the page tells a rival from an older draft.
        if turn.state == "ended" and not (turn.has_open_branch and self._shown.is_comparison):
            return Outcome(turn, "json", question, self._shown)
        if not self._is_busy and await self._has_come_to_rest(turn):
            return Outcome(turn, "json", question, self._shown)
        return None

    async def _has_come_to_rest(self, turn: Turn) -> bool:
        """Judge a turn without an ending on a page without a Stop. Most are still at work."""
        quiet = time.monotonic() - max(self._turn_changed_at, self._page_changed_at)
        is_whole = turn.state == "ended" or (turn.state == "resting" and turn.is_image)
        notice, is_known = self._notice()
        if is_whole or is_known:
            patience = SETTLED
        elif notice:
            patience = DOUBTFUL
        elif turn.state == "resting":
            patience = SILENT
        else:
            return False
        if turn.state == "running":
            patience *= 4
        thread = self._visit.errand.delivery.conversation_id or ""
        if quiet < patience or await self._site.is_generating(thread):
            return False
        if is_whole:
            return True
        # A fresh page shows its Stop again if the site is still at work.
        await self._reload()
        latest = None
        with suppress(Unreadable):
            _, latest = await self._read()
        if self._is_busy or latest != turn:
            self._pace.due = 0
            return False
        reason = notice or "nothing has happened for a long while"
        raise self._failure("answer_broken", f"The answer broke off: {reason}")

    async def _consult_page(self, trouble: Unreadable) -> Outcome | None:
        """Without a record, only a fresh load proves the page: a frozen one looks finished too."""
        now = time.monotonic()
        if now - self._troubled_since < (DOUBTFUL if trouble.status == 429 else SETTLED):
            return None
        notice, is_known = self._notice()
        if self._looks_finished() or (is_known and not self._is_busy):
            patience = STEADY
        elif trouble.status in (0, 401) and not self._reloads:
            patience = 0  # Offline or signed out: a load tells which.
        else:
            patience = STALLED * 2**self._reloads if self._is_busy else STALLED / 4
        if now - self._page_changed_at < patience:
            return None
        if not self._visit.errand.delivery.conversation_id:
            if now - self._troubled_since < STALLED / 2 or self._is_busy:
                return None
            raise Missing("conversation", "never named the conversation")
        if self._shown.length:
            unproven, _ = await page_turn.copy(self._visit, self._shown)
            self._turn = structs.replace(unproven, state="resting")
            self._visit.set_aside("partial.md", unproven.markdown)
        await self._reload()
        if self._looks_finished():
            turn, source = await page_turn.copy(self._visit, self._shown)
            return Outcome(turn, source, None, self._shown)
        if self._is_busy or self._site.tab.data.says("still_running", self._shown.surroundings):
            return None
        if is_known:
            raise self._failure("answer_broken", f"The answer broke off: {notice}")
        if self._reloads < 3:
            return None
        control = "answer_actions" if self._shown.length else "answer"
        raise Missing(control, f"was not found, and the record cannot be read ({trouble})")

    def _looks_finished(self) -> bool:
        shown = self._shown
        has_ended = shown.has_actions or shown.is_comparison
        return has_ended and shown.length > 0 and not (self._is_busy or self._notice()[0])

    def _notice(self) -> tuple[str, bool]:
        """The error that the turn shows, if any, and whether its words are known to be one."""
        shown, data = self._shown, self._site.tab.data
        for text in (shown.alert, shown.surroundings):
            if data.says("still_running", text):
                return "", False
            if data.says("answer_failed", text) or data.says("limit", text):
                return one_line(text[-300:], 300), True
        text = shown.alert or (shown.surroundings if shown.has_retry else "")
        return one_line(text[-300:], 300), shown.has_retry

    async def _reload(self) -> None:
        """Load the thread afresh, and wait until its turn holds still."""
        self._reloads += 1
        self._visit.errand.log("Loading the conversation again")
        async with self._visit.gate:
            await arrival.arrive(self._site, self._visit.address)
        self._shown = PageTurn()
        await self._await_drawing()
        self._page_changed_at = time.monotonic()
        async for sight in self._site.tab.watch(*CONTROLS, every=lambda: STEADY / 3):
            await self._observe(sight)
            if self._is_busy or time.monotonic() - self._page_changed_at >= STEADY:
                break
        self._page_changed_at = time.monotonic()

    async def _await_drawing(self) -> None:
        async for sight in self._site.tab.watch(*CONTROLS, "question", seconds=tabs.PATIENCE):
            await self._observe(sight)
            if self._shown.found:
                break

    def _failure(self, code: str, message: str) -> OracleError:
        message = f"{message.rstrip('.')}."
        if self._turn and self._turn.markdown:
            path = self._visit.set_aside("partial.md", self._turn.markdown)
            message += f" What had arrived is in {path}."
        if code == "answer_timeout":
            return OracleError(code, message)
        step = f"Regenerate it at {self._visit.address}; `oracle-tui retry {self._visit.mark}`"
        return OracleError(code, message, f"{step} then collects it.")


def _gist(shown: PageTurn) -> PageTurn:
    return structs.replace(shown, surroundings="")
